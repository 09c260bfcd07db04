//! Connections: the uniquely named systems that nodes belong to.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ConnectionSettings {
    /// Such as `postgres`, `snowflake` or `s3`. It cannot change later.
    pub kind: String,
    /// The namespaces by which sources know it, such as `postgres://db:5432`. Left out, they stay as they are.
    pub addresses: Option<Vec<String>>,
    /// With none of these given, they stay as they are. With any, they are replaced together.
    #[serde(flatten)]
    pub sql: SqlSettings,
}

/// The kind of connection whose tables Catchment stores and queries itself.
pub const EMBEDDED: &str = "embedded";
pub const POSTGRES: &str = "postgres";
pub const TRINO: &str = "trino";
/// The name and the kind of the one connection that holds services and their endpoints.
pub const SERVICES: &str = "services";

/// How a connection runs SQL.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct SqlSettings {
    /// `postgres://host:5432/database`, or Trino's `https://host:8443`. Empty stops the connection from running SQL.
    pub url: Option<String>,
    pub user: Option<String>,
    /// Where the password is: `env:NAME` or `file:PATH`.
    pub password: Option<String>,
    /// The catalogs that SQL may use. The first is the default. PostgreSQL's one catalog is the database in `url`.
    pub catalogs: Vec<String>,
    /// The default schema: `public`, or `default` on Trino.
    pub schema: Option<String>,
    /// Refuse every write, whoever asks.
    pub read_only: bool,
}

/// A connection on which the reader may run SQL.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Queryable {
    pub name: String,
    pub kind: String,
    pub may_write: bool,
}

/// A connection, counting only what the reader may see in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ConnectionSummary {
    pub name: String,
    pub kind: String,
    pub addresses: Vec<String>,
    pub datasets: u64,
    pub jobs: u64,
    /// Services, endpoints, quality tests, groups and relationships.
    pub others: u64,
    /// How it runs SQL. Only admins are told.
    pub sql: Option<SqlSettings>,
}

/// Every embedded connection has these two catalogs: for landed items, and for the groups that NORMALISE makes of them.
pub const LANDED: &str = "tables";
pub const CLEANED: &str = "clean";
/// What an embedded statement may call its default schema.
pub const DEFAULT_SCHEMA_ALIAS: &str = "data";
