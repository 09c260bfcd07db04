use std::time::Duration;

use catchment_catalog::{fault, is_superseded};
use catchment_model::{
    Result, Timestamp,
    scripts::{ScriptState, Trigger},
};
use sea_orm::{
    ColumnTrait, EntityTrait, QueryFilter,
    sea_query::{Expr, ExprTrait},
};

use super::rows::run::{
    self,
    Column::{EndedAt, Script, StartedAt, State},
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
        let (succeeded, dry_run) = (<&str>::from(ScriptState::Succeeded), <&str>::from(Trigger::DryRun));
        let took_effect = Expr::col(State).eq(succeeded).and(Expr::col(run::Column::Trigger).ne(dry_run));
        // However many have failed since, what the script made rests on these.
        let is_outdone = took_effect.clone().not().or(is_superseded(Script, StartedAt, took_effect));
        let old = EndedAt.lt(moment.0).and(is_superseded(Script, StartedAt, Expr::val(true))).and(is_outdone);
        // A row's stamp names the run that loaded it, and its path is found through that.
        let old = run::Entity::delete_many().filter(old).filter(Script.not_like("mcp:flow:%"));
        self.catalog
            .write_rows(Box::new(|txn| Box::pin(async { old.exec(txn).await.map(drop).map_err(fault::store) })))
            .await
    }
}
