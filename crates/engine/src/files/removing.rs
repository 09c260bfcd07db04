//! Dropping registered tables, and deleting files.

use catchment_catalog::{OwnRows, Viewer, fault};
use catchment_model::{Error, Result, access::Action};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::{
    observations,
    store::{Registered, file_version},
};
use crate::Engine;

impl Engine {
    /// Drops a registered table, and ends its edge. The file stays.
    pub async fn unregister(&self, viewer: &Viewer, table: &str) -> Result<()> {
        let registered = self.registered(viewer, table).await?;
        self.may_fill(viewer, &registered.table)?;
        if self.catalog.link(viewer, &registered.file).is_err() {
            return Err(Error::Forbidden("ending a registration takes reach to its file too".into()));
        }
        let observation = observations::unregistration(&registered);
        let delete: OwnRows = Box::new(move |txn| Box::pin(async move { registered.delete(txn).await }));
        self.catalog.record_work(viewer, observation, delete).await
    }

    /// Deletes every version, and drops the tables over it. One that the viewer may not drop keeps its rows.
    pub async fn delete_file(&self, viewer: &Viewer, reference: &str) -> Result<()> {
        let (titled, newest) = self.version(viewer, reference, None).await?;
        viewer.require(Action::Write)?;
        let (file, db) = (newest.file, self.catalog.reader());
        let known = Registered::over(db, &file).await?;
        let (dropped, left): (Vec<_>, Vec<_>) =
            known.iter().cloned().partition(|registered| self.may_fill(viewer, &registered.table).is_ok());
        let observations =
            dropped.iter().map(observations::unregistration).chain([observations::deletion(&titled, &file)]);
        let works = observations.map(|observation| (viewer.clone(), observation)).collect();
        let delete: OwnRows = Box::new(move |txn| {
            Box::pin(async move {
                Registered::expect(txn, &file, &known).await?;
                for registered in dropped {
                    registered.delete(txn).await?;
                }
                for registered in left {
                    Registered::fall_behind(txn, &registered.table, "its file was deleted".into()).await?;
                }
                let versions = file_version::Entity::delete_many().filter(file_version::Column::File.eq(file));
                versions.exec(txn).await.map(drop).map_err(fault::store)
            })
        });
        self.catalog.record_works(works, delete).await
    }
}
