//! The change log, as readers see it.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use utoipa::{IntoParams, ToSchema};

use crate::{
    NodeLink, Text, Timestamp, calls::Call, corrections::Correction, curation::Aspect, facts::Column,
    lineage::WriterKind,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct HistoryQuery {
    pub reference: String,
    /// The `next` of the page before.
    pub before: Option<i64>,
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct History {
    /// Newest first.
    pub changes: Vec<HistoryEntry>,
    /// Pass this as `before` for older changes. Null on the last page.
    pub next: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HistoryEntry {
    pub number: i64,
    /// When the catalog learned of it.
    pub at: Timestamp,
    /// What changed; for an edge, its target.
    pub node: NodeLink,
    /// An edge's source, the name before a rename, or the other name in a merge.
    pub other: Option<NodeLink>,
    pub writer_kind: Option<WriterKind>,
    /// The job behind the change, if it is within the reader's reach.
    pub writer: Option<NodeLink>,
    /// The user it was recorded as. Null when the writer is out of the reader's reach.
    pub by: Option<Text>,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, IntoStaticStr)]
#[serde(tag = "change", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Change {
    Discovered,
    Dropped,
    Recreated,
    Renamed,
    /// Its source gave it a title, in place of the id that it had gone by or of another title.
    Titled {
        title: String,
    },
    Merged,
    /// A merge was undone.
    Parted,
    EdgeBegan,
    EdgeEnded,
    /// The column edges under an edge changed, while the edge stayed.
    ColumnLineage {
        began: u32,
        ended: u32,
    },
    Columns {
        added: Vec<Column>,
        dropped: Vec<Column>,
        retyped: Vec<Retyped>,
    },
    /// A steward or a source changed one aspect of the node, or of one of its columns.
    Curation {
        column: Option<String>,
        aspect: Aspect,
        old: serde_json::Value,
        new: serde_json::Value,
        /// The old value was a steward's, not a source's or a default.
        was_curated: bool,
        /// The number of the change that this one rolled back.
        rolls_back: Option<i64>,
    },
    /// A steward added or hid an edge, or took that back.
    Correction {
        columns: Option<(String, String)>,
        old: Option<Correction>,
        new: Option<Correction>,
    },
    /// A source changed the descriptions or tags of these columns.
    ColumnNotes {
        columns: Vec<String>,
    },
    /// A job's latest run failed.
    RunFailed,
    /// Quality checks that had not failed before did.
    ChecksFailed {
        checks: Vec<String>,
    },
    /// A change to users, personas, tokens, connections, owners, definitions or rules. It belongs to no node.
    Administration {
        summary: String,
    },
    /// SQL was sent to a connection. It belongs to no node.
    Call {
        call: Call,
    },
}

impl Change {
    /// Whether a steward can roll it back. The rest only say what happened in the systems themselves.
    pub fn can_be_rolled_back(&self) -> bool {
        matches!(self, Self::Curation { .. } | Self::Correction { .. } | Self::Merged | Self::Parted)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AuditQuery {
    /// Only what this user did.
    pub user: Option<String>,
    /// The `next` of the page before.
    pub before: Option<i64>,
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Audit {
    /// Newest first.
    pub entries: Vec<AuditEntry>,
    pub next: Option<i64>,
}

/// Something that a person did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AuditEntry {
    pub number: i64,
    pub at: Timestamp,
    pub by: Text,
    pub node: Option<NodeLink>,
    pub other: Option<NodeLink>,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Retyped {
    pub name: String,
    pub old: String,
    pub new: String,
}
