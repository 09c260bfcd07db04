//! Walks along dataset edges: in memory for the present, and a level at a time in the store for the past.

use std::hash::Hash;

use catchment_graph::{Crossing, NodeId, Traversal};
use catchment_model::{
    Error, NodeLink, Result, Timestamp,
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
        Ok(self.see(viewer, as_of, |sight| answer(traversal, |&id| sight.node(id).link.clone())))
    }
}

impl Sight<'_> {
    /// None if the walk met more than `budget` edges.
    fn walk(&self, root: NodeId, extent: Extent, budget: usize) -> Option<(Walk, Vec<NodeId>)> {
        let mut traversal = extent.start(vec![root]);
        let mut hops = Vec::new();
        while let Some(level) = traversal.next_level() {
            for (place, near) in level.nodes.iter().enumerate() {
                if place % NODES_AHEAD == 0 {
                    self.read_ahead(&level.nodes[place..], level.side);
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
        Some(answer(traversal, |&id| self.node(id).link.clone()))
    }

    /// A walk's time goes in waiting for memory. Cloning a text counts its owners atomically, which waits for one text at a
    /// time, whereas plain reads all wait together and leave the texts in the cache.
    fn read_ahead(&self, nodes: &[NodeId], side: Side) {
        let edges =
            nodes.iter().take(NODES_AHEAD).flat_map(|&near| self.memory.graph.edges(near, side).take(EDGES_AHEAD));
        let texts = edges
            .flat_map(|(far, claim)| [&self.node(far).link.reference, &self.node(far).link.name, &claim.writer_ref]);
        let ends = texts.flat_map(|text| [text.as_bytes().first(), text.as_bytes().last()]);
        std::hint::black_box(ends.flatten().fold(0, |all, byte| all ^ byte));
    }
}

pub(super) fn answer<K: Clone + Eq + Hash>(
    traversal: Traversal<K, Attribution>,
    link: impl Fn(&K) -> NodeLink,
) -> (Walk, Vec<K>) {
    let (reached, crossings, left_out) = traversal.finish();
    let nodes: Vec<WalkNode> =
        reached.iter().map(|node| WalkNode { link: link(&node.key), depth: node.depth }).collect();
    let reference = |place: u32| nodes[place as usize].link.reference.clone();
    let edges = crossings.into_iter().map(|Crossing { source, target, side, depth, edge }| {
        edge.into_edge(reference(source), reference(target), side, depth)
    });
    let walk =
        Walk { edges: edges.collect(), nodes, truncated: left_out > 0, left_out: left_out as u32, gaps: Vec::new() };
    (walk, reached.into_iter().map(|node| node.key).collect())
}
