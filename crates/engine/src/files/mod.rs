//! Files with versions, and the tables registered over them: the writer `registration`.
//!
//! A version is an object that never changes. A registered table is an embedded one, which the `reader` fills again for
//! each new version. `publishing` commits a version together with the tables that follow it.

mod converting;
mod guards;
mod local;
mod looking;
mod observations;
mod publishing;
mod reader;
mod registering;
mod removing;
mod store;
mod uploading;

pub use self::{
    converting::Pending,
    guards::{embedded_table, merged_guards},
    local::LocalFile,
    looking::Download,
    reader::{Reader, Unmatched, is_more_than_text, json_items},
    uploading::Incoming,
};
pub use store::objects_of_versions;

/// The folder of the object store that holds files' versions. The sweep deletes whatever in it nothing points to.
pub const FOLDER: &str = "files";
