//! The curation that goes with the columns of a query's result.

use std::collections::BTreeMap;

use catchment_graph::NodeId;
use catchment_model::{
    Result,
    lineage::Derivation,
    naming::{Reference, column_key},
    query::{ColumnContext, ResultColumn},
    record::RecordColumn,
    sql::{Output, Request, TableName},
};

use crate::{Catalog, Viewer};

/// The place of a table among those that were read, and a column key.
type Origin = (usize, String);

impl Catalog {
    /// A column that a query passes through has the curation of the column that it is, borrowed or not, whatever the
    /// result calls it. One that is computed has none, whatever the result calls it.
    pub async fn column_context(
        &self,
        viewer: &Viewer,
        mut query: Request,
        read: &[(TableName, Reference)],
        result: &[ResultColumn],
    ) -> Result<BTreeMap<String, ColumnContext>> {
        let (tables, nodes): (Vec<&TableName>, Vec<NodeId>) = self.see(viewer, None, |sight| {
            read.iter().filter_map(|(table, dataset)| Some((table, sight.visible(sight.find_name(dataset)?)?))).unzip()
        });
        if nodes.is_empty() {
            return Ok(BTreeMap::new());
        }
        let profiles = self.full_profiles(&nodes, None).await?;
        for (table, profile) in tables.iter().zip(&profiles) {
            query.schemas.insert(table.to_string(), profile.columns.iter().map(|column| column.name.clone()).collect());
        }
        let output = self.analyse(query).await?.lineage.pop().unwrap_or_default();
        let origins: Vec<Vec<Origin>> =
            (0..result.len()).map(|place| origins(&output, &tables, result, place)).collect();

        let mut known: BTreeMap<Origin, RecordColumn> = BTreeMap::new();
        for (table, (&node, profile)) in nodes.iter().zip(&profiles).enumerate() {
            if origins.iter().flatten().any(|origin| origin.0 == table) {
                let mut columns = self.record_columns(viewer, None, node, profile).await?;
                self.borrow(viewer, None, node, &mut columns).await?;
                known.extend(columns.into_iter().map(|column| ((table, column_key(&column.name)), column)));
            }
        }
        let first_curated = |origins: &[Origin]| origins.iter().find_map(|origin| context(known.get(origin)?));
        let curated = result
            .iter()
            .zip(&origins)
            .filter_map(|(column, origins)| Some((column.name.clone(), first_curated(origins)?)));
        Ok(curated.collect())
    }
}

/// The columns whose values one column of the result holds unchanged.
fn origins(output: &Output, tables: &[&TableName], result: &[ResultColumn], place: usize) -> Vec<Origin> {
    // Engines differ in what they call a column, but not in where they put it.
    let is_aligned = !output.open && output.columns.len() == result.len();
    let name = column_key(if is_aligned { &output.columns[place] } else { &result[place].name });
    if output.columns.iter().filter(|column| column_key(column) == name).count() > 1 {
        return Vec::new();
    }
    let edges =
        output.edges.iter().filter(|edge| edge.target_column.as_deref().map(column_key).as_ref() == Some(&name));
    let edges: Vec<_> = edges.collect();
    if edges.iter().any(|edge| edge.how != Derivation::Identity) {
        return Vec::new();
    }
    let position = |source: &TableName| {
        let folded = source.to_string().to_lowercase();
        let exact = tables.iter().position(|&table| table == source);
        exact.or_else(|| tables.iter().position(|table| table.to_string() == folded))
    };
    edges.into_iter().filter_map(|edge| Some((position(&edge.source)?, column_key(&edge.source_column)))).collect()
}

fn context(column: &RecordColumn) -> Option<ColumnContext> {
    let RecordColumn { notes, inherited_from, .. } = column.clone();
    let is_curated = notes.description.is_some() || !notes.glossary_terms.is_empty() || !notes.tags.is_empty();
    is_curated.then_some(ColumnContext {
        description: notes.description,
        glossary_terms: notes.glossary_terms,
        tags: notes.tags,
        inherited_from,
    })
}
