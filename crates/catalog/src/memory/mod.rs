//! What is held in memory: connections, nodes and current edges. The store is the truth, and this follows it.

mod aliases;
mod connections;
mod links;
mod node;
mod revision;
mod rhythm;
mod rules;
mod tally;

use std::{collections::BTreeMap, sync::Arc};

pub use aliases::Aliases;
use catchment_graph::{Index, NodeId};
use catchment_model::{Result, Text, Timestamp, lineage::WriterKind};
pub use connections::{Connection, ConnectionId, Connections};
use foldhash::{HashMap, HashSet};
pub use links::{Link, LinkKind, Links};
pub use node::{Family, Node, NodeKey, Outcome, Retirement, Written};
pub use revision::Revision;
pub use rhythm::Rhythm;
pub use rules::{Columns, Rule, RuleBody, Rules};
pub use tally::Tally;

use crate::{
    fault,
    store::{OPEN, tables::edge},
};

#[derive(Default)]
pub struct Memory {
    /// The last commit that it reflects.
    pub moment: Timestamp,
    pub last_change: i64,
    /// The last change that a search must find. It is behind only while a bulk load waits for the search index.
    pub last_acknowledged: i64,
    pub connections: Arc<Connections>,
    pub graph: Index<Node, Claim>,
    /// Ordered, so that a connection can be listed as it stands.
    names: HashMap<ConnectionId, BTreeMap<NodeKey, NodeId>>,
    /// Of the names that are not retired.
    pub tallies: HashMap<ConnectionId, Tally>,
    /// The nodes whose references are ids, by reference.
    titled: HashMap<Text, NodeId>,
    pub links: Links,
    pub rules: Arc<Rules>,
    /// Oldest first.
    pub retirements: HashMap<NodeId, Vec<Retirement>>,
    /// One copy of each user name and writer reference that edges carry.
    texts: HashSet<Text>,
}

/// Who says that an edge holds.
#[derive(Clone)]
pub struct Claim {
    pub writer: i64,
    pub writer_kind: WriterKind,
    pub writer_node: Option<NodeId>,
    pub writer_ref: Text,
    pub written_by: Text,
    pub written_at: Timestamp,
    /// Zero unless it is traced.
    pub calls: u64,
    /// Whether any column edge refines it.
    pub has_columns: bool,
    /// Whether its writer has a title, so that a walk need not look at every writer to find out.
    pub is_titled: bool,
}

impl Memory {
    pub fn node(&self, id: NodeId) -> &Node {
        self.graph.node(id)
    }

    /// Whether a row just read from the store names a node whose commit has reached memory.
    pub fn has(&self, id: NodeId) -> bool {
        (id.0 as usize) < self.graph.node_count()
    }

    pub fn find(&self, connection: ConnectionId, key: &NodeKey) -> Option<NodeId> {
        self.names.get(&connection)?.get(key).copied()
    }

    pub fn find_titled(&self, reference: &str) -> Option<NodeId> {
        self.titled.get(reference).copied()
    }

    /// All that precedes a node's name, for people: `warehouse / dw.core`.
    pub fn whereabouts(&self, id: NodeId) -> String {
        let node = self.node(id);
        let in_reference = node.reference().whereabouts();
        match node.key.family {
            Family::Titled => format!("{} / {in_reference}", self.connections.get(node.connection).name),
            Family::Job | Family::Dataset => in_reference,
        }
    }

    /// Jobs, then datasets, then titled nodes, each by name.
    pub fn nodes_of(&self, connection: ConnectionId) -> impl Iterator<Item = NodeId> {
        self.names.get(&connection).into_iter().flat_map(|names| names.values().copied())
    }

    pub fn claim(&self, row: &edge::Model) -> Result<Claim> {
        let shared = |text: &str| self.texts.get(text).cloned().unwrap_or_else(|| text.into());
        let writer_node = row.writer_node.map(NodeId::from);
        let of_node = || writer_node.map(|node| self.node(node).link.reference.clone());
        Ok(Claim {
            writer: row.writer,
            writer_kind: fault::from_name(&row.writer_kind)?,
            writer_node,
            writer_ref: row.writer_ref.as_deref().map(shared).or_else(of_node).unwrap_or_default(),
            written_by: shared(&row.written_by),
            written_at: Timestamp(row.written_at),
            calls: row.calls as u64,
            has_columns: row.columns_digest != 0,
            is_titled: writer_node.is_some_and(|node| self.has(node) && self.node(node).title().is_some()),
        })
    }

    /// Applying a revision twice changes nothing.
    pub fn apply(&mut self, revision: Revision) -> Result<()> {
        if let Some(connections) = revision.connections {
            self.connections = connections;
        }
        if let Some(rules) = revision.rules {
            self.rules = rules;
        }
        let mut reranked = Vec::new();
        for (id, node) in revision.nodes {
            self.tallies.entry(node.connection).or_default().add_unless_retired(&node, 1);
            if self.has(id) {
                let before = self.graph.node(id);
                self.tallies.entry(before.connection).or_default().add_unless_retired(before, -1);
                reranked.push(id);
            } else {
                self.names.entry(node.connection).or_default().insert(node.key.clone(), id);
                self.titled.extend((node.key.family == Family::Titled).then(|| (node.link.reference.clone(), id)));
            }
            self.graph.put_node(id, node);
        }
        for retirement in revision.retirements {
            let known = self.retirements.entry(retirement.node).or_default();
            if let Err(place) = known.binary_search_by_key(&retirement.at, |other| other.at) {
                known.insert(place, retirement);
            }
        }
        let mut links = std::mem::take(&mut self.links);
        links.apply(revision.links, &reranked, self);
        self.links = links;
        revision.edges.iter().try_for_each(|row| self.put_edge(row))
    }

    fn put_edge(&mut self, row: &edge::Model) -> Result<()> {
        let author = row.writer_node.map(NodeId::from);
        if row.ended != OPEN {
            self.graph.remove_edge(row.id, author);
            return Ok(());
        }
        let claim = self.claim(row)?;
        self.texts.insert(claim.written_by.clone());
        if author.is_none() {
            self.texts.insert(claim.writer_ref.clone());
        }
        self.graph.put_edge(row.id, row.source.into(), row.target.into(), author, claim);
        Ok(())
    }
}
