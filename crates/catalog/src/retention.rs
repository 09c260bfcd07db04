//! Deletes old runs and calls, which would otherwise grow for ever. What shapes an edge, or is cited by one, stays.

use catchment_model::{Result, Timestamp, limits::RUNS_ALWAYS_KEPT, lineage::WriterKind};
use foldhash::HashSet;
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect,
    sea_query::{Expr, ExprTrait, IntoIden, Order, Query},
};

use crate::{
    Catalog, fault,
    recording::runs::DECLARATION,
    store::{
        KEYS_A_QUERY, delete_among,
        tables::{call, change, edge, run},
    },
};

/// Each step holds the write lock.
const JOBS_A_STEP: usize = 2_000;

/// Holds for a run that is older than the latest few of its `holder` that are `counted`, which names its columns bare.
pub fn is_superseded<C: ColumnTrait>(holder: C, time: C, counted: Expr) -> Expr {
    let (table, later) = (time.entity_name(), "later".into_iden());
    let mut oldest_kept = Query::select();
    oldest_kept.column((later.clone(), time)).from_as(table.clone(), later.clone());
    oldest_kept.and_where(Expr::col((later.clone(), holder)).equals((table.clone(), holder))).and_where(counted);
    oldest_kept.order_by((later, time), Order::Desc).limit(1).offset(RUNS_ALWAYS_KEPT - 1);
    Expr::col((table, time)).lt(Expr::from(oldest_kept))
}

impl Catalog {
    pub async fn forget_before(&self, moment: Timestamp) -> Result<()> {
        self.forget_runs(moment).await?;
        self.forget_calls(moment).await
    }

    async fn forget_runs(&self, moment: Timestamp) -> Result<()> {
        use run::Column::{At, Id, Job, Live};
        let nodes = self.memory.read().graph.node_count() as i32;
        for first in (0..nodes).step_by(JOBS_A_STEP) {
            let old = Condition::all().add(Job.between(first, first + JOBS_A_STEP as i32 - 1)).add(At.lt(moment.0));
            let is_run = Expr::col(Id).ne(DECLARATION);
            let old = old.add(Live.eq(false)).add(is_run.clone()).add(is_superseded(Job, At, is_run));
            if run::Entity::find().filter(old.clone()).one(self.reader()).await.map_err(fault::store)?.is_some() {
                let commit = self.begin().await?;
                run::Entity::delete_many().filter(old).exec(&commit.txn).await.map_err(fault::store)?;
                commit.finish().await?;
            }
        }
        Ok(())
    }

    /// A call's line in the change log is its only one, and has the moment at which it began.
    async fn forget_calls(&self, moment: Timestamp) -> Result<()> {
        use change::Column::{At, Kind, Number};
        // The labels follow the log, and must not be left waiting for a change that is gone.
        self.refresh_labels().await?;
        let lines =
            change::Entity::find().select_only().columns([Number, At]).filter(change::Column::WriterKind.is_null());
        let lines =
            lines.filter(Kind.eq("call")).filter(At.lt(moment.0)).order_by_asc(Number).limit(KEYS_A_QUERY as u64);
        let (mut cited, mut after) = (None, 0);
        loop {
            let page: Vec<(i64, i64)> =
                lines.clone().filter(Number.gt(after)).into_tuple().all(self.reader()).await.map_err(fault::store)?;
            let Some(&(last, _)) = page.last() else { return Ok(()) };
            let cited = match &cited {
                Some(cited) => cited,
                None => cited.insert(self.cited_calls().await?),
            };
            let (numbers, moments): (Vec<i64>, Vec<i64>) =
                page.into_iter().filter(|(_, at)| !cited.contains(at)).unzip();
            if !numbers.is_empty() {
                let commit = self.begin().await?;
                delete_among::<change::Entity, _>(&commit.txn, Number, &numbers).await?;
                delete_among::<call::Entity, _>(&commit.txn, call::Column::StartedAt, &moments).await?;
                commit.finish().await?;
            }
            after = last;
        }
    }

    /// The moments at which they began. Ended edges cite calls too.
    async fn cited_calls(&self) -> Result<HashSet<i64>> {
        let mut references = Query::select();
        references.column(edge::Column::WriterRef).from(edge::Entity);
        references.and_where(edge::Column::WriterKind.is_in([WriterKind::Sql, WriterKind::Entity].map(<&str>::from)));
        let cited = call::Entity::find()
            .select_only()
            .column(call::Column::StartedAt)
            .filter(call::Column::Reference.in_subquery(references));
        cited.into_tuple().all(self.reader()).await.map(HashSet::from_iter).map_err(fault::store)
    }
}
