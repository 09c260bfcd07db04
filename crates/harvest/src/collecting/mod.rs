//! What other systems send of their own accord, where that takes more than reading it and recording it.

mod odd;
mod traces;

pub use traces::{SpanTicket, Traces};
