//! Reasons not to trust a node, or what is made from it.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{NodeLink, Timestamp};

/// Gravest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "trouble", rename_all = "snake_case")]
pub enum Trouble {
    /// The last run to end, of this job or of one that writes this dataset, failed.
    FailedRun {
        job: NodeLink,
        at: Timestamp,
    },
    FailedChecks {
        count: u32,
    },
    /// It is usually written again within `usual_hours`, and has not been.
    Overdue {
        written_at: Timestamp,
        usual_hours: u32,
    },
    Deprecated,
    Dropped,
    Renamed,
}

impl Trouble {
    pub fn is_failure(&self) -> bool {
        matches!(self, Self::FailedRun { .. } | Self::FailedChecks { .. })
    }

    pub fn label(&self) -> &'static str {
        match self {
            Self::FailedRun { .. } => "Run failed",
            Self::FailedChecks { .. } => "Checks failed",
            Self::Overdue { .. } => "Overdue",
            Self::Deprecated => "Deprecated",
            Self::Dropped => "Dropped",
            Self::Renamed => "Renamed",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct HealthQuery {
    pub reference: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Health {
    /// The node's own.
    pub troubles: Vec<Trouble>,
    /// What is in trouble upstream of it, at any distance, nearest first.
    pub upstream: Vec<Troubled>,
    /// Whether there was more upstream than is examined.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Troubled {
    #[serde(flatten)]
    pub link: NodeLink,
    pub hops: u32,
    pub troubles: Vec<Trouble>,
}
