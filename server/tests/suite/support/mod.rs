mod agent;
mod client;
mod events;
mod harvests;
mod mock;
mod odd;
mod server;
mod spans;
mod warehouse;

pub use client::{Client, Reply, each, list};
pub use events::*;
pub use harvests::sql_files;
pub use mock::Mock;
pub use odd::*;
pub use server::{Server, Store, execute, text};
pub use spans::*;
pub use warehouse::{Warehouse, eventually, postgres_url};
