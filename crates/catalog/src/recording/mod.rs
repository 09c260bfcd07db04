//! The one way in. Observations are checked, turned into rows in bulk, and committed together.

mod batch;
mod column_edges;
mod edges;
mod facts;
mod lifecycle;
mod manual;
mod members;
mod queue;
mod rework;
pub mod runs;
mod statements;
mod unseen;
mod writer;

use catchment_model::{Result, access::Action, observation::Observation};
pub use facts::{profiles_in, set_curated};
use futures_util::future::BoxFuture;
pub use queue::Queue;
use rayon::prelude::*;
use sea_orm::DatabaseTransaction;

pub use writer::{Writer, named_writer, writer_of_node};

pub use self::batch::Batch;
use crate::{Catalog, Viewer, commit::Commit};

/// Adds a caller's rows to the transaction that records its observation. An error undoes both.
pub type OwnRows = Box<dyn for<'a> FnOnce(&'a DatabaseTransaction) -> BoxFuture<'a, Result<()>> + Send>;

impl Catalog {
    /// Records each observation whole or not at all, and gives each one's outcome. Those that succeed are durable
    /// and visible to the next read.
    pub async fn record(&self, viewer: &Viewer, observations: Vec<Observation>) -> Result<Vec<Result<()>>> {
        viewer.require(Action::Ingest)?;
        self.enqueue(viewer, observations).await
    }

    pub async fn record_one(&self, viewer: &Viewer, observation: Observation) -> Result<()> {
        self.record(viewer, vec![observation]).await?.into_iter().collect()
    }

    /// Records all of them, or none.
    pub async fn record_together(&self, viewer: &Viewer, observations: Vec<Observation>) -> Result<()> {
        viewer.require(Action::Ingest)?;
        let observations = observations.into_iter().map(|observation| (viewer.clone(), observation)).collect();
        let no_rows: OwnRows = Box::new(|_| Box::pin(async { Ok(()) }));
        self.apart(async |catalog| {
            catalog.commit_observations(observations, Some(no_rows)).await?.into_iter().collect()
        })
        .await
    }

    /// Records what the viewer's own statement, upload or script did. That takes `write`, where reporting on the work
    /// of others takes `ingest`.
    pub async fn record_work(&self, viewer: &Viewer, observation: Observation, own_rows: OwnRows) -> Result<()> {
        self.record_works(vec![(viewer.clone(), observation)], own_rows).await
    }

    /// The same for work that sets off the work of others, such as a file and the tables that follow it: all, or none.
    pub async fn record_works(&self, works: Vec<(Viewer, Observation)>, own_rows: OwnRows) -> Result<()> {
        works.iter().try_for_each(|(viewer, _)| viewer.require(Action::Write))?;
        let works = works.into_iter().map(|(viewer, observation)| (viewer.as_recorder(), observation));
        self.commit_observations(works.collect(), Some(own_rows)).await?.into_iter().collect()
    }

    /// Commits rows of the caller's own, of which the graph need know nothing.
    pub async fn write_rows(&self, own_rows: OwnRows) -> Result<()> {
        let commit = self.begin().await?;
        own_rows(&commit.txn).await?;
        commit.finish().await
    }

    /// The same for rows that an admin sets, with a line for the audit log.
    pub async fn administer(&self, viewer: &Viewer, summary: String, own_rows: OwnRows) -> Result<()> {
        viewer.require(Action::Admin)?;
        let mut commit = self.begin().await?;
        own_rows(&commit.txn).await?;
        commit.log_administration(viewer.name(), summary);
        commit.finish().await
    }

    async fn commit_observations(
        &self,
        observations: Vec<(Viewer, Observation)>,
        own_rows: Option<OwnRows>,
    ) -> Result<Vec<Result<()>>> {
        self.begin().await?.record(observations.into_iter(), own_rows).await
    }
}

impl Commit<'_> {
    async fn record(
        self,
        observations: impl Iterator<Item = (Viewer, Observation)>,
        own_rows: Option<OwnRows>,
    ) -> Result<Vec<Result<()>>> {
        let (mut commit, mut batch) = (self, Batch::default());
        let outcomes: Vec<Result<()>> =
            observations.map(|(viewer, observation)| batch.admit(&mut commit, viewer, observation)).collect();
        // A caller's rows go with all its observations.
        if outcomes.iter().all(Result::is_err) || own_rows.is_some() && outcomes.iter().any(Result::is_err) {
            return Ok(outcomes);
        }
        batch.write(&mut commit).await?;
        if let Some(own_rows) = own_rows {
            own_rows(&commit.txn).await?;
        }
        commit.finish().await.map(|()| outcomes)
    }
}

/// Maps on every core, if there is enough to be worth waking them.
fn in_bulk<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    const WORTHWHILE: usize = 256;
    if items.len() < WORTHWHILE {
        items.into_iter().map(work).collect()
    } else {
        items.into_par_iter().map(work).collect()
    }
}
