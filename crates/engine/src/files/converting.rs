//! Has a worker read a local file as a table, and moves files between the disk and the object store.

use std::path::{Path, PathBuf};

use catchment_catalog::fault;
use catchment_model::{
    Error, Result,
    files::{Format, Outline, Preview, ReadOptions, check_file_size},
};
use futures_util::{StreamExt, TryStreamExt};
use object_store::{ObjectStoreExt, buffered::BufWriter};
use serde::de::DeserializeOwned;
use tempfile::TempPath;
use tokio::io::{AsyncWriteExt, BufReader};

use super::{
    Incoming,
    store::{Registered, Version},
};
use crate::{
    Engine,
    objects::Draft,
    tables::{self, Definition},
    worker::{
        self, Heard,
        files::{Job, Target},
    },
};

const BUFFER_BYTES: usize = 1 << 20;
const PARTS_IN_FLIGHT: usize = 2;

/// A file on this machine's disk.
pub struct LocalFile {
    pub path: PathBuf,
    pub format: Format,
    /// A script wrote it.
    pub is_export: bool,
    /// Deletes a copy once it is dropped.
    _copy: Option<TempPath>,
}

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

impl LocalFile {
    pub fn exported(path: &Path, format: Format) -> Self {
        Self { path: path.to_owned(), format, is_export: true, _copy: None }
    }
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
        let before =
            self.stored_tables(std::slice::from_ref(&registered.table)).await?.pop().map(|table| table.definition);
        let (pending, folder) = Pending::new(self, tables::FOLDER);
        let (outline, definition) =
            self.read_in_worker(file, registered.options.clone(), Some(Target { folder, before })).await?;
        Ok(Converted { outline, definition, pending })
    }

    /// Writes what arrives to a file of its own.
    pub(crate) async fn spool(&self, mut chunks: Incoming, format: Format) -> Result<LocalFile> {
        let (file, copy) =
            tempfile::NamedTempFile::new_in(&self.settings.scratch).map_err(fault::internal)?.into_parts();
        let mut file = tokio::io::BufWriter::with_capacity(BUFFER_BYTES, tokio::fs::File::from_std(file));
        let mut bytes = 0;
        while let Some(chunk) = chunks.try_next().await? {
            bytes += chunk.len() as u64;
            check_file_size(bytes)?;
            file.write_all(&chunk).await.map_err(fault::internal)?;
        }
        file.flush().await.map_err(fault::internal)?;
        Ok(LocalFile { path: copy.to_path_buf(), format, is_export: false, _copy: Some(copy) })
    }

    /// Gives its size. It is durable once this returns.
    pub(super) async fn put_object(&self, file: &LocalFile, object: &str) -> Result<u64> {
        let mut target =
            BufWriter::new(self.objects.store.clone(), object.into()).with_max_concurrency(PARTS_IN_FLIGHT);
        let copy = async {
            let mut source = BufReader::with_capacity(BUFFER_BYTES, tokio::fs::File::open(&file.path).await?);
            let bytes = tokio::io::copy_buf(&mut source, &mut target).await?;
            target.shutdown().await.map(|()| bytes)
        };
        copy.await.map_err(fault::internal)
    }

    pub(super) async fn content(&self, version: &Version) -> Result<Incoming> {
        let object = self.objects.store.get(&version.object.as_str().into()).await.map_err(fault::internal)?;
        Ok(object.into_stream().map_err(fault::internal).boxed())
    }

    pub(super) async fn local(&self, version: &Version) -> Result<LocalFile> {
        let (format, is_export) = (version.format()?, version.is_export);
        match self.objects.on_disk(&version.object.as_str().into()) {
            Some(path) => Ok(LocalFile { path, format, is_export, _copy: None }),
            None => Ok(LocalFile { is_export, ..self.spool(self.content(version).await?, format).await? }),
        }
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
