//! The parts of a node that a page's heading and the canvas's panel show.

use catchment_model::{
    Result,
    record::{Contents, FetchQuery, Summary},
};

use crate::{Catalog, Viewer};

impl Catalog {
    pub async fn summary(&self, viewer: &Viewer, query: &FetchQuery) -> Result<Summary> {
        let (id, _) = self.locate(viewer, query.as_of, &query.reference)?;
        let profile = self.brief_profiles(&[id], query.as_of).await?.pop().unwrap_or_default();
        Ok(self.see(viewer, query.as_of, |sight| Summary {
            link: sight.node(id).link.clone(),
            connection: sight.connection_name(id).clone(),
            last_written: sight.last_written(id),
            troubles: sight.troubles(id, &profile),
            query_availability: sight.query_availability(viewer, id),
            description: profile.notes.description,
            owners: profile.notes.owners,
            tags: profile.notes.tags,
        }))
    }

    pub async fn contents(&self, viewer: &Viewer, query: &FetchQuery) -> Result<Contents> {
        let (id, _) = self.locate(viewer, query.as_of, &query.reference)?;
        let mut profile = self.full_profiles(&[id], query.as_of).await?.pop().unwrap_or_default();
        profile.columns.iter_mut().for_each(|column| column.description = None);
        let has_sql = profile.sql.is_some();
        let sql = self.readable_sql(viewer, id, profile.sql).await?;
        Ok(Contents { columns: profile.columns, sql_withheld: has_sql && sql.is_none(), sql })
    }
}
