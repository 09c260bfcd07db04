//! Lineage as a graph: the index of current edges, the walk, diffs, and the canvas's layout. No I/O.

mod arranging;
mod bundling;
mod components;
mod diffs;
mod index;
pub mod layout;
mod traversal;

pub use arranging::arrange;
pub use bundling::bundle;
pub use components::{components, cycles};
pub use diffs::compare;
pub use index::{Index, NodeId};
pub use traversal::{Crossing, Level, Reached, Traversal};
