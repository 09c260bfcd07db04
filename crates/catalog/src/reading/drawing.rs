//! A walk with what the canvas shows on each card.

use catchment_model::{
    Result,
    limits::{CANVAS_EDGES, CANVAS_NODES},
    lineage::WalkQuery,
    record::{Card, Drawing},
};

use super::walk::Extent;
use crate::{Catalog, Viewer};

impl Catalog {
    pub async fn drawing(&self, viewer: &Viewer, query: &WalkQuery) -> Result<Drawing> {
        let mut extent =
            Extent::new(query.direction, query.depth, query.limit.unwrap_or(CANVAS_NODES).min(CANVAS_NODES))?;
        let (root, _) = self.locate(viewer, query.as_of, &query.reference)?;
        let (walk, nodes) = loop {
            let (walk, nodes) = self.walk_nodes(viewer, root, extent, query.as_of).await?;
            if walk.edges.len() <= CANVAS_EDGES || nodes.len() <= 2 {
                break (walk, nodes);
            }
            extent.nodes = nodes.len() as u32 * 2 / 3;
        };
        let profiles = self.full_profiles(&nodes, query.as_of).await?;
        let cards = self.see(viewer, query.as_of, |sight| {
            let cards = nodes.iter().zip(profiles).map(|(&id, profile)| Card {
                description: profile.notes.description,
                owners: profile.notes.owners,
                columns: profile.columns,
                last_written: sight.last_written(id),
                retired: query.as_of.is_none() && sight.retired_name(id).is_some(),
            });
            cards.collect()
        });
        Ok(Drawing { walk, cards })
    }
}
