//! The audited calls that run SQL.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};
use utoipa::{IntoParams, ToSchema};

use crate::Timestamp;

/// How the reference of a call begins.
pub const CALL_PREFIX: &str = "mcp:call:";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Call {
    /// `mcp:call:<id>`, which is also the `writer_ref` of the edges that it recorded.
    pub reference: String,
    pub connection: String,
    pub mode: Mode,
    /// Null when it may name something out of the reader's reach.
    pub sql: Option<String>,
    pub started_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    pub outcome: Outcome,
    /// How many it returned or changed.
    pub rows: Option<u64>,
    /// Why it failed, or what was not recorded. Withheld along with `sql`.
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, EnumString, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schema(as = CallMode)]
pub enum Mode {
    /// It cannot write.
    Query,
    Execute,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, EnumString, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schema(as = CallOutcome)]
pub enum Outcome {
    Running,
    Succeeded,
    /// It changed nothing.
    Failed,
    /// The caller hung up, and it changed nothing.
    Cancelled,
    /// The server or the connection was lost before the end, so a write may or may not have happened.
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CallsQuery {
    /// The `next` of the page before.
    #[param(inline)]
    pub before: Option<Timestamp>,
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Calls {
    /// Newest first.
    pub calls: Vec<Call>,
    pub next: Option<Timestamp>,
}
