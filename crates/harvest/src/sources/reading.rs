//! Extracts what a source holds, and has it parsed.

use std::sync::Arc;

use catchment_catalog::{StoredSource, Viewer};
use catchment_engine::off_thread;
use catchment_intake::harvest::{self as intake, Setting};
use catchment_model::{
    Error, Result,
    connection::POSTGRES,
    counted,
    harvest::{Description, File, Files, Patterns, Reading, SourceKind, SourceSettings},
    naming::{Name, System},
};

use super::{exasol, microstrategy, setup::check_settings};
use crate::{
    Harvester,
    harvesting::Progress,
    remote::{patiently, tidy},
};

impl Harvester {
    /// `earlier` are the readings of the same harvest, whose tables the catalog does not have yet.
    pub(crate) async fn scan(
        &self,
        viewer: &Viewer,
        source: &StoredSource,
        earlier: &[(StoredSource, Reading)],
        progress: &Progress,
    ) -> Result<Reading> {
        let settings = source.settings.clone();
        let scan = match settings.kind {
            SourceKind::Database => {
                patiently(|| self.engine.scan(viewer, &settings.connection, &settings.patterns)).await?
            }
            SourceKind::Exasol => patiently(|| exasol::scan(&settings.login)).await?,
            SourceKind::Microstrategy => {
                let (projects, unread) = microstrategy::crawl(&settings, progress).await?;
                let mut warehouse =
                    self.setting(viewer, &settings, settings.warehouse.as_deref().unwrap_or_default())?;
                warehouse.known = self.catalog.known_tables(viewer, &warehouse.connection, None).await?;
                earlier.iter().for_each(|(_, reading)| learn(&mut warehouse, reading));
                let read = move || {
                    intake::microstrategy::read(&projects, unread, &settings.connection, &settings.patterns, warehouse)
                };
                return off_thread(read).await;
            }
            kind => {
                let (name, kind) = (&source.name, kind.label());
                return Err(Error::Invalid(format!(
                    "the source {name:?} is sent as files ({kind}); give them with --from"
                )));
            }
        };
        progress.set(format!(
            "parsing {}",
            counted(scan.tables.iter().filter(|table| table.view.is_some()).count(), "view")
        ));
        let known = self.catalog.unread_tables(viewer, &source.name, &scan.unread).await?;
        let setting = Setting { known, ..self.setting(viewer, &settings, &settings.connection)? };
        off_thread(move || intake::read_scan(scan, setting)).await
    }

    /// What a source itself said of a table before is no evidence for what it says now.
    pub(crate) async fn read_files(
        &self,
        viewer: &Viewer,
        source: &StoredSource,
        kind: SourceKind,
        files: Vec<File>,
    ) -> Result<Reading> {
        let settings = &source.settings;
        let mut setting = match self.setting(viewer, settings, &settings.connection) {
            // A dbt project says what kind of warehouse it is for, so it can make its connection.
            Err(_) if kind == SourceKind::Dbt => Setting {
                connection: settings.connection.clone(),
                patterns: settings.patterns.clone(),
                ..Setting::default()
            },
            setting => setting?,
        };
        if kind != SourceKind::Dbt {
            let own = (kind == settings.kind).then_some(source.name.as_str());
            setting.known = self.catalog.known_tables(viewer, &settings.connection, own).await?;
        }
        let files = Arc::new(files);
        let read = |setting: Setting| {
            let files = files.clone();
            off_thread(move || intake::read_files(kind, &files, setting))
        };
        let reading = read(setting.clone()).await??;
        // Only reading them tells which files are broken, and so which tables have to be taken as they were.
        let as_they_were = self.catalog.unread_tables(viewer, &source.name, &reading.unread).await?;
        if as_they_were.is_empty() {
            return Ok(reading);
        }
        setting.known.extend(as_they_were);
        read(setting).await?
    }

    /// The source as the settings that came with its files leave it.
    pub(crate) fn with_settings_of(source: StoredSource, mut from: Files) -> Result<StoredSource> {
        let before = source.settings.clone();
        tidy(&mut [&mut from.connection, &mut from.default_catalog, &mut from.default_schema]);
        if from.connection.is_some_and(|connection| connection != before.connection) {
            return Err(Error::Conflict(format!(
                "the source {:?} is on the connection {:?}",
                source.name, before.connection
            )));
        }
        let settings = SourceSettings {
            default_catalog: from.default_catalog.or(before.default_catalog),
            default_schema: from.default_schema.or(before.default_schema),
            patterns: if from.patterns == Patterns::default() { before.patterns } else { from.patterns },
            ..before
        };
        check_settings(&settings).map(|()| StoredSource { settings, ..source })
    }

    fn setting(&self, viewer: &Viewer, settings: &SourceSettings, connection: &str) -> Result<Setting> {
        let ground = self.catalog.ground(viewer, connection).map_err(|_| {
            Error::Invalid(format!(
                "there is no connection named {connection:?}; an admin has to make it, since its kind gives the dialect"
            ))
        })?;
        let sql = ground.sql.unwrap_or_default();
        let usual_schema = (ground.kind == POSTGRES).then(|| "public".to_owned());
        Ok(Setting {
            connection: connection.to_owned(),
            default_catalog: settings.default_catalog.clone().or(sql.catalogs.into_iter().next()),
            default_schema: settings.default_schema.clone().or(sql.schema).or(usual_schema),
            patterns: settings.patterns.clone(),
            kind: ground.kind,
            known: Vec::new(),
        })
    }
}

fn learn(warehouse: &mut Setting, reading: &Reading) {
    for report in reading.nodes.reports().iter().filter(|report| !report.facts.is_empty()) {
        if let Name::Dataset { system: System::Connection { name, .. }, path } = &report.name
            && *name == warehouse.connection
        {
            warehouse.known.push((path.clone(), Description::of(report).columns));
        }
    }
}
