//! What is harvested, and how a harvest is asked for.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};
use utoipa::ToSchema;

use super::{DiffTally, Patterns, Version};
use crate::{Timestamp, scripts::Schedule};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SourceKind {
    /// A connection that runs SQL: PostgreSQL, Trino or embedded.
    #[default]
    Database,
    Exasol,
    Microstrategy,
    SqlFiles,
    Dbt,
    QueryLog,
}

impl SourceKind {
    pub const ALL: &[Self] = Self::VARIANTS;

    /// Whether Catchment asks the system itself. The other kinds are sent as files.
    pub fn is_scanned(self) -> bool {
        matches!(self, Self::Database | Self::Exasol | Self::Microstrategy)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Database => "database",
            Self::Exasol => "Exasol",
            Self::Microstrategy => "MicroStrategy",
            Self::SqlFiles => "SQL files",
            Self::Dbt => "dbt project",
            Self::QueryLog => "query log",
        }
    }
}

/// Where a system is, and whom to sign in as.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Login {
    pub url: Option<String>,
    pub user: Option<String>,
    /// Where the secret is: `env:NAME` or `file:PATH`.
    pub password: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SourceSettings {
    /// It cannot change later.
    pub kind: SourceKind,
    /// The connection whose nodes it describes. It cannot change later.
    pub connection: String,
    /// Exasol and MicroStrategy only. A database is reached as its connection is.
    #[serde(flatten)]
    pub login: Login,
    /// MicroStrategy: 1 for a password (the default), 16 for LDAP, 4096 for an API token.
    pub login_mode: Option<u32>,
    /// MicroStrategy: the connection that holds its physical tables.
    pub warehouse: Option<String>,
    /// Completes names in files and in MicroStrategy. By default, the connection's.
    pub default_catalog: Option<String>,
    /// Likewise.
    pub default_schema: Option<String>,
    #[serde(flatten)]
    pub patterns: Patterns,
    pub schedule: Option<Schedule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Source {
    pub name: String,
    pub kind: SourceKind,
    pub connection: String,
    /// Only admins are told.
    pub settings: Option<SourceSettings>,
    pub may_harvest: bool,
    pub schedule_in_words: Option<String>,
    pub next_run_at: Option<Timestamp>,
    pub latest: Option<Version>,
    /// Set if its last harvest failed. The latest version is then still current.
    pub failure: Option<HarvestFailure>,
    /// What a harvest on this server is doing just now.
    pub stage: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HarvestFailure {
    pub at: Timestamp,
    /// Null for a reader who may not harvest it.
    pub cause: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HarvestRequest {
    /// The name of a connection that runs SQL will do for a source that scans it.
    pub sources: Vec<String>,
    /// The time, by default.
    pub version_id: Option<String>,
    /// For the one source that is sent as files.
    pub from: Option<Files>,
}

/// Files that stand for a source. The settings given with them are kept, and make the source if it is new.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = SourceFiles)]
pub struct Files {
    pub kind: SourceKind,
    pub files: Vec<File>,
    pub connection: Option<String>,
    pub default_catalog: Option<String>,
    pub default_schema: Option<String>,
    #[serde(flatten)]
    pub patterns: Patterns,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = SourceFile)]
pub struct File {
    /// Within the folder, with forward slashes.
    pub path: String,
    /// Null if it could not be read as text.
    pub text: Option<String>,
}

/// What became of one source in a harvest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Harvested {
    #[serde(flatten)]
    pub version: Version,
    /// The id was there already, with this content, so nothing was done.
    pub is_repeat: bool,
    /// Against the version before. Null for the first, and for a repeat.
    pub changes: Option<DiffTally>,
}
