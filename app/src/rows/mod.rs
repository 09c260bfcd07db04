//! Where single rows came from: traces, and the stamps of flows.

mod stamps;
mod trace;

pub use self::{
    stamps::StampedRows,
    trace::{Properties, Sample},
};
