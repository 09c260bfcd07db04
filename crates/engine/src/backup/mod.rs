//! A backup is one tar file: `outline.json`, each object under `objects/`, pages of rows as `tables/<table>/<n>.json.gz`,
//! and last `end`, without which it was cut short. That holds the SHA-256 of the objects' bytes, and then of the other entries'.
//! The earliest backups lack the second.

mod restoring;
mod taking;

pub use self::{
    restoring::{is_backup, restore},
    taking::back_up,
};

const OUTLINE: &str = "outline.json";
const OBJECTS: &str = "objects/";
const TABLES: &str = "tables/";
const END: &str = "end";

/// What a backup holds.
#[derive(Default)]
pub struct Contents {
    pub rows: u64,
    pub objects: u64,
}
