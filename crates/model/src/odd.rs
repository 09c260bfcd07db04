//! The catalog as the routes of the Open Data Discovery platform tell of it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{NodeLink, Text};

/// The facet in which a node keeps its [`Identity`].
pub const IDENTITY_FACET: &str = "odd";

/// What a collector called a node. One that was only referred to has just its ODDRN.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub oddrn: String,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub entity_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data_source: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entity {
    /// Positive, and never reused.
    pub id: i64,
    pub link: NodeLink,
    /// Of a node that no collector reported, an ODDRN made of its reference.
    pub identity: Identity,
    pub connection: Text,
    pub owners: Vec<String>,
    pub is_deprecated: bool,
    pub has_failing_checks: bool,
    /// It was written once, and not for a week.
    pub is_stale: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DataSource {
    /// Given by the catalog.
    #[serde(default)]
    pub id: i64,
    pub oddrn: String,
    pub name: String,
    pub description: Option<String>,
    pub namespace_name: Option<String>,
}

/// Some nodes and the edges among them.
#[derive(Clone, Debug, Default)]
pub struct Stream {
    pub nodes: Vec<StreamNode>,
    /// The ids of each source and target.
    pub edges: Vec<(i64, i64)>,
    /// Those that any of the nodes is directly in.
    pub groups: Vec<StreamNode>,
    /// Whether the limit on nodes cut it short.
    pub truncated: bool,
}

#[derive(Clone, Debug)]
pub struct StreamNode {
    pub entity: Entity,
    pub data_source: Option<DataSource>,
    pub groups: Vec<i64>,
    /// How many visible nodes are one hop upstream and downstream of it.
    pub neighbours: Option<(u32, u32)>,
}
