use catchment_catalog::Viewer;
use catchment_model::{
    Error, Result,
    access::Action,
    harvest::{CheckReport, CheckRequest, SourceKind},
};

use crate::Harvester;

impl Harvester {
    /// Files of the source's own kind stand for all of it. Any others are changes to it, such as a migration.
    pub async fn check(&self, viewer: &Viewer, request: CheckRequest) -> Result<CheckReport> {
        viewer.require(Action::Read)?;
        let CheckRequest { source, mut from } = request;
        let (kind, files) = (from.kind, std::mem::take(&mut from.files));
        if ![SourceKind::SqlFiles, SourceKind::Dbt].contains(&kind) {
            return Err(Error::Invalid("from: only SQL files and dbt projects can be checked".into()));
        }
        let known = self.catalog.source(viewer, &source).await.map_err(|error| match error {
            Error::NotFound(_) => Error::NotFound(format!("a harvest of the source {source:?} to check against")),
            other => other,
        });
        let source = Self::with_settings_of(known?, from)?;
        let is_whole = kind == source.settings.kind;
        if kind == SourceKind::Dbt && !is_whole {
            return Err(Error::Invalid(format!(
                "the source {:?} is not a dbt project, so its models cannot be matched",
                source.name
            )));
        }
        let reading = self.read_files(viewer, &source, kind, files).await?;
        self.catalog.check(viewer, source, reading, is_whole).await
    }
}
