mod client;
mod events;
mod server;

pub use client::{Client, Reply, each, list};
pub use events::*;
pub use server::{Server, Store, text};
