//! What a change to a source's files would break.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Downstream, Files};
use crate::NodeLink;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CheckRequest {
    pub source: String,
    /// SQL files or a dbt target folder.
    pub from: Files,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CheckReport {
    /// Items that were compared with the catalog.
    pub compared: u64,
    /// Those that something downstream uses.
    pub breaking: Vec<Breakage>,
    /// Those that nothing does.
    pub harmless: Vec<Breakage>,
    /// Files that could not be read. With any, the check is incomplete.
    pub unread: Vec<String>,
    /// Items whose new columns could not be worked out.
    pub uncompared: Vec<NodeLink>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Breakage {
    pub node: NodeLink,
    /// Null when it is the whole node.
    pub column: Option<String>,
    #[serde(flatten)]
    pub change: Break,
    pub downstream: Downstream,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "change", rename_all = "lowercase")]
pub enum Break {
    Dropped,
    Renamed { to: String },
    Retyped { old: String, new: String },
}
