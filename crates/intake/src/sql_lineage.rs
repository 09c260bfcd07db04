//! From what the SQL analyser found to what an observation states.
//!
//! The caller says which node each table is. A table that it gives no slot is left out, with its edges.

use std::collections::BTreeMap;

use catchment_model::{
    facts::{Column, SqlText},
    naming::column_key,
    observation::{ColumnSource, Slot, Sources},
    sql::{Analysis, ColumnEdge, Output, StatementKind, TableName},
};
use foldhash::HashMap;

use crate::credentials::stripped;

/// What each lasting table that a script fills was made from. Drops and renames make nothing, so they are not here.
pub fn edges(
    analysis: &Analysis,
    mut slot_of: impl FnMut(&TableName) -> Option<Slot>,
) -> BTreeMap<Slot, Sources<Slot>> {
    let mut edges: BTreeMap<_, Sources<_>> = BTreeMap::new();
    for output in &analysis.lineage {
        let fills = !output.temporary && !matches!(output.kind, StatementKind::Drop | StatementKind::Rename);
        if let Some(target) = output.table.as_ref().filter(|_| fills).and_then(&mut slot_of) {
            edges.entry(target).or_default().absorb(sources(output, &mut slot_of));
        }
    }
    edges
}

/// What one output was made from. An update's use of its own target is no edge, since the target is not a source.
pub fn sources(output: &Output, mut slot_of: impl FnMut(&TableName) -> Option<Slot>) -> Sources<Slot> {
    let slots: HashMap<_, _> = output.sources.iter().filter_map(|table| Some((table, slot_of(table)?))).collect();
    let columns = output.edges.iter().filter_map(|edge| Some(column_source(*slots.get(&edge.source)?, edge)));
    Sources { columns: columns.collect(), nodes: slots.into_values().collect() }
}

pub fn column_source<N>(source: N, edge: &ColumnEdge) -> ColumnSource<N> {
    ColumnSource {
        source,
        source_column: edge.source_column.to_string(),
        target_column: edge.target_column.as_deref().map(str::to_owned),
        how: edge.how,
        expression: edge.expression.as_deref().map(stripped),
    }
}

/// The edges from a table to itself that say where its columns now come from. Of a write that keeps the other rows,
/// those are only the ones from one column to another.
pub fn own_steps(output: &Output) -> impl Iterator<Item = &ColumnEdge> {
    let own = output.edges.iter().filter(|edge| Some(&edge.source) == output.table.as_ref());
    own.filter(|edge| {
        let is_other = |target: &str| column_key(target) != column_key(&edge.source_column);
        output.kind.replaces() || edge.target_column.as_deref().is_some_and(is_other)
    })
}

/// The output's columns, if all of them are known.
pub fn columns(output: &Output) -> Option<Vec<Column>> {
    (!output.open && !output.columns.is_empty())
        .then(|| output.columns.iter().map(|name| Column::untyped(name)).collect())
}

/// The SQL, with what was not understood in it.
pub fn text(sql: &str, analysis: &Analysis) -> SqlText {
    SqlText {
        text: stripped(sql),
        problems: analysis.diagnostics().map(|problem| stripped(&problem.to_string())).collect(),
        ..SqlText::default()
    }
}
