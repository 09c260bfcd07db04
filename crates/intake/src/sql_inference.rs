//! Column lineage for events and entities that carry SQL and none of their own.

use std::collections::HashMap;

use catchment_model::{
    facts::{Column, Fact, SqlText},
    naming::{Name, System, column_key},
    observation::{Flow, Nodes, Slot, Sources},
    sql::{Analysis, DiagnosticKind, Dialect, Output, StatementKind, TableName},
};
use catchment_sql::{Analyser, Schemas};

use crate::sql_lineage;

/// The columns of datasets that were described elsewhere.
pub type KnownColumns = HashMap<Name, Vec<Column>>;

/// The report's datasets, which are the only tables that its SQL is taken to mean.
struct Datasets<'a> {
    nodes: &'a Nodes,
    flow: &'a Flow,
    known: &'a KnownColumns,
}

/// Gives column sources to the outputs that lack them, and the SQL with whatever was not understood in it.
pub fn infer(sql: String, dialect: Option<&str>, nodes: &Nodes, flow: &mut Flow, known: &KnownColumns) -> SqlText {
    let lacking: Vec<Slot> =
        flow.outputs.iter().filter(|(_, output)| output.column_sources.is_none()).map(|(&slot, _)| slot).collect();
    let Some(Name::Dataset { system: System::At(address), .. }) = lacking.first().map(|&slot| &nodes[slot].name) else {
        return SqlText { text: sql, ..SqlText::default() };
    };
    let dialect = dialect.and_then(|name| name.parse().ok()).unwrap_or_else(|| Dialect::of_kind(&address.kind));
    let datasets = Datasets { nodes, flow, known };
    let analysis = Analyser { schemas: &datasets, ..Analyser::new(dialect) }.analyse(&sql);
    let mut inferred = sql_lineage::edges(&analysis, |table| datasets.find(table));
    // dbt and its like report a bare query, and put its result in their one output.
    if let ([result], &[only]) = (&analysis.lineage[..], &lacking[..])
        && result.kind == StatementKind::Query
        && flow.outputs.len() == 1
        && flow.outputs[&only].columns.as_ref().is_none_or(|columns| may_hold(columns, result))
    {
        inferred.insert(only, sql_lineage::sources(result, |table| datasets.find(table)));
    }
    let says_something = |sources: &Sources<Slot>| !sources.columns.is_empty() || writes_only_constants(&analysis);
    for (slot, sources) in
        inferred.into_iter().filter(|(slot, sources)| lacking.contains(slot) && says_something(sources))
    {
        if let Some(output) = flow.outputs.get_mut(&slot).filter(|_| !is_guesswork(&analysis)) {
            (output.column_sources, output.inferred) = (Some(sources.columns), true);
        }
    }
    sql_lineage::text(&sql, &analysis)
}

/// Whether the two agree as far as the shorter goes.
pub fn may_mean(table: &TableName, name: &Name) -> bool {
    let Name::Dataset { path, .. } = name else { return false };
    path.segments().iter().rev().zip(table.segments().iter().rev()).all(|(a, b)| a.eq_ignore_ascii_case(b))
}

/// A schema may list only some columns, but a result that has none of them was renamed on its way.
fn may_hold(schema: &[Column], result: &Output) -> bool {
    let is_listed = |name: &str| schema.iter().any(|column| column_key(&column.name) == column_key(name));
    schema.is_empty() || result.open || result.columns.iter().any(|name| is_listed(name))
}

fn writes_only_constants(analysis: &Analysis) -> bool {
    let is_constant = |output: &Output| output.edges.is_empty() && !output.open && !output.columns.is_empty();
    analysis.diagnostics().next().is_none() && analysis.lineage.iter().all(is_constant)
}

fn is_guesswork(analysis: &Analysis) -> bool {
    analysis.diagnostics().any(|diagnostic| diagnostic.kind == DiagnosticKind::AssumedColumns)
}

impl Datasets<'_> {
    /// The one dataset that this name may mean.
    fn find(&self, table: &TableName) -> Option<Slot> {
        let agrees = |&slot: &Slot| {
            [slot].iter().chain(&self.nodes[slot].same_as).any(|&name| may_mean(table, &self.nodes[name].name))
        };
        let mut found = self.flow.inputs.iter().chain(self.flow.outputs.keys()).copied().filter(agrees);
        let first = found.next()?;
        found.all(|other| other == first).then_some(first)
    }
}

impl Schemas for Datasets<'_> {
    fn columns(&self, table: &TableName) -> Option<Vec<String>> {
        let slot = self.find(table)?;
        let of_input = || {
            self.nodes[slot]
                .facts
                .iter()
                .find_map(|(_, fact)| if let Fact::Columns(columns) = fact { Some(columns) } else { None })
        };
        let columns: &Vec<Column> = self
            .flow
            .outputs
            .get(&slot)
            .and_then(|output| output.columns.as_ref())
            .or_else(of_input)
            .or_else(|| self.known.get(&self.nodes[slot].name))?;
        (!columns.is_empty()).then(|| columns.iter().map(|column| column.name.clone()).collect())
    }
}
