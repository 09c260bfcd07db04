//! Tells which nodes pass a filter by kind, connection and owner.

use catchment_graph::NodeId;
use catchment_model::{NodeKind, Result, diagram::Filter, labels::LabelKind};
use foldhash::HashSet;

use super::Sight;
use crate::Catalog;

pub struct Sieve {
    kind: Option<NodeKind>,
    connection: Option<String>,
    owned: Option<HashSet<NodeId>>,
}

impl Catalog {
    pub(crate) async fn sieve(&self, filter: Filter) -> Result<Sieve> {
        let owned = match &filter.owner {
            Some(owner) => Some(self.wholly_labelled(LabelKind::Owner, std::slice::from_ref(owner)).await?),
            None => None,
        };
        Ok(Sieve { kind: filter.kind, connection: filter.connection, owned: owned.map(HashSet::from_iter) })
    }
}

impl Sieve {
    pub fn passes(&self, sight: &Sight, id: NodeId) -> bool {
        self.kind.is_none_or(|kind| sight.node(id).link.kind == kind)
            && self.connection.as_ref().is_none_or(|name| **sight.connection_name(id) == **name)
            && self.owned.as_ref().is_none_or(|owned| sight.names(&id).iter().any(|name| owned.contains(name)))
    }
}
