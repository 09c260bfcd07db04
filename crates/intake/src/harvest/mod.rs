//! Turns what a harvested source holds into a reading.

mod dbt;
mod gathering;
pub mod microstrategy;
mod query_log;
mod scan;
mod shapes;
mod sql_files;

use std::sync::LazyLock;

use catchment_model::{
    Error, Result,
    facts::Column,
    harvest::{File, Patterns, Reading, SourceKind},
    naming::Path,
};
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

pub use self::scan::read_scan;

/// The connection whose tables a source's names mean.
#[derive(Clone, Debug, Default)]
pub struct Setting {
    pub connection: String,
    pub kind: String,
    pub default_catalog: Option<String>,
    pub default_schema: Option<String>,
    pub patterns: Patterns,
    /// What others have said of its tables.
    pub known: Vec<(Path, Vec<Column>)>,
}

pub fn read_files(kind: SourceKind, files: &[File], setting: Setting) -> Result<Reading> {
    match kind {
        SourceKind::SqlFiles => Ok(sql_files::read(files, setting)),
        SourceKind::Dbt => dbt::read(files, &setting),
        SourceKind::QueryLog => query_log::read(files, setting),
        _ => Err(Error::Invalid("from.kind: files are sql_files, dbt or query_log".into())),
    }
}

/// Keeps the order of the inputs.
fn on_every_core<'a, T: Sync, U: Send>(inputs: &'a [T], work: impl Fn(&'a T) -> U + Send + Sync) -> Vec<U> {
    // With less, the analyser maps a stack of its own for each statement, and threads wait for one another to do so.
    const STACK_BYTES: usize = 64 << 20;
    static THREADS: LazyLock<ThreadPool> =
        LazyLock::new(|| ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().expect("threads can be started"));
    THREADS.install(|| inputs.par_iter().map(work).collect())
}
