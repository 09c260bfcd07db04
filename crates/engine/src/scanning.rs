//! Asks a connection for its own account of itself. No row is read.

use catchment_catalog::Viewer;
use catchment_model::{
    Result,
    access::Action,
    harvest::{Patterns, Scan},
};

use crate::Engine;

impl Engine {
    /// The patterns only spare it work: what they leave out may be there all the same.
    pub async fn scan(&self, viewer: &Viewer, connection: &str, patterns: &Patterns) -> Result<Scan> {
        viewer.require(Action::Ingest)?;
        let mut connection = self.dial(viewer, &self.catalog.sql_connection(viewer, connection)?).await?;
        let scan = self.in_time(connection.scan(patterns)).await;
        connection.close().await;
        scan
    }
}
