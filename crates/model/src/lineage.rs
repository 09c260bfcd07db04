//! Edges, and the questions and answers of a walk along them.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};
use utoipa::{IntoParams, ToSchema};

use crate::{NodeLink, Text, Timestamp, calls::CALL_PREFIX, naming::Reference};

/// What recorded an edge.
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
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum WriterKind {
    Sql,
    Script,
    Registration,
    Flow,
    Entity,
    Harvest,
    OpenLineage,
    Odd,
    Trace,
    Dbt,
    Manual,
}

impl WriterKind {
    /// Whether Catchment itself did the writing, so that stating an edge means that its target was just written.
    pub fn moves_data(self) -> bool {
        matches!(self, Self::Sql | Self::Script | Self::Registration | Self::Flow)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Sql => "SQL",
            Self::OpenLineage => "OpenLineage",
            Self::Odd => "ODD",
            other => other.into(),
        }
    }
}

/// How a source column bears on what is made from it.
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
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Derivation {
    Identity,
    Transformation,
    Aggregation,
    Window,
    Condition,
    Join,
    Filter,
    Group,
    Sort,
}

impl Derivation {
    /// Direct derivations shape one column's value. The others choose or order the rows of the whole output.
    pub fn is_direct(self) -> bool {
        !matches!(self, Self::Join | Self::Filter | Self::Group | Self::Sort)
    }

    /// Whether this step, and not the one before it, says how the two together bear on their target.
    pub fn outweighs(self, earlier: Self) -> bool {
        self >= earlier && self != Self::Identity
    }
}

/// How surely one thing bears on another. Along a path, the least sure hop decides.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema, IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Effect {
    /// It is made from it.
    #[default]
    Direct,
    /// Its rows are joined, filtered, grouped or sorted by it.
    Indirect,
    /// A hop on the way has no column lineage, so it may be affected.
    Possible,
}

/// One way along edges.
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
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Side {
    Upstream,
    Downstream,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Upstream, Self::Downstream];

    /// An edge's source and target, given the end that a walk on this side comes from and the end it goes to.
    /// Given a source and a target, it gives those two ends back.
    pub fn ends<T>(self, near: T, far: T) -> (T, T) {
        match self {
            Self::Upstream => (far, near),
            Self::Downstream => (near, far),
        }
    }

    pub fn far_end<T>(self, source: T, target: T) -> T {
        self.ends(source, target).1
    }
}

/// The sides that a walk explores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, EnumString, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Direction {
    Upstream,
    Downstream,
    #[default]
    Both,
}

impl From<Side> for Direction {
    fn from(side: Side) -> Self {
        side.far_end(Self::Upstream, Self::Downstream)
    }
}

impl Direction {
    pub fn sides(self) -> &'static [Side] {
        match self {
            Self::Upstream => &[Side::Upstream],
            Self::Downstream => &[Side::Downstream],
            Self::Both => &Side::BOTH,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct WalkQuery {
    /// Where to start. A column reference walks columns.
    pub reference: String,
    #[serde(default)]
    #[param(inline)]
    pub direction: Direction,
    /// Hops to follow: any positive number, 3 by default.
    pub depth: Option<u64>,
    /// The most nodes to return, the root included: 10,000 by default, up to 1,000,000.
    pub limit: Option<u32>,
    /// Answer as the catalog would have at this time.
    #[param(inline)]
    pub as_of: Option<Timestamp>,
    /// In a column walk, also follow join, filter, group and sort influence.
    #[serde(default)]
    pub indirect: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Walk {
    /// The root, then the rest, nearest first.
    pub nodes: Vec<WalkNode>,
    pub edges: Vec<Edge>,
    /// Whether the limit cut the walk short.
    pub truncated: bool,
    /// How many neighbours of the returned nodes the limit left out. More may lie behind them.
    pub left_out: u32,
    /// In a column walk, the hops that it could not follow for want of column lineage. Each joins a column to a whole
    /// dataset, which may be related to it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Edge>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct WalkNode {
    #[serde(flatten)]
    pub link: NodeLink,
    /// The fewest hops from the root.
    pub depth: u32,
}

/// One writer's claim that `target` was made from `source`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Edge {
    pub source: Text,
    pub target: Text,
    pub writer_kind: WriterKind,
    /// The job, script or call that wrote it. Null when that is out of the reader's reach.
    pub writer_ref: Option<Text>,
    /// The writer's title, if its reference is only an id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub writer_title: Option<Text>,
    /// The user it was recorded as. Null when the writer is out of the reader's reach.
    pub written_by: Option<Text>,
    /// When it was last seen.
    pub written_at: Timestamp,
    /// Traced edges only: how many calls have been seen since it began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calls: Option<u64>,
    /// 1 + the fewest hops from the root to the edge's near end.
    pub depth: u32,
    pub direction: Side,
    /// Column edges only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub how: Option<Derivation>,
    /// Column edges only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expression: Option<Text>,
}

/// What wrote an edge, as far as the reader may know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Authorship {
    pub writer_kind: WriterKind,
    pub writer_ref: Option<Text>,
    pub writer_title: Option<Text>,
    pub written_by: Option<Text>,
    /// None for SQL that was only pasted.
    pub written_at: Option<Timestamp>,
    pub calls: Option<u64>,
}

impl Edge {
    pub fn authorship(&self) -> Authorship {
        let Self { writer_kind, writer_ref, writer_title, written_by, written_at, calls, .. } = self.clone();
        Authorship { writer_kind, writer_ref, writer_title, written_by, written_at: Some(written_at), calls }
    }

    /// The end that is nearer to the root of the walk, then the other.
    pub fn near_and_far(&self) -> (&Text, &Text) {
        self.direction.ends(&self.source, &self.target)
    }
}

impl Authorship {
    /// For an edge that is drawn, but was never recorded.
    pub fn bare(writer_kind: WriterKind) -> Self {
        Self { writer_kind, writer_ref: None, writer_title: None, written_by: None, written_at: None, calls: None }
    }

    /// The writer as people know it: a job's name, or else its kind.
    pub fn label(&self) -> String {
        match self.writer_ref.as_deref().map(|text| (text.parse::<Reference>(), text)) {
            // A call's id tells a reader nothing.
            Some((_, text))
                if text.starts_with(CALL_PREFIX)
                    && let Some(user) = &self.written_by =>
            {
                format!("{user}'s {}", self.writer_kind.label())
            }
            Some((Ok(reference), _)) => self.writer_title.as_deref().unwrap_or(reference.name_and_place().0).to_owned(),
            Some((Err(_), _)) if self.writer_kind == WriterKind::Registration => self.writer_kind.label().to_owned(),
            Some((Err(_), reason)) if self.writer_kind == WriterKind::Manual => {
                format!("{}: {reason}", self.written_by.as_deref().unwrap_or("a steward"))
            }
            Some((Err(_), text)) => format!("{} {text}", self.writer_kind.label()),
            None => self.writer_kind.label().to_owned(),
        }
    }

    /// The reference of the job, script or call, if it is one.
    pub fn writer_node(&self) -> Option<&Text> {
        self.writer_ref.as_ref().filter(|reference| reference.starts_with("mcp:"))
    }
}
