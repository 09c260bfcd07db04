//! The envelope of an event. Facets stay JSON until they are asked for.

use catchment_model::{
    Timestamp,
    naming::{Name, check_name},
    observation::{Nodes, Slot},
};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::credentials;

pub type RawFacets = Option<Map<String, Value>>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an OpenLineage event, which is a JSON object")]
pub struct Event {
    pub event_time: Timestamp,
    pub event_type: Option<EventType>,
    pub run: Option<Run>,
    pub job: Option<Job>,
    pub dataset: Option<Dataset>,
    pub inputs: Option<Vec<Dataset>>,
    pub outputs: Option<Vec<Dataset>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum EventType {
    Start,
    Running,
    Complete,
    Abort,
    Fail,
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with a runId")]
pub struct Run {
    pub run_id: Identifier,
    pub facets: RawFacets,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a namespace and a name")]
pub struct Job {
    pub namespace: Identifier,
    pub name: Identifier,
    pub facets: RawFacets,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with a namespace and a name")]
pub struct Dataset {
    pub namespace: Identifier,
    pub name: Identifier,
    pub facets: RawFacets,
    pub input_facets: RawFacets,
    pub output_facets: RawFacets,
}

/// A mention of a dataset or a job inside a facet.
#[derive(Deserialize)]
pub struct Mention {
    pub namespace: Identifier,
    pub name: Identifier,
}

/// Text that can serve as a name, without any credentials that it came with.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Identifier(pub String);

impl<'de> Deserialize<'de> for Identifier {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut text = String::deserialize(deserializer)?;
        check_name(&text).map_err(serde::de::Error::custom)?;
        credentials::strip(&mut text);
        Ok(Self(text))
    }
}

pub fn dataset_slot(nodes: &mut Nodes, namespace: &Identifier, name: &Identifier) -> Slot {
    nodes.slot(Name::dataset(&namespace.0, &name.0))
}

pub fn job_slot(nodes: &mut Nodes, namespace: Identifier, name: Identifier) -> Slot {
    nodes.slot(Name::Job { namespace: namespace.0, name: name.0 })
}
