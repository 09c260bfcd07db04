//! What sources have said over time, as one reader may see it.

use std::collections::BTreeMap;

use crate::{
    NodeKind, NodeLink, Timestamp,
    facts::Column,
    observation::{ColumnSource, Sources},
};

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    /// By source, and then by reference.
    pub entries: Vec<Entry>,
    /// The text of each expression id.
    pub expressions: BTreeMap<String, String>,
}

/// One node in one source.
#[derive(Clone, Debug)]
pub struct Entry {
    pub source: String,
    pub link: NodeLink,
    /// Whether the node no longer exists, by any source's account.
    pub is_dropped: bool,
    /// Oldest first.
    pub states: Vec<Held<State>>,
    pub sources: Vec<Held<NodeLink>>,
    /// Their expressions are ids.
    pub columns: Vec<Held<ColumnSource<NodeLink>>>,
}

/// What held from one moment until just before another.
#[derive(Clone, Debug)]
pub struct Held<T> {
    pub began: Timestamp,
    pub ended: Timestamp,
    pub what: T,
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub kind: NodeKind,
    pub columns: Vec<Column>,
    pub description: Option<String>,
    /// None if it has no SQL, or SQL that the reader may not see.
    pub expression_id: Option<String>,
}

/// An item at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub state: State,
    pub made_from: Sources<NodeLink>,
}

impl Entry {
    /// None if the source did not have it then.
    pub fn at(&self, moment: Timestamp) -> Option<Snapshot> {
        let state = held_at(&self.states, moment).next()?;
        let made_from = Sources {
            nodes: held_at(&self.sources, moment).collect(),
            columns: held_at(&self.columns, moment).collect(),
        };
        Some(Snapshot { state, made_from })
    }
}

fn held_at<T: Clone>(all: &[Held<T>], moment: Timestamp) -> impl Iterator<Item = T> {
    all.iter().filter(move |held| (held.began..held.ended).contains(&moment)).map(|held| held.what.clone())
}
