//! Work that cannot bound its own memory runs in a worker: another process of this same program, which ends itself
//! when it has grown too large, and is killed to cancel it.
//!
//! The two exchange lines of JSON. The server sends a [`Setup`], then one [`Job`] at a time. The worker may ask
//! questions, each of which the server answers with a `Result`, and ends the job with its outcome. What is asked and
//! what comes out depend on the kind of job. A worker knows only what it is told, so reach is enforced by the answers.

pub mod files;
mod pool;
mod process;
pub mod script;
pub mod sql;

use std::path::PathBuf;

use catchment_model::Result;
use serde::{Deserialize, Serialize};

pub use self::{
    pool::{Heard, Worker, Workers},
    process::{Server, resident_bytes, serve},
};
use crate::ObjectsLocation;

/// The subcommand that starts a worker.
pub const WORKER_COMMAND: &str = "worker";

/// The exit code of a worker that passed its memory limit.
const OUT_OF_MEMORY: i32 = 86;

#[derive(Serialize, Deserialize)]
struct Setup {
    objects: ObjectsLocation,
    scratch: PathBuf,
    mebibytes: usize,
}

#[derive(Serialize, Deserialize)]
pub enum Job {
    Sql(sql::Job),
    Script(script::Job),
    File(Box<files::Job>),
}

/// From the worker to the server.
#[derive(Serialize, Deserialize)]
enum Message<Question, Outcome> {
    Ask(Question),
    Done {
        outcome: Result<Outcome>,
        /// It holds so much memory that the next job would be short of it.
        is_bloated: bool,
    },
}
