//! Deletes the files that no table or version points to any more, or ever did.

use std::collections::HashSet;

use catchment_catalog::fault;
use catchment_model::Result;
use object_store::path::Path;
use sea_orm::{ConnectionTrait, EntityTrait};

use super::{FOLDER, StoredTable, embedded_table};
use crate::{Engine, files};

/// How many of the longest statements fit between two sweeps.
const STATEMENTS_BETWEEN_SWEEPS: u32 = 3;

impl Engine {
    /// A file goes once two sweeps in a row have found it unused. By then every statement that could read it, or was
    /// yet to commit it, has ended, on whichever server.
    pub(crate) async fn keep_sweeping(&self) {
        let mut unused = HashSet::new();
        loop {
            // The cause is already logged, and the next round starts over.
            unused = self.sweep(&unused).await.unwrap_or_default();
            tokio::time::sleep(self.settings.statement_time * STATEMENTS_BETWEEN_SWEEPS).await;
        }
    }

    async fn sweep(&self, unused_before: &HashSet<Path>) -> Result<HashSet<Path>> {
        // Drafts are looked at before tables, since a draft ends only after its table points to it.
        let mut unused = HashSet::from_iter(self.objects.list(&FOLDER.into()).await?);
        unused.extend(self.objects.list(&files::FOLDER.into()).await?);
        unused.retain(|file| !self.objects.is_drafted(file));
        for file in objects_in_use(self.catalog.reader()).await? {
            unused.remove(&file);
        }
        for file in unused.intersection(unused_before) {
            self.objects.delete(file).await?;
        }
        Ok(unused)
    }
}

/// What tables and versions point to.
pub async fn objects_in_use(db: &impl ConnectionTrait) -> Result<HashSet<Path>> {
    let mut objects = files::objects_of_versions(db).await?;
    for row in embedded_table::Entity::find().all(db).await.map_err(fault::store)? {
        objects.extend(StoredTable::from_row(row)?.definition.files.into_iter().map(|file| file.path));
    }
    Ok(objects.into_iter().map(Path::from).collect())
}
