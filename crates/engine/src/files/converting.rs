//! Has a worker read a local file as a table.

use catchment_catalog::fault;
use catchment_model::{
    Error, Result,
    files::{Outline, Preview, ReadOptions},
};
use serde::de::DeserializeOwned;

use super::{LocalFile, store::Registered};
use crate::{
    Engine,
    objects::Draft,
    tables::{self, Definition},
    worker::{
        self, Heard,
        files::{Job, Target},
    },
};

/// Objects that are discarded when this is dropped, unless a commit may have come to point to them.
pub struct Pending {
    engine: Engine,
    /// None once it is being discarded.
    draft: Option<Draft>,
    is_kept: bool,
}

/// A table whose files are written, and which is yet to be committed.
pub struct Converted {
    pub outline: Outline,
    pub definition: Definition,
    pub pending: Pending,
}

impl Pending {
    pub fn new(engine: &Engine, parent: &str) -> (Self, String) {
        let draft = engine.objects.draft(parent);
        let folder = draft.folder.to_string();
        (Self { engine: engine.clone(), draft: Some(draft), is_kept: false }, folder)
    }

    /// Leaves the objects to the sweep, which can tell whether the commit went through.
    pub fn keep(&mut self) {
        self.is_kept = true;
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        if let Some(draft) = self.draft.take_if(|_| !self.is_kept) {
            let engine = self.engine.clone();
            tokio::spawn(async move { engine.objects.discard(&draft).await });
        }
    }
}

impl Engine {
    pub(super) async fn preview_local(&self, file: &LocalFile, options: ReadOptions) -> Result<Preview> {
        self.read_in_worker(file, options, None).await
    }

    pub(super) async fn convert(&self, file: &LocalFile, registered: &Registered) -> Result<Converted> {
        let before = self.definition_of(&registered.table).await?;
        let (pending, folder) = Pending::new(self, tables::FOLDER);
        let target = Target { folder, before, columns: registered.outline.columns.clone() };
        let (outline, definition) = self.read_in_worker(file, registered.options.clone(), Some(target)).await?;
        Ok(Converted { outline, definition, pending })
    }

    async fn read_in_worker<T: DeserializeOwned>(
        &self,
        file: &LocalFile,
        options: ReadOptions,
        target: Option<Target>,
    ) -> Result<T> {
        let job = Job::new(file, options, target);
        let mut worker = self.file_workers.start(&worker::Job::File(Box::new(job))).await?;
        let time = self.settings.statement_time;
        let too_slow =
            |_| Error::TooLarge(format!("reading the file took longer than the limit of {} s", time.as_secs()));
        match tokio::time::timeout(time, worker.hear()).await.map_err(too_slow)?? {
            Heard::Done(outcome) => Ok(outcome),
            Heard::Question(()) => Err(fault::internal("reading a file raises no questions")),
        }
    }
}
