use serde::{Deserialize, Serialize};
use strum::EnumString;

use crate::{
    NodeKind, NodeLink, Text, Timestamp,
    labels::LabelKind,
    lineage::{Direction, Side},
    scripts::ScriptQuery,
    sql::CatalogRequest,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// The lineage around a reference.
    Node(String),
    /// What carries a label or one that is part of it, and the edges among that.
    Label {
        kind: LabelKind,
        name: String,
    },
    /// Every connection, each of which opens into its schemas and their datasets.
    #[default]
    Estate,
    Sql(CatalogRequest),
    /// The nodes of one version of a flow.
    Flow(ScriptQuery),
    /// What one row of an embedded table or entity was made from, and what was built on it.
    Row {
        table: String,
        id: String,
    },
}

/// All that decides a diagram. Cards are named by their keys.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DiagramQuery {
    pub subject: Subject,
    pub direction: Direction,
    pub depth: Option<u64>,
    pub as_of: Option<Timestamp>,
    /// A second moment. What differs between the earlier and the later of the two is marked.
    pub compare: Option<Timestamp>,
    pub is_full: bool,
    /// A card and one of its columns. Only the columns on its path are then drawn.
    pub traced: Option<(String, String)>,
    /// Leave joins and filters out of the trace.
    pub values_only: bool,
    /// Cards whose neighbours are drawn, whatever the depth.
    pub expanded: Vec<(Side, String)>,
    /// Cards whose neighbours are not.
    pub folded: Vec<(Side, String)>,
    /// Neighbours of a hub that are drawn besides its first.
    pub picked: Vec<String>,
    /// Full cards that show their columns.
    pub with_columns: Vec<String>,
    /// Folders and bundles that are replaced by what is in them.
    pub opened: Vec<String>,
    pub bundling: Option<Bundling>,
    pub filter: Filter,
}

/// What cards in one layer must share to fold into one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Bundling {
    Group,
    Schema,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    pub kind: Option<NodeKind>,
    pub connection: Option<String>,
    pub owner: Option<String>,
}

/// A search among the nodes one hop from a hub.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NeighboursQuery {
    pub reference: String,
    pub side: Side,
    pub as_of: Option<Timestamp>,
    /// Part of a name or path, in any case.
    #[serde(default)]
    pub text: String,
    /// The references of those that are drawn anyway.
    #[serde(default)]
    pub except: Vec<Text>,
    pub offset: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbours {
    /// A page of them, by name.
    pub links: Vec<NodeLink>,
    pub total: u64,
}
