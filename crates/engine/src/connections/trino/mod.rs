//! Trino. No session state is ever sent back to it, so each statement starts clean.

mod catalogs;
mod client;
mod scan;

use async_trait::async_trait;
use catchment_catalog::SqlConnection;
use catchment_model::{
    Result,
    harvest::{Patterns, Scan},
    limits::CONNECT_TIME,
    query::Rows,
    sql::{TableName, identifier},
};

use self::client::Client;
use super::{
    Connection, Dataset, Ran, Table, Written,
    remote::{self, Intent},
};
use crate::querying::Statement;

pub struct Trino {
    target: SqlConnection,
    client: Client,
    /// Set once a write has succeeded.
    intent: Option<Intent>,
    is_writing: bool,
}

#[async_trait]
impl Connection for Trino {
    async fn tables(&mut self, limit: usize) -> Result<Vec<TableName>> {
        let of_catalog = |catalog: &String| {
            format!(
                "SELECT table_catalog, table_schema, table_name FROM {}.information_schema.tables \
                 WHERE table_schema <> 'information_schema'",
                identifier(catalog)
            )
        };
        let all: Vec<String> = self.target.settings.catalogs.iter().map(of_catalog).collect();
        Ok(remote::names_in(
            self.select(&format!("{} ORDER BY 1, 2, 3 LIMIT {limit}", all.join(" UNION ALL ")), limit).await?,
        ))
    }

    async fn describe(&mut self, names: &[TableName]) -> Result<Vec<Table>> {
        let names: Vec<TableName> =
            names.iter().map(|name| TableName::new(name.segments().iter().map(|part| part.to_lowercase()))).collect();
        let mut tables = Vec::new();
        for catalog in self.target.settings.catalogs.clone() {
            let names = remote::in_catalog(&names, &catalog);
            if !names.is_empty() {
                let sql = columns_of(&catalog, &remote::is_among("table_schema", "table_name", &names));
                let rows = self.select(&sql, usize::MAX).await?;
                tables.extend(remote::tables_in(&self.target, rows));
            }
        }
        Ok(tables)
    }

    async fn scan(&mut self, patterns: &Patterns) -> Result<Scan> {
        self.read_dictionary(patterns).await
    }

    async fn query(&mut self, statement: &Statement, limit: usize) -> Result<Ran> {
        let intent = Intent::of_query(&self.target, statement).await?;
        let scanned = self.confine(statement, &intent).await?;
        self.client.run("START TRANSACTION READ ONLY", 1).await?;
        let rows = self.select(&statement.text, limit).await?;
        Ok(self.ran(&intent, scanned, rows, None))
    }

    async fn execute(&mut self, statement: &Statement, limit: usize) -> Result<Ran> {
        if statement.looks_like_a_query() {
            return self.query(statement, limit).await;
        }
        let intent = Intent::of(&self.target, statement).await?;
        let scanned = self.confine(statement, &intent).await?;
        let intent = intent.look_before(self).await?;
        self.is_writing = true;
        let (rows, count) = self.client.run(&statement.text, limit).await?;
        let ran = self.ran(&intent, scanned, rows, count);
        self.intent = Some(intent);
        Ok(ran)
    }

    async fn finish(&mut self) -> Result<Written> {
        let Some(intent) = self.intent.take() else { return Ok(Written::default()) };
        // The write has happened, whatever goes wrong now.
        let written = intent.look_after(self).await.unwrap_or_else(|error| Written {
            warnings: vec![format!("the statement ran, but its lineage was not recorded: {error}")],
            ..Written::default()
        });
        self.client.was_refused = false;
        Ok(written)
    }

    async fn close(mut self: Box<Self>) -> bool {
        let may_have_written = self.is_writing && !self.client.was_refused;
        // The caller need not wait for the tidying up.
        tokio::spawn(tokio::time::timeout(CONNECT_TIME, async move {
            self.client.cancel().await;
            if self.client.transaction.is_some() {
                let _ = self.client.run("ROLLBACK", 1).await;
            }
        }));
        may_have_written
    }
}

impl Trino {
    pub fn connect(target: &SqlConnection) -> Result<Self> {
        Ok(Self { target: target.clone(), client: Client::new(target)?, intent: None, is_writing: false })
    }

    async fn select(&mut self, sql: &str, limit: usize) -> Result<Rows> {
        Ok(self.client.run(sql, limit).await?.0)
    }

    fn ran(&self, intent: &Intent, scanned: Vec<TableName>, rows: Rows, rows_affected: Option<u64>) -> Ran {
        let read = intent.read(&self.target);
        let beneath = scanned.into_iter().filter(|name| !read.iter().any(|dataset| dataset.is_called(name)));
        Ran {
            rows,
            rows_affected,
            beneath: beneath.map(|name| Dataset::on(&self.target, name)).collect(),
            read,
            ..Ran::default()
        }
    }
}

/// The query for [`remote::tables_in`], on the tables of a catalog that meet a condition.
fn columns_of(catalog: &str, condition: &str) -> String {
    let catalog = identifier(catalog);
    format!(
        "SELECT table_catalog, table_schema, table_name, table_type, column_name, data_type, c.comment \
         FROM {catalog}.information_schema.columns c JOIN {catalog}.information_schema.tables \
         USING (table_catalog, table_schema, table_name) WHERE {condition} ORDER BY 2, 3, ordinal_position"
    )
}
