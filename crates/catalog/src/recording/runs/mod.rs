//! Merges news of runs into the stored runs, and works out anew the edges of each job that it concerns.
//!
//! Only a job's *live* runs, which shape its edges, are read each time. All are read in the rare case that one of the
//! others might count again.

mod account;
mod current;
mod record;

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{
    NodeKind, Result, Timestamp,
    facts::{Authority, Fact},
    history::Change,
    lineage::{Side, WriterKind},
    observation::Lifecycle,
};
pub use record::{DECLARATION, RunRecord};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use self::{account::Account, current::Current, record::Standing};
use super::{batch::Batch, edges::Statement, lifecycle, writer::Writer};
use crate::{
    Viewer,
    commit::Commit,
    draft::Draft,
    fault,
    store::{
        Among, save_all,
        tables::{retirement_watcher, run},
    },
};

/// What one commit brings for one job.
pub struct JobNews {
    writer: Writer,
    pub reporters: Vec<Viewer>,
    pub runs: Vec<(String, RunRecord)>,
    known: BTreeMap<String, Run>,
    needs_all_runs: bool,
}

struct Run {
    record: RunRecord,
    live: bool,
    is_changed: bool,
}

impl JobNews {
    pub fn new(writer: &Writer) -> Self {
        Self {
            writer: writer.clone(),
            reporters: Vec::new(),
            runs: Vec::new(),
            known: BTreeMap::new(),
            needs_all_runs: false,
        }
    }
}

pub async fn settle(commit: &mut Commit<'_>, batch: &mut Batch) -> Result<()> {
    let mut jobs = std::mem::take(&mut batch.jobs);
    let with_past = || jobs.iter().filter(|(job, _)| !commit.draft.is_new(**job));
    let live = run::Entity::find().filter(run::Column::Live.eq(true));
    let mut rows = live.among(&commit.txn, run::Column::Job, with_past().map(|(&job, _)| i32::from(job))).await?;
    let reported =
        with_past().flat_map(|(_, news)| &news.runs).map(|(id, _)| id.as_str()).filter(|&id| id != DECLARATION);
    rows.extend(run::Entity::find().among(&commit.txn, run::Column::Id, reported).await?);
    add_stored(&mut jobs, rows)?;

    for (&job, news) in &mut jobs {
        let before = commit.draft.with_node(job, |node| node.outcome);
        for (id, record) in std::mem::take(&mut news.runs) {
            merge(commit, batch, job, news, id, record);
        }
        if commit.draft.with_node(job, |node| node.outcome).is_some_and(|after| after.failed && Some(after) != before) {
            commit.log(&news.writer.author(), job, None, &Change::RunFailed);
        }
    }
    add_jobs_of_retired(commit, batch, &mut jobs).await?;
    let unsure = jobs.iter().filter(|(_, news)| news.needs_all_runs).map(|(&job, _)| i32::from(job));
    let rows = run::Entity::find().among(&commit.txn, run::Column::Job, unsure).await?;
    add_stored(&mut jobs, rows)?;

    let (mut rows, mut watchers) = (Vec::new(), Vec::new());
    for (job, mut news) in jobs {
        let mut passed = BTreeSet::new();
        let edges = weigh(&commit.draft, job, &mut news.known, &mut passed).into_edges();
        watchers
            .extend(passed.into_iter().map(|node| retirement_watcher::Model { node: node.into(), job: job.into() }));
        for (id, Run { record, live, .. }) in news.known.into_iter().filter(|(_, run)| run.is_changed) {
            rows.push(run::Model {
                id,
                job: job.into(),
                at: record.last_event_at.0,
                live,
                record: fault::to_json(&record),
            });
        }
        let statement = Statement { writer: news.writer, reporters: news.reporters, edges, replaced: None };
        batch.statements.insert(statement.writer.id, statement);
    }
    save_all(&commit.txn, watchers).await?;
    save_all(&commit.txn, rows).await
}

fn add_stored(jobs: &mut BTreeMap<NodeId, JobNews>, rows: Vec<run::Model>) -> Result<()> {
    for row in rows {
        if let Some(news) = jobs.get_mut(&row.job.into()).filter(|news| !news.known.contains_key(&row.id)) {
            news.known
                .insert(row.id, Run { record: fault::from_json(&row.record)?, live: row.live, is_changed: false });
        }
    }
    Ok(())
}

fn merge(commit: &mut Commit, batch: &mut Batch, job: NodeId, news: &mut JobNews, id: String, mut record: RunRecord) {
    let mut outcome = commit.draft.with_node(job, |node| node.outcome);
    if let Some(Run { record: before, .. }) = news.known.get(&id) {
        // If the job's outcome was this run's, it is whatever the run now says.
        outcome.take_if(|outcome| before.outcome() == Some(*outcome));
        record.merge(before.clone());
        if record == *before {
            return;
        }
        // A settled run that changes its story may no longer supersede the runs that it did.
        if let Standing::Settled(_) = before.standing() {
            let account =
                |record| account(&commit.draft, job, record, &mut BTreeSet::new()).map(|(account, _)| account);
            news.needs_all_runs |= record.standing() < before.standing() || account(&record) != account(before);
        }
    }
    if let Standing::Settled(at) = record.standing()
        && id != DECLARATION
    {
        take_effect(commit, batch, &news.writer, at, &record);
    }
    if id != DECLARATION && record.outcome() > outcome {
        commit.draft.node_mut(job).outcome = record.outcome();
    }
    news.known.insert(id, Run { record, live: false, is_changed: true });
}

/// What a successful run means for its outputs, besides edges.
fn take_effect(commit: &mut Commit, batch: &mut Batch, writer: &Writer, at: Timestamp, record: &RunRecord) {
    let flow = record.flow();
    let is_job = |commit: &Commit, node| commit.draft.with_node(node, |node| node.link.kind.is_process());
    for &target in flow.explicit.keys().filter(|target| !flow.outputs.contains_key(target)) {
        if !is_job(commit, target) {
            lifecycle::write(commit, writer, at, target);
        }
    }
    for (node, output) in flow.outputs {
        match output.lifecycle() {
            Lifecycle::Exists => lifecycle::write(commit, writer, at, node),
            event => batch.befall(commit, writer, at, node, event),
        }
        batch.befall_other_names(commit, writer, at, node, &output.other_names, output.lifecycle());
        if let Some(columns) = output.columns {
            batch.stated.add(writer, at, node, Authority::Event, Fact::Columns(columns.value));
        }
    }
}

/// A drop or rename concerns every job whose runs name the dataset.
async fn add_jobs_of_retired(commit: &Commit<'_>, batch: &Batch, jobs: &mut BTreeMap<NodeId, JobNews>) -> Result<()> {
    let draft = &commit.draft;
    let retired =
        batch.unsettled.iter().filter(|dataset| draft.next_retirement(dataset.node, Timestamp(i64::MIN)).is_some());
    let names = retired.flat_map(|dataset| draft.names(dataset.node).into_iter().map(|name| (name, &dataset.reporter)));
    let names: Vec<(NodeId, &Viewer)> = names.filter(|&(name, _)| !draft.is_new(name)).collect();
    let stored = names.iter().map(|&(name, _)| i32::from(name));
    let watchers =
        retirement_watcher::Entity::find().among(&commit.txn, retirement_watcher::Column::Node, stored).await?;
    let memory = draft.memory.read();
    for (name, reporter) in names {
        let edges = [Side::Upstream, Side::Downstream].into_iter().flat_map(|side| memory.graph.edges(name, side));
        let writers = edges.filter(|(_, claim)| {
            matches!(claim.writer_kind, WriterKind::OpenLineage | WriterKind::Script | WriterKind::Flow)
        });
        let watching = watchers.iter().filter(|row| NodeId::from(row.node) == name).map(|row| row.job.into());
        for job in writers.filter_map(|(_, claim)| claim.writer_node).chain(watching) {
            let kind = match memory.node(job).link.kind {
                NodeKind::Script => WriterKind::Script,
                NodeKind::Flow => WriterKind::Flow,
                _ => WriterKind::OpenLineage,
            };
            let writer = || Writer::of_node(kind, job, reporter.clone());
            let news = jobs.entry(job).or_insert_with(|| JobNews::new(&writer()));
            news.reporters.push(reporter.clone());
            news.needs_all_runs = true;
        }
    }
    Ok(())
}

/// Hears the runs newest first, and marks which are live.
fn weigh(draft: &Draft, job: NodeId, runs: &mut BTreeMap<String, Run>, passed: &mut BTreeSet<NodeId>) -> Current {
    let mut runs: Vec<(&String, &mut Run)> = runs.iter_mut().collect();
    runs.sort_by_cached_key(|(id, run)| std::cmp::Reverse((run.record.standing().at(), (*id).clone())));
    let mut current = Current::new(job);
    let mut is_replaced = false;
    for (id, run) in runs {
        let is_settled = matches!(run.record.standing(), Standing::Settled(_));
        let heard = if is_replaced { None } else { account(draft, job, &run.record, passed) };
        let live = heard.is_some_and(|(account, at)| current.hear(account, at, is_settled)) || id == DECLARATION;
        // A declaration replaces all that came before it. One that names no dataset only describes the job.
        is_replaced |= id == DECLARATION && !run.record.flow().is_empty();
        run.is_changed |= std::mem::replace(&mut run.live, live) != live;
    }
    current
}

fn account(
    draft: &Draft,
    job: NodeId,
    record: &RunRecord,
    passed: &mut BTreeSet<NodeId>,
) -> Option<(Account, Timestamp)> {
    let at = record.standing().at()?;
    Some((Account::new(job, record.flow()).brought_forward(draft, at, passed), at))
}
