mod client;
mod events;
mod harvests;
mod mock;
mod server;
mod warehouse;

pub use client::{Client, Reply, each, list};
pub use events::*;
pub use harvests::sql_files;
pub use mock::Mock;
pub use server::{Server, Store, execute, text};
pub use warehouse::{Warehouse, eventually, postgres_url};
