//! What ODD's collectors and readers ask of the catalog, besides recording.

mod entities;
mod sources;
mod streams;

use catchment_graph::NodeId;

fn id_of(node: NodeId) -> i64 {
    i64::from(node.0) + 1
}

fn node_of(id: i64) -> Option<NodeId> {
    u32::try_from(id.checked_sub(1)?).ok().map(NodeId)
}
