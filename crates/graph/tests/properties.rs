use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::{Index, NodeId, Traversal};
use catchment_model::lineage::{Direction, Side};
use proptest::{prelude::*, test_runner::RngSeed};

const NODES: u32 = 12;

/// Dense enough for cycles, diamonds, self-loops and parallel edges.
fn edges() -> impl Strategy<Value = Vec<(u32, u32)>> {
    prop::collection::vec((0..NODES, 0..NODES), 0..30)
}

fn walk(edges: &[(u32, u32)], direction: Direction, depth: u32, limit: usize) -> Traversal<NodeId, usize> {
    let mut index = Index::default();
    (0..NODES).for_each(|node| index.put_node(NodeId(node), ()));
    // An edge that came and went leaves no trace.
    index.put_edge(-1, NodeId(0), NodeId(1), None, usize::MAX);
    for (id, &(source, target)) in edges.iter().enumerate() {
        index.put_edge(id as i64, NodeId(source), NodeId(target), None, id);
    }
    index.remove_edge(-1, None);
    let mut traversal = Traversal::new(vec![NodeId(0)], direction, depth, limit);
    while let Some(level) = traversal.next_level() {
        for near in &level.nodes {
            traversal.cross(&level, near, index.edges(*near, level.side).map(|(far, &id)| (far, id)));
        }
    }
    traversal
}

/// The fewest hops from node 0, by relaxing every edge until nothing can change.
fn distances(edges: &[(u32, u32)], side: Side) -> BTreeMap<u32, u32> {
    let mut distances = BTreeMap::from([(0, 0)]);
    for &(source, target) in edges.iter().cycle().take(edges.len() * NODES as usize) {
        let (near, far) = side.ends(source, target);
        if let Some(&hops) = distances.get(&near) {
            distances.entry(far).and_modify(|known| *known = (hops + 1).min(*known)).or_insert(hops + 1);
        }
    }
    distances
}

proptest! {
#![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

#[test]
fn a_walk_equals_a_naive_search(edges in edges(), depth in 1..6u32) {
    let mut expected = Vec::new();
    for side in [Side::Upstream, Side::Downstream] {
        let distances = distances(&edges, side);
        for (id, &(source, target)) in edges.iter().enumerate() {
            let hops = distances.get(&side.ends(source, target).0).filter(|&&hops| hops < depth);
            expected.extend(hops.map(|hops| (side, id, source, target, hops + 1)));
        }
    }
    let (nodes, crossings, left_out) = walk(&edges, Direction::Both, depth, usize::MAX).finish();
    let key = |place: u32| nodes[place as usize].key.0;
    let mut found: Vec<_> = crossings.iter().map(|c| (c.side, c.edge, key(c.source), key(c.target), c.depth)).collect();
    found.sort();
    prop_assert_eq!(found, expected);
    prop_assert_eq!(left_out, 0);
    prop_assert!(nodes.is_sorted_by_key(|node| node.depth));
}

#[test]
fn a_cut_walk_keeps_the_nearest_and_counts_their_other_neighbours(edges in edges(), limit in 1..8usize) {
    let distances = distances(&edges, Side::Downstream);
    let (nodes, _, left_out) = walk(&edges, Direction::Downstream, 99, limit).finish();
    let kept: BTreeSet<u32> = nodes.iter().map(|node| node.key.0).collect();
    let beyond: BTreeSet<u32> = edges.iter().filter(|(s, t)| kept.contains(s) && !kept.contains(t)).map(|e| e.1).collect();
    prop_assert_eq!(kept.len(), limit.min(distances.len()));
    prop_assert_eq!(left_out, beyond.len());
    prop_assert!(beyond.iter().all(|far| kept.iter().all(|near| distances[near] <= distances[far])));
}

}
