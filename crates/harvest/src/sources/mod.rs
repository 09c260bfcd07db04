//! Sources: setting them up, and reading them.

mod exasol;
mod microstrategy;
mod reading;
mod setup;

use catchment_catalog::{StoredSource, Viewer};
use catchment_engine::schedule_in_words;
use catchment_model::{
    Error, Result,
    access::Action,
    harvest::{HarvestFailure, Source},
};

use crate::Harvester;

impl Harvester {
    pub async fn sources(&self, viewer: &Viewer) -> Result<Vec<Source>> {
        let mut sources = Vec::new();
        for source in self.catalog.sources(viewer).await? {
            sources.push(self.present(viewer, source).await?);
        }
        Ok(sources)
    }

    pub async fn source(&self, viewer: &Viewer, name: &str) -> Result<Source> {
        self.present(viewer, self.catalog.source(viewer, name).await?).await
    }

    async fn present(&self, viewer: &Viewer, source: StoredSource) -> Result<Source> {
        let StoredSource { name, settings, next_run_at, failure, .. } = source;
        let [may_harvest, may_change] =
            [Action::Ingest, Action::Admin].map(|action| self.catalog.require_whole(viewer, action, &settings).is_ok());
        let latest = match self.catalog.version(viewer, &name, None).await {
            Err(Error::NotFound(_)) => None,
            latest => Some(latest?),
        };
        let stage = self
            .stages
            .lock()
            .get(&name)
            .map(|stage| if may_harvest { stage.clone() } else { "harvesting".to_owned() });
        Ok(Source {
            kind: settings.kind,
            connection: settings.connection.clone(),
            may_harvest,
            schedule_in_words: settings.schedule.as_ref().and_then(schedule_in_words),
            next_run_at,
            latest,
            failure: failure
                .map(|HarvestFailure { at, cause }| HarvestFailure { at, cause: cause.filter(|_| may_harvest) }),
            stage,
            settings: may_change.then_some(settings),
            name,
        })
    }
}
