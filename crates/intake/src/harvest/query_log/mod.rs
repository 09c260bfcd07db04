//! A log of the statements that a warehouse ran. It says what fed each table, and nothing about what the tables are.

mod records;

use std::collections::BTreeSet;

use catchment_model::{
    NodeKind, Result,
    facts::{Authority, Fact},
    harvest::{File, Item, Reading, Unread},
    observation::{Slot, Sources},
    shortened,
    sql::{Output, StatementKind, TableName},
};
use catchment_sql::Analyser;

use self::records::Record;
use super::{Setting, gathering::Gathering, on_every_core, shapes::Shapes};
use crate::{credentials::stripped, sql_lineage};

pub fn read(files: &[File], mut setting: Setting) -> Result<Reading> {
    let shapes = Shapes::of(&mut setting);
    let (mut gathering, mut records) = (Gathering::default(), Vec::new());
    for File { path, text } in files {
        let unreadable = || Ok((Vec::new(), Some("it could not be read as UTF-8 text".to_owned())));
        let (more, fault) = text.as_ref().map_or_else(unreadable, |text| records::read(path, text))?;
        records.extend(more);
        gathering.reading.unread.extend(fault.map(|cause| Unread { part: vec![path.clone()], cause }));
    }
    for (outputs, problem) in on_every_core(&scripts(records), |script| trace(script, &shapes, &setting)) {
        gathering.reading.problems.extend(problem);
        for output in outputs {
            let table = output.table.as_ref().filter(|table| setting.patterns.admits(table.segments()));
            let Some(slot) = table.and_then(|table| gathering.table(&setting, table.path())) else { continue };
            let sources = sql_lineage::sources(&output, |source| gathering.table(&setting, source.path()));
            gathering.reading.into.entry(slot).or_default().absorb(sources);
        }
    }
    let mut reading = gathering.reading;
    for (&slot, sources) in &mut reading.into {
        keep_one_expression(sources);
        let item = Item { kind: NodeKind::Table, part: Vec::new(), key: None };
        reading.nodes[slot].facts.push((Authority::Sql, Fact::Item(item)));
        reading.partial.insert(slot);
    }
    Ok(reading)
}

/// Each distinct statement once. Those of a session that renames or has temporary tables are joined, so that the chain is unbroken.
fn scripts(mut records: Vec<Record>) -> Vec<Record> {
    records.sort_by(|a, b| (&a.session, &a.started).cmp(&(&b.session, &b.started)));
    let links_statements = |record: &Record| {
        let words = record.sql.split_whitespace().take(6);
        words
            .map(str::to_lowercase)
            .any(|word| ["temp", "temporary", "volatile", "rename", "swap"].contains(&word.as_str()))
    };
    let mut scripts = BTreeSet::new();
    for session in records.chunk_by(|a, b| (&a.session, &a.catalog, &a.schema) == (&b.session, &b.catalog, &b.schema)) {
        let bare = |record: &Record| Record { session: None, started: None, ..record.clone() };
        if session[0].session.is_some() && session.iter().any(links_statements) {
            let sql = Vec::from_iter(session.iter().map(|record| record.sql.as_str())).join("\n;\n");
            scripts.insert(Record { sql, destination: None, ..bare(&session[0]) });
        } else {
            scripts.extend(session.iter().map(bare));
        }
    }
    scripts.into_iter().collect()
}

fn trace(script: &Record, shapes: &Shapes, setting: &Setting) -> (Vec<Output>, Option<String>) {
    let base = shapes.analyser(setting);
    let default_catalog = script.catalog.as_deref().or(base.default_catalog);
    let default_schema = script.schema.as_deref().or(base.default_schema);
    let analysis = Analyser { default_catalog, default_schema, ..base }.analyse(&script.sql);
    let fault = analysis.unread().next();
    let fault = fault.map(|problem| {
        format!("{}: {problem}", shortened(&stripped(&script.sql).replace(char::is_whitespace, " "), 80))
    });
    let mut outputs = analysis.lineage;
    for result in outputs.iter_mut().filter(|output| output.kind == StatementKind::Query) {
        result.table = script.destination.as_ref().map(TableName::new);
    }
    outputs.retain(|output| {
        output.table.is_some() && !output.temporary && !output.sources.is_empty() && output.kind.moves_data()
    });
    (outputs, fault)
}

/// A nightly statement differs in its literals each time, and those in its filters are often the data itself.
fn keep_one_expression(sources: &mut Sources<Slot>) {
    let mut seen = BTreeSet::new();
    for mut edge in std::mem::take(&mut sources.columns) {
        let expression = edge.expression.take().filter(|_| edge.how.is_direct());
        if seen.insert(edge.clone()) {
            edge.expression = expression;
            sources.columns.insert(edge);
        }
    }
}
