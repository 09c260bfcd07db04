//! The writer `flow`: a graph that loads tables and stamps each row. It is saved, scheduled and run as a script is.

mod graph;
mod managed;
mod paths;
mod places;
mod running;
mod stamps;

pub use self::{
    graph::{Graph, JoinKind, LoadMode, Op, Sink, Step},
    managed::{dataset_of, manage},
};
