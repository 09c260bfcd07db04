//! Cuts files into the smallest pieces that can be analysed alone, and orders those so that a table is defined before it
//! is read.

use catchment_model::sql::{Analysis, Position, Statement, StatementKind, TableName};
use foldhash::{HashMap, HashSet};

use crate::harvest::shapes::Shapes;

/// One statement, or a whole file whose statements depend on one another.
pub struct Script<'f> {
    /// Its file's place among the others.
    pub file: usize,
    pub text: &'f str,
    pub reads: Vec<String>,
    pub defines: Vec<String>,
    pub drops: Vec<String>,
    /// Otherwise, which tables it bears on may show only once their columns are known.
    pub only_defines: bool,
}

pub fn cut<'f>(file: usize, text: &'f str, analysis: &Analysis, shapes: &Shapes) -> Vec<Script<'f>> {
    let script = |text: &'f str, statements: &[Statement]| {
        let lasting = statements.iter().flat_map(|statement| &statement.outputs).filter(|output| !output.temporary);
        let defined = lasting.clone().filter(|output| output.kind.creates()).filter_map(|output| output.table.as_ref());
        let dropped = lasting
            .clone()
            .filter(|output| output.kind == StatementKind::Drop)
            .filter_map(|output| output.table.as_ref());
        // An insert needs its target's columns as much as its sources'.
        let filled = lasting.filter(|output| !output.kind.creates() && output.kind != StatementKind::Drop);
        let read = statements
            .iter()
            .flat_map(|statement| &statement.reads)
            .chain(filled.filter_map(|output| output.table.as_ref()));
        let key = |table: &TableName| shapes.key(&table.path());
        Script {
            file,
            text,
            reads: read.map(key).collect(),
            defines: defined.map(key).collect(),
            drops: dropped.map(key).collect(),
            only_defines: statements.iter().all(|statement| statement.kind.creates()),
        }
    };
    let pieces = || statement_texts(text, analysis).into_iter().zip(&analysis.statements);
    if pieces().any(|(text, statement)| binds_what_follows(text, statement)) {
        return vec![script(text, &analysis.statements)];
    }
    let parsed = pieces().filter(|(_, statement)| statement.kind != StatementKind::Unparsed);
    parsed.map(|(text, statement)| script(text, std::slice::from_ref(statement))).collect()
}

/// The scripts of one wave have no bearing on one another, so they can be analysed side by side.
pub fn in_waves<'s, 'f>(scripts: &'s [Script<'f>]) -> Vec<Vec<&'s Script<'f>>> {
    let mut waves: Vec<Vec<&Script>> = Vec::new();
    // For each table, the first wave after its last definition, and after its last use of any kind.
    let (mut settled, mut free): (HashMap<&str, usize>, HashMap<&str, usize>) = Default::default();
    let mut floor = 0;
    for script in in_order(scripts).into_iter().map(|place| &scripts[place]) {
        let reads = script.reads.iter().filter_map(|table| settled.get(&**table));
        let changes = script.defines.iter().filter_map(|table| free.get(&**table));
        let wave =
            if script.only_defines { reads.chain(changes).copied().fold(floor, usize::max) } else { waves.len() };
        floor = if script.only_defines { floor } else { wave + 1 };
        waves.resize(waves.len().max(wave + 1), Vec::new());
        waves[wave].push(script);
        settled.extend(script.defines.iter().map(|table| (&**table, wave + 1)));
        for table in script.reads.iter().chain(&script.defines) {
            free.entry(table).and_modify(|first| *first = (*first).max(wave + 1)).or_insert(wave + 1);
        }
    }
    waves
}

/// The order of the files, but with a table's first definition brought ahead of whatever reads it. A `DROP` that only
/// makes way for definitions in its file comes along.
fn in_order(scripts: &[Script]) -> Vec<usize> {
    let (mut definers, mut droppers, mut defined_later) = (HashMap::default(), HashMap::default(), HashSet::default());
    for (place, script) in scripts.iter().enumerate().rev() {
        definers.extend(script.defines.iter().map(|table| (table, place)));
        defined_later.extend(script.defines.iter().map(|table| (script.file, table)));
        if script.drops.iter().all(|table| defined_later.contains(&(script.file, table))) {
            droppers.extend(script.drops.iter().map(|table| ((script.file, table), place)));
        }
    }
    let (mut order, mut is_entered) = (Vec::new(), vec![false; scripts.len()]);
    let mut pending: Vec<(usize, bool)> = (0..scripts.len()).rev().map(|place| (place, false)).collect();
    while let Some((place, is_ready)) = pending.pop() {
        if is_ready {
            order.push(place);
        } else if !std::mem::replace(&mut is_entered[place], true) {
            pending.push((place, true));
            let Script { file, reads, defines, .. } = &scripts[place];
            let drops = defines.iter().filter_map(|table| droppers.get(&(*file, table))).filter(|&&drop| drop < place);
            let definitions = reads.iter().filter_map(|table| definers.get(table));
            pending.extend(definitions.chain(drops).map(|&earlier| (earlier, false)));
        }
    }
    order
}

/// The text of each statement, without the comments that introduce the next.
pub fn statement_texts<'t>(text: &'t str, analysis: &Analysis) -> Vec<&'t str> {
    let (mut letters, mut at, mut offset) = (text.chars(), Position { line: 1, column: 1 }, 0);
    let mut advance_to = |wanted: Position| {
        while at < wanted
            && let Some(letter) = letters.next()
        {
            at = if letter == '\n' {
                Position { line: at.line + 1, column: 1 }
            } else {
                Position { column: at.column + 1, ..at }
            };
            offset += letter.len_utf8();
        }
        offset
    };
    let starts: Vec<usize> = analysis.statements.iter().map(|statement| advance_to(statement.position)).collect();
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    starts.iter().zip(ends).map(|(&start, end)| without_last_comments(&text[start..end])).collect()
}

fn without_last_comments(mut text: &str) -> &str {
    while let Some((rest, last)) = text.trim_end().rsplit_once('\n')
        && last.trim_start().starts_with("--")
    {
        text = rest;
    }
    text.trim_end()
}

/// Whether it sets a default schema, makes a temporary table, or opens a procedure.
fn binds_what_follows(text: &str, statement: &Statement) -> bool {
    let words: Vec<String> = text
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
        .take(4)
        .map(str::to_lowercase)
        .collect();
    let has = |places: usize, wanted: &[&str]| words.iter().take(places).any(|word| wanted.contains(&word.as_str()));
    let sets_the_scene = has(1, &["use", "open", "declare", "do", "execute"])
        || has(1, &["set"]) && has(3, &["search_path", "schema", "catalog"])
        || has(4, &["procedure", "proc", "task"]);
    statement.outputs.iter().any(|output| output.temporary) || statement.kind == StatementKind::Other && sets_the_scene
}
