//! Owners, and the my-objects triplet.

mod dependents;
mod owners;
mod recent;
mod triplet;

pub use dependents::Pairs;
pub use owners::settle_owners;
