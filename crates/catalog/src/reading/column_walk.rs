//! Walks from column to column, and notes the hops where that cannot be done.

use catchment_graph::NodeId;
use catchment_model::{
    NodeKind, NodeLink, Result, Timestamp,
    lineage::{Effect, Walk, WalkQuery},
};
use foldhash::HashMap;

use super::{Attribution, Course, Extent, Place, attribution::distinct, walk::answer};
use crate::{Catalog, Viewer};

impl Catalog {
    pub(super) async fn walk_columns(&self, viewer: &Viewer, extent: Extent, query: &WalkQuery) -> Result<Walk> {
        let as_of = query.as_of;
        let course = Course { viewer, as_of, root: None, indirect: Some(query.indirect) };
        let mut traversal = extent.start(vec![self.place(viewer, as_of, &query.reference).await?]);
        let mut gaps = Vec::new();
        while let Some(mut level) = traversal.next_level() {
            level.nodes.retain(|place| place.column.is_some());
            let hops = self.place_hops(course, level.side, &level.nodes).await?;
            let columns_of = self.influenced_columns(hops.iter().flatten(), as_of).await?;
            for (near, hops) in level.nodes.iter().zip(hops) {
                let (unknown, known): (Vec<_>, Vec<_>) =
                    hops.into_iter().partition(|(far, _)| far.effect == Effect::Possible);
                gaps.extend(
                    distinct(unknown).into_iter().map(|(far, hop)| (near.clone(), far, hop, level.side, level.depth)),
                );
                gaps.truncate(extent.nodes as usize + 1);
                let spread = known.into_iter().flat_map(|(far, hop)| {
                    let columns = columns_of.get(&far.node).filter(|all| far.column.is_none() && !all.is_empty());
                    let places = columns.cloned().unwrap_or_else(|| vec![Place { effect: Effect::Direct, ..far }]);
                    places.into_iter().map(move |place| (place, hop.clone()))
                });
                traversal.cross(&level, near, distinct(spread.collect()));
            }
        }
        Ok(self.see(viewer, as_of, |sight| {
            let link = |place: &Place| match place.column_name() {
                Some(name) => NodeLink { reference: sight.reference(place), name, kind: NodeKind::Column },
                None => sight.node(place.node).link.clone(),
            };
            let mut walk = answer(Walk::default(), traversal, link).0;
            walk.truncated |= gaps.len() > extent.nodes as usize;
            for (near, far, hop, side, depth) in gaps.into_iter().take(extent.nodes as usize) {
                let (source, target) = side.ends(sight.reference(&near), sight.reference(&far));
                walk.gaps.push(hop.into_edge(source, target, side, depth));
            }
            walk
        }))
    }

    /// Influence on a dataset's rows is influence on each of its columns.
    async fn influenced_columns(
        &self,
        hops: impl Iterator<Item = &(Place, Attribution)>,
        as_of: Option<Timestamp>,
    ) -> Result<HashMap<NodeId, Vec<Place>>> {
        let influenced = hops.filter(|(far, _)| far.column.is_none() && far.effect == Effect::Indirect);
        let nodes: Vec<NodeId> = influenced.map(|(far, _)| far.node).collect();
        let profiles = self.full_profiles(&nodes, as_of).await?;
        let columns = nodes.into_iter().zip(profiles).map(|(node, profile)| {
            (node, profile.columns.iter().map(|column| Place::column(node, &column.name)).collect())
        });
        Ok(columns.collect())
    }
}
