use petgraph::{algo::kosaraju_scc, graph::DiGraph, unionfind::UnionFind};

/// Each set of nodes that all lead to one another, in order. Nodes are numbered from zero.
pub fn cycles(edges: &[(u32, u32)]) -> Vec<Vec<u32>> {
    let graph = DiGraph::<(), ()>::from_edges(edges);
    let mut sets = kosaraju_scc(&graph);
    sets.retain(|set| set.len() > 1 || graph.contains_edge(set[0], set[0]));
    let mut sets: Vec<Vec<u32>> = sets.iter().map(|set| set.iter().map(|node| node.index() as u32).collect()).collect();
    sets.iter_mut().for_each(|set| set.sort_unstable());
    sets.sort();
    sets
}

/// A label for each node, which two share when edges join them, whichever way those point.
pub fn components(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Vec<usize> {
    let mut sets = UnionFind::new(nodes);
    for (source, target) in edges {
        sets.union(source, target);
    }
    sets.into_labeling()
}
