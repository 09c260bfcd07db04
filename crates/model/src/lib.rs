//! The vocabulary of Catchment: plain serde types, shared by the server and the browser.

pub mod access;
pub mod browse;
pub mod calls;
pub mod connection;
pub mod corrections;
pub mod curation;
pub mod diagram;
pub mod facts;
pub mod files;
pub mod formats;
pub mod harvest;
pub mod health;
pub mod history;
pub mod impact;
pub mod labels;
pub mod limits;
pub mod lineage;
pub mod naming;
pub mod observation;
pub mod odd;
pub mod ownership;
pub mod query;
pub mod record;
pub mod records;
pub mod run;
pub mod scripts;
pub mod search;
pub mod sql;

mod cells;
mod error;
mod node;
mod text;
mod time;
mod words;

pub use cells::Cells;
pub use error::{Error, Result};
pub use node::{NodeKind, NodeLink};
pub use text::Text;
pub use time::Timestamp;
pub use words::{capitalised, counted, grouped, letters_wide, shortened};
