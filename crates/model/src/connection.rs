//! Connections: the uniquely named systems that nodes belong to.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ConnectionSettings {
    /// Such as `postgres`, `snowflake` or `s3`. It cannot change later.
    pub kind: String,
    /// The namespaces by which sources know it, such as `postgres://db:5432`. Left out, they stay as they are.
    pub addresses: Option<Vec<String>>,
}

/// A connection, counting only what the reader may see in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ConnectionSummary {
    pub name: String,
    pub kind: String,
    pub addresses: Vec<String>,
    pub datasets: u64,
    pub jobs: u64,
}
