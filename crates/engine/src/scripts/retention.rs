use std::time::Duration;

use catchment_catalog::{fault, is_superseded};
use catchment_model::{Result, Timestamp};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::rows::run::{
    self,
    Column::{EndedAt, Script, StartedAt},
};
use crate::Engine;

const FORGET_EVERY: Duration = Duration::from_secs(24 * 60 * 60);
const RETRY_AFTER: Duration = Duration::from_secs(10 * 60);

impl Engine {
    /// Deletes the runs and calls that have outlived the retention. Never returns.
    pub(crate) async fn keep_forgetting(&self) {
        loop {
            // Any cause is already logged.
            let forgotten = self.forget_before(Timestamp::now().minus(self.settings.retention)).await;
            tokio::time::sleep(if forgotten.is_ok() { FORGET_EVERY } else { RETRY_AFTER }).await;
        }
    }

    async fn forget_before(&self, moment: Timestamp) -> Result<()> {
        self.catalog.forget_before(moment).await?;
        let old = run::Entity::delete_many().filter(EndedAt.lt(moment.0)).filter(is_superseded(Script, StartedAt));
        self.catalog
            .write_rows(Box::new(|txn| Box::pin(async { old.exec(txn).await.map(drop).map_err(fault::store) })))
            .await
    }
}
