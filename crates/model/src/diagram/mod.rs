//! What the canvas shows: cards and the wires between them, already placed. The server works all of it out, so that a
//! page needs no script to be read and an export cannot differ from the screen.

mod export;
pub mod geometry;
mod query;

pub use query::{Bundling, DiagramQuery, Filter, Neighbours, NeighboursQuery, Subject};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use self::geometry::{Point, Rect, Size};
use crate::{
    NodeKind, NodeLink, Text, Timestamp, grouped,
    health::Trouble,
    lineage::{Authorship, Derivation, Effect, Side},
    query::QueryRequest,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagram {
    /// Nearest first.
    pub cards: Vec<Card>,
    pub wires: Vec<Wire>,
    pub size: Size,
    /// The first card is where the lineage starts.
    pub is_rooted: bool,
    /// It follows one column, which is the first row of the first card.
    pub is_trace: bool,
    /// Nodes that a limit left out. More may lie behind them.
    pub left_out: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    /// Tells it from the others, and stays the same from one diagram to the next. A node's is its reference.
    pub key: Text,
    pub name: Text,
    pub shape: Shape,
    pub frame: Rect,
    /// Which way it lies from the root, if either.
    #[serde(default, skip_serializing_if = "is_default")]
    pub side: Option<Side>,
    /// Only Full cards have these.
    #[serde(default, skip_serializing_if = "is_default")]
    pub details: Option<Box<Details>>,
    /// The columns that are drawn.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rows: Vec<Row>,
    /// How surely the traced column and this are related.
    #[serde(default, skip_serializing_if = "is_default")]
    pub effect: Effect,
    #[serde(default, skip_serializing_if = "is_default")]
    pub troubles: Vec<Trouble>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub difference: Option<Difference>,
    /// It fails the filter, but lies on the way to something that passes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_muted: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub upstream: Option<Handle>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub downstream: Option<Handle>,
    /// The opened folder or bundle that it came out of, as key and name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parent: Option<(Text, Text)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Node(NodeKind),
    /// A connection, or with `schema` a part of one.
    Folder {
        connection: Text,
        schema: Option<Text>,
        nodes: u32,
        opens: bool,
    },
    /// Cards of one layer, folded into one.
    Bundle(Vec<NodeLink>),
    /// The neighbours of a hub that are not drawn.
    More {
        hub: Text,
        column: Option<Text>,
        side: Side,
    },
    Step(Box<Step>),
}

/// A node of a flow, or a row in a trace. The rest is for its panel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Whose icon it has.
    pub kind: NodeKind,
    pub text: Option<String>,
    /// Gives properties and their values.
    pub query: Option<QueryRequest>,
    /// The reference of its table, and its id there.
    pub row: Option<(String, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub whereabouts: String,
    pub owners: Vec<String>,
    pub written_at: Option<Timestamp>,
    /// How many it has. None where a card has no fold-out.
    pub columns: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub name: Text,
    pub data_type: Option<String>,
}

/// What a click beside a card does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Handle {
    /// Draws this many more neighbours.
    Add(u32),
    /// Selects the card that stands for this many more neighbours of a hub.
    Search(u32),
    Fold,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Difference {
    Added,
    Removed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Wire {
    pub source: End,
    pub target: End,
    /// From the source's border to the target's.
    pub route: Vec<Point>,
    #[serde(skip_serializing_if = "is_default")]
    pub effect: Effect,
    /// How many edges between nodes it stands for. The wire to a hub's undrawn neighbours stands for none.
    pub edges: u32,
    /// Who says so, unless it stands for edges of a folder or bundle.
    #[serde(skip_serializing_if = "is_default")]
    pub claims: Vec<WireClaim>,
    /// The last run of a job that writes it failed.
    #[serde(skip_serializing_if = "is_default")]
    pub is_failing: bool,
    /// No writer has reported it for long.
    #[serde(skip_serializing_if = "is_default")]
    pub is_stale: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub difference: Option<Difference>,
}

/// The place of a card, and of one of its rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct End {
    pub card: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub row: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WireClaim {
    pub authorship: Authorship,
    #[serde(default, skip_serializing_if = "is_default")]
    pub how: Option<Derivation>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expression: Option<Text>,
}

impl Diagram {
    pub fn find(&self, key: &str) -> Option<usize> {
        self.cards.iter().position(|card| *card.key == *key)
    }

    pub fn is_root(&self, card: usize) -> bool {
        self.is_rooted && card == 0
    }

    /// The side of the root on which both of a wire's ends lie, if they do.
    pub fn side_of(&self, wire: &Wire) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| {
            let (near, far) = side.ends(wire.source.card, wire.target.card);
            self.cards[far].side == Some(side) && (self.is_root(near) || self.cards[near].side == Some(side))
        })
    }

    pub fn column(&self, end: End) -> Option<&Text> {
        end.row.map(|row| &self.cards[end.card].rows[row].name)
    }

    /// `orders`, or `orders.id`
    pub fn name_of(&self, end: End) -> String {
        let card = &self.cards[end.card].name;
        self.column(end).map_or_else(|| card.to_string(), |column| format!("{card}.{column}"))
    }
}

impl Card {
    pub fn new(key: Text, name: Text, shape: Shape) -> Self {
        Self {
            key,
            name,
            shape,
            frame: Rect::default(),
            side: None,
            details: None,
            rows: Vec::new(),
            effect: Effect::default(),
            troubles: Vec::new(),
            difference: None,
            is_muted: false,
            upstream: None,
            downstream: None,
            parent: None,
        }
    }

    pub fn of(link: &NodeLink) -> Self {
        Self::new(link.reference.clone(), link.name.clone(), Shape::Node(link.kind))
    }

    /// The card for the neighbours of a hub, or of one of its columns, that are not drawn.
    pub fn more(hub: &Text, column: Option<Text>, side: Side, count: u32) -> Self {
        let key = format!("more:{}:{hub}:{}", <&str>::from(side), column.as_deref().unwrap_or_default());
        Self::new(
            key.into(),
            format!("{} more", grouped(count.into())).into(),
            Shape::More { hub: hub.clone(), column, side },
        )
    }

    pub fn link(&self) -> Option<NodeLink> {
        let Shape::Node(kind) = self.shape else { return None };
        Some(NodeLink { reference: self.key.clone(), name: self.name.clone(), kind })
    }

    pub fn handle(&self, side: Side) -> Option<Handle> {
        side.far_end(self.upstream, self.downstream)
    }

    pub fn handle_mut(&mut self, side: Side) -> &mut Option<Handle> {
        side.far_end(&mut self.upstream, &mut self.downstream)
    }
}

impl Wire {
    /// What is written on it: how the value is computed, or how rows are chosen.
    pub fn caption(&self) -> Option<&str> {
        let computed = self.claims.iter().find(|claim| claim.how.is_some_and(|how| how != Derivation::Identity))?;
        computed.expression.as_deref().or(computed.how.map(Into::into))
    }

    /// Takes in another wire between the same ends.
    pub fn absorb(&mut self, other: Self) {
        self.effect = self.effect.min(other.effect);
        self.edges += other.edges;
        self.is_failing |= other.is_failing;
        self.is_stale &= other.is_stale;
        self.difference = self.difference.filter(|_| self.difference == other.difference);
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
