//! Moves files between this machine's disk and the object store.

use std::path::{Path, PathBuf};

use catchment_catalog::fault;
use catchment_model::{
    Result,
    files::{Format, check_file_size},
};
use futures_util::{StreamExt, TryStreamExt};
use object_store::{ObjectStoreExt, buffered::BufWriter};
use tempfile::TempPath;
use tokio::io::{AsyncWriteExt, BufReader};

use super::{Incoming, store::Version};
use crate::{Engine, objects};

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

impl LocalFile {
    pub fn exported(path: &Path, format: Format) -> Self {
        Self { path: path.to_owned(), format, is_export: true, _copy: None }
    }
}

impl Engine {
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
        let object =
            self.objects.store.get(&version.object.as_str().into()).await.map_err(|cause| objects::unread(&cause))?;
        Ok(object.into_stream().map_err(fault::internal).boxed())
    }

    pub(super) async fn local(&self, version: &Version) -> Result<LocalFile> {
        let (format, is_export) = (version.format()?, version.is_export);
        match self.objects.on_disk(&version.object.as_str().into()).filter(|path| path.exists()) {
            Some(path) => Ok(LocalFile { path, format, is_export, _copy: None }),
            None => Ok(LocalFile { is_export, ..self.spool(self.content(version).await?, format).await? }),
        }
    }
}
