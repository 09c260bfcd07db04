//! One harvest: every source is read, and then all are recorded as one version.

use std::collections::BTreeSet;

use catchment_catalog::{StoredSource, Viewer, fault};
use catchment_engine::next_run;
use catchment_model::{
    Error, Result, Timestamp,
    access::Action,
    harvest::{File, Files, HarvestRequest, Harvested, SourceKind, SourceSettings},
    limits::HARVEST_SOURCES,
    naming::check_label,
};

use crate::Harvester;

/// Says how far a source has come, and keeps a second harvest from starting on it.
pub struct Progress {
    harvester: Harvester,
    source: String,
}

impl Progress {
    fn start(harvester: &Harvester, source: &str) -> Result<Self> {
        let mut stages = harvester.stages.lock();
        if stages.contains_key(source) {
            return Err(Error::Conflict(format!("the source {source:?} is being harvested already")));
        }
        stages.insert(source.to_owned(), "waiting".to_owned());
        Ok(Self { harvester: harvester.clone(), source: source.to_owned() })
    }

    pub fn set(&self, stage: impl Into<String>) {
        self.harvester.stages.lock().insert(self.source.clone(), stage.into());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.harvester.stages.lock().remove(&self.source);
    }
}

impl Harvester {
    /// It goes on if its caller leaves. If any source fails, nothing is recorded.
    pub async fn harvest(&self, viewer: &Viewer, request: HarvestRequest) -> Result<Vec<Harvested>> {
        viewer.require(Action::Ingest)?;
        let HarvestRequest { sources: names, version_id, mut from } = request;
        let id = version_id.unwrap_or_else(|| Timestamp::now().utc().format("%Y%m%dT%H%M%S%.3fZ").to_string());
        check_label("version_id", &id)?;
        if id.contains('@') {
            return Err(Error::Invalid("version_id must not hold an @, which sets it apart from its source".into()));
        }
        let names = BTreeSet::from_iter(names);
        if !(1..=HARVEST_SOURCES).contains(&names.len()) {
            return Err(Error::Invalid(format!("sources: name between 1 and {HARVEST_SOURCES}")));
        }
        let (mut sources, mut files) = (Vec::new(), from.as_mut().map(|from| std::mem::take(&mut from.files)));
        for name in &names {
            let source = self.named_source(viewer, name, from.as_ref(), names.len() == 1).await?;
            self.catalog.require_whole(viewer, Action::Ingest, &source.settings)?;
            let own = files.take_if(|_| !source.settings.kind.is_scanned());
            sources.push((Progress::start(self, name)?, source, own));
        }
        if files.is_some() {
            return Err(Error::Invalid(
                "from: these sources are scanned; give the files a source of their own, by a new name".into(),
            ));
        }
        // A BI tool's names are looked up among its warehouse's.
        sources.sort_by_key(|(_, source, _)| source.settings.kind == SourceKind::Microstrategy);
        let (harvester, viewer) = (self.clone(), viewer.clone());
        tokio::spawn(async move { harvester.carry_out(&viewer, id, sources).await }).await.map_err(fault::internal)?
    }

    /// A name that is no source yet is one that scans the connection of that name, or one for the files that are sent.
    async fn named_source(
        &self,
        viewer: &Viewer,
        name: &str,
        from: Option<&Files>,
        is_alone: bool,
    ) -> Result<StoredSource> {
        let new = |kind, connection: &str| {
            StoredSource::new(
                viewer,
                name,
                SourceSettings { kind, connection: connection.to_owned(), ..SourceSettings::default() },
            )
        };
        let runs_sql = self.catalog.sql_connection(viewer, name).is_ok();
        let source = match (self.catalog.source(viewer, name).await, from) {
            (Err(Error::NotFound(_)), _) if runs_sql && (from.is_none() || !is_alone) => {
                new(SourceKind::Database, name)?
            }
            (Err(Error::NotFound(_)), Some(from)) => {
                let needed = || {
                    Error::Invalid(format!(
                        "the source {name:?} is new, so say which connection it describes, with --connection"
                    ))
                };
                new(from.kind, from.connection.as_deref().ok_or_else(needed)?)?
            }
            (source, _) => source?,
        };
        match from.filter(|_| !source.settings.kind.is_scanned()) {
            Some(from) if from.kind != source.settings.kind => {
                let (was, is) = (source.settings.kind.label(), from.kind.label());
                Err(Error::Conflict(format!(
                    "the source {name:?} is of the kind \"{was}\", and what was sent is of the kind \"{is}\""
                )))
            }
            Some(from) => Self::with_settings_of(source, from.clone()),
            None => Ok(source),
        }
    }

    async fn carry_out(
        &self,
        viewer: &Viewer,
        id: String,
        sources: Vec<(Progress, StoredSource, Option<Vec<File>>)>,
    ) -> Result<Vec<Harvested>> {
        let (mut readings, mut under_way) = (Vec::new(), Vec::new());
        for (progress, source, files) in sources {
            progress.set("reading");
            let reading = match files {
                Some(files) => self.read_files(viewer, &source, source.settings.kind, files).await,
                None => self.scan(viewer, &source, &readings, &progress).await,
            };
            match reading {
                Ok(reading) => readings.push((source, reading)),
                Err(cause) => return Err(self.fail(&[source.name], cause).await),
            }
            progress.set("waiting");
            under_way.push(progress);
        }
        under_way.iter().for_each(|progress| progress.set("recording"));
        let names: Vec<String> = readings.iter().map(|(source, _)| source.name.clone()).collect();
        let mut all = match self.catalog.record_harvest(viewer, id, readings).await {
            Ok(all) => all,
            // The source is as sound as it was: only the id or the name was taken.
            Err(conflict @ Error::Conflict(_)) => return Err(conflict),
            Err(cause) => return Err(self.fail(&names, cause).await),
        };
        for harvested in all.iter_mut().filter(|harvested| !harvested.is_repeat && viewer.may(Action::Read)) {
            // The version stands, whether or not this can be told.
            harvested.changes = self.catalog.tally_of(viewer, &harvested.version).await.ok().flatten();
        }
        Ok(all)
    }

    async fn fail(&self, sources: &[String], cause: Error) -> Error {
        for source in sources {
            let _ = self.catalog.note_failure(source, &cause).await;
        }
        match cause {
            Error::Invalid(cause) => Error::Invalid(format!("{}: {cause}", sources.join(", "))),
            Error::Unavailable(cause) => Error::Unavailable(format!("{}: {cause}", sources.join(", "))),
            other => other,
        }
    }

    /// However many times were missed while no server ran, a source is harvested once.
    pub(crate) async fn start_due_harvests(&self) -> Result<()> {
        let next = |settings: &SourceSettings| next_run(settings.schedule.as_ref()?, Timestamp::now()).ok();
        for StoredSource { name, saved_by, .. } in self.catalog.take_due_sources(next).await? {
            let (harvester, request) =
                (self.clone(), HarvestRequest { sources: vec![name.clone()], ..HarvestRequest::default() });
            tokio::spawn(async move {
                let gone = Error::Forbidden(format!(
                    "its schedule was set by {saved_by:?}, who may no longer harvest it; save it again"
                ));
                let outcome = match harvester.catalog.viewer_named(&saved_by) {
                    Some(viewer) => harvester.harvest(&viewer, request).await,
                    None => Err(gone.clone()),
                };
                if let Err(Error::Forbidden(_) | Error::NotFound(_)) = outcome {
                    harvester.fail(&[name], gone).await;
                }
            });
        }
        Ok(())
    }
}
