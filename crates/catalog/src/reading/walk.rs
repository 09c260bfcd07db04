//! Walks along dataset edges: in memory for the present, and a level at a time in the store for the past.

use std::hash::Hash;

use catchment_graph::{Crossing, NodeId, Traversal};
use catchment_model::{
    Error, NodeLink, Result, Text, Timestamp,
    limits::{DEFAULT_DEPTH, DEFAULT_WALK_NODES, WALK_NODES},
    lineage::{Direction, Side, Walk, WalkNode, WalkQuery},
};

use super::{Attribution, Course, Sight, attribution::distinct};
use crate::{Catalog, Viewer};

/// A walk that meets no more edges than this finishes sooner than it could be handed to another thread.
const SMALL_WALK: usize = 2_000;

/// How much of a level is read ahead at a time. It has to stay in the cache.
const NODES_AHEAD: usize = 32;
const EDGES_AHEAD: usize = 64;

/// How far a walk goes.
#[derive(Clone, Copy)]
pub struct Extent {
    pub direction: Direction,
    pub depth: u32,
    pub nodes: u32,
}

impl Extent {
    pub fn new(direction: Direction, depth: Option<u64>, nodes: u32) -> Result<Self> {
        if depth == Some(0) {
            return Err(Error::Invalid("depth must be a positive number".into()));
        }
        if !(1..=WALK_NODES).contains(&nodes) {
            return Err(Error::Invalid(format!("limit must be between 1 and {WALK_NODES}")));
        }
        Ok(Self { direction, depth: depth.map_or(DEFAULT_DEPTH, |depth| depth.try_into().unwrap_or(u32::MAX)), nodes })
    }

    pub fn start<K: Clone + Eq + Hash, E>(self, roots: Vec<K>) -> Traversal<K, E> {
        Traversal::new(roots, self.direction, self.depth, self.nodes as usize)
    }
}

impl Catalog {
    pub async fn walk(&self, viewer: &Viewer, query: &WalkQuery) -> Result<Walk> {
        let extent = Extent::new(query.direction, query.depth, query.limit.unwrap_or(DEFAULT_WALK_NODES))?;
        match self.locate(viewer, query.as_of, &query.reference)? {
            (root, None) => Ok(self.walk_nodes(viewer, root, extent, query.as_of).await?.0),
            (_, Some(_)) => {
                let (viewer, query) = (viewer.clone(), query.clone());
                self.apart(async move |catalog| catalog.walk_columns(&viewer, extent, &query).await).await
            }
        }
    }

    /// The walk, and the number of each of its nodes.
    pub(crate) async fn walk_nodes(
        &self,
        viewer: &Viewer,
        root: NodeId,
        extent: Extent,
        as_of: Option<Timestamp>,
    ) -> Result<(Walk, Vec<NodeId>)> {
        if let Some(moment) = as_of {
            return Box::pin(self.walk_past(viewer, root, extent, moment)).await;
        }
        if let Some(walk) = self.see(viewer, None, |sight| sight.walk(root, extent, SMALL_WALK)) {
            return Ok(walk);
        }
        let viewer = viewer.clone();
        let whole = move |catalog: &Self| catalog.see(&viewer, None, |sight| sight.walk(root, extent, usize::MAX));
        self.off_thread(move |catalog| {
            whole(catalog).ok_or_else(|| crate::fault::internal("an unbounded walk gave up"))
        })
        .await
    }

    async fn walk_past(
        &self,
        viewer: &Viewer,
        root: NodeId,
        extent: Extent,
        moment: Timestamp,
    ) -> Result<(Walk, Vec<NodeId>)> {
        let as_of = Some(moment);
        let mut traversal = extent.start(vec![root]);
        while let Some(level) = traversal.next_level() {
            let hops = self.hops(Course::of_nodes(viewer, as_of, Some(root)), level.side, &level.nodes).await?;
            level.nodes.iter().zip(hops).for_each(|(near, hops)| traversal.cross(&level, near, distinct(hops)));
        }
        Ok(self.see(viewer, as_of, |sight| answer(Walk::default(), traversal, |&id| sight.node(id).link.clone())))
    }
}

impl Sight<'_> {
    /// None if the walk met more than `budget` edges.
    fn walk(&self, root: NodeId, extent: Extent, budget: usize) -> Option<(Walk, Vec<NodeId>)> {
        let mut traversal = extent.start(vec![root]);
        let (mut walk, mut hops) = (Walk::default(), Vec::new());
        let link = |&id: &NodeId| self.node(id).link.clone();
        while let Some(level) = traversal.next_level() {
            for (place, near) in level.nodes.iter().enumerate() {
                if place % NODES_AHEAD == 0 {
                    add_news(&mut walk, &mut traversal, link);
                    self.read_ahead(&level.nodes[place..level.nodes.len().min(place + NODES_AHEAD)], level.side);
                }
                let is_job_root = level.depth == 1 && self.node(root).link.kind.is_process();
                hops.extend(self.hops_now(near, level.side, is_job_root).take(budget));
                if traversal.effort() + hops.len() >= budget {
                    return None;
                }
                let may_repeat = |(far, hop): &(NodeId, Attribution)| !hop.is_named() || self.names(far).len() > 1;
                if is_job_root || self.names(near).len() > 1 || hops.iter().any(may_repeat) {
                    hops = distinct(hops);
                }
                traversal.cross(&level, near, hops.drain(..));
            }
        }
        Some(answer(walk, traversal, link))
    }

    /// A walk's time goes in waiting for memory. A node's edges are a linked list, so all the lists are followed in step.
    fn read_ahead(&self, nodes: &[NodeId], side: Side) {
        let mut lists = Vec::from_iter(nodes.iter().map(|&near| self.memory.graph.edges(near, side)));
        let mut edges = Vec::with_capacity(4 * nodes.len());
        for _ in 0..EDGES_AHEAD {
            lists.retain_mut(|list| list.next().map(|edge| edges.push(edge)).is_some());
        }
        let texts = edges.iter().map(|&(far, claim)| (&self.node(far).link, &claim.writer_ref));
        let texts = texts.flat_map(|(far, writer)| [&far.reference, &far.name, writer]);
        Text::read_ahead(texts.chain(nodes.iter().map(|&near| &self.node(near).link.reference)));
    }
}

/// Adds what the traversal has met since the last call.
fn add_news<K: Clone + Eq + Hash>(
    walk: &mut Walk,
    traversal: &mut Traversal<K, Attribution>,
    link: impl Fn(&K) -> NodeLink,
) {
    let (reached, crossings) = traversal.hand_over();
    let new = reached[walk.nodes.len()..].iter().map(|node| WalkNode { link: link(&node.key), depth: node.depth });
    walk.nodes.extend(new);
    let reference = |place: u32| walk.nodes[place as usize].link.reference.clone();
    walk.edges.extend(crossings.map(|Crossing { source, target, side, depth, edge }| {
        edge.into_edge(reference(source), reference(target), side, depth)
    }));
}

/// Completes what there is of the walk.
pub(super) fn answer<K: Clone + Eq + Hash>(
    mut walk: Walk,
    mut traversal: Traversal<K, Attribution>,
    link: impl Fn(&K) -> NodeLink,
) -> (Walk, Vec<K>) {
    add_news(&mut walk, &mut traversal, link);
    let (reached, _, left_out) = traversal.finish();
    let walk = Walk { truncated: left_out > 0, left_out: left_out as u32, ..walk };
    (walk, reached.into_iter().map(|node| node.key).collect())
}
