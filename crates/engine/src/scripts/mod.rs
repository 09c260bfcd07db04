//! The writer `script`: Rhai that queries connections and exports files, now or on a schedule.
//!
//! A script runs in a worker, which can do nothing but ask: `hosting` answers it with the rights of its owner. Only a
//! run that gets to its end is published, in one commit with its edges.

mod editing;
mod hosting;
mod reading;
mod retention;
mod rows;
mod running;
mod scheduling;

use catchment_catalog::{OwnRows, Viewer, fault};
use catchment_model::{Error, Result};
use sea_orm::{DatabaseTransaction, EntityTrait};

use self::rows::script;
pub use self::{
    hosting::Host,
    scheduling::{in_words, next_run},
};
use crate::Engine;

impl Engine {
    /// The script that a reference names, if the viewer may see it.
    async fn script_row(&self, viewer: &Viewer, reference: &str) -> Result<script::Model> {
        self.catalog.titled(viewer, reference)?;
        let row = script::Entity::find_by_id(reference).one(self.catalog.reader()).await.map_err(fault::store)?;
        row.filter(|row| !row.is_deleted).ok_or_else(|| Error::NotFound(reference.to_owned()))
    }
}

/// The script as it stands within a commit.
async fn current(txn: &DatabaseTransaction, reference: &str) -> Result<Option<script::Model>> {
    script::Entity::find_by_id(reference).one(txn).await.map_err(fault::store)
}

/// Replaces a script's row, unless it has changed since it was read.
fn swap(from: Option<script::Model>, to: script::Model) -> OwnRows {
    Box::new(move |txn| {
        Box::pin(async move {
            if current(txn, &to.reference).await? != from {
                return Err(overtaken());
            }
            catchment_catalog::save_all(txn, vec![to]).await
        })
    })
}

fn overtaken() -> Error {
    Error::Conflict("someone has changed this script in the meantime; look at its newest version first".into())
}
