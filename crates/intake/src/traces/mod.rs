//! Reads OpenTelemetry spans, and folds them into counted edges between services, endpoints, topics and tables.
//!
//! `wire` decodes an export, `sighting` says what each span shows, and `Fold` adds those up until they are drained.

mod fold;
mod paths;
mod recent;
mod sighting;
mod tables;
mod wire;

pub use self::{
    fold::Fold,
    sighting::{Export, Reader},
    wire::Encoding,
};
