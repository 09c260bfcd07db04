use catchment_model::lineage::Side;
use foldhash::HashMap;
use petgraph::{
    Direction,
    stable_graph::{EdgeIndex, NodeIndex, StableDiGraph},
    visit::EdgeRef,
};
use serde::{Deserialize, Serialize};

/// A node's number in the index and in the store. Nodes are numbered from zero and never removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(pub u32);

impl From<i32> for NodeId {
    fn from(stored: i32) -> Self {
        Self(stored as u32)
    }
}

impl From<NodeId> for i32 {
    fn from(id: NodeId) -> Self {
        id.0 as i32
    }
}

impl From<NodeId> for NodeIndex {
    fn from(id: NodeId) -> Self {
        id.0.into()
    }
}

impl From<NodeIndex> for NodeId {
    fn from(index: NodeIndex) -> Self {
        Self(index.index() as u32)
    }
}

/// The edges that hold now. Each carries an `E`, and each node an `N`.
pub struct Index<N, E> {
    graph: StableDiGraph<N, E>,
    /// By the store's number for the edge.
    places: HashMap<i64, EdgeIndex>,
    /// The edges that each job wrote, most of which do not touch it.
    authored: HashMap<NodeId, Vec<EdgeIndex>>,
}

impl<N, E> Default for Index<N, E> {
    fn default() -> Self {
        Self { graph: StableDiGraph::new(), places: HashMap::default(), authored: HashMap::default() }
    }
}

impl<N, E> Index<N, E> {
    pub fn node_count(&self) -> usize {
        self.graph.node_count()
    }

    pub fn edge_count(&self) -> usize {
        self.graph.edge_count()
    }

    pub fn node(&self, id: NodeId) -> &N {
        &self.graph[NodeIndex::from(id)]
    }

    /// Replaces a node, or adds it if it is the next in number.
    pub fn put_node(&mut self, id: NodeId, node: N) {
        match self.graph.node_weight_mut(id.into()) {
            Some(known) => *known = node,
            None => assert_eq!(NodeId::from(self.graph.add_node(node)), id, "nodes are numbered without gaps"),
        }
    }

    /// Adds an edge, or replaces what it carries.
    pub fn put_edge(&mut self, id: i64, source: NodeId, target: NodeId, author: Option<NodeId>, edge: E) {
        if let Some(&place) = self.places.get(&id) {
            self.graph[place] = edge;
            return;
        }
        let place = self.graph.add_edge(source.into(), target.into(), edge);
        self.places.insert(id, place);
        if let Some(author) = author {
            self.authored.entry(author).or_default().push(place);
        }
    }

    pub fn remove_edge(&mut self, id: i64, author: Option<NodeId>) {
        let Some(place) = self.places.remove(&id) else { return };
        self.graph.remove_edge(place);
        if let Some(written) = author.and_then(|author| self.authored.get_mut(&author)) {
            written.retain(|&other| other != place);
        }
    }

    /// The edges on one side of a node, each with its far end.
    pub fn edges(&self, node: NodeId, side: Side) -> impl Iterator<Item = (NodeId, &E)> {
        let direction = match side {
            Side::Upstream => Direction::Incoming,
            Side::Downstream => Direction::Outgoing,
        };
        self.graph
            .edges_directed(node.into(), direction)
            .map(move |edge| (side.far_end(edge.source(), edge.target()).into(), edge.weight()))
    }

    /// The edges that a job wrote, as source, target and what the edge carries.
    pub fn authored_by(&self, author: NodeId) -> impl Iterator<Item = (NodeId, NodeId, &E)> {
        self.authored.get(&author).into_iter().flatten().filter_map(|&place| {
            let (source, target) = self.graph.edge_endpoints(place)?;
            Some((source.into(), target.into(), &self.graph[place]))
        })
    }
}
