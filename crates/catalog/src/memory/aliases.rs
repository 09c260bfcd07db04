use std::sync::Arc;

use catchment_graph::NodeId;
use catchment_model::NodeKind;
use foldhash::{HashMap, HashSet};

use super::{Link, Memory};

/// Which names are one dataset. Claims stay with the name they were made under; readers see each group as its leader.
#[derive(Clone, Default)]
pub struct Aliases {
    /// The leader first. A node with one name has no entry.
    groups: HashMap<NodeId, Arc<[NodeId]>>,
    /// Names that were given as the main one in some link.
    primary: HashSet<NodeId>,
}

impl Aliases {
    pub fn from_links<'a>(links: impl Iterator<Item = &'a Link>, memory: &Memory) -> Self {
        let mut aliases = Self::default();
        links.for_each(|link| aliases.join(link, memory));
        aliases
    }

    pub fn leader(&self, node: NodeId) -> NodeId {
        self.groups.get(&node).map_or(node, |group| group[0])
    }

    /// All the names of a node, the leader first.
    pub fn names<'a>(&'a self, node: &'a NodeId) -> &'a [NodeId] {
        self.groups.get(node).map_or(std::slice::from_ref(node), |group| group)
    }

    /// Every name that is one of several.
    pub fn merged(&self) -> impl Iterator<Item = NodeId> {
        self.groups.keys().copied()
    }

    pub(super) fn join(&mut self, link: &Link, memory: &Memory) {
        self.primary.insert(link.node);
        self.set_group([self.names(&link.node), self.names(&link.other)].concat(), memory);
    }

    pub(super) fn rerank(&mut self, node: NodeId, memory: &Memory) {
        if let Some(group) = self.groups.get(&node) {
            self.set_group(group.to_vec(), memory);
        }
    }

    /// The leader is the name that people would look for. The choice does not depend on the order of the links.
    fn set_group(&mut self, mut names: Vec<NodeId>, memory: &Memory) {
        names.sort_by_cached_key(|&id| {
            let node = memory.node(id);
            let is_joined = memory.connections.get(node.connection).joined_to.is_some();
            let is_file = node.link.kind == NodeKind::File;
            (is_joined, is_file, node.is_retired(), !self.primary.contains(&id), &node.link.reference)
        });
        names.dedup();
        let group: Arc<[NodeId]> = names.into();
        self.groups.extend(group.iter().map(|&id| (id, group.clone())));
    }
}
