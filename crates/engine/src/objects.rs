//! The object store: a directory, or a bucket that speaks S3.

use std::{
    collections::HashSet,
    fmt::{self, Display, Formatter},
    path::PathBuf,
    sync::Arc,
};

use catchment_catalog::{fault, random_hex};
use catchment_model::{Error, Result};
use futures_util::TryStreamExt;
use object_store::{
    ObjectStore, ObjectStoreExt,
    aws::{AmazonS3Builder, AmazonS3ConfigKey},
    local::LocalFileSystem,
    path::Path,
    prefix::PrefixStore,
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

/// All that it takes to reach the objects, since a worker has no environment to look in.
#[derive(Clone, Serialize, Deserialize)]
pub enum ObjectsLocation {
    Directory(PathBuf),
    S3 { bucket: String, prefix: String, options: Vec<(AmazonS3ConfigKey, String)> },
}

impl ObjectsLocation {
    /// Reads a path, or `s3://bucket/prefix` with the `AWS_` variables of the environment.
    pub fn parse(text: &str) -> Result<Self> {
        let Some((scheme, rest)) = text.split_once("://") else { return Ok(Self::Directory(text.into())) };
        let (bucket, prefix) = rest.split_once('/').unwrap_or((rest, ""));
        if scheme != "s3" || bucket.is_empty() {
            return Err(Error::Invalid("objects are kept in a directory, or at s3://bucket/prefix".into()));
        }
        let option = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            let name = name.into_string().ok().filter(|name| name.starts_with("AWS_"))?;
            Some((name.to_lowercase().parse().ok()?, value.into_string().ok()?))
        };
        let options: Vec<(AmazonS3ConfigKey, String)> = std::env::vars_os().filter_map(option).collect();
        // Without keys, the client would go looking for an instance's credentials.
        let has = |key| options.iter().any(|(known, _)| *known == key);
        if !has(AmazonS3ConfigKey::AccessKeyId) || !has(AmazonS3ConfigKey::SecretAccessKey) {
            return Err(Error::Invalid("S3 needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY".into()));
        }
        Ok(Self::S3 { bucket: bucket.to_owned(), prefix: prefix.to_owned(), options })
    }

    pub(crate) fn within(self, folder: &str) -> Self {
        match self {
            Self::Directory(path) => Self::Directory(path.join(folder)),
            Self::S3 { bucket, prefix, options } => Self::S3 { bucket, prefix: format!("{prefix}/{folder}"), options },
        }
    }

    pub(crate) fn open(&self) -> Result<Arc<dyn ObjectStore>> {
        let unusable = |cause: &dyn Display| Error::Invalid(format!("cannot use the object store: {cause}"));
        match self {
            Self::Directory(path) => {
                std::fs::create_dir_all(path)
                    .map_err(|cause| unusable(&format_args!("{}: {cause}", path.display())))?;
                let directory = LocalFileSystem::new_with_prefix(path).map_err(|cause| unusable(&cause))?;
                Ok(Arc::new(directory.with_fsync(true)))
            }
            Self::S3 { bucket, prefix, options } => {
                crate::choose_tls_provider();
                let builder =
                    options.iter().fold(AmazonS3Builder::new(), |s3, (key, value)| s3.with_config(*key, value));
                let bucket = builder.with_bucket_name(bucket).build().map_err(|cause| unusable(&cause))?;
                Ok(Arc::new(PrefixStore::new(bucket, prefix.as_str())))
            }
        }
    }
}

impl Display for ObjectsLocation {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Directory(path) => path.display().fmt(f),
            Self::S3 { bucket, prefix, .. } => write!(f, "s3://{bucket}/{prefix}"),
        }
    }
}

pub struct Objects {
    pub store: Arc<dyn ObjectStore>,
    location: ObjectsLocation,
    drafts: Arc<Mutex<HashSet<Path>>>,
}

/// A new folder for objects that nothing points to yet. The sweep leaves it alone until this is dropped.
pub struct Draft {
    pub folder: Path,
    drafts: Arc<Mutex<HashSet<Path>>>,
}

impl Objects {
    pub fn open(location: &ObjectsLocation) -> Result<Self> {
        Ok(Self { store: location.open()?, location: location.clone(), drafts: Arc::default() })
    }

    pub fn draft(&self, parent: &str) -> Draft {
        let folder = Path::from_iter([parent, &random_hex::<16>()]);
        self.drafts.lock().insert(folder.clone());
        Draft { folder, drafts: self.drafts.clone() }
    }

    pub fn is_drafted(&self, object: &Path) -> bool {
        self.drafts.lock().iter().any(|folder| object.prefix_matches(folder))
    }

    pub async fn list(&self, folder: &Path) -> Result<Vec<Path>> {
        self.store.list(Some(folder)).map_ok(|object| object.location).try_collect().await.map_err(fault::internal)
    }

    /// Deletes an object, and its folder if that leaves it empty.
    pub async fn delete(&self, object: &Path) -> Result<()> {
        match self.store.delete(object).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => {}
            Err(cause) => return Err(fault::internal(cause)),
        }
        if let Some(folder) = self.on_disk(object).as_deref().and_then(std::path::Path::parent) {
            let _ = tokio::fs::remove_dir(folder).await;
        }
        Ok(())
    }

    /// Deletes the half-written files of a draft that came to nothing, which a listing would not show to the sweep.
    pub async fn discard(&self, draft: &Draft) {
        if let Some(folder) = self.on_disk(&draft.folder) {
            let _ = tokio::fs::remove_dir_all(folder).await;
        }
    }

    pub fn on_disk(&self, path: &Path) -> Option<PathBuf> {
        let ObjectsLocation::Directory(root) = &self.location else { return None };
        Some(root.join(path.as_ref()))
    }
}

/// Why an object that the store points to could not be read.
pub fn unread(cause: &object_store::Error) -> Error {
    match cause {
        object_store::Error::NotFound { .. } => {
            tracing::error!(%cause, "an object is missing");
            Error::Unavailable("a file is missing from the object store; check the server's --objects".into())
        }
        _ => fault::internal(cause),
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        self.drafts.lock().remove(&self.folder);
    }
}
