//! What lies downstream of one change.

use catchment_graph::NodeId;
use catchment_model::{
    Result, Timestamp,
    harvest::{Affected, Downstream},
    limits::{DOWNSTREAM_NODES, LISTED_DOWNSTREAM},
    lineage::{Effect, Side},
};
use foldhash::HashMap;

use crate::{
    Catalog, Viewer,
    reading::{Course, Place},
};

impl Catalog {
    /// Only the neighbours for which `still_reads` holds are followed.
    pub(super) async fn downstream(
        &self,
        viewer: &Viewer,
        as_of: Option<Timestamp>,
        start: Place,
        still_reads: impl Fn(NodeId) -> bool,
    ) -> Result<Downstream> {
        let course = Course { viewer, as_of, root: None, indirect: start.column.as_ref().map(|_| true) };
        let hops = self.place_hops(course, Side::Downstream, std::slice::from_ref(&start)).await?;
        let readers = hops
            .into_iter()
            .flatten()
            .map(|(far, _)| far)
            .filter(|far| far.node != start.node && still_reads(far.node));
        let spread = self.spread(course, Side::Downstream, readers.collect(), u32::MAX, DOWNSTREAM_NODES).await?;
        let mut surest: HashMap<NodeId, (Effect, u32)> = HashMap::default();
        for step in spread.steps.iter().filter(|step| step.place.node != start.node) {
            let way = (step.place.effect, step.hops + 1);
            surest.entry(step.place.node).and_modify(|known| *known = way.min(*known)).or_insert(way);
        }
        if surest.is_empty() {
            return Ok(Downstream::default());
        }
        // Owners are today's, and so under today's names.
        let today: HashMap<NodeId, NodeId> =
            self.see(viewer, None, |sight| surest.keys().map(|node| (*node, sight.names(node)[0])).collect());
        let owners = self.owners_of(&Vec::from_iter(today.values().copied())).await?;
        let mut nodes: Vec<Affected> = self.see(viewer, as_of, |sight| {
            let affected = |(node, (effect, hops)): (NodeId, (Effect, u32))| {
                let owners = owners.get(&today[&node]).cloned().unwrap_or_default();
                Affected { link: sight.node(node).link.clone(), hops, effect, owners }
            };
            surest.into_iter().map(affected).collect()
        });
        nodes.sort_by(|a, b| {
            (!a.is_presented(), a.hops, &a.link.name, &a.link).cmp(&(!b.is_presented(), b.hops, &b.link.name, &b.link))
        });
        let total = nodes.len() as u64;
        nodes.truncate(LISTED_DOWNSTREAM);
        let owners = std::collections::BTreeSet::from_iter(owners.into_values().flatten()).into_iter().collect();
        Ok(Downstream { total, nodes, owners, truncated: spread.truncated })
    }
}
