//! Harvests: sources, their versions, what differs between two, and where each is sent.

mod check;
mod diff;
mod ledger;
mod patterns;
mod reading;
mod sources;
mod targets;
mod versions;

pub use check::*;
pub use diff::*;
pub use ledger::*;
pub use patterns::*;
pub use reading::*;
pub use sources::*;
pub use targets::*;
pub use versions::*;
