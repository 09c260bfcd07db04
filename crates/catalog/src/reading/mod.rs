//! The one way out. Everything here sees the catalog through a [`Sight`].

mod browse;
mod column_edges;
mod column_walk;
mod drawing;
mod fetch;
mod history;
mod profiles;
mod runs;
mod sight;
mod walk;

pub use sight::Sight;
