//! The edges that leave some nodes: from memory for the present, and from the store for the past.

use catchment_graph::{Crossing, NodeId, Reached};
use catchment_model::{Result, Timestamp, lineage::Side};
use foldhash::{HashMap, HashSet};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};

use super::{Attribution, Extent, Sight, profiles::held};
use crate::{
    Catalog, Viewer, fault,
    memory::Claim,
    recording::writer_of_node,
    store::{
        Among, KEYS_A_QUERY,
        tables::{column_edge, edge},
    },
};

/// Who follows edges, at what moment, and from where.
#[derive(Clone, Copy)]
pub struct Course<'a> {
    pub viewer: &'a Viewer,
    pub as_of: Option<Timestamp>,
    /// If this is a job, what it reads and writes are its neighbours.
    pub root: Option<NodeId>,
    /// Set when columns are followed: whether along joins and filters too.
    pub indirect: Option<bool>,
}

impl<'a> Course<'a> {
    pub fn of_nodes(viewer: &'a Viewer, as_of: Option<Timestamp>, root: Option<NodeId>) -> Self {
        Self { viewer, as_of, root, indirect: None }
    }
}

impl Catalog {
    /// For each node in turn, every claim on one side of it whose far end is visible.
    pub(crate) async fn hops(
        &self,
        course: Course<'_>,
        side: Side,
        nodes: &[NodeId],
    ) -> Result<Vec<Vec<(NodeId, Attribution)>>> {
        let Course { viewer, as_of, root, .. } = course;
        if as_of.is_none() {
            let hops = |sight: &Sight, near: &NodeId| sight.hops_now(near, side, Some(*near) == root).collect();
            return Ok(self.see(viewer, None, |sight| nodes.iter().map(|near| hops(sight, near)).collect()));
        }
        let (names, job): (Vec<i32>, _) = self.see(viewer, as_of, |sight| {
            let job = root.filter(|root| nodes.contains(root) && sight.node(*root).link.kind.is_process());
            (nodes.iter().flat_map(|&node| sight.stored_names(node)).collect(), job)
        });
        // An edge's row says only whether it has column edges now.
        let refined = match course.indirect {
            Some(_) => self.refined_edges(as_of, side, &names).await?,
            None => HashSet::default(),
        };
        let held = edge::Entity::find().filter(held(edge::Column::Began, edge::Column::Ended, as_of));
        let (near_column, _) = side.ends(edge::Column::Source, edge::Column::Target);
        let touching = held.clone().among(&self.store.reader, near_column, names).await?;
        let authored = held.among(&self.store.reader, edge::Column::Writer, job.map(writer_of_node)).await?;
        self.see(viewer, as_of, |sight| {
            let mut by_near: HashMap<NodeId, Vec<(NodeId, Claim)>> = HashMap::default();
            let rows = touching.iter().map(|row| (row, None)).chain(authored.iter().map(|row| (row, job)));
            for (row, job) in rows.filter(|(row, _)| row.began <= sight.memory.moment.0) {
                let (near, far): (NodeId, NodeId) = side.ends(row.source.into(), row.target.into());
                let claim = Claim { has_columns: refined.contains(&row.id), ..sight.memory.claim(row)? };
                if job != Some(far) {
                    by_near.entry(job.unwrap_or(sight.names(&near)[0])).or_default().push((far, claim));
                }
            }
            let hops = |near: &NodeId| {
                let claims = by_near.get(near).into_iter().flatten().map(|(far, claim)| (*far, claim));
                sight.attributed(*near, side, claims).collect()
            };
            Ok(nodes.iter().map(hops).collect())
        })
    }

    async fn refined_edges(&self, as_of: Option<Timestamp>, side: Side, names: &[i32]) -> Result<HashSet<i64>> {
        use column_edge::Column::{Began, Edge, Ended, Source, Target};
        let mut refined = HashSet::default();
        for chunk in names.chunks(KEYS_A_QUERY) {
            let rows =
                column_edge::Entity::find().select_only().column(Edge).distinct().filter(held(Began, Ended, as_of));
            let rows = rows.filter(side.ends(Source, Target).0.is_in(chunk.iter().copied())).into_tuple::<i64>();
            refined.extend(rows.all(&self.store.reader).await.map_err(fault::store)?);
        }
        Ok(refined)
    }
}

impl Sight<'_> {
    pub fn hops_now<'a>(
        &'a self,
        near: &'a NodeId,
        side: Side,
        is_root: bool,
    ) -> impl Iterator<Item = (NodeId, Attribution)> {
        self.attributed(*near, side, self.claims_now(near, side, is_root))
    }

    /// Follows `neighbours` from the root. Gives the nodes, nearest first; the hops; and whether the limit left any out.
    pub fn traverse(
        &self,
        root: NodeId,
        extent: Extent,
        neighbours: impl Fn(NodeId, Side) -> Vec<NodeId>,
    ) -> (Vec<Reached<NodeId>>, Vec<Crossing<()>>, bool) {
        let mut traversal = extent.start(vec![root]);
        while let Some(level) = traversal.next_level() {
            for near in &level.nodes {
                traversal.cross(&level, near, neighbours(*near, level.side).into_iter().map(|far| (far, ())));
            }
        }
        let (reached, crossings, left_out) = traversal.finish();
        (reached, crossings, left_out > 0)
    }

    /// The claims on one side of a node, in reach or not. Seen from a job, its inputs and outputs are its neighbours.
    pub(super) fn claims_now<'a>(
        &'a self,
        near: &'a NodeId,
        side: Side,
        is_root: bool,
    ) -> impl Iterator<Item = (NodeId, &'a Claim)> {
        let graph = &self.memory.graph;
        let job = (is_root && self.node(*near).link.kind.is_process()).then_some(*near);
        let authored = job.into_iter().flat_map(|job| graph.authored_by(job));
        let authored = authored.map(move |(source, target, claim)| (side.far_end(source, target), claim));
        let touching = self.names(near).iter().flat_map(move |&name| graph.edges(name, side));
        touching.chain(authored.filter(move |(far, _)| far != near))
    }

    /// The claims whose far ends are visible, and that no steward has hidden.
    fn attributed<'a>(
        &self,
        near: NodeId,
        side: Side,
        claims: impl Iterator<Item = (NodeId, &'a Claim)>,
    ) -> impl Iterator<Item = (NodeId, Attribution)> {
        claims.filter_map(move |(far, claim)| Some((self.far_end(near, side, far, claim)?, self.attribution(claim))))
    }
}
