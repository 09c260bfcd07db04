//! Sources, and who may see, change and harvest them.

use catchment_model::{
    Error, Result, Timestamp,
    access::Action,
    formats::without_nul,
    harvest::{HarvestFailure, Reading, SourceSettings},
    naming::check_label,
};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, sea_query::Expr};

use super::{
    recording::observation,
    rows::{source, version},
};
use crate::{Catalog, Viewer, fault, recording::Batch, store::save_all};

#[derive(Clone)]
pub struct StoredSource {
    pub name: String,
    pub settings: SourceSettings,
    pub saved_by: String,
    pub next_run_at: Option<Timestamp>,
    pub failure: Option<HarvestFailure>,
}

impl StoredSource {
    pub fn new(viewer: &Viewer, name: &str, settings: SourceSettings) -> Result<Self> {
        check_label("a source's name", name)?;
        if name.contains('@') {
            return Err(Error::Invalid(
                "a source's name must not hold an @, which sets it apart from a version".into(),
            ));
        }
        Ok(Self {
            name: name.to_owned(),
            settings,
            saved_by: viewer.name().to_string(),
            next_run_at: None,
            failure: None,
        })
    }

    pub(super) async fn load(db: &impl ConnectionTrait, name: &str) -> Result<Option<Self>> {
        let row = source::Entity::find_by_id(without_nul(name)).one(db).await.map_err(fault::store)?;
        row.map(Self::from_row).transpose()
    }

    /// Refuses to make it another source than the one whose versions it has.
    pub(super) async fn save(&self, db: &impl ConnectionTrait, before: Option<&Self>) -> Result<()> {
        let identity = |source: &Self| (source.settings.kind, source.settings.connection.clone());
        if before.is_some_and(|before| identity(before) != identity(self)) {
            return Err(Error::Conflict(format!(
                "the name {:?} is taken by a source of another kind or connection; choose another name",
                self.name
            )));
        }
        let row = source::Model {
            name: self.name.clone(),
            settings: fault::to_json(&self.settings),
            saved_by: self.saved_by.clone(),
            next_run_at: self.next_run_at.map(|at| at.0),
            failure: self.failure.as_ref().map(fault::to_json),
        };
        save_all(db, vec![row]).await
    }

    fn from_row(row: source::Model) -> Result<Self> {
        Ok(Self {
            name: row.name,
            settings: fault::from_json(&row.settings)?,
            saved_by: row.saved_by,
            next_run_at: row.next_run_at.map(Timestamp),
            failure: row.failure.as_deref().map(fault::from_json).transpose()?,
        })
    }
}

impl Catalog {
    /// Those on connections that the viewer knows of, by name.
    pub async fn sources(&self, viewer: &Viewer) -> Result<Vec<StoredSource>> {
        let rows = source::Entity::find().order_by_asc(source::Column::Name).all(self.reader()).await;
        let mut sources: Vec<_> =
            rows.map_err(fault::store)?.into_iter().map(StoredSource::from_row).collect::<Result<_>>()?;
        sources.retain(|source| self.ground(viewer, &source.settings.connection).is_ok());
        Ok(sources)
    }

    pub async fn source(&self, viewer: &Viewer, name: &str) -> Result<StoredSource> {
        let source = StoredSource::load(self.reader(), name).await?;
        let visible = source.filter(|source| self.ground(viewer, &source.settings.connection).is_ok());
        visible.ok_or_else(|| Error::NotFound(format!("source {name:?}")))
    }

    /// A source speaks for all of its connection, so harvesting it or setting it up takes reach to all of that.
    pub fn require_whole(&self, viewer: &Viewer, action: Action, settings: &SourceSettings) -> Result<()> {
        viewer.require(action)?;
        let connections = self.memory.read().connections.clone();
        for name in [&settings.connection].into_iter().chain(&settings.warehouse) {
            let coverage = match connections.named(name) {
                Some(known) => viewer.coverage(connections.principal(known.id)),
                None => viewer.coverage(&connections.blank(name, "", Timestamp::default())),
            };
            if !coverage.is_whole() {
                return Err(Error::Forbidden(format!(
                    "your persona does not reach the whole of a connection named {name:?}"
                )));
            }
        }
        Ok(())
    }

    /// The caller has checked the settings themselves.
    pub async fn put_source(&self, viewer: &Viewer, source: StoredSource) -> Result<()> {
        self.require_whole(viewer, Action::Admin, &source.settings)?;
        let mut commit = self.begin().await?;
        let before = StoredSource::load(&commit.txn, &source.name).await?;
        source.save(&commit.txn, before.as_ref()).await?;
        commit.log_administration(viewer.name(), format!("set source {:?}", source.name));
        commit.finish().await
    }

    /// All that it says ends, and its versions lose their names. The past stays as it was.
    pub async fn delete_source(&self, viewer: &Viewer, name: &str) -> Result<()> {
        let StoredSource { name, settings, .. } = self.source(viewer, name).await?;
        self.require_whole(viewer, Action::Admin, &settings)?;
        let viewer = viewer.clone();
        self.apart(async move |catalog| {
            let (mut commit, mut batch) = (catalog.begin().await?, Batch::default());
            batch.admit(&mut commit, viewer.clone(), observation(&name, Reading::default()))?;
            batch.write(&mut commit).await?;
            let versions = version::Entity::delete_many().filter(version::Column::Source.eq(&name));
            versions.exec(&commit.txn).await.map_err(fault::store)?;
            source::Entity::delete_by_id(&name).exec(&commit.txn).await.map_err(fault::store)?;
            commit.log_administration(viewer.name(), format!("deleted source {name:?}"));
            commit.finish().await
        })
        .await
    }

    pub async fn note_failure(&self, source: &str, cause: &Error) -> Result<()> {
        let failure = fault::to_json(&HarvestFailure { at: Timestamp::now(), cause: Some(cause.to_string()) });
        let update = source::Entity::update_many().col_expr(source::Column::Failure, Expr::val(failure));
        let commit = self.begin().await?;
        update.filter(source::Column::Name.eq(source)).exec(&commit.txn).await.map_err(fault::store)?;
        commit.finish().await
    }

    /// Moves each source whose time has come on to its next, and gives those for which no other server was first.
    pub async fn take_due_sources(
        &self,
        next: impl Fn(&SourceSettings) -> Option<Timestamp>,
    ) -> Result<Vec<StoredSource>> {
        let due = || source::Entity::find().filter(source::Column::NextRunAt.lte(Timestamp::now().0));
        if due().one(self.reader()).await.map_err(fault::store)?.is_none() {
            return Ok(Vec::new());
        }
        let (commit, mut taken) = (self.begin().await?, Vec::new());
        for row in due().all(&commit.txn).await.map_err(fault::store)? {
            let source = StoredSource::from_row(row)?;
            StoredSource { next_run_at: next(&source.settings), ..source.clone() }.save(&commit.txn, None).await?;
            taken.push(source);
        }
        commit.finish().await.map(|()| taken)
    }
}
