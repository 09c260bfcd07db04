//! Works out what a canvas shows. Each subject is sketched in its own way; all are then dressed and arranged alike.

mod dressing;
mod estate;
mod exploring;
mod lineage;
mod members;
mod moments;
mod sketch;
mod sql;

use catchment_graph::{arrange, bundle};
use catchment_model::{
    Result,
    diagram::{Diagram, DiagramQuery, Subject},
};

use self::moments::Moments;
use crate::{Catalog, Viewer, reading::Sight};

/// One diagram in the making.
#[derive(Clone, Copy)]
struct Drawer<'a> {
    catalog: &'a Catalog,
    viewer: &'a Viewer,
    query: &'a DiagramQuery,
    moments: Moments,
}

impl Catalog {
    pub async fn diagram(&self, viewer: &Viewer, query: DiagramQuery) -> Result<Diagram> {
        let viewer = viewer.clone();
        self.apart(async move |catalog| {
            Drawer { catalog, viewer: &viewer, query: &query, moments: Moments::of(&query) }.draw().await
        })
        .await
    }
}

impl Drawer<'_> {
    async fn draw(self) -> Result<Diagram> {
        let sketch = match (&self.query.subject, &self.query.traced) {
            (Subject::Sql(request), _) => self.sketch_sql(request).await?,
            (Subject::Flow(_) | Subject::Row { .. }, _) => {
                return Err(crate::fault::internal("the engine draws these"));
            }
            (_, Some((dataset, column))) => self.sketch_lineage(dataset, Some(column)).await?,
            (Subject::Node(reference), None) => match self.members_of(reference)? {
                Some(members) => self.sketch_members(members).await?,
                None => self.sketch_lineage(reference, None).await?,
            },
            (Subject::Label { kind, name }, None) => self.sketch_label(*kind, name).await?,
            (Subject::Estate, None) => self.sketch_estate().await?,
        };
        let (mut diagram, groups) = self.dress(sketch).await?;
        arrange(&mut diagram);
        if groups.iter().any(|groups| !groups.is_empty()) {
            bundle(&mut diagram, &groups, &self.query.opened);
            arrange(&mut diagram);
        }
        Ok(diagram)
    }

    /// Everything goes by the names of the later moment.
    fn see<T>(self, look: impl FnOnce(&Sight) -> T) -> T {
        self.catalog.see(self.viewer, self.moments.later, look)
    }
}
