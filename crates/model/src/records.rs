//! Landing items, and the stamps that flows put on rows.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use crate::{NodeLink, files::ReadOptions, query::Rows};

/// The first column of SHOW ROWS.
pub const ROW_ID: &str = "_row_id";
/// The column that flows stamp, and the one that Kaireon does.
pub const STAMP_COLUMNS: [&str; 2] = ["_catchment_lineage", "_kaireon_lineage"];

/// Items for `tables.<source>.<table>`: either `items` or `file`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LandingRequest {
    /// An embedded one.
    pub connection: String,
    pub source: String,
    pub table: String,
    /// JSON objects.
    #[schema(value_type = Option<Vec<Object>>)]
    pub items: Option<Vec<Box<RawValue>>>,
    /// The reference of an upload or an export. Each row of its newest version is an item.
    pub file: Option<String>,
    /// The field that tells items apart. By default `_id` or `id`, or else a hash of the item.
    pub id: Option<String>,
    /// The field that traces show. By default `title`, `name` or `subject`.
    pub title: Option<String>,
    #[serde(default)]
    pub options: ReadOptions,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Landed {
    pub table: NodeLink,
    /// How many rows were added or replaced.
    pub items: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct StampsQuery {
    /// `public` by default.
    pub schema: Option<String>,
    pub table: String,
    /// 100 by default, and held to between 1 and 1,000.
    pub limit: Option<i64>,
    /// Needed only if several have such a table.
    pub connection: Option<String>,
}

/// The newest rows of a managed table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamps {
    pub reference: String,
    pub schema: String,
    pub table: String,
    pub column: String,
    /// Without their stamps.
    pub rows: Rows,
    /// For each row, its stamp as JSON, and its way through its flow if the reader may see that.
    pub stamps: Vec<(Option<String>, Option<StampPath>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StampPath {
    pub flow: NodeLink,
    /// The version that the run used.
    pub version: u32,
    /// The ids of the nodes on each way from one of the row's sources to its table.
    pub chains: Vec<Vec<String>>,
    /// Sources that have since left the flow.
    pub notes: Vec<String>,
}

/// A `ds_*` table that something other than a flow stamps.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Adoption {
    pub connection: String,
    /// `name` or `schema.name`
    pub table: String,
}

/// What a flow has loaded, and the rows of one of those tables.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlowRows {
    pub tables: Vec<NodeLink>,
    pub shown: Option<Stamps>,
}
