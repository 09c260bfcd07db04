//! The `columnLineage` facet.

use std::collections::{BTreeMap, BTreeSet};

use catchment_model::{
    lineage::Derivation,
    observation::{ColumnSource, Nodes, Slot},
};
use serde::Deserialize;

use super::{
    event::{Identifier, dataset_slot},
    facets::non_empty,
};
use crate::json::or_empty;

#[derive(Default, Deserialize)]
pub struct ColumnLineage {
    #[serde(default, deserialize_with = "or_empty")]
    fields: BTreeMap<Identifier, OutputField>,
    /// Columns that bear on the whole output.
    #[serde(default, deserialize_with = "or_empty")]
    dataset: Vec<InputField>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OutputField {
    #[serde(default, deserialize_with = "or_empty")]
    input_fields: Vec<InputField>,
    transformation_type: Option<String>,
    transformation_description: Option<String>,
}

#[derive(Deserialize)]
struct InputField {
    namespace: Identifier,
    name: Identifier,
    field: Identifier,
    #[serde(default, deserialize_with = "or_empty")]
    transformations: Vec<Transformation>,
}

#[derive(Clone, Default, Deserialize)]
pub struct Transformation {
    #[serde(rename = "type")]
    kind: Option<String>,
    subtype: Option<String>,
    description: Option<String>,
    masking: Option<bool>,
}

impl ColumnLineage {
    pub fn into_sources(self, nodes: &mut Nodes) -> BTreeSet<ColumnSource<Slot>> {
        let mut sources = BTreeSet::new();
        let mut add = |input: InputField, target: Option<&str>, fallback: &Transformation| {
            let source = dataset_slot(nodes, &input.namespace, &input.name);
            let mut transformations = input.transformations;
            if transformations.is_empty() {
                transformations.push(fallback.clone());
            }
            sources.extend(column_sources(source, &input.field.0, target, transformations));
        };
        for (column, field) in self.fields {
            // The deprecated form describes the output column, not each of its inputs.
            let fallback = Transformation {
                subtype: field.transformation_type,
                description: field.transformation_description,
                ..Transformation::default()
            };
            field.input_fields.into_iter().for_each(|input| add(input, Some(&column.0), &fallback));
        }
        self.dataset.into_iter().for_each(|input| add(input, None, &Transformation::default()));
        sources
    }
}

/// The column edges from one input column to `target`, or with none to the whole output.
pub fn column_sources(
    source: Slot,
    source_column: &str,
    target: Option<&str>,
    mut transformations: Vec<Transformation>,
) -> impl Iterator<Item = ColumnSource<Slot>> {
    if transformations.is_empty() {
        transformations.push(Transformation::default());
    }
    transformations.into_iter().map(move |transformation| {
        let how = match (transformation.derivation(), target) {
            (Derivation::Window, None) => Derivation::Sort,
            (how, None) if how.is_direct() => Derivation::Filter,
            (how, _) => how,
        };
        ColumnSource {
            source,
            source_column: source_column.to_owned(),
            // Spark repeats indirect influence under every column; it is kept once.
            target_column: target.filter(|_| how.is_direct()).map(str::to_owned),
            how,
            expression: non_empty(transformation.description).filter(|_| how != Derivation::Identity),
        }
    })
}

impl Transformation {
    fn derivation(&self) -> Derivation {
        let upper = |text: &Option<String>| text.as_deref().unwrap_or_default().to_uppercase();
        match (upper(&self.kind).as_str(), upper(&self.subtype).as_str()) {
            (_, "IDENTITY") if self.masking != Some(true) => Derivation::Identity,
            (_, "AGGREGATION") => Derivation::Aggregation,
            (_, "WINDOW") => Derivation::Window,
            (_, "CONDITIONAL") => Derivation::Condition,
            (_, "JOIN") => Derivation::Join,
            (_, "GROUP_BY") => Derivation::Group,
            (_, "SORT") => Derivation::Sort,
            (_, "FILTER") | ("INDIRECT", _) => Derivation::Filter,
            // Unless the producer says so, nothing shows that the value passed through unchanged.
            _ => Derivation::Transformation,
        }
    }
}
