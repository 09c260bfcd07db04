//! How much a connection holds.

use super::Node;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub datasets: i64,
    pub jobs: i64,
    pub others: i64,
}

impl Tally {
    pub fn add(&mut self, node: &Node, count: i64) {
        *match node.link.kind {
            kind if kind.is_process() => &mut self.jobs,
            kind if kind.has_columns() => &mut self.datasets,
            _ => &mut self.others,
        } += count;
    }

    /// Counts a name for itself, whatever others its node may have.
    pub fn add_unless_retired(&mut self, node: &Node, count: i64) {
        self.add(node, if node.is_retired() { 0 } else { count });
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            datasets: self.datasets + other.datasets,
            jobs: self.jobs + other.jobs,
            others: self.others + other.others,
        }
    }
}
