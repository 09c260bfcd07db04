use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};
use utoipa::ToSchema;

use crate::Text;

/// What a node is. Anything that lineage can touch is a node.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NodeKind {
    Table,
    View,
    RegisteredTable,
    File,
    Topic,
    Job,
    Script,
    Flow,
    Dashboard,
    Report,
    Metric,
    /// A BI tool's name for a way to slice its metrics.
    Attribute,
    /// A BI tool's name for a column that its metrics add up.
    Fact,
    MlModel,
    Service,
    Endpoint,
    QualityTest,
    Group,
    /// A foreign key, or a kind of edge in a graph database.
    Relationship,
    Entity,
    /// Only in answers: a column is part of its dataset's node.
    Column,
}

impl NodeKind {
    /// Whether nodes of this kind write edges between others, and so count those as their neighbours.
    pub fn is_process(self) -> bool {
        matches!(self, Self::Job | Self::Script | Self::Flow)
    }

    /// Whether one would expect it to have columns.
    pub fn has_columns(self) -> bool {
        !self.is_process()
            && !matches!(self, Self::Service | Self::Endpoint | Self::QualityTest | Self::Group | Self::Relationship)
    }

    pub fn label(self) -> String {
        match self {
            Self::MlModel => "ML model".to_owned(),
            other => <&str>::from(other).replace('_', " "),
        }
    }
}

/// Enough of a node to name it and link to it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct NodeLink {
    pub reference: Text,
    pub name: Text,
    #[serde(rename = "type")]
    pub kind: NodeKind,
}

impl NodeLink {
    /// `orders`, or with a column `orders.id`
    pub fn name_with(&self, column: Option<&str>) -> String {
        column.map_or_else(|| self.name.to_string(), |column| format!("{}.{column}", self.name))
    }
}
