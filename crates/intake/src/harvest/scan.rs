//! A database's tables, and the column lineage of its views.

use std::collections::HashMap;

use catchment_model::{
    facts::{Authority, SqlText},
    harvest::{Item, Reading, Scan, ScannedTable, ScannedView},
    naming::column_key,
    sql::{Analysis, Output, StatementKind, TableName},
};
use catchment_sql::Analyser;

use super::{
    Setting,
    gathering::{Account, Gathering, identified},
    on_every_core,
    shapes::Shapes,
};
use crate::sql_lineage;

/// A view's SQL, and its result if that was understood at all.
type Traced = (SqlText, Option<Output>);

pub fn read_scan(scan: Scan, mut setting: Setting) -> Reading {
    let Scan { mut tables, neighbours, unread } = scan;
    let mut shapes = Shapes::of(&mut setting);
    neighbours.into_iter().for_each(|(name, columns)| shapes.set(&name.path(), columns));
    tables.iter().for_each(|table| shapes.set(&table.name.path(), table.columns.clone()));
    tables.retain(|table| setting.patterns.admits(table.name.segments()));
    tables.sort_by(|a, b| a.name.cmp(&b.name));
    let traced = on_every_core(&tables, |table| Some(trace(table, table.view.as_ref()?, &shapes, &setting)));

    let mut gathering = Gathering::default();
    // Tables first, so that each node is spelt as its system spells it.
    let slots: Vec<_> = tables.iter().map(|table| gathering.table(&setting, table.name.path())).collect();
    for ((table, traced), slot) in tables.into_iter().zip(traced).zip(slots) {
        let (Some(slot), ScannedTable { name, kind, mut columns, comment, view }) = (slot, table) else { continue };
        let (sql, output) = traced.map_or((None, None), |(sql, output)| (Some(sql), output));
        if let Some(view) = view {
            let mut slot_of = |table: &TableName| {
                let connection = view.connections.get(&table.segments()[0]).unwrap_or(&setting.connection);
                gathering.slot(connection, &setting.kind, table.path())
            };
            let mut sources = output.as_ref().map_or_default(|output| sql_lineage::sources(output, &mut slot_of));
            if sql.as_ref().is_some_and(|sql| !sql.problems.is_empty()) {
                sources.nodes.extend(view.depends_on.iter().filter_map(slot_of));
            }
            gathering.reading.into.entry(slot).or_insert(sources);
            match &output {
                // Exasol lists no columns for a view that has not been compiled yet.
                Some(output) if columns.is_empty() => columns = shapes.columns_of(output),
                Some(_) => {}
                None => drop(gathering.reading.partial.insert(slot)),
            }
        }
        let item = Item { kind, part: name.segments()[..name.segments().len() - 1].to_vec(), key: None };
        gathering.describe(slot, Authority::Scan, Account { item, columns, description: comment, sql });
    }
    Reading { unread, ..gathering.reading }
}

fn trace(table: &ScannedTable, view: &ScannedView, shapes: &Shapes, setting: &Setting) -> Traced {
    let base = shapes.analyser(setting);
    let mut analyses = view.scopes.iter().map(|(catalog, schema)| {
        Analyser { default_catalog: catalog.as_deref(), default_schema: Some(schema), ..base }.analyse(&view.sql)
    });
    let finds_its_tables = |analysis: &Analysis| {
        analysis
            .statements
            .iter()
            .flat_map(|statement| &statement.reads)
            .all(|table| shapes.get(&table.path()).is_some())
    };
    let likeliest = analyses.next().unwrap_or_default();
    let analysis =
        if finds_its_tables(&likeliest) { likeliest } else { analyses.find(finds_its_tables).unwrap_or(likeliest) };

    let mut sql = identified(sql_lineage::text(view.sql.trim(), &analysis), base.dialect);
    let is_result = |output: &Output| output.kind == StatementKind::Query || output.kind.creates();
    let mut output = analysis.lineage.into_iter().rfind(is_result);
    match &mut output {
        Some(output) => name_as_scanned(output, table),
        None if sql.problems.is_empty() => sql.problems.push("the system did not give its definition".into()),
        None => {}
    }
    (sql, output)
}

/// A view's columns may have been named apart from its query, or renamed since.
fn name_as_scanned(output: &mut Output, table: &ScannedTable) {
    let scanned: HashMap<String, &str> =
        table.columns.iter().map(|column| (column_key(&column.name), &*column.name)).collect();
    let pairs_up = !output.open && output.columns.len() == table.columns.len();
    let by_place = output.columns.iter().zip(&table.columns).filter(|_| pairs_up);
    let by_place: HashMap<_, _> = by_place.map(|(parsed, column)| (parsed.clone(), column.name.as_str())).collect();
    // Two results of one name cannot be told apart by place.
    let is_unambiguous = by_place.len() == table.columns.len();
    output.edges.retain_mut(|edge| {
        let Some(parsed) = edge.target_column.as_mut().filter(|_| !table.columns.is_empty()) else { return true };
        let name = by_place.get(parsed).filter(|_| is_unambiguous).or_else(|| scanned.get(&column_key(parsed)));
        name.map(|&name| *parsed = name.into()).is_some()
    });
}
