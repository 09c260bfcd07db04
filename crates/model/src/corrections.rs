//! What stewards do when the recorded graph is wrong: add and hide edges, merge duplicates, and state rules.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{NodeLink, Text, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Correction {
    pub action: CorrectionAction,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum CorrectionAction {
    /// There is an edge that no source reports.
    Add,
    /// The edge that sources report is wrong.
    Hide,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CorrectionEdit {
    /// Both ends are nodes, or both are columns.
    pub source: String,
    pub target: String,
    /// Null takes the correction back.
    pub correction: Option<Correction>,
}

/// A correction that stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Corrected {
    pub source: NodeLink,
    pub target: NodeLink,
    /// The source's column and the target's.
    pub columns: Option<(String, String)>,
    #[serde(flatten)]
    pub correction: Correction,
    pub by: Text,
    pub at: Timestamp,
}

/// Two names that may be one table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Duplicate {
    /// The fuller name, which a merge would keep.
    pub keep: NodeLink,
    pub other: NodeLink,
    /// Why they look alike, in words.
    pub evidence: Vec<String>,
    /// The rule that would merge their siblings too.
    pub rule: SchemaRule,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Duplicates {
    /// The likeliest first.
    pub duplicates: Vec<Duplicate>,
    /// More names look alike than were weighed. Settle these to see them.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Verdict {
    /// The name to show, if they are one table.
    pub keep: String,
    pub other: String,
    /// True merges the two. False parts them if they were merged, and stops them being proposed.
    pub same: bool,
    /// Also create the prefix rule that merges their siblings.
    #[serde(default)]
    pub with_siblings: bool,
}

/// A standing relation between the same-named tables of two schemas.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SchemaRule {
    pub kind: SchemaRuleKind,
    pub from: Prefix,
    pub to: Prefix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum SchemaRuleKind {
    /// They are the same tables, shown under `to`.
    Prefix,
    /// Those under `to` are copies of those under `from`, column by column.
    Replication,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Prefix {
    pub connection: String,
    /// The start of a dotted path, such as `dw.public`. Empty for the whole connection.
    #[serde(default)]
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StandingRule {
    pub id: i64,
    #[serde(flatten)]
    pub rule: SchemaRule,
    pub by: Text,
    pub at: Timestamp,
}

impl std::fmt::Display for Prefix {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}{}", self.connection, if self.path.is_empty() { "" } else { " / " }, self.path)
    }
}
