//! Memory as it will be once the commit under way is done, and the resolver that maps names to nodes.

use std::{collections::BTreeMap, sync::Arc};

use catchment_graph::NodeId;
use catchment_model::{
    NodeKind, Timestamp,
    connection::SERVICES,
    history::Change,
    naming::{Address, Name, Reference, System, Titled},
};
use foldhash::HashMap;
use parking_lot::RwLock;

use crate::{
    commit::{Author, Commit},
    memory::{
        Connection, ConnectionId, Connections, Link, LinkKind, Memory, Node, NodeKey, Retirement, Revision, Rules,
    },
    store::OPEN,
};

pub struct Draft {
    /// Only the holder of the write turn changes it, so it stands still under a draft.
    pub memory: Arc<RwLock<Memory>>,
    moment: Timestamp,
    pub connections: Arc<Connections>,
    pub rules: Arc<Rules>,
    first_added: u32,
    added: Vec<Node>,
    added_names: HashMap<(ConnectionId, NodeKey), NodeId>,
    revised: BTreeMap<NodeId, Node>,
    links: HashMap<(LinkKind, NodeId, NodeId), Link>,
    /// The new links that make two names one dataset, from either end.
    merges: HashMap<NodeId, Vec<NodeId>>,
    retirements: HashMap<NodeId, Vec<Retirement>>,
}

/// A point to which the resolving of names can be wound back.
pub struct Mark {
    connections: Arc<Connections>,
    added: usize,
}

impl Draft {
    pub fn new(memory: Arc<RwLock<Memory>>, moment: Timestamp) -> Self {
        let (connections, rules, first_added) = {
            let memory = memory.read();
            (memory.connections.clone(), memory.rules.clone(), memory.graph.node_count() as u32)
        };
        Self {
            memory,
            moment,
            connections,
            rules,
            first_added,
            added: Vec::new(),
            added_names: HashMap::default(),
            revised: BTreeMap::new(),
            links: HashMap::default(),
            merges: HashMap::default(),
            retirements: HashMap::default(),
        }
    }

    pub fn first_added(&self) -> NodeId {
        NodeId(self.first_added)
    }

    /// Whether the node is new in this commit, so that the store has nothing on it.
    pub fn is_new(&self, id: NodeId) -> bool {
        id.0 >= self.first_added
    }

    pub fn with_node<T>(&self, id: NodeId, read: impl FnOnce(&Node) -> T) -> T {
        match id.0.checked_sub(self.first_added) {
            Some(place) => read(&self.added[place as usize]),
            None => match self.revised.get(&id) {
                Some(node) => read(node),
                None => read(self.memory.read().node(id)),
            },
        }
    }

    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        match id.0.checked_sub(self.first_added) {
            Some(place) => &mut self.added[place as usize],
            None => self.revised.entry(id).or_insert_with(|| self.memory.read().node(id).clone()),
        }
    }

    /// The names of a node. The first is the one that led them before this commit.
    pub fn names(&self, id: NodeId) -> Vec<NodeId> {
        let memory = self.memory.read();
        let aliases = memory.links.aliases(None, &memory);
        let (mut names, mut next) = (aliases.names(&id).to_vec(), 0);
        while let Some(&name) = names.get(next) {
            for other in self.merges.get(&name).into_iter().flatten() {
                if !names.contains(other) {
                    names.extend(aliases.names(other));
                }
            }
            next += 1;
        }
        names
    }

    /// Whether the last that was heard of a dataset, under any name, is that it was dropped or renamed.
    pub fn is_retired(&self, id: NodeId) -> bool {
        let heard = self.names(id).into_iter().map(|name| self.with_node(name, Node::last_heard));
        heard.max().is_some_and(|(_, exists)| !exists)
    }

    /// The node of this name, added along with its connection if need be. A file, script or flow makes no connection,
    /// so it may have nowhere to go.
    pub fn resolve(&mut self, name: Name) -> Option<NodeId> {
        Some(match name {
            Name::Job { namespace, name } => {
                let connection = self.connection_at(Address::parse(&namespace));
                self.find_or_add(connection, &Reference::Job { namespace, name }, NodeKind::Job)
            }
            Name::Dataset { system, path } => {
                let connection = match system {
                    System::At(address) => self.connection_at(address),
                    System::Connection { name, kind } => self.connection_named(&name, &kind),
                };
                let known = self.connections.get(connection);
                let kind = known.platform().usual_kind(&path);
                self.find_or_add(connection, &known.reference(path), kind)
            }
            Name::Titled(titled) => self.find_or_add_titled(&titled)?,
        })
    }

    /// A dataset's namesake on the connection that its own turned out to be.
    pub fn twin(&mut self, id: NodeId) -> Option<NodeId> {
        let principal = self.connections.get(self.with_node(id, |node| node.connection)).joined_to?;
        let (Reference::Dataset { path, .. }, kind) = self.with_node(id, |node| (node.reference(), node.link.kind))
        else {
            return None;
        };
        Some(self.find_or_add(principal, &self.connections.get(principal).reference(path), kind))
    }

    pub fn find(&self, connection: ConnectionId, key: NodeKey) -> Option<NodeId> {
        let stored = self.memory.read().find(connection, &key);
        stored.or_else(|| self.added_names.get(&(connection, key)).copied())
    }

    pub fn put_connection(&mut self, connection: Connection) {
        Arc::make_mut(&mut self.connections).put(Connection { revised: self.moment, ..connection });
    }

    pub fn mark(&self) -> Mark {
        Mark { connections: self.connections.clone(), added: self.added.len() }
    }

    pub fn added_since(&self, mark: &Mark) -> impl Iterator<Item = NodeId> + use<> {
        (self.first_added + mark.added as u32..self.first_added + self.added.len() as u32).map(NodeId)
    }

    pub fn connections_since(&self, mark: &Mark) -> &[Connection] {
        &self.connections.all()[mark.connections.all().len()..]
    }

    pub fn rewind(&mut self, mark: Mark) {
        self.connections = mark.connections;
        for node in self.added.drain(mark.added..) {
            self.added_names.remove(&(node.connection, node.key));
        }
    }

    /// Says whether it is news.
    pub fn retire(&mut self, retirement: Retirement) -> bool {
        let is_news = self.next_of_name(retirement.node, retirement.at).is_none_or(|next| next.at != retirement.at);
        if is_news {
            self.retirements.entry(retirement.node).or_default().push(retirement);
        }
        is_news
    }

    /// The first drop or rename of a dataset, under any of its names, at or after `from`.
    pub fn next_retirement(&self, node: NodeId, from: Timestamp) -> Option<Retirement> {
        if self.retirements.is_empty() && self.memory.read().retirements.is_empty() {
            return None;
        }
        self.names(node).into_iter().filter_map(|name| self.next_of_name(name, from)).min_by_key(|next| next.at)
    }

    fn next_of_name(&self, node: NodeId, from: Timestamp) -> Option<Retirement> {
        let memory = self.memory.read();
        let stored = memory.retirements.get(&node);
        let stored = stored.and_then(|all| all.get(all.partition_point(|retirement| retirement.at < from)));
        let drafted = self.retirements.get(&node).into_iter().flatten().filter(|retirement| retirement.at >= from);
        drafted.chain(stored).min_by_key(|retirement| retirement.at).copied()
    }

    pub fn end_link(&mut self, link: Link) {
        self.links.insert((link.kind, link.node, link.other), Link { ended: self.moment, ..link });
    }

    pub fn into_revision(self) -> Revision {
        let added = (self.first_added..).map(NodeId).zip(self.added);
        let mut links: Vec<Link> = self.links.into_values().collect();
        links.sort_by_key(|link| link.id);
        Revision {
            connections: Some(self.connections),
            rules: Some(self.rules),
            nodes: self.revised.into_iter().chain(added).collect(),
            links,
            retirements: self.retirements.into_values().flatten().collect(),
            edges: Vec::new(),
        }
    }

    fn connection_named(&mut self, name: &str, kind: &str) -> ConnectionId {
        if let Some(known) = self.connections.named(name) {
            return known.id;
        }
        let connection = self.connections.blank(name, kind, self.moment);
        let id = connection.id;
        self.put_connection(connection);
        id
    }

    fn connection_at(&mut self, address: Address) -> ConnectionId {
        if let Some(known) = self.connections.at(&address) {
            return known.id;
        }
        let mut name = address.authority.clone();
        let mut connection = loop {
            match self.connections.named(&name) {
                // An admin made it ahead of its first report, and gave it no address.
                Some(namesake) if namesake.kind == address.kind && namesake.addresses.is_empty() => {
                    break namesake.clone();
                }
                Some(_) => name = format!("{}:{name}", address.kind),
                None => break self.connections.blank(&name, &address.kind, self.moment),
            }
        };
        connection.addresses.push(address);
        let id = connection.id;
        self.put_connection(connection);
        id
    }

    fn find_or_add(&mut self, connection: ConnectionId, reference: &Reference, kind: NodeKind) -> NodeId {
        let key = NodeKey::of(reference);
        let known = self.find(connection, key.clone());
        known.unwrap_or_else(|| self.add(Node::new(reference, key, kind, connection, self.moment)))
    }

    fn find_or_add_titled(&mut self, titled: &Titled) -> Option<NodeId> {
        if titled.shelf.is_topology() {
            self.connection_named(&titled.connection, SERVICES);
        }
        let node = self.connections.named(&titled.connection)?.titled(titled, self.moment);
        Some(self.find(node.connection, node.key.clone()).unwrap_or_else(|| self.add(node)))
    }

    fn add(&mut self, node: Node) -> NodeId {
        let id = NodeId(self.first_added + self.added.len() as u32);
        self.added_names.insert((node.connection, node.key.clone()), id);
        self.added.push(node);
        id
    }
}

impl Commit<'_> {
    /// Links two nodes, and says whether that is news.
    pub fn link(&mut self, author: &Author, kind: LinkKind, node: NodeId, other: NodeId) -> bool {
        let earlier = self.draft.memory.read().links.latest(kind, node, other).copied();
        // A symlink ends only when a person parts the names, and ingestion never undoes that.
        let is_settled = earlier.is_some_and(|link| link.is_open() || kind == LinkKind::Symlink);
        if node == other || is_settled || self.draft.links.contains_key(&(kind, node, other)) {
            return false;
        }
        let link = Link { id: self.next_row(), kind, node, other, began: self.moment, ended: Timestamp(OPEN) };
        self.draft.links.insert((kind, node, other), link);
        if kind.merges() {
            self.draft.merges.entry(node).or_default().push(other);
            self.draft.merges.entry(other).or_default().push(node);
            self.log(author, node, Some(other), &Change::Merged);
        }
        true
    }

    /// Logs the nodes that were added since `mark`.
    pub fn log_discoveries(&mut self, author: &Author, mark: &Mark) {
        for node in self.draft.added_since(mark) {
            self.log(author, node, None, &Change::Discovered);
        }
    }
}
