//! Works out what the paths on the command line hold.

use std::path::PathBuf;

use anyhow::ensure;

use super::{dbt::target_folder, events::is_event_file};
use crate::cli::disk;

#[derive(Default)]
pub struct Sources {
    /// Files of events: those given, and those within folders, by name.
    pub files: Vec<PathBuf>,
    /// dbt target folders.
    pub projects: Vec<PathBuf>,
}

impl Sources {
    pub fn find(paths: &[PathBuf]) -> anyhow::Result<Self> {
        let mut sources = Self::default();
        for path in paths {
            let found = sources.files.len() + sources.projects.len();
            let mut walk = disk::walk(path);
            while let Some(entry) = walk.next() {
                let entry = entry.map_err(disk::unwalkable)?;
                if let Some(folder) = target_folder(entry.path()) {
                    sources.projects.push(folder);
                    walk.skip_current_dir();
                } else if !entry.file_type().is_dir() && (entry.depth() == 0 || is_event_file(entry.path())) {
                    sources.files.push(entry.into_path());
                }
            }
            ensure!(
                sources.files.len() + sources.projects.len() > found,
                "{} holds no .json or .jsonl file",
                path.display()
            );
        }
        Ok(sources)
    }
}
