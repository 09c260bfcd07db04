//! What there is to query. Remote systems are asked themselves, so this needs no scan.

use catchment_catalog::{SqlConnection, Viewer};
use catchment_model::{
    Error, NodeKind, Result,
    access::Action,
    connection::Queryable,
    facts::Column,
    limits::{LISTED_TABLES, SAMPLE_ROWS},
    query::{QueryRequest, QueryResult, Tables},
    record::{FetchQuery, QueryAvailability},
    sql::TableName,
};

use crate::{Engine, connections::Connection, files::embedded_table};

impl Engine {
    /// The connections on which the viewer may run SQL, by name.
    pub fn queryable(&self, viewer: &Viewer) -> Result<Vec<Queryable>> {
        viewer.require(Action::Query)?;
        let queryable = |SqlConnection { name, kind, settings }| Queryable {
            name,
            kind,
            may_write: viewer.may(Action::Write) && !settings.read_only,
        };
        Ok(self.catalog.sql_connections(viewer).into_iter().map(queryable).collect())
    }

    pub async fn tables(&self, viewer: &Viewer, connection: &str) -> Result<Tables> {
        let (_admitted, mut connection) = (self.admit()?, self.browse(viewer, connection).await?);
        let tables = self.in_time(connection.tables(LISTED_TABLES + 1)).await;
        connection.close().await;
        let mut tables = tables?;
        let truncated = tables.len() > LISTED_TABLES;
        tables.truncate(LISTED_TABLES);
        Ok(Tables { tables, truncated })
    }

    pub async fn columns(&self, viewer: &Viewer, connection: &str, table: &TableName) -> Result<Vec<Column>> {
        let (_admitted, mut connection) = (self.admit()?, self.browse(viewer, connection).await?);
        let described = self.in_time(connection.describe(std::slice::from_ref(table))).await;
        connection.close().await;
        described?.pop().map(|table| table.columns).ok_or_else(|| Error::NotFound(format!("table {table}")))
    }

    /// A few rows of a dataset, by way of an ordinary query.
    pub async fn sample(&self, viewer: &Viewer, reference: String) -> Result<(QueryRequest, QueryResult)> {
        let summary = self.catalog.summary(viewer, &FetchQuery { reference, ..FetchQuery::default() }).await?;
        let QueryAvailability { connection: Some(connection), query_table: Some(table), .. } =
            summary.query_availability
        else {
            let reason = summary.query_availability.reason.unwrap_or_default();
            return Err(Error::Forbidden(format!("{} cannot be queried: {reason}", summary.link.name)));
        };
        let request = QueryRequest {
            connection,
            sql: format!("SELECT * FROM {table}"),
            limit: Some(SAMPLE_ROWS),
            ..QueryRequest::default()
        };
        let is_traceable = summary.link.kind != NodeKind::View && embedded_table(&summary.link.reference).is_some();
        let sql = if is_traceable { format!("SHOW ROWS OF {table}") } else { request.sql.clone() };
        Ok((request.clone(), self.query(viewer, QueryRequest { sql, ..request }).await?))
    }

    async fn browse(&self, viewer: &Viewer, connection: &str) -> Result<Box<dyn Connection>> {
        let target = self.catalog.sql_connection(viewer, connection)?;
        viewer.require(Action::Query)?;
        self.connect(viewer, &target).await
    }
}
