//! Profiles of fields, and metrics. Each is kept as a facet of its node, unread.

use catchment_model::{
    Result,
    facts::{Authority, Fact},
    observation::{Lineage, Nodes, Observation, WriterIdentity},
};
use serde::Deserialize;
use serde_json::Value;

use super::{describing::mention, entity::Named, items, observation};

#[derive(Deserialize)]
struct Measures {
    #[serde(alias = "dataset_oddrn")]
    oddrn: Named,
    #[serde(alias = "metric_families")]
    fields: Value,
}

pub fn observe_statistics(json: &[u8]) -> Result<Vec<Observation>> {
    observe(json, "odd_field_statistics")
}

pub fn observe_metrics(json: &[u8]) -> Result<Vec<Observation>> {
    observe(json, "odd_metrics")
}

fn observe(json: &[u8], facet: &str) -> Result<Vec<Observation>> {
    let observe = |Measures { oddrn, fields }| {
        let mut nodes = Nodes::default();
        let slot = mention(&mut nodes, &oddrn);
        nodes[slot].facts.push((Authority::Scan, Fact::Facet { name: facet.to_owned(), value: fields }));
        observation(WriterIdentity::Account(slot), nodes, Lineage::Silent)
    };
    Ok(items(json)?.1.into_iter().map(observe).collect())
}
