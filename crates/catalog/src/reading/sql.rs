//! Analyses pasted SQL, with the columns that the catalog knows.

use std::collections::BTreeSet;

use catchment_graph::NodeId;
use catchment_model::{
    Error, Result,
    limits::{SQL_BYTES, WAITING_ANALYSES},
    sql::{Analysis, CatalogAnalysis, CatalogRequest, KnownTable, Request, TableName},
};
use tokio::sync::Semaphore;

use crate::{Catalog, Viewer, fault};

/// Lets one analysis run at a time, since the worst takes seconds, and only so many wait.
pub struct Analyses {
    running: Semaphore,
    admitted: Semaphore,
}

impl Default for Analyses {
    fn default() -> Self {
        Self { running: Semaphore::new(1), admitted: Semaphore::new(WAITING_ANALYSES) }
    }
}

impl Catalog {
    /// Nothing is run and nothing is recorded.
    pub async fn analyse_sql(&self, viewer: &Viewer, question: CatalogRequest) -> Result<CatalogAnalysis> {
        let CatalogRequest { mut request, connection } = question;
        if request.sql.len() > SQL_BYTES {
            return Err(Error::TooLarge(format!("the SQL is longer than the limit of {} MiB", SQL_BYTES >> 20)));
        }
        let busy =
            |_| Error::Unavailable(format!("{WAITING_ANALYSES} analyses are already waiting; try again shortly"));
        let _admitted = self.analyses.admitted.try_acquire().map_err(busy)?;
        let _running = self.analyses.running.acquire().await.map_err(fault::internal)?;
        let Some(connection) = connection.filter(|name| !name.is_empty()) else {
            return Ok(CatalogAnalysis { analysis: self.analyse(request).await?, known: Vec::new() });
        };
        if let Ok(target) = self.sql_connection(viewer, &connection) {
            let own = |name: &str| Some(name.to_owned()).filter(|name| !name.is_empty());
            request.default_catalog = request.default_catalog.or(own(target.default_catalog()));
            request.default_schema = request.default_schema.or(own(target.default_schema()));
        }
        // The first pass tells which tables to look up.
        let analysis = self.analyse(request.clone()).await?;
        let tables: BTreeSet<&TableName> =
            analysis.statements.iter().flat_map(|statement| statement.reads.iter().chain(statement.writes())).collect();
        let (known, nodes): (Vec<KnownTable>, Vec<NodeId>) = self.see(viewer, None, |sight| {
            let connection = sight.connection(&connection)?;
            let find = |table: &TableName| {
                let id = sight.visible(sight.find_name(&connection.reference(table.path()))?)?;
                Some((KnownTable { table: table.clone(), link: sight.link(id)? }, id))
            };
            Ok::<_, Error>(tables.into_iter().filter_map(find).unzip())
        })?;
        for (known, profile) in known.iter().zip(self.profiles(&nodes, None).await?) {
            request
                .schemas
                .entry(known.table.to_string())
                .or_insert(profile.columns.into_iter().map(|column| column.name).collect());
        }
        Ok(CatalogAnalysis { analysis: self.analyse(request).await?, known })
    }

    pub(super) async fn analyse(&self, request: Request) -> Result<Analysis> {
        self.off_thread(move |_| Ok(catchment_sql::analyse(&request))).await
    }
}
