//! Walks along dataset edges: in memory for the present, and a level at a time in the store for the past.

use catchment_graph::{Crossing, NodeId, Traversal};
use catchment_model::{
    Error, NodeLink, Result, Text, Timestamp,
    limits::{DEFAULT_DEPTH, DEFAULT_WALK_NODES, WALK_NODES},
    lineage::{Derivation, Direction, Edge, Side, Walk, WalkNode, WalkQuery, WriterKind},
};
use foldhash::{HashMap, HashSet};
use sea_orm::{EntityTrait, QueryFilter};

use super::{Sight, profiles::held};
use crate::{
    Catalog, Viewer,
    memory::Claim,
    recording::writer_of_node,
    store::{Among, tables::edge},
};

/// A walk that meets no more edges than this finishes sooner than it could be handed to another thread.
const SMALL_WALK: usize = 2_000;

/// How far a walk goes.
#[derive(Clone, Copy)]
pub struct Extent {
    pub direction: Direction,
    pub depth: u32,
    pub nodes: u32,
}

/// What a reader learns of an edge, besides its ends.
#[derive(Clone)]
pub struct Attribution {
    writer: i64,
    pub kind: WriterKind,
    /// Its reference and user, unless it is out of reach.
    named: Option<(Text, Text)>,
    at: Timestamp,
    pub column: Option<Box<(Derivation, Option<Text>)>>,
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

    pub fn start<K: Clone + Eq + std::hash::Hash>(self, root: K) -> Traversal<K, Attribution> {
        Traversal::new(root, self.direction, self.depth, self.nodes as usize)
    }
}

impl Catalog {
    pub async fn walk(&self, viewer: &Viewer, query: &WalkQuery) -> Result<Walk> {
        let extent = Extent::new(query.direction, query.depth, query.limit.unwrap_or(DEFAULT_WALK_NODES))?;
        match self.locate(viewer, query.as_of, &query.reference)? {
            (root, None) => Ok(self.walk_nodes(viewer, root, extent, query.as_of).await?.0),
            (root, Some(column)) => Box::pin(self.walk_columns(viewer, root, column, extent, query)).await,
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
        let held = edge::Entity::find().filter(held(edge::Column::Began, edge::Column::Ended, as_of));
        let writer =
            self.see(viewer, as_of, |sight| sight.node(root).link.kind.is_process().then(|| writer_of_node(root)));
        let authored = held.clone().among(&self.store.reader, edge::Column::Writer, writer).await?;
        let mut traversal = extent.start(root);
        while let Some(level) = traversal.next_level() {
            let names: Vec<i32> =
                self.see(viewer, as_of, |sight| level.nodes.iter().flat_map(|&n| sight.stored_names(n)).collect());
            let (near_column, _) = level.side.ends(edge::Column::Source, edge::Column::Target);
            let rows = held.clone().among(&self.store.reader, near_column, names).await?;
            self.see(viewer, as_of, |sight| {
                let mut by_near: HashMap<NodeId, Vec<(NodeId, Claim)>> = HashMap::default();
                for (source, target, claim) in sight.claims(&rows)? {
                    let (near, far) = level.side.ends(source, target);
                    by_near.entry(sight.names(&near)[0]).or_default().push((far, claim));
                }
                if level.depth == 1 {
                    let own =
                        sight.claims(&authored)?.into_iter().map(|(s, t, claim)| (level.side.far_end(s, t), claim));
                    by_near.entry(root).or_default().extend(own.filter(|&(far, _)| far != root));
                }
                for near in &level.nodes {
                    let claims = by_near.get(near).into_iter().flatten().map(|(far, claim)| (*far, claim));
                    traversal.cross(&level, near, distinct(sight.hops(*near, level.side, claims).collect()));
                }
                Ok::<_, Error>(())
            })?;
        }
        Ok(self.see(viewer, as_of, |sight| answer(traversal, |&id| sight.node(id).link.clone())))
    }
}

impl Sight<'_> {
    /// None if the walk met more than `budget` edges.
    fn walk(&self, root: NodeId, extent: Extent, budget: usize) -> Option<(Walk, Vec<NodeId>)> {
        let graph = &self.memory.graph;
        let mut traversal = extent.start(root);
        let mut hops = Vec::new();
        while let Some(level) = traversal.next_level() {
            for near in &level.nodes {
                let claims = self.names(near).iter().flat_map(|&name| graph.edges(name, level.side));
                hops.extend(self.hops(*near, level.side, claims).take(budget));
                // Seen from a job, what it reads and writes are its neighbours.
                let is_job_root = level.depth == 1 && self.node(root).link.kind.is_process();
                if is_job_root {
                    let own = graph
                        .authored_by(root)
                        .map(|(source, target, claim)| (level.side.far_end(source, target), claim));
                    hops.extend(self.hops(root, level.side, own.filter(|&(far, _)| far != root)));
                }
                if traversal.effort() + hops.len() >= budget {
                    return None;
                }
                let may_repeat = |(far, hop): &(NodeId, Attribution)| hop.named.is_none() || self.names(far).len() > 1;
                if is_job_root || self.names(near).len() > 1 || hops.iter().any(may_repeat) {
                    hops = distinct(hops);
                }
                traversal.cross(&level, near, hops.drain(..));
            }
        }
        Some(answer(traversal, |&id| self.node(id).link.clone()))
    }

    /// The claims whose far ends are visible, and that no steward has hidden.
    fn hops<'a>(
        &self,
        near: NodeId,
        side: Side,
        claims: impl Iterator<Item = (NodeId, &'a Claim)>,
    ) -> impl Iterator<Item = (NodeId, Attribution)> {
        claims.filter_map(move |(far, claim)| Some((self.far_end(near, side, far, claim)?, self.attribution(claim))))
    }

    pub(super) fn attribution(&self, claim: &Claim) -> Attribution {
        let is_named = claim.writer_node.is_none_or(|writer| self.reaches(writer));
        Attribution {
            // Hidden writers all look alike, so that they cannot be counted.
            writer: if is_named { claim.writer } else { 0 },
            kind: claim.writer_kind,
            named: is_named.then(|| (claim.writer_ref.clone(), claim.written_by.clone())),
            at: claim.written_at,
            column: None,
        }
    }

    /// Stored edges, as source, target and claim.
    pub(super) fn claims(&self, rows: &[edge::Model]) -> Result<Vec<(NodeId, NodeId, Claim)>> {
        let is_known = |row: &&edge::Model| row.began <= self.memory.moment.0;
        rows.iter()
            .filter(is_known)
            .map(|row| Ok((row.source.into(), row.target.into(), self.memory.claim(row)?)))
            .collect()
    }
}

/// Keeps the latest of the hops that a reader could not tell apart.
pub(super) fn distinct<K: Clone + Eq + std::hash::Hash>(mut hops: Vec<(K, Attribution)>) -> Vec<(K, Attribution)> {
    hops.sort_by_key(|(_, hop)| std::cmp::Reverse(hop.at));
    let mut seen = HashSet::default();
    hops.retain(|(far, hop)| seen.insert((far.clone(), hop.writer, hop.kind, hop.column.clone())));
    hops
}

pub(super) fn answer<K: Clone + Eq + std::hash::Hash>(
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
    let walk = Walk { edges: edges.collect(), nodes, truncated: left_out > 0, left_out: left_out as u32 };
    (walk, reached.into_iter().map(|node| node.key).collect())
}

impl Attribution {
    fn into_edge(self, source: Text, target: Text, direction: Side, depth: u32) -> Edge {
        let (writer_ref, written_by) = self.named.unzip();
        let (how, expression) = self.column.map(|column| *column).unzip();
        let (writer_kind, written_at, expression) = (self.kind, self.at, expression.flatten());
        Edge { source, target, writer_kind, writer_ref, written_by, written_at, depth, direction, how, expression }
    }
}
