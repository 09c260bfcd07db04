//! A folder of SQL files: definitions in any order, or migrations in the order of their names.

mod scripts;

use std::collections::{BTreeMap, HashMap};

use catchment_model::{
    NodeKind,
    facts::{Authority, SqlText},
    harvest::{File, Item, Reading, Unread},
    naming::column_key,
    sql::{
        Analysis, ColumnEdge, Diagnostic, DiagnosticKind, Dialect, Output, Position, Statement, StatementKind,
        TableName,
    },
};

use self::scripts::Script;
use super::{
    Setting,
    gathering::{Account, Gathering, identified},
    on_every_core,
    shapes::Shapes,
};
use crate::sql_lineage;

/// The tables that the scripts so far have left behind, by key.
struct Folder {
    shapes: Shapes,
    tables: BTreeMap<String, Table>,
    dropped: BTreeMap<String, TableName>,
}

struct Table {
    name: TableName,
    kind: NodeKind,
    file: String,
    /// The folder defines or alters it, and does not merely fill it.
    is_shaped: bool,
    sql: SqlText,
    /// Only its sources and edges count.
    lineage: Output,
}

pub fn read(files: &[File], mut setting: Setting) -> Reading {
    let shapes = Shapes::of(&mut setting);
    let mut files: Vec<&File> = files.iter().collect();
    files.sort_by_key(|file| &file.path);
    let (mut all, mut unread) = (Vec::new(), Vec::new());
    for (file, (scripts, cause)) in files.iter().zip(on_every_core(&files, |&file| cut(file, &shapes, &setting))) {
        all.extend(scripts);
        unread.extend(cause.map(|cause| Unread { part: vec![file.path.clone()], cause }));
    }
    let mut folder = Folder { shapes, tables: BTreeMap::new(), dropped: BTreeMap::new() };
    for wave in scripts::in_waves(&all) {
        let analyses = on_every_core(&wave, |script| folder.shapes.analyser(&setting).analyse(script.text));
        wave.into_iter().zip(analyses).for_each(|(script, analysis)| folder.follow(script, analysis));
    }
    folder.into_reading(&setting, unread)
}

/// Also gives the first reason why the file was not read whole.
fn cut<'f>(file: &'f File, shapes: &Shapes, setting: &Setting) -> (Vec<Script<'f>>, Option<String>) {
    let Some(text) = file.text.as_deref().map(|text| text.trim_start_matches('\u{feff}')) else {
        return (Vec::new(), Some("it could not be read as UTF-8 text".into()));
    };
    let analysis = shapes.analyser(setting).analyse(text);
    let fault =
        analysis.diagnostics().find(|problem| matches!(problem.kind, DiagnosticKind::Syntax | DiagnosticKind::Limit));
    (scripts::cut(&file.path, text, &analysis, shapes), fault.map(ToString::to_string))
}

impl Folder {
    fn follow(&mut self, script: &Script, analysis: Analysis) {
        let is_one_statement = analysis.statements.len() == 1;
        for (statement, text) in analysis.statements.iter().zip(scripts::statement_texts(script.text, &analysis)) {
            for output in statement.outputs.iter().filter(|output| !output.temporary) {
                self.reshape(script.file, statement, text, output);
            }
        }
        // These have the temporary tables bridged, and the script's own alterations applied.
        for output in analysis.lineage.into_iter().filter(|output| !output.temporary) {
            let moves_data = !matches!(output.kind, StatementKind::Other | StatementKind::Rename | StatementKind::Drop);
            let key = output.table.as_ref().map(|name| self.shapes.key(&name.path()));
            if let Some(table) = key.and_then(|key| self.tables.get_mut(&key)).filter(|_| moves_data) {
                let is_foreign = |source: &TableName| is_one_statement || Some(source) != output.table.as_ref();
                table.lineage.sources.extend(output.sources.iter().filter(|source| is_foreign(source)).cloned());
                table.lineage.edges.extend(output.edges);
            }
        }
    }

    fn reshape(&mut self, file: &str, statement: &Statement, text: &str, output: &Output) {
        let Some(name) = output.table.clone() else { return };
        let (path, key) = (name.path(), self.shapes.key(&name.path()));
        let blank = || Table {
            name: name.clone(),
            kind: if output.kind.creates() && output.kind != StatementKind::CreateTable {
                NodeKind::View
            } else {
                NodeKind::Table
            },
            file: file.to_owned(),
            is_shaped: output.kind.creates(),
            sql: SqlText::default(),
            lineage: Output::default(),
        };
        match output.kind {
            StatementKind::Drop => return drop(self.remove(&name)),
            StatementKind::Rename => {
                let Some(old) = output.sources.first() else { return };
                let columns = self.shapes.get(&old.path()).unwrap_or_default().to_vec();
                let table = self.remove(old).unwrap_or_else(blank);
                self.shapes.set(&path, columns);
                self.tables.insert(key.clone(), Table { name, ..table });
            }
            StatementKind::Other => {
                let table = self.tables.entry(key.clone()).or_insert_with(blank);
                table.is_shaped = true;
                follow_columns(&mut table.lineage.edges, output);
                self.shapes.set(&path, self.shapes.columns_of(output));
            }
            kind => {
                if kind.creates() {
                    self.shapes.set(&path, self.shapes.columns_of(output));
                    self.tables.remove(&key);
                }
                self.tables.entry(key.clone()).or_insert_with(blank).add_statement(statement, text);
            }
        }
        self.dropped.remove(&key);
    }

    fn remove(&mut self, name: &TableName) -> Option<Table> {
        let key = self.shapes.key(&name.path());
        self.shapes.set(&name.path(), Vec::new());
        self.dropped.insert(key.clone(), name.clone());
        self.tables.remove(&key)
    }

    fn into_reading(self, setting: &Setting, unread: Vec<Unread>) -> Reading {
        let Self { shapes, tables, dropped } = self;
        let tables: Vec<Table> =
            tables.into_values().filter(|table| setting.patterns.admits(table.name.segments())).collect();
        let dialect = Dialect::of_kind(&setting.kind);
        let texts = on_every_core(&tables, |table| {
            (!table.sql.text.is_empty()).then(|| identified(table.sql.clone(), dialect))
        });
        let mut gathering = Gathering::default();
        let slots: Vec<_> = tables.iter().map(|table| gathering.table(setting, table.name.path())).collect();
        for ((table, sql), slot) in tables.into_iter().zip(texts).zip(slots) {
            let Some(slot) = slot else { continue };
            let sources = sql_lineage::sources(&table.lineage, |source| gathering.table(setting, source.path()));
            gathering.reading.into.insert(slot, sources);
            if unread.iter().any(|unread| unread.part[0] == table.file) {
                gathering.reading.partial.insert(slot);
            }
            let columns = shapes.get(&table.name.path()).filter(|_| table.is_shaped).unwrap_or_default().to_vec();
            let item = Item { kind: table.kind, part: vec![table.file], key: None };
            gathering.describe(slot, Authority::Sql, Account { item, columns, description: None, sql });
        }
        let dropped = dropped.values().filter(|name| setting.patterns.admits(name.segments()));
        let dropped = dropped.filter_map(|name| gathering.table(setting, name.path())).collect();
        Reading { dropped, unread, ..gathering.reading }
    }
}

impl Table {
    /// Its SQL is the statement that creates it, and those that fill it from other tables.
    fn add_statement(&mut self, statement: &Statement, text: &str) {
        if !statement.kind.creates() && statement.reads.is_empty() {
            return;
        }
        if !self.sql.text.is_empty() {
            self.sql.text.push_str(if self.sql.text.ends_with(';') { "\n\n" } else { ";\n\n" });
        }
        let (start, first_line) = (statement.position, self.sql.text.matches('\n').count() as u64 + 1);
        let moved = |problem: &Diagnostic| {
            let Position { line, column } = problem.position.max(start);
            let column = if line == start.line { column - start.column + 1 } else { column };
            Diagnostic { position: Position { line: line - start.line + first_line, column }, ..problem.clone() }
                .to_string()
        };
        self.sql.problems.extend(statement.diagnostics.iter().map(moved));
        self.sql.text.push_str(text);
    }
}

/// Each of the alteration's edges leads from an old column to a new one.
fn follow_columns(edges: &mut Vec<ColumnEdge>, alteration: &Output) {
    let mut successors: HashMap<String, _> = HashMap::new();
    for edge in &alteration.edges {
        successors.entry(column_key(&edge.source_column)).or_insert(&edge.target_column);
    }
    edges.retain_mut(|edge| {
        let Some(column) = &edge.target_column else { return true };
        successors.get(&column_key(column)).map(|&name| edge.target_column = name.clone()).is_some()
    });
}
