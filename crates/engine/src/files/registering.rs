//! Tables over files that are already there.

use catchment_catalog::{OwnRows, SqlConnection, Viewer};
use catchment_model::{
    Error, Result,
    access::Action,
    connection::EMBEDDED,
    files::{ReadOptions, Register, Registration, VersionQuery},
};

use super::{
    converting::Converted,
    observations,
    store::{Registered, Version, overtaken},
};
use crate::{
    Engine,
    tables::{Definition, TableId, in_full},
};

impl Engine {
    /// Fills a table from the newest version of a file, and records its edge.
    pub async fn register(&self, viewer: &Viewer, request: Register) -> Result<Registration> {
        let Register { reference, table, connection, options } = request;
        let (titled, version) = self.readable_version(viewer, &VersionQuery { reference, version: None }).await?;
        let connection = connection.as_ref().unwrap_or(&titled.connection);
        let terms = self.terms(viewer, &version.file, connection, &table, Some(options)).await?;
        let known = Registered::over(self.catalog.reader(), &version.file).await?;
        let Converted { outline, definition, mut pending } = self.convert(&self.local(&version).await?, &terms).await?;
        let registered = Registered { version: version.number, outline, problem: None, ..terms };
        let (observation, reference) = (observations::filling(&titled, &registered), registered.reference());
        let save: OwnRows = Box::new(move |txn| {
            Box::pin(async move {
                let newest =
                    Version::newest(txn, &version.file).await?.filter(|newest| newest.object == version.object);
                let guards = newest.ok_or_else(overtaken)?.guards()?;
                Registered::expect(txn, &version.file, &known).await?;
                registered.save(txn, Definition { guards, ..definition }).await
            })
        });
        pending.keep();
        self.catalog.record_work(viewer, observation, save).await?;
        self.registration(viewer, &reference).await
    }

    /// The names of the connections on which the viewer may register tables.
    pub fn table_connections(&self, viewer: &Viewer) -> Vec<String> {
        let all = self.catalog.sql_connections(viewer).into_iter();
        all.filter(|connection| takes_tables(viewer, connection).is_ok()).map(|connection| connection.name).collect()
    }

    /// The registration that the viewer asks for: a new one, or the one that the table has over the same file. Without
    /// `options`, that keeps its own.
    pub(super) async fn terms(
        &self,
        viewer: &Viewer,
        file: &str,
        connection: &str,
        table: &str,
        options: Option<ReadOptions>,
    ) -> Result<Registered> {
        let connection = self.catalog.sql_connection(viewer, connection)?;
        let table = in_full(&connection, table)?;
        self.may_fill(viewer, &table)?;
        let standing = match Registered::of(self.catalog.reader(), &table).await? {
            Some(standing) if standing.file == file => standing,
            _ if self.definition_of(&table).await?.is_none() => Registered::new(file, table),
            _ => return Err(Error::Conflict(format!("{} already exists, and not over this file", table.name))),
        };
        Ok(Registered {
            options: options.unwrap_or(standing.options),
            registered_by: viewer.name().to_string(),
            ..standing
        })
    }

    pub(crate) fn may_fill(&self, viewer: &Viewer, table: &TableId) -> Result<()> {
        let connection = self.catalog.sql_connection(viewer, &table.connection)?;
        takes_tables(viewer, &connection)?;
        let is_placed = matches!(table.name.segments(), [catalog, schema, _] if connection.has_catalog(catalog) && schema != "information_schema");
        if is_placed && self.catalog.reaches(viewer, &table.connection, &table.name.path()) {
            return Ok(());
        }
        Err(Error::Forbidden(format!(
            "{} is not in a catalog and schema of {:?} that you may write to",
            table.name, table.connection
        )))
    }
}

fn takes_tables(viewer: &Viewer, SqlConnection { name, kind, settings }: &SqlConnection) -> Result<()> {
    viewer.require(Action::Write)?;
    if kind != EMBEDDED {
        Err(Error::Invalid(format!(
            "tables are registered and landed on embedded connections, and {name:?} is a {kind} one"
        )))
    } else if settings.read_only {
        Err(Error::Forbidden(format!("the connection {name:?} is read-only")))
    } else {
        Ok(())
    }
}
