//! Sources and their versions. A source is one writer, so its whole history is in the intervals of its claims and edges,
//! and a version is only a name for a moment.

mod alerts;
mod carrying;
mod checking;
mod diffing;
mod downstream;
mod ground;
mod ledger;
mod recording;
mod rows;
mod said;
mod sources;
mod types;
mod versions;

use catchment_model::lineage::WriterKind;
pub use ground::Ground;
pub use ledger::Extract;
pub use sources::StoredSource;

use crate::recording::named_writer;

fn writer_of(source: &str) -> i64 {
    named_writer(WriterKind::Harvest, source)
}
