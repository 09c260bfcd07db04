//! The change log, as readers see it.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use utoipa::{IntoParams, ToSchema};

use crate::{NodeLink, Text, Timestamp, facts::Column, lineage::WriterKind};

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
    Description {
        old: Option<String>,
        new: Option<String>,
    },
    Owners {
        old: Vec<String>,
        new: Vec<String>,
    },
    Tags {
        old: Vec<String>,
        new: Vec<String>,
    },
    /// The descriptions or tags of these columns changed.
    ColumnNotes {
        columns: Vec<String>,
    },
    /// A change to users, personas, tokens or connections. It belongs to no node.
    Administration {
        summary: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Retyped {
    pub name: String,
    pub old: String,
    pub new: String,
}
