//! What dbt itself says each resource reads.

use std::collections::{BTreeSet, HashMap, HashSet};

use catchment_model::observation::Slot;

use super::{
    artifacts::{Manifest, Resource},
    warehouse::Warehouse,
};

pub struct Dependencies<'m> {
    /// Each resource comes after those that it depends on.
    pub order: Vec<(&'m str, &'m Resource)>,
    /// A relation stands for itself; an ephemeral model or a metric, for the relations behind it.
    stands_for: HashMap<&'m str, BTreeSet<Slot>>,
}

impl<'m> Dependencies<'m> {
    pub fn new(manifest: &'m Manifest, warehouse: &Warehouse) -> Self {
        let mut dependencies = Self { order: in_order(manifest), stands_for: HashMap::new() };
        for &(id, resource) in &dependencies.order {
            let slots =
                warehouse.relation(id).map_or_else(|| dependencies.upstream(resource), |(_, slot)| [slot].into());
            dependencies.stands_for.insert(id, slots);
        }
        dependencies
    }

    pub fn upstream(&self, resource: &Resource) -> BTreeSet<Slot> {
        resource.depends_on.nodes.iter().filter_map(|id| self.stands_for.get(id.as_str())).flatten().copied().collect()
    }
}

/// Depth first, with a stack of its own since chains can be long. A cycle is cut where it closes.
fn in_order(manifest: &Manifest) -> Vec<(&str, &Resource)> {
    let (mut order, mut entered) = (Vec::new(), HashSet::new());
    let mut pending: Vec<_> = manifest
        .nodes
        .keys()
        .chain(manifest.sources.keys())
        .chain(manifest.metrics.keys())
        .map(|id| (id.as_str(), false))
        .collect();
    while let Some((id, is_ready)) = pending.pop() {
        let Some(resource) = manifest.resource(id).filter(|resource| resource.resource_type != "test") else {
            continue;
        };
        if is_ready {
            order.push((id, resource));
        } else if entered.insert(id) {
            pending.push((id, true));
            pending.extend(resource.depends_on.nodes.iter().map(|id| (id.as_str(), false)));
        }
    }
    order
}
