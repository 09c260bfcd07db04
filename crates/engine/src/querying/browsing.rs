//! What there is to query. Remote systems are asked themselves, so this needs no scan.

use catchment_catalog::{SqlConnection, Viewer};
use catchment_model::{
    Error, Result, access::Action, connection::Queryable, facts::Column, limits::LISTED_TABLES, query::Tables,
    sql::TableName,
};

use crate::{Engine, connections::Connection};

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

    async fn browse(&self, viewer: &Viewer, connection: &str) -> Result<Box<dyn Connection>> {
        let target = self.catalog.sql_connection(viewer, connection)?;
        viewer.require(Action::Query)?;
        self.connect(viewer, &target).await
    }
}
