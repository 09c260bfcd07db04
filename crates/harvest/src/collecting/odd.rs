use bytes::Bytes;
use catchment_catalog::Viewer;
use catchment_engine::off_thread;
use catchment_intake::odd::Payload;
use catchment_model::Result;

use crate::Harvester;

impl Harvester {
    /// Records all of a collector's entities, or none. Their SQL is read against the columns that the catalog knows.
    pub async fn collect_entities(&self, viewer: &Viewer, json: Bytes) -> Result<()> {
        let read = move || Payload::read(&json).map(|payload| (payload.datasets_in_sql(), payload));
        let (datasets, payload) = off_thread(read).await??;
        let known = self.catalog.known_columns(viewer, datasets).await?;
        self.catalog.record_together(viewer, off_thread(|| payload.observe(known)).await??).await
    }
}
