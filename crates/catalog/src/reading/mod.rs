//! The one way out. Everything here sees the catalog through a [`Sight`].

mod audit;
mod borrowing;
mod browse;
mod column_edges;
mod column_walk;
mod context;
mod drawing;
mod fetch;
mod history;
mod neighbours;
mod profiles;
mod runs;
mod sight;
mod sql;
mod walk;

pub use profiles::Profiles;
pub use sight::Sight;
pub use sql::Analyses;
pub use walk::Extent;
