//! A job's current edges, out of the accounts of its runs.
//!
//! For each output they are those of the newest settled run that reported any, plus those of newer runs under way.

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{Timestamp, observation::ColumnSource};

use super::account::Account;
use crate::recording::edges::{Ends, Sighting};

/// Hears a job's runs, newest first.
pub struct Current {
    job: NodeId,
    targets: BTreeMap<NodeId, TargetTallies>,
    loose_inputs: Tally<NodeId>,
    /// The inputs of runs that go through the job.
    funnelled: Tally<NodeId>,
}

#[derive(Default)]
struct TargetTallies {
    mentions: Tally<()>,
    sources: Tally<NodeId>,
    columns: Tally<ColumnSource<NodeId>>,
}

/// Collects items, each with the time it was last seen, until a settled run has had its say.
struct Tally<T> {
    items: BTreeMap<T, Timestamp>,
    is_closed: bool,
}

impl<T> Default for Tally<T> {
    fn default() -> Self {
        Self { items: BTreeMap::new(), is_closed: false }
    }
}

impl<T: Ord> Tally<T> {
    /// Says whether the run still had a say.
    fn hear(&mut self, items: Option<impl IntoIterator<Item = T>>, at: Timestamp, is_settled: bool) -> bool {
        let Some(items) = items.filter(|_| !self.is_closed) else { return false };
        for item in items {
            self.items.entry(item).or_insert(at);
        }
        self.is_closed = is_settled;
        true
    }
}

impl Current {
    pub fn new(job: NodeId) -> Self {
        Self { job, targets: BTreeMap::new(), loose_inputs: Tally::default(), funnelled: Tally::default() }
    }

    /// Says whether this run shapes the result.
    pub fn hear(&mut self, account: Account, at: Timestamp, is_settled: bool) -> bool {
        let loose = (!account.inputs.is_empty()).then_some(account.loose_inputs);
        let mut matters = self.loose_inputs.hear(loose, at, is_settled);
        let mut gave_sources = false;
        for (node, target) in account.targets {
            let tallies = self.targets.entry(node).or_default();
            gave_sources |= tallies.sources.hear(target.sources, at, is_settled);
            matters |= tallies.mentions.hear(Some([()]), at, is_settled);
            matters |= tallies.columns.hear(target.columns, at, is_settled);
        }
        self.funnelled.hear((account.through_job && gave_sources).then_some(account.inputs), at, false);
        matters || gave_sources
    }

    pub fn into_edges(self) -> BTreeMap<Ends, Sighting> {
        let sighting = |at| Sighting { at, ..Sighting::default() };
        let mut edges = BTreeMap::new();
        for (target, TargetTallies { mentions, sources, columns }) in self.targets {
            if sources.items.is_empty() && target != self.job {
                edges.extend(mentions.items.into_values().map(|at| ((self.job, target), sighting(at))));
            }
            edges.extend(sources.items.into_iter().map(|(source, at)| ((source, target), sighting(at))));
            // Column lineage outlives the run that gave it, for as long as its edge does.
            for column in columns.items.into_keys() {
                if let Some(edge) = edges.get_mut(&(column.source, target)) {
                    edge.columns.insert(column);
                }
            }
        }
        // A run that names its inputs before its outputs must not attach them to the job anew each night.
        let feeding: BTreeSet<NodeId> = edges.keys().map(|&(source, _)| source).collect();
        let loose = self.loose_inputs.items.into_iter().filter(|(input, _)| !feeding.contains(input));
        for (input, at) in self.funnelled.items.into_iter().chain(loose) {
            edges.entry((input, self.job)).or_insert_with(|| sighting(at));
        }
        edges
    }
}
