//! Checks what an admin says of a source, and tries it out.

use catchment_catalog::{StoredSource, Viewer};
use catchment_engine::next_run;
use catchment_intake::harvest::microstrategy::KIND as MICROSTRATEGY;
use catchment_model::{
    Error, Result, Timestamp,
    access::Action,
    connection::ConnectionSettings,
    counted,
    harvest::{Login, Source, SourceKind, SourceSettings},
    naming::{Address, check_label, check_name},
};

use super::microstrategy;
use crate::{
    Harvester,
    exasol::{self, Exasol},
    remote,
};

impl Harvester {
    /// The connection of an Exasol or MicroStrategy source is made if it is missing.
    pub async fn put_source(&self, viewer: &Viewer, name: &str, settings: SourceSettings) -> Result<Source> {
        let settings = self.complete(viewer, settings)?;
        let next_run_at =
            settings.schedule.as_ref().map(|schedule| next_run(schedule, Timestamp::now())).transpose()?;
        let source = StoredSource { next_run_at, ..StoredSource::new(viewer, name, settings)? };
        let system = match source.settings.kind {
            SourceKind::Exasol => {
                Some((exasol::KIND, Some(Address::parse(exasol::server_of(&source.settings.login)?.0.as_str()))))
            }
            SourceKind::Microstrategy => Some((MICROSTRATEGY, None)),
            _ => None,
        };
        if let Some((kind, address)) = system {
            let connection = ConnectionSettings { kind: kind.to_owned(), ..ConnectionSettings::default() };
            self.catalog.put_connection(viewer, &source.settings.connection, connection, address).await?;
        }
        self.catalog.put_source(viewer, source).await?;
        self.source(viewer, name).await
    }

    /// Signs in with settings that need not be saved, and says what it finds.
    pub async fn test_source(&self, viewer: &Viewer, settings: SourceSettings) -> Result<String> {
        let settings = self.complete(viewer, settings)?;
        let found = match settings.kind {
            SourceKind::Database => {
                self.engine.tables(viewer, &settings.connection).await.map(|found| counted(found.tables.len(), "table"))
            }
            SourceKind::Exasol => count_schemas(&settings.login).await.map(|count| counted(count, "schema")),
            SourceKind::Microstrategy => {
                microstrategy::count_projects(&settings).await.map(|count| counted(count, "project"))
            }
            _ => Err(Error::Invalid(
                "there is nothing to connect to: its files are sent with catchment harvest --from".into(),
            )),
        };
        Ok(format!("Connected, and found {}.", found.map_err(|error| Error::Invalid(error.to_string()))?))
    }

    fn complete(&self, viewer: &Viewer, mut settings: SourceSettings) -> Result<SourceSettings> {
        let SourceSettings { login: Login { url, user, password }, warehouse, default_catalog, default_schema, .. } =
            &mut settings;
        remote::tidy(&mut [url, user, password, warehouse, default_catalog, default_schema]);
        self.catalog.require_whole(viewer, Action::Admin, &settings)?;
        check_settings(&settings)?;
        let known = |field: &str, name: &str| {
            let unknown = |_| Error::Invalid(format!("{field}: there is no connection named {name:?}"));
            self.catalog.ground(viewer, name).map_err(unknown)
        };
        match settings.kind {
            SourceKind::Exasol => exasol::server_of(&settings.login).map(drop),
            SourceKind::Microstrategy => {
                microstrategy::server_of(&settings)?;
                let needed = || Error::Invalid("warehouse: name the connection that holds its physical tables".into());
                known("warehouse", settings.warehouse.as_deref().ok_or_else(needed)?).map(drop)
            }
            _ if settings.login != Login::default() => {
                Err(Error::Invalid("url: only Exasol and MicroStrategy sources have one".into()))
            }
            SourceKind::Database => known("connection", &settings.connection)
                .and(self.catalog.sql_connection(viewer, &settings.connection))
                .map(drop),
            _ if settings.schedule.is_some() => {
                Err(Error::Invalid("schedule: files are harvested when they are sent".into()))
            }
            _ => known("connection", &settings.connection).map(drop),
        }?;
        Ok(settings)
    }
}

/// What holds for every kind, whoever makes the source.
pub fn check_settings(settings: &SourceSettings) -> Result<()> {
    check_label("connection", &settings.connection)?;
    settings
        .default_catalog
        .iter()
        .chain(&settings.default_schema)
        .try_for_each(|name| check_label("a default catalog or schema", name))?;
    let mut globs = settings.patterns.include.iter().chain(&settings.patterns.exclude);
    globs.try_for_each(|glob| check_name(glob).map_err(|error| Error::Invalid(format!("a pattern {error}"))))
}

async fn count_schemas(login: &Login) -> Result<usize> {
    let mut session = Exasol::open(login).await?;
    let schemas = session.select("SELECT SCHEMA_NAME FROM SYS.EXA_ALL_SCHEMAS").await;
    session.close().await;
    Ok(schemas?.len())
}
