//! The one way out. Everything here sees the catalog through a [`Sight`].

mod attribution;
mod audit;
mod borrowing;
mod browse;
mod column_edges;
mod column_walk;
mod context;
mod fetch;
mod health;
mod history;
mod hops;
mod neighbours;
mod places;
mod profiles;
mod runs;
mod sieve;
mod sight;
mod spread;
mod sql;
mod summary;
mod titled;
mod walk;

pub use attribution::Attribution;
pub use browse::folder;
pub use hops::Course;
pub use places::{ColumnName, Place};
pub use profiles::{Profiles, held};
pub use sieve::Sieve;
pub use sight::Sight;
pub use spread::Spread;
pub use sql::Analyses;
pub use walk::Extent;
