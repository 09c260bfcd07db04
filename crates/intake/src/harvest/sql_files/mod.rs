//! A folder of SQL files: definitions in any order, or migrations in the order of their names.

mod first_pass;
mod order;
mod scripts;
mod sequels;

use std::collections::BTreeMap;

use catchment_model::{
    NodeKind,
    connection::POSTGRES,
    facts::{Authority, Column, SqlText},
    harvest::{File, Item, Reading, Unread},
    sql::{Diagnostic, Dialect, Output, Position, Statement, StatementKind, TableName},
};
use foldhash::{HashMap, HashMapExt};

use self::first_pass::Attempt;
use super::{
    Setting,
    gathering::{Account, Gathering, identified},
    on_every_core,
    shapes::Shapes,
};
use crate::{credentials::stripped, sql_lineage};

/// The tables that the scripts so far have left behind, by key.
struct Folder {
    shapes: Shapes,
    tables: BTreeMap<String, Table>,
    dropped: BTreeMap<String, TableName>,
    /// A view reads a table whatever that comes to be called, and not whatever has its name.
    binds_views: bool,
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
    files.sort_by_cached_key(|file| order::key(&file.path));
    let mut attempts = first_pass::analyse(&files, shapes.clone(), &setting);
    let (mut all, mut unread) = (Vec::new(), Vec::new());
    for (place, (file, attempt)) in files.iter().zip(&attempts).enumerate() {
        let cause = attempt.as_ref().map_or(Some("it could not be read as UTF-8 text".into()), Attempt::fault);
        unread.extend(cause.map(|cause| Unread { part: vec![file.path.clone()], cause }));
        all.extend(attempt.iter().flat_map(|attempt| scripts::cut(place, attempt.text, &attempt.analysis, &shapes)));
    }
    let binds_views = setting.kind == POSTGRES;
    let mut folder = Folder { shapes, tables: BTreeMap::new(), dropped: BTreeMap::new(), binds_views };
    for wave in scripts::in_waves(&all) {
        let redone = on_every_core(&wave, |script| {
            let stands = attempts[script.file].as_ref().is_some_and(|attempt| attempt.stands(&folder.shapes));
            (!stands).then(|| Attempt::new(script.text, &folder.shapes, &setting))
        });
        for (script, redone) in wave.into_iter().zip(redone) {
            redone
                .or_else(|| attempts[script.file].take())
                .into_iter()
                .for_each(|attempt| folder.follow(&files[script.file].path, attempt));
        }
    }
    folder.into_reading(&setting, unread)
}

impl Folder {
    fn follow(&mut self, file: &str, Attempt { text, mut analysis, mut columns, .. }: Attempt) {
        let is_one_statement = analysis.statements.len() == 1;
        analysis.lineage.iter_mut().for_each(|output| self.see_through_itself(output));
        for (statement, text) in analysis.statements.iter().zip(scripts::statement_texts(text, &analysis)) {
            for output in statement.outputs.iter().filter(|output| !output.temporary) {
                self.reshape(file, statement, text, output, columns.take());
            }
        }
        // These have the temporary tables bridged, and the script's own alterations applied.
        for output in analysis.lineage.into_iter().filter(|output| !output.temporary) {
            let key = output.table.as_ref().map(|name| self.shapes.key(&name.path()));
            if let Some(table) = key.and_then(|key| self.tables.get_mut(&key)).filter(|_| output.kind.moves_data()) {
                let is_foreign = |source: &TableName| is_one_statement || Some(source) != output.table.as_ref();
                table.lineage.sources.extend(output.sources.iter().filter(|source| is_foreign(source)).cloned());
                table.lineage.edges.extend(output.edges);
            }
        }
    }

    /// `columns` are the output's, if they have been worked out already.
    fn reshape(
        &mut self,
        file: &str,
        statement: &Statement,
        text: &str,
        output: &Output,
        columns: Option<Vec<Column>>,
    ) {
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
            StatementKind::Drop => {
                self.remove(&name);
                if sequels::cascades(text) {
                    self.cascade(name);
                }
                return;
            }
            StatementKind::Rename => {
                let Some(old) = output.sources.first() else { return };
                let columns = self.shapes.get(&old.path()).unwrap_or_default().to_vec();
                let table = self.remove(old).unwrap_or_else(blank);
                self.shapes.set(&path, columns);
                self.follow_rename(old, &name);
                self.tables.insert(key.clone(), Table { name, ..table });
            }
            StatementKind::Other => {
                self.tables.entry(key.clone()).or_insert_with(blank).is_shaped = true;
                self.follow_columns(&name, output);
                self.shapes.set(&path, self.shapes.columns_of(output));
            }
            kind => {
                if kind.creates() {
                    self.shapes.set(&path, columns.unwrap_or_else(|| self.shapes.columns_of(output)));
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
        let Self { shapes, tables, dropped, .. } = self;
        let tables: Vec<Table> =
            tables.into_values().filter(|table| setting.patterns.admits(table.name.segments())).collect();
        let dialect = Dialect::of_kind(&setting.kind);
        let mut gathering = Gathering::default();
        let slots: Vec<_> = tables.iter().map(|table| gathering.table(setting, table.name.path())).collect();
        let mut source_slots = HashMap::new();
        for source in tables.iter().flat_map(|table| &table.lineage.sources) {
            source_slots.entry(source).or_insert_with(|| gathering.table(setting, source.path()));
        }
        let parts = on_every_core(&tables, |table| {
            let sql = (!table.sql.text.is_empty()).then(|| identified(table.sql.clone(), dialect));
            let columns = shapes.get(&table.name.path()).filter(|_| table.is_shaped).unwrap_or_default().to_vec();
            (sql, columns, sql_lineage::sources(&table.lineage, |source| source_slots[source]))
        });
        for ((table, (sql, columns, sources)), slot) in tables.iter().zip(parts).zip(slots) {
            let Some(slot) = slot else { continue };
            gathering.reading.into.insert(slot, sources);
            if unread.iter().any(|unread| unread.part[0] == table.file) {
                gathering.reading.partial.insert(slot);
            }
            let item = Item { kind: table.kind, part: vec![table.file.clone()], key: None };
            gathering.describe(slot, Authority::Sql, Account { item, columns, description: None, sql });
        }
        // Freeing these takes long enough to be worth leaving to another core.
        rayon::spawn(move || drop(tables));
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
        self.sql.problems.extend(statement.diagnostics.iter().map(moved).map(|problem| stripped(&problem)));
        self.sql.text.push_str(&stripped(text));
    }
}
