//! A dataset in an event, and its facets.

use std::collections::BTreeMap;

use catchment_model::{
    NodeKind, Result,
    facts::{Authority, Check, Column, Fact, Statistics},
    observation::{Flow, Lifecycle, Lineage, Nodes, Output, Slot, Sources},
};
use serde::Deserialize;
use serde_json::Value;

use super::{
    column_lineage::ColumnLineage,
    event::{Dataset, Identifier, Mention, dataset_slot},
    explicit::Entry,
    facets::{Facets, non_empty},
    shared_facets::{self, plain},
};
use crate::json::or_empty;

/// A dataset whose lasting facts are already among the nodes. What remains depends on its part in the event.
pub struct Described {
    pub slot: Slot,
    pub output: Output,
    pub explicit: Option<Sources<Slot>>,
    /// Input and output facets, which belong to the run.
    pub run_facets: Vec<(String, Value)>,
}

/// A dataset event: the dataset is its own writer.
pub fn observe_alone(nodes: &mut Nodes, dataset: Dataset) -> Result<(Slot, Lineage)> {
    let Described { slot, output, explicit, .. } = describe(nodes, dataset, &|| "dataset".to_owned())?;
    nodes[slot].facts.extend(output.columns.map(|columns| (Authority::Event, Fact::Columns(columns))));
    nodes[slot].lifecycle = output.lifecycle.or(Some(Lifecycle::Exists));
    let from_columns = output.column_sources.map(|columns| Sources { columns, ..Sources::default() });
    let lineage = explicit.or(from_columns).map_or(Lineage::Silent, |sources| {
        Lineage::Declared(Flow { explicit: BTreeMap::from([(slot, sources)]), ..Flow::default() })
    });
    Ok((slot, lineage))
}

pub fn describe(nodes: &mut Nodes, dataset: Dataset, path: &dyn Fn() -> String) -> Result<Described> {
    let slot = dataset_slot(nodes, &dataset.namespace, &dataset.name);
    let mut facets = Facets::new(dataset.facets, || format!("{}.facets", path()));
    let mut input_facets = Facets::new(dataset.input_facets, || format!("{}.inputFacets", path()));
    let mut output_facets = Facets::new(dataset.output_facets, || format!("{}.outputFacets", path()));

    let mut facts = shared_facets::take(&mut facets)?;
    // The specification puts these under `inputFacets`, and producers put them anywhere.
    for place in [&mut facets, &mut input_facets, &mut output_facets] {
        facts.extend(place.take::<Assertions>("dataQualityAssertions")?.map(Assertions::into_fact));
        facts.extend(place.take::<Metrics>("dataQualityMetrics")?.map(Metrics::into_fact));
    }
    if facets.is_deleted("schema") {
        facts.push(Fact::Columns(Vec::new()));
    }
    let mut output = Output {
        columns: facets.take::<Schema>("schema")?.map(Schema::into_columns).filter(|columns| !columns.is_empty()),
        column_sources: facets.take::<ColumnLineage>("columnLineage")?.map(|lineage| lineage.into_sources(nodes)),
        inferred: false,
        lifecycle: facets.take::<StateChange>("lifecycleStateChange")?.and_then(|change| change.read(nodes, slot)),
        other_names: Default::default(),
    };
    let explicit = facets.take::<Entry>("lineage")?;
    let explicit = explicit.map(|entry| entry.into_sources(nodes, None, &format!("{}.facets.lineage", path())));
    for Mention { namespace, name } in facets.take::<Symlinks>("symlinks")?.unwrap_or_default().identifiers {
        let other = dataset_slot(nodes, &namespace, &name);
        nodes[slot].same_as.push(other);
        output.other_names.insert(other);
    }
    if let Some(kind) = facets.take::<DatasetType>("datasetType")?.and_then(DatasetType::kind) {
        nodes[slot].kind = Some(kind);
    }
    facts.extend(facets.into_facts()?);
    nodes[slot].facts.extend(facts.into_iter().map(|fact| (Authority::Event, fact)));

    let qualified = |(facet, value)| (format!("{facet} of {}", dataset.name.0), value);
    let run_facets = input_facets.rest().chain(output_facets.rest()).map(qualified).collect();
    Ok(Described { slot, output, explicit: explicit.transpose()?, run_facets })
}

#[derive(Default, Deserialize)]
struct Schema {
    #[serde(default, deserialize_with = "or_empty")]
    fields: Vec<SchemaField>,
}

#[derive(Deserialize)]
struct SchemaField {
    name: Identifier,
    #[serde(rename = "type")]
    data_type: Option<String>,
    description: Option<String>,
    #[serde(default, deserialize_with = "or_empty")]
    fields: Vec<SchemaField>,
}

impl Schema {
    fn into_columns(self) -> Vec<Column> {
        fn flatten(fields: Vec<SchemaField>, prefix: &str, columns: &mut Vec<Column>) {
            for field in fields {
                let name = format!("{prefix}{}", field.name.0);
                let inner = format!("{name}.");
                let (data_type, description) = (non_empty(field.data_type), non_empty(field.description));
                columns.push(Column { name, data_type, description });
                flatten(field.fields, &inner, columns);
            }
        }
        let mut columns = Vec::new();
        flatten(self.fields, "", &mut columns);
        columns
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct StateChange {
    lifecycle_state_change: Option<String>,
    previous_identifier: Option<Mention>,
}

impl StateChange {
    fn read(self, nodes: &mut Nodes, dataset: Slot) -> Option<Lifecycle<Slot>> {
        Some(match (self.lifecycle_state_change?.to_uppercase().as_str(), self.previous_identifier) {
            ("DROP", _) => Lifecycle::Dropped,
            ("RENAME", Some(old)) => match dataset_slot(nodes, &old.namespace, &old.name) {
                old if old == dataset => Lifecycle::Exists,
                old => Lifecycle::RenamedFrom(old),
            },
            _ => Lifecycle::Exists,
        })
    }
}

#[derive(Default, Deserialize)]
struct Symlinks {
    #[serde(default, deserialize_with = "or_empty")]
    identifiers: Vec<Mention>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct DatasetType {
    dataset_type: Option<String>,
}

impl DatasetType {
    fn kind(self) -> Option<NodeKind> {
        match self.dataset_type?.to_uppercase().as_str() {
            "TABLE" => Some(NodeKind::Table),
            "VIEW" => Some(NodeKind::View),
            "FILE" => Some(NodeKind::File),
            "TOPIC" | "STREAM" => Some(NodeKind::Topic),
            "MODEL" => Some(NodeKind::MlModel),
            "DASHBOARD" => Some(NodeKind::Dashboard),
            "REPORT" => Some(NodeKind::Report),
            "METRIC" => Some(NodeKind::Metric),
            "ATTRIBUTE" => Some(NodeKind::Attribute),
            "FACT" => Some(NodeKind::Fact),
            _ => None,
        }
    }
}

#[derive(Default, Deserialize)]
struct Assertions {
    #[serde(default, deserialize_with = "or_empty")]
    assertions: Vec<Assertion>,
}

#[derive(Deserialize)]
struct Assertion {
    assertion: String,
    success: bool,
    column: Option<String>,
    severity: Option<String>,
    expected: Option<Value>,
    actual: Option<Value>,
}

impl Assertions {
    fn into_fact(self) -> Fact {
        let check = |outcome: Assertion| Check {
            name: outcome.assertion,
            column: non_empty(outcome.column),
            passed: outcome.success,
            severity: non_empty(outcome.severity),
            expected: plain(outcome.expected),
            actual: plain(outcome.actual),
        };
        Fact::Checks(self.assertions.into_iter().map(check).collect())
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metrics {
    row_count: Option<f64>,
    bytes: Option<f64>,
    file_count: Option<f64>,
}

impl Metrics {
    fn into_fact(self) -> Fact {
        // Engines report -1 for a count that they do not know.
        let count = |number: Option<f64>| number.filter(|&number| number >= 0.0).map(|number| number as u64);
        Fact::Statistics(Statistics {
            rows: count(self.row_count),
            bytes: count(self.bytes),
            files: count(self.file_count),
        })
    }
}
