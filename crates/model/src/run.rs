//! Runs of a job, as readers see them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use utoipa::{IntoParams, ToSchema};

use crate::{NodeLink, Timestamp};

/// Of two endings reported for the same instant, the first listed holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum RunState {
    Failed,
    Aborted,
    Succeeded,
    Running,
    Started,
    /// Reported, but never said to have started or ended.
    Unknown,
}

impl RunState {
    pub fn is_final(self) -> bool {
        matches!(self, Self::Failed | Self::Aborted | Self::Succeeded)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RunsQuery {
    /// A job.
    pub reference: String,
    pub offset: Option<u32>,
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Runs {
    /// Newest first.
    pub runs: Vec<Run>,
    pub total: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Run {
    pub id: String,
    pub state: RunState,
    pub started_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    pub last_event_at: Timestamp,
    pub parent_run: Option<String>,
    /// What it read, or tried to.
    pub inputs: Vec<NodeLink>,
    /// What it wrote, or tried to.
    pub outputs: Vec<NodeLink>,
    pub error: Option<String>,
    /// It reported an error that the reader may not see.
    pub error_withheld: bool,
    /// Facets as they were sent. They may name anything, so only readers who reach everything get them.
    #[schema(value_type = Object)]
    pub facets: BTreeMap<String, serde_json::Value>,
}
