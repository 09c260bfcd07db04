//! Derives each owner's border: the hops that lead from what it owns to what it does not. Reading a page of the border
//! then costs the same however much lies within it.

use std::collections::BTreeSet;

use catchment_graph::NodeId;
use catchment_model::{Result, lineage::Side};
use foldhash::HashMap;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use crate::{
    Catalog, Viewer,
    commit::Commit,
    fault,
    reading::Sight,
    store::{
        Among, delete_among, save_all,
        tables::{dependent, label},
    },
};

/// Unordered pairs of nodes between which something may have changed.
#[derive(Default)]
pub struct Pairs(BTreeSet<(NodeId, NodeId)>);

impl Pairs {
    pub fn add(&mut self, one: NodeId, another: NodeId) {
        if one != another {
            self.0.insert((one.min(another), one.max(another)));
        }
    }

    /// Every name of a node, with everything that touches any of them and the jobs that wrote those edges.
    pub fn add_around(&mut self, sight: &Sight, node: NodeId) {
        let (graph, names) = (&sight.memory.graph, sight.names(&node));
        let edges = names
            .iter()
            .flat_map(|&name| [Side::Upstream, Side::Downstream].map(|side| graph.edges(name, side)))
            .flatten();
        let touching = edges.flat_map(|(far, claim)| [Some(far), claim.writer_node]).flatten();
        for far in touching.chain(graph.authored_by(node).flat_map(|(source, target, _)| [source, target])) {
            names.iter().for_each(|&name| self.add(name, far));
        }
    }
}

fn pair_number((low, high): (NodeId, NodeId)) -> i64 {
    (i64::from(low.0) << 32) | i64::from(high.0)
}

impl Catalog {
    pub(crate) async fn derive_dependents(&self, commit: &Commit<'_>, doubted: Pairs) -> Result<()> {
        let ownership =
            label::Entity::find().filter(label::Column::Kind.eq("owner")).filter(label::Column::ColumnName.eq(""));
        let has_border = dependent::Entity::find().one(&commit.txn).await.map_err(fault::store)?.is_some();
        if !has_border && ownership.clone().one(&commit.txn).await.map_err(fault::store)?.is_none() {
            return Ok(());
        }
        let catalog = Viewer::acting_for("");
        let mut pairs = Pairs::default();
        self.see(&catalog, None, |sight| {
            for (one, another) in &doubted.0 {
                sight.names(one).iter().for_each(|&a| sight.names(another).iter().for_each(|&b| pairs.add(a, b)));
            }
        });
        let numbers: Vec<i64> = pairs.0.iter().copied().map(pair_number).filter(|_| has_border).collect();
        delete_among::<dependent::Entity, _>(&commit.txn, dependent::Column::Pair, &numbers).await?;

        let mut owners: HashMap<NodeId, BTreeSet<String>> = HashMap::default();
        // By node alone, so that the database uses that index and not the one that starts with the kind.
        for row in label::Entity::find()
            .among(&commit.txn, label::Column::Node, pairs.0.iter().flat_map(|&(a, b)| [i32::from(a), b.into()]))
            .await?
        {
            if row.kind == "owner" && row.column_name.is_empty() {
                owners.entry(row.node.into()).or_default().insert(row.key);
            }
        }
        let rows =
            self.see(&catalog, None, |sight| pairs.0.iter().flat_map(|&pair| border(sight, pair, &owners)).collect());
        save_all(&commit.txn, rows).await
    }
}

fn border(sight: &Sight, pair: (NodeId, NodeId), owners: &HashMap<NodeId, BTreeSet<String>>) -> Vec<dependent::Model> {
    let mut rows = Vec::new();
    for (anchor, neighbour) in [pair, (pair.1, pair.0)] {
        let is_shared = |owner: &&String| owners.get(&neighbour).is_some_and(|theirs| theirs.contains(*owner));
        for owner in
            owners.get(&anchor).into_iter().flatten().filter(|owner| !is_shared(owner) && sight.is_present(neighbour))
        {
            let sides = [Side::Upstream, Side::Downstream]
                .into_iter()
                .filter(|&side| is_next_to(sight, anchor, side, neighbour));
            rows.extend(sides.map(|side| dependent::Model {
                owner: owner.clone(),
                is_upstream: side == Side::Upstream,
                neighbour: neighbour.into(),
                anchor: anchor.into(),
                pair: pair_number(pair),
            }));
        }
    }
    rows
}

fn is_next_to(sight: &Sight, anchor: NodeId, side: Side, neighbour: NodeId) -> bool {
    let is_process = |id| sight.node(id).link.kind.is_process();
    if side == Side::Upstream || is_process(anchor) {
        return sight.hops_from(&anchor, side).any(|far| far == neighbour);
    }
    // Looked at from the target, since a hub has few sources and very many readers.
    let edges = sight.names(&neighbour).iter().flat_map(|&name| sight.memory.graph.edges(name, Side::Upstream));
    edges.into_iter().any(|(far, claim)| sight.far_end(neighbour, Side::Upstream, far, claim) == Some(anchor))
}
