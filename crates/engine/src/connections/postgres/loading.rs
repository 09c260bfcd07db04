//! Loads tables by COPY, all in one transaction.

use catchment_catalog::SqlConnection;
use catchment_model::{
    Error, Result,
    records::STAMP_COLUMNS,
    sql::{TableName, identifier},
};
use sqlx::{PgConnection, postgres::PgCopyIn};

use super::{Connection, Postgres, explain};
use crate::flows::{LoadMode, Sink};

/// Holds the rows of an upsert.
const INCOMING: &str = "pg_temp.catchment_incoming";

pub struct Copy<'a> {
    stream: PgCopyIn<&'a mut PgConnection>,
    target: &'a SqlConnection,
}

impl Postgres {
    pub async fn begin(&mut self) -> Result<()> {
        self.command("BEGIN").await
    }

    pub async fn commit(&mut self) -> Result<()> {
        self.command("COMMIT").await
    }

    /// Makes the table or its stamp's column if need be. `columns` are names and types, and end with the stamp.
    pub async fn start_load(
        &mut self,
        table: &TableName,
        sink: &Sink<'_>,
        columns: &[(String, String)],
    ) -> Result<Copy<'_>> {
        let (name, stamp) = (table.to_sql(), STAMP_COLUMNS[0]);
        let names = listed(columns.iter().map(|(name, _)| name), |name| name);
        // PostgreSQL would cut it short without a word, and two names could become one.
        if let Some(long) = columns.iter().map(|(name, _)| name).chain(table.segments()).find(|name| name.len() > 63) {
            return Err(Error::Invalid(format!("PostgreSQL takes names of up to 63 bytes, and {long:?} is longer")));
        }
        match self.describe(std::slice::from_ref(table)).await?.pop() {
            None => {
                let declared =
                    columns[..columns.len() - 1].iter().map(|(name, own)| format!("{} {own}, ", identifier(name)));
                self.command(&format!("CREATE TABLE {name} ({}{stamp} jsonb)", String::from_iter(declared))).await?;
            }
            // Asking for it needlessly would lock readers out until the load ends.
            Some(standing) if standing.columns.iter().any(|column| column.name == stamp) => {}
            Some(_) => self.command(&format!("ALTER TABLE {name} ADD COLUMN IF NOT EXISTS {stamp} jsonb")).await?,
        }
        match sink.mode {
            LoadMode::Append => {}
            LoadMode::Truncate => self.command(&format!("TRUNCATE {name}")).await?,
            LoadMode::Upsert => {
                self.command(&format!("CREATE TABLE {INCOMING} AS SELECT {names} FROM {name} LIMIT 0")).await?
            }
        }
        let into = if sink.mode == LoadMode::Upsert { INCOMING } else { &name };
        let stream = self.session.copy_in_raw(&format!("COPY {into} ({names}) FROM STDIN")).await;
        Ok(Copy { stream: stream.map_err(|cause| explain(&self.target, cause))?, target: &self.target })
    }

    /// It needs no unique index.
    pub async fn merge_load(&mut self, table: &TableName, key: &[String], columns: &[(String, String)]) -> Result<()> {
        let (name, all) = (table.to_sql(), || columns.iter().map(|(name, _)| name));
        let same =
            Vec::from_iter(key.iter().map(|column| format!("old.{0} = new.{0}", identifier(column)))).join(" AND ");
        let (names, set) = (
            listed(all(), |name| name),
            listed(all().filter(|name| !key.contains(name)), |name| format!("{name} = new.{name}")),
        );
        self.command(&format!(
            "ANALYZE {INCOMING}; LOCK TABLE {name} IN SHARE ROW EXCLUSIVE MODE; \
             UPDATE {name} AS old SET {set} FROM {INCOMING} AS new WHERE {same}; \
             INSERT INTO {name} ({names}) SELECT {names} FROM {INCOMING} AS new \
             WHERE NOT EXISTS (SELECT FROM {name} AS old WHERE {same}); DROP TABLE {INCOMING}"
        ))
        .await
    }
}

impl Copy<'_> {
    pub async fn send(&mut self, rows: Vec<u8>) -> Result<()> {
        self.stream.send(rows).await.map(drop).map_err(|cause| explain(self.target, cause))
    }

    pub async fn finish(self) -> Result<()> {
        self.stream.finish().await.map(drop).map_err(|cause| explain(self.target, cause))
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a String>, each: impl Fn(String) -> String) -> String {
    Vec::from_iter(names.map(|name| each(identifier(name)))).join(", ")
}
