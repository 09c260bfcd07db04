//! Scripts that query connections and export files, and their runs.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};
use utoipa::{IntoParams, ToSchema};

use crate::{NodeLink, Timestamp};

/// Creates a script, or saves the next version of the one with this name. Whoever saves it becomes its owner.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ScriptEdit {
    /// Where it and its exports are kept.
    pub connection: String,
    pub name: String,
    /// Rhai, or with `is_flow` a flow's JSON.
    pub source: String,
    #[serde(default)]
    pub is_flow: bool,
    pub schedule: Option<Schedule>,
    /// The version that the editor last saw, or 0 for a new script. If there is another by now, the edit is refused with 409.
    pub expect: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Schedule {
    /// Minute, hour, day of the month, month and day of the week.
    pub cron: String,
    /// Such as `Europe/Berlin`. UTC by default.
    #[serde(default = "utc")]
    pub time_zone: String,
}

fn utc() -> String {
    "UTC".to_owned()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ScriptQuery {
    pub reference: String,
    /// By default, the newest.
    pub version: Option<u32>,
}

/// A page of all scripts, or of one script's runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PageQuery {
    pub offset: Option<u32>,
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Scripts {
    /// By connection and name.
    pub scripts: Vec<ScriptSummary>,
    pub total: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ScriptSummary {
    #[serde(flatten)]
    pub link: NodeLink,
    pub connection: String,
    /// The user whose rights it runs with.
    pub owner: String,
    /// Its newest. They count up from 1.
    pub version: u32,
    pub schedule: Option<Schedule>,
    pub schedule_in_words: Option<String>,
    pub next_run_at: Option<Timestamp>,
    /// Its exports and logs can be read without `query` on what it read.
    pub is_published: bool,
    /// How its latest run, dry runs aside, went and when it began.
    pub last_run: Option<(ScriptState, Timestamp)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Script {
    #[serde(flatten)]
    pub summary: ScriptSummary,
    /// The version that was asked for.
    pub shown: ScriptVersion,
    /// Whether the reader may save and run it.
    pub may_edit: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ScriptVersion {
    pub number: u32,
    pub saved_by: String,
    pub saved_at: Timestamp,
    /// Null if it may name something out of the reader's reach.
    pub source: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Publication {
    pub reference: String,
    pub is_published: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RunRequest {
    pub reference: String,
    /// Run it with the caller's own rights, and publish nothing.
    #[serde(default)]
    pub dry_run: bool,
    /// For a dry run, source to try in place of the saved.
    pub source: Option<String>,
    /// Answer as soon as it has begun, and not when it has ended.
    #[serde(default)]
    pub detach: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ScriptRuns {
    /// Newest first.
    pub runs: Vec<ScriptRun>,
    pub total: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ScriptRun {
    pub id: String,
    /// Null for a dry run of source that was not saved.
    pub version: Option<u32>,
    pub trigger: Trigger,
    pub ran_as: String,
    pub state: ScriptState,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    /// Null if it may tell of rows or names that the reader cannot query.
    pub report: Option<RunReport>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ScriptReport)]
pub struct RunReport {
    /// What it printed.
    pub log: String,
    pub error: Option<String>,
    /// The tables that its queries named.
    pub read: Vec<NodeLink>,
    /// Published only if it succeeded and was no dry run.
    pub exports: Vec<Export>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Export {
    #[serde(flatten)]
    pub link: NodeLink,
    pub rows: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Trigger {
    Manual,
    Schedule,
    DryRun,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, EnumString, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ScriptState {
    Running,
    Succeeded,
    Failed,
    Cancelled,
    /// Its time came while an earlier run was still going.
    Skipped,
}
