//! Connections that run SQL. Every interface calls the methods of [`Engine`], each with a [`Viewer`].
//!
//! `querying` carries out a call and records what it did, on one of the `connections`. The embedded one keeps its
//! `tables` as Parquet files among the `objects`, and runs its statements in a `worker` process.
//!
//! `files` keeps uploads and exports, and registers tables over them. `scripts` and `flows` run by hand or on a
//! schedule. Rows are traced in the worker, beside the statements that they come from.
//!
//! [`Viewer`]: catchment_catalog::Viewer

pub mod backup;
mod connections;
mod drawing;
mod files;
mod flows;
mod landing;
mod loading;
mod objects;
mod querying;
mod scanning;
mod scripts;
mod tables;
mod turns;
mod worker;

use std::{ops::Deref, path::PathBuf, sync::Arc, time::Duration};

use catchment_catalog::Catalog;
use catchment_model::{
    Error, Result, Text,
    limits::{FILE_WORKERS, OPEN_CALLS, SCRIPT_WORKERS, SQL_WORKERS, SQL_WORKERS_A_USER},
};
pub use connections::is_loopback;
pub use files::{Download, Incoming};
pub use loading::{Load, parquet_of};
pub use objects::ObjectsLocation;
pub use querying::{off_thread, text_literal};
pub use scripts::{in_words as schedule_in_words, next_run};
use tokio::sync::Semaphore;
pub use worker::{WORKER_COMMAND, resident_bytes, serve as serve_as_worker};

/// What an operator decides about running SQL.
#[derive(Clone)]
pub struct Settings {
    pub objects: ObjectsLocation,
    /// Holds what does not fit in a worker's memory. It is emptied on each start.
    pub scratch: PathBuf,
    pub worker_mebibytes: usize,
    pub statement_time: Duration,
    /// How long runs and calls are kept.
    pub retention: Duration,
}

/// A handle on one engine. Clones share it.
#[derive(Clone)]
pub struct Engine(Arc<Shared>);

#[doc(hidden)]
pub struct Shared {
    pub catalog: Catalog,
    settings: Settings,
    objects: objects::Objects,
    sql_workers: worker::Workers,
    file_workers: worker::Workers,
    script_workers: worker::Workers,
    /// Statements that write one table take turns, so that none does its work only to lose the swap.
    table_turns: turns::Turns<tables::TableId>,
    /// Nobody's statements take every worker.
    user_turns: turns::Turns<Text>,
    open_calls: Arc<Semaphore>,
}

impl Deref for Engine {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Engine {
    /// The running program must answer [`WORKER_COMMAND`] by calling [`serve_as_worker`].
    pub async fn open(catalog: Catalog, mut settings: Settings) -> Result<Self> {
        settings.objects = settings.objects.within(&catalog.store_id().await?);
        let _ = std::fs::remove_dir_all(&settings.scratch);
        std::fs::create_dir_all(&settings.scratch)
            .map_err(|cause| Error::Invalid(format!("cannot use {}: {cause}", settings.scratch.display())))?;
        let engine = Self(Arc::new(Shared {
            catalog,
            objects: objects::Objects::open(&settings.objects)?,
            sql_workers: worker::Workers::new(&settings, SQL_WORKERS),
            file_workers: worker::Workers::new(&settings, FILE_WORKERS),
            script_workers: worker::Workers::new(&settings, SCRIPT_WORKERS),
            table_turns: turns::Turns::new(1),
            user_turns: turns::Turns::new(SQL_WORKERS_A_USER),
            open_calls: Arc::new(Semaphore::new(OPEN_CALLS)),
            settings,
        }));
        engine.sql_workers.keep_one_warm();
        Ok(engine)
    }

    /// Does the engine's background work. Never returns.
    pub async fn keep_up(&self) {
        tokio::join!(self.keep_sweeping(), self.keep_to_schedule(), self.keep_forgetting());
    }
}

/// Must precede the making of any TLS client.
#[expect(deprecated, reason = "the PostgreSQL driver and the command line use ring, so all use one provider")]
pub fn choose_tls_provider() {
    let _ = rustls::crypto::ring::default_provider().install_default();
}
