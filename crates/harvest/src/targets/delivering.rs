//! Brings each target up to date, on one server at a time, and tries again until that succeeds.

use std::time::Duration;

use catchment_catalog::{Viewer, fault, save_all};
use catchment_model::{
    Error, Result, Timestamp,
    formats::without_nul,
    harvest::{TargetKind, TargetSettings},
    limits::LONGEST_RETRY_WAIT,
};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::target;
use crate::Harvester;

/// How long a delivery is left to a server that has fallen silent.
const LEASE: Duration = Duration::from_secs(15);

/// One step of a target's way from its place to the present.
pub struct Delivery {
    pub name: String,
    pub settings: TargetSettings,
    pub saved_by: String,
    /// Sees what the target's persona does.
    pub viewer: Viewer,
    pub sources: Vec<String>,
    pub sent_up_to: i64,
}

/// The target's new place, and whether anything had to be sent to get there.
pub type Delivered = (i64, bool);

impl Harvester {
    pub(crate) async fn start_due_deliveries(&self) -> Result<()> {
        let ready = target::Entity::find().filter(target::Column::NextTryAt.lte(Timestamp::now().0));
        for row in ready.all(self.catalog.reader()).await.map_err(fault::store)? {
            // A fault in finding out is met again by the delivery, which puts it on record.
            if self.is_due(&fault::from_json(&row.settings)?, row.sent_up_to).await != Ok(false)
                && let Ok(row) = self.renew(row).await
            {
                tokio::spawn(self.clone().see_through(row));
            }
        }
        Ok(())
    }

    pub(super) async fn is_due(&self, settings: &TargetSettings, sent_up_to: i64) -> Result<bool> {
        if settings.kind == TargetKind::Alerts {
            return Ok(self.catalog.last_change() > sent_up_to);
        }
        let (viewer, sources) = self.outlook(settings).await?;
        Ok(!self.catalog.versions_after(&viewer, &sources, Timestamp(sent_up_to), Some(1)).await?.is_empty())
    }

    async fn outlook(&self, settings: &TargetSettings) -> Result<(Viewer, Vec<String>)> {
        let viewer = self.catalog.viewer_with_persona(&settings.persona)?;
        let in_reach = self.catalog.sources(&viewer).await?.into_iter().map(|source| source.name);
        let sources = in_reach.filter(|name| settings.sources.is_empty() || settings.sources.contains(name)).collect();
        Ok((viewer, sources))
    }

    /// Ends early if the target is changed, or taken over by another server.
    async fn see_through(self, mut row: target::Model) -> Result<()> {
        let mut delivering = std::pin::pin!(tokio::spawn(self.clone().deliver(row.clone())));
        let outcome = loop {
            if let Ok(outcome) = tokio::time::timeout(LEASE / 3, &mut delivering).await {
                break outcome.map_err(fault::internal).flatten();
            }
            row = self.renew(row).await.inspect_err(|_| delivering.abort())?;
        };
        let now = Timestamp::now();
        let after = match outcome {
            Ok((sent_up_to, has_sent)) => {
                let delivered_at = has_sent.then_some(now.0).or(row.delivered_at);
                target::Model { sent_up_to, delivered_at, failures: 0, error: None, next_try_at: 0, ..row.clone() }
            }
            Err(cause) => {
                let wait = Duration::from_secs(1 << row.failures.min(20)).min(LONGEST_RETRY_WAIT);
                let error = Some(without_nul(&cause.to_string()));
                target::Model { failures: row.failures + 1, error, next_try_at: now.plus(wait).0, ..row.clone() }
            }
        };
        self.swap(row, after).await.map(drop)
    }

    async fn deliver(self, row: target::Model) -> Result<Delivered> {
        let settings: TargetSettings = fault::from_json(&row.settings)?;
        let (viewer, sources) = self.outlook(&settings).await?;
        let delivery =
            Delivery { name: row.name, settings, saved_by: row.saved_by, viewer, sources, sent_up_to: row.sent_up_to };
        match delivery.settings.kind {
            TargetKind::Webhook => self.announce_version(delivery).await,
            TargetKind::Alerts => self.send_alerts(delivery).await,
            TargetKind::OpenLineage => self.push_events(delivery).await,
            TargetKind::Mart => self.write_mart(delivery).await,
        }
    }

    async fn renew(&self, row: target::Model) -> Result<target::Model> {
        self.swap(row.clone(), target::Model { next_try_at: Timestamp::now().plus(LEASE).0, ..row }).await
    }

    /// Replaces a target's row, unless it has changed since it was read.
    async fn swap(&self, from: target::Model, to: target::Model) -> Result<target::Model> {
        let row = to.clone();
        let swapping = self.catalog.write_rows(Box::new(move |txn| {
            Box::pin(async move {
                if target::Entity::find_by_id(&from.name).one(txn).await.map_err(fault::store)?.as_ref() != Some(&from)
                {
                    return Err(Error::Conflict("the target has changed".into()));
                }
                save_all(txn, vec![row]).await
            })
        }));
        swapping.await.map(|()| to)
    }
}
