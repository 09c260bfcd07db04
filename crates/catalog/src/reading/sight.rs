use std::{borrow::Cow, collections::BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{
    Error, NodeKind, NodeLink, Result, Text, Timestamp,
    access::Action,
    naming::{Address, Name, Platform, Reference, System},
    record::LastWrite,
};
use foldhash::HashMap;

use crate::{
    Catalog, Viewer,
    access::Reach,
    memory::{Aliases, Connection, ConnectionId, Memory, Node, NodeKey, Tally},
};

/// Memory as one viewer sees it at one moment. What is out of reach is simply not there.
pub struct Sight<'a> {
    pub memory: &'a Memory,
    pub reach: Reach<'a>,
    aliases: Cow<'a, Aliases>,
    pub as_of: Option<Timestamp>,
}

impl Catalog {
    /// Memory is locked while `look` runs, so it should not take long.
    pub(crate) fn see<T>(&self, viewer: &Viewer, as_of: Option<Timestamp>, look: impl FnOnce(&Sight) -> T) -> T {
        let memory = self.memory.read();
        let aliases = memory.links.aliases(as_of, &memory);
        look(&Sight { memory: &memory, reach: Reach::new(viewer, Action::Read), aliases, as_of })
    }

    /// The node that a reference names, and the column if it names one.
    pub(crate) fn locate(
        &self,
        viewer: &Viewer,
        as_of: Option<Timestamp>,
        text: &str,
    ) -> Result<(NodeId, Option<String>)> {
        let reference: Reference = text.parse()?;
        let node = self
            .see(viewer, as_of, |sight| sight.visible(sight.find_name(&reference)?))
            .ok_or_else(|| Error::NotFound(text.to_owned()))?;
        Ok((node, reference.column().map(str::to_owned)))
    }
}

impl Sight<'_> {
    pub fn node(&self, id: NodeId) -> &Node {
        self.memory.node(id)
    }

    /// The node that the viewer knows this name as, if any.
    pub fn visible(&self, id: NodeId) -> Option<NodeId> {
        let leader = self.aliases.leader(id);
        self.reaches(leader).then_some(leader)
    }

    /// Whether the viewer may see this very name.
    pub fn reaches(&self, id: NodeId) -> bool {
        self.memory.has(id)
            && (self.reach.is_everything() || self.reach.covers(&self.memory.connections, self.node(id)))
            && self.as_of.is_none_or(|moment| self.node(id).created_at <= moment)
    }

    /// Every name that claims about this node may have been made under, in reach or not.
    pub fn names<'a>(&'a self, id: &'a NodeId) -> &'a [NodeId] {
        self.aliases.names(id)
    }

    /// The same, as the store has them.
    pub fn stored_names(&self, id: NodeId) -> Vec<i32> {
        self.names(&id).iter().map(|&name| name.into()).collect()
    }

    pub fn link(&self, id: NodeId) -> Option<NodeLink> {
        self.visible(id).map(|id| self.node(id).link.clone())
    }

    pub fn connection_name(&self, id: NodeId) -> &Text {
        &self.memory.connections.principal(self.node(id).connection).name
    }

    /// Links to those of these nodes that are visible, by name and once each.
    pub fn links(&self, ids: impl IntoIterator<Item = NodeId>) -> Vec<NodeLink> {
        let mut links: Vec<NodeLink> = ids.into_iter().filter_map(|id| self.link(id)).collect();
        links.sort_by(|a, b| (&a.name, &a.reference).cmp(&(&b.name, &b.reference)));
        links.dedup();
        links
    }

    /// The groups, tests and relationships that have the node as a member, in reach or not.
    pub fn holders<'a>(&'a self, id: &'a NodeId) -> impl Iterator<Item = NodeId> {
        self.names(id).iter().flat_map(|&name| self.memory.links.holders(name))
    }

    /// A check bears the name of its test, which may be out of reach. `writer` may be a test that it has lost since.
    pub fn check_name(&self, name: String, node: NodeId, writer: Option<NodeId>) -> String {
        let is_hidden_test = |test: NodeId| !self.reaches(test) && *self.node(test).link.name == *name;
        let mut tests = self.holders(&node).chain(writer).filter(|&test| self.memory.has(test));
        if tests.any(is_hidden_test) { "a check".to_owned() } else { name }
    }

    /// What is directly in a group, and visible.
    pub fn members(&self, group: NodeId) -> impl Iterator<Item = NodeId> {
        let links = &self.memory.links;
        links.members(group).chain(links.children(group).iter().copied()).filter_map(|member| self.visible(member))
    }

    /// What is in a group and in the groups within it, but for those groups themselves. In order, and once each.
    pub fn all_members(&self, group: NodeId) -> Vec<NodeId> {
        let (mut met, mut pending) = (BTreeSet::from([group]), vec![group]);
        let is_group = |id: &NodeId| self.node(*id).link.kind == NodeKind::Group;
        while let Some(group) = pending.pop() {
            pending.extend(self.members(group).filter(|&member| met.insert(member)).filter(is_group));
        }
        met.into_iter().filter(|id| *id != group && !is_group(id)).collect()
    }

    /// The name under which the node was dropped or renamed, if that is the last that was heard of it.
    pub fn retired_name(&self, id: NodeId) -> Option<NodeId> {
        let last = self.names(&id).iter().copied().max_by_key(|&name| self.node(name).last_heard());
        last.filter(|&name| self.node(name).is_retired())
    }

    /// What a node is called now that it may have been renamed, if the viewer may see that.
    pub fn present_name(&self, id: NodeId) -> Option<NodeId> {
        let successor = |id: &NodeId| self.memory.retirements.get(&self.retired_name(*id)?)?.last()?.successor;
        // Renames may go round in a circle.
        self.visible(std::iter::successors(Some(id), successor).take(self.memory.retirements.len() + 1).last()?)
    }

    pub fn last_written(&self, id: NodeId) -> Option<LastWrite> {
        let written = self.names(&id).iter().filter_map(|&name| self.node(name).written).max()?;
        // Only the latest write is kept, so an earlier moment may have had one that is no longer known.
        let was_known = self.as_of.is_none_or(|moment| written.at <= moment);
        was_known.then(|| LastWrite { at: written.at, by: written.by.and_then(|job| self.link(job)) })
    }

    /// Whether the viewer may read free text, such as SQL or an error, that came with these nodes. It may name anything
    /// on their connections, so that takes all of each; and it must not mention a connection that is out of reach.
    pub fn may_read_text(&self, text: &str, nodes: impl IntoIterator<Item = NodeId>) -> bool {
        if self.reach.is_everything() {
            return true;
        }
        let connections = &self.memory.connections;
        let is_whole = |connection| self.reach.covers_whole(connections, connection);
        let is_open = |id| self.visible(id).is_some() && is_whole(self.node(id).connection);
        let text = text.to_lowercase();
        let mut hidden = connections.all().iter().filter(|connection| !is_whole(connection.id));
        nodes.into_iter().all(is_open) && !hidden.any(|connection| is_mentioned(connection, &text))
    }

    /// Whether this is the leading name of a visible node that still exists.
    pub fn is_present(&self, id: NodeId) -> bool {
        self.visible(id) == Some(id) && self.retired_name(id).is_none()
    }

    /// What each connection holds, which is right for those that are wholly in reach.
    pub fn tallies(&self) -> HashMap<ConnectionId, Tally> {
        let mut tallies = self.memory.tallies.clone();
        for id in self.aliases.merged() {
            let tally = tallies.entry(self.node(id).connection).or_default();
            tally.add_unless_retired(self.node(id), -1);
            tally.add(self.node(id), self.is_present(id).into());
        }
        tallies
    }

    /// The place and name that a reference stands for.
    pub fn in_words(&self, reference: &Reference) -> String {
        match self.find_name(reference).and_then(|id| Some((id, self.node(id).title()?))) {
            Some((id, title)) => format!("{} {title}", self.memory.whereabouts(id)),
            None => format!("{} {}", reference.whereabouts(), reference.name_and_place().0),
        }
    }

    /// The node that a source means by a name, if it is there and visible.
    pub fn find_reported(&self, name: &Name) -> Option<NodeId> {
        let connections = &self.memory.connections;
        let reference = match name.clone() {
            Name::Dataset { system: System::At(address), path } => connections.at(&address)?.reference(path),
            Name::Dataset { system: System::Connection { name, .. }, path } => {
                connections.named(&name)?.reference(path)
            }
            Name::Job { namespace, name } => Reference::Job { namespace, name },
            Name::Titled(titled) => {
                connections.named(&titled.connection)?.titled(&titled, self.memory.moment).reference()
            }
        };
        self.visible(self.find_name(&reference)?)
    }

    /// The node of this very name, which may not be the one that it is shown under.
    pub fn find_name(&self, reference: &Reference) -> Option<NodeId> {
        let connections = &self.memory.connections;
        let found = match reference {
            Reference::Dataset { kind, connection, path, .. } => {
                let named = connections
                    .named(connection)
                    .filter(|named| [kind, &Platform::kind_of_scheme(kind)].contains(&&named.kind));
                let connection =
                    named.or_else(|| connections.at(&Address::parse(&format!("{kind}://{connection}"))))?;
                self.memory.find(connection.id, &NodeKey::dataset(connection.platform().key(path)))
            }
            Reference::Job { namespace, .. } => {
                self.memory.find(connections.at(&Address::parse(namespace))?.id, &NodeKey::of(reference))
            }
            Reference::Titled { .. } => self.memory.find_titled(&reference.clone().without_column().to_string()),
            Reference::Other { .. } => None,
        };
        found.filter(|&id| self.reaches(id) && self.visible(id).is_some())
    }
}

/// Whether lower-case text holds the connection's name or host as a word of its own.
fn is_mentioned(connection: &Connection, text: &str) -> bool {
    let hosts = connection.addresses.iter().filter_map(|address| address.authority.split(':').next());
    hosts.chain([&*connection.name]).map(str::to_lowercase).any(|name| {
        text.match_indices(&name).any(|(start, _)| {
            let around = [text[..start].chars().next_back(), text[start + name.len()..].chars().next()];
            !around.into_iter().flatten().any(char::is_alphanumeric)
        })
    })
}
