//! The one breadth-first walk. Its caller supplies the edges a level at a time, from memory or from the store.

use std::{collections::VecDeque, hash::Hash};

use catchment_model::lineage::{Direction, Side};
use foldhash::{HashMap, HashSet};

/// A walk in progress over nodes named by `K`, along edges that carry an `E`.
pub struct Traversal<K, E> {
    max_depth: u32,
    max_nodes: usize,
    nodes: Vec<Reached<K>>,
    places: HashMap<K, u32>,
    crossings: Vec<Crossing<E>>,
    handed_over: usize,
    left_out: HashSet<K>,
    /// Sides take turns, so that a limit cuts off what is farthest on both.
    waiting: VecDeque<Level<K>>,
    /// Found while crossing the level that was handed out last.
    found: Option<Level<K>>,
}

/// The nodes whose edges on one side are wanted next.
pub struct Level<K> {
    pub side: Side,
    /// The depth of the edges that leave these nodes; 1 for the root's.
    pub depth: u32,
    pub nodes: Vec<K>,
}

pub struct Reached<K> {
    pub key: K,
    pub depth: u32,
    upstream: bool,
    downstream: bool,
}

/// An edge that the walk crossed. Its ends are places in the list of reached nodes.
pub struct Crossing<E> {
    pub source: u32,
    pub target: u32,
    pub side: Side,
    pub depth: u32,
    pub edge: E,
}

impl<K: Clone + Eq + Hash, E> Traversal<K, E> {
    /// No two roots may be the same.
    pub fn new(roots: Vec<K>, direction: Direction, max_depth: u32, max_nodes: usize) -> Self {
        Self {
            max_depth,
            max_nodes,
            waiting: direction.sides().iter().map(|&side| Level { side, depth: 1, nodes: roots.clone() }).collect(),
            places: roots.iter().cloned().zip(0..).collect(),
            nodes: roots.into_iter().map(|key| Reached { key, depth: 0, upstream: true, downstream: true }).collect(),
            crossings: Vec::new(),
            handed_over: 0,
            left_out: HashSet::default(),
            found: None,
        }
    }

    pub fn next_level(&mut self) -> Option<Level<K>> {
        self.waiting.extend(self.found.take().filter(|level| !level.nodes.is_empty()));
        let level = self.waiting.pop_front()?;
        if level.depth < self.max_depth {
            self.found = Some(Level { side: level.side, depth: level.depth + 1, nodes: Vec::new() });
        }
        Some(level)
    }

    /// Crosses the edges that leave `near`, which is one of the level's nodes. Each comes with its far end.
    pub fn cross(&mut self, level: &Level<K>, near: &K, edges: impl IntoIterator<Item = (K, E)>) {
        let near = self.places[near];
        for (far, edge) in edges {
            if let Some(far) = self.reach(level, far) {
                let (source, target) = level.side.ends(near, far);
                self.crossings.push(Crossing { source, target, side: level.side, depth: level.depth, edge });
            }
        }
    }

    /// Edges met so far, as a measure of the work done.
    pub fn effort(&self) -> usize {
        self.handed_over + self.crossings.len() + self.left_out.len()
    }

    /// All the nodes so far, and the edges that were crossed since the last call. `finish` does not give those again.
    pub fn hand_over(&mut self) -> (&[Reached<K>], impl Iterator<Item = Crossing<E>>) {
        self.handed_over += self.crossings.len();
        (&self.nodes, self.crossings.drain(..))
    }

    /// The nodes, roots first and nearest first; the edges; and how many neighbours the limit left out.
    pub fn finish(self) -> (Vec<Reached<K>>, Vec<Crossing<E>>, usize) {
        (self.nodes, self.crossings, self.left_out.len())
    }

    fn reach(&mut self, level: &Level<K>, key: K) -> Option<u32> {
        let place = match self.places.get(&key) {
            Some(&place) => place,
            None if self.nodes.len() >= self.max_nodes => {
                self.left_out.insert(key);
                return None;
            }
            None => {
                let place = self.nodes.len() as u32;
                self.places.insert(key.clone(), place);
                self.nodes.push(Reached { key, depth: level.depth, upstream: false, downstream: false });
                place
            }
        };
        let node = &mut self.nodes[place as usize];
        let seen = match level.side {
            Side::Upstream => &mut node.upstream,
            Side::Downstream => &mut node.downstream,
        };
        if !std::mem::replace(seen, true)
            && let Some(found) = &mut self.found
        {
            found.nodes.push(node.key.clone());
        }
        Some(place)
    }
}
