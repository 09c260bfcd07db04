use std::{
    fs::{File, TryLockError},
    path::{Path, PathBuf},
};

use super::{Engine, OpenError};
use crate::Location;

/// Keeps a second server off a data directory and its SQLite store, until it is dropped or the process ends.
pub struct ServerLock {
    _held: Vec<File>,
}

impl ServerLock {
    pub fn acquire(location: &Location) -> Result<Self, OpenError> {
        location.create_directory()?;
        let mut held = vec![lock(location.data.join("server.lock"), &location.data)?];
        if let Engine::Sqlite(store) = location.engine()? {
            // Through a symbolic link, it is still the same store.
            let store = store.canonicalize().unwrap_or(store);
            held.push(lock(store.with_added_extension("lock"), &store)?);
        }
        Ok(Self { _held: held })
    }
}

fn lock(path: PathBuf, guarded: &Path) -> Result<File, OpenError> {
    let unusable = |cause| OpenError::Directory { path: path.clone(), cause };
    let file = File::create(&path).map_err(unusable)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(OpenError::InUse(guarded.to_owned())),
        Err(TryLockError::Error(cause)) => Err(unusable(cause)),
    }
}
