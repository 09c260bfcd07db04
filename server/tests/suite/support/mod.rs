mod client;
mod events;
mod server;
mod warehouse;

pub use client::{Client, Reply, each, list};
pub use events::*;
pub use server::{Server, Store, execute, text};
pub use warehouse::{Warehouse, eventually, postgres_url};
