//! All that was reported of one run. Merging two records is commutative and idempotent, so events may come in any order
//! and any number of times.

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{
    Timestamp,
    facts::Column,
    observation::{self, ColumnSource, Lifecycle, RunReport, Slot, Sources},
    run::RunState,
};
use serde::{Deserialize, Serialize};

use crate::{fault, memory::Outcome};

/// The id under which a node's declaration is kept among its runs. No real run has it.
pub const DECLARATION: &str = "";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunRecord {
    pub last_event_at: Timestamp,
    #[serde(skip_serializing_if = "is_default")]
    pub started_at: Option<Timestamp>,
    /// Its latest word of still running.
    #[serde(skip_serializing_if = "is_default")]
    running_at: Option<Timestamp>,
    /// The earliest ending is final.
    #[serde(skip_serializing_if = "is_default")]
    pub ending: Option<(Timestamp, RunState)>,
    #[serde(skip_serializing_if = "is_default")]
    continuous: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub parent_run: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub error: Option<Stamped<String>>,
    #[serde(skip_serializing_if = "is_default")]
    pub facets: BTreeMap<String, Stamped<serde_json::Value>>,
    /// The union of its events.
    #[serde(skip_serializing_if = "is_default")]
    gathered: Flow,
    /// The latest of its events that each tell all.
    #[serde(skip_serializing_if = "is_default")]
    window: Option<Stamped<Flow>>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Flow {
    pub inputs: BTreeSet<NodeId>,
    pub outputs: BTreeMap<NodeId, Output>,
    #[serde(skip_serializing_if = "is_default")]
    pub explicit: BTreeMap<NodeId, Sources<NodeId>>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Output {
    #[serde(skip_serializing_if = "is_default")]
    pub columns: Option<Stamped<Vec<Column>>>,
    #[serde(skip_serializing_if = "is_default")]
    stated_sources: Option<Stamped<BTreeSet<ColumnSource<NodeId>>>>,
    #[serde(skip_serializing_if = "is_default")]
    inferred_sources: Option<Stamped<BTreeSet<ColumnSource<NodeId>>>>,
    #[serde(skip_serializing_if = "is_default")]
    lifecycle: Option<Stamped<Lifecycle<NodeId>>>,
    #[serde(skip_serializing_if = "is_default")]
    pub other_names: BTreeSet<NodeId>,
}

/// A value that replaces older ones whole.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Stamped<T> {
    stamp: Stamp,
    pub value: T,
}

/// An event's time, then how far along its run was.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Stamp(Timestamp, u8);

/// How much weight a run's lineage has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Failed,
    UnderWay(Timestamp),
    /// It wrote what it says: it succeeded, or it streams.
    Settled(Timestamp),
}

impl Standing {
    /// The time by which the run is ranked among the others, unless it failed.
    pub fn at(self) -> Option<Timestamp> {
        match self {
            Self::Failed => None,
            Self::UnderWay(at) | Self::Settled(at) => Some(at),
        }
    }
}

impl RunRecord {
    pub fn reported(at: Timestamp, run: RunReport, id: impl Fn(Slot) -> NodeId + Copy) -> (String, Self) {
        let stamp = Stamp(at, u8::from(run.state == RunState::Running) + 2 * u8::from(run.state.is_final()));
        let flow = Flow::new(run.flow, stamp, id);
        let (gathered, window) =
            if run.snapshot && !flow.is_empty() { (Flow::default(), Some(stamp.on(flow))) } else { (flow, None) };
        let record = Self {
            last_event_at: at,
            started_at: (run.state == RunState::Started).then_some(at),
            running_at: (run.state == RunState::Running).then_some(at),
            ending: run.state.is_final().then_some((at, run.state)),
            continuous: run.continuous,
            parent_run: run.parent_run,
            error: run.error.map(|error| stamp.on(error)),
            facets: run.facets.into_iter().map(|(name, facet)| (name, stamp.on(facet))).collect(),
            gathered,
            window,
        };
        (run.id, record)
    }

    pub fn declared(at: Timestamp, flow: observation::Flow, id: impl Fn(Slot) -> NodeId + Copy) -> (String, Self) {
        let stamp = Stamp(at, 0);
        // It weighs what a stream does that has just reported its latest window.
        let window = Some(stamp.on(Flow::new(flow, stamp, id)));
        (
            DECLARATION.to_owned(),
            Self { last_event_at: at, running_at: Some(at), continuous: true, window, ..Self::default() },
        )
    }

    pub fn merge(&mut self, other: Self) {
        self.last_event_at = self.last_event_at.max(other.last_event_at);
        self.started_at = self.started_at.into_iter().chain(other.started_at).min();
        self.running_at = self.running_at.max(other.running_at);
        self.ending = self.ending.into_iter().chain(other.ending).min();
        self.continuous |= other.continuous;
        self.parent_run = self.parent_run.take().max(other.parent_run);
        keep_newer(&mut self.error, other.error, greater);
        for (name, facet) in other.facets {
            let mut kept = self.facets.remove(&name);
            keep_newer(&mut kept, Some(facet), greater);
            self.facets.extend(kept.map(|facet| (name, facet)));
        }
        self.gathered.merge(other.gathered);
        keep_newer(&mut self.window, other.window, Flow::merge);
    }

    pub fn flow(&self) -> Flow {
        let mut flow = self.gathered.clone();
        if let Some(window) = &self.window {
            flow.merge(window.value.clone());
        }
        flow
    }

    pub fn state(&self) -> RunState {
        match (self.ending, self.running_at, self.started_at) {
            (Some((_, state)), ..) => state,
            (None, Some(_), _) => RunState::Running,
            (None, None, Some(_)) => RunState::Started,
            (None, None, None) => RunState::Unknown,
        }
    }

    /// What it shows of its job's health. A stream shows that as it goes, and a run that was stopped shows nothing.
    pub fn outcome(&self) -> Option<Outcome> {
        match (self.ending, self.standing()) {
            (Some((at, RunState::Failed)), _) => Some(Outcome { at, failed: true }),
            (_, Standing::Settled(at)) => Some(Outcome { at, failed: false }),
            _ => None,
        }
    }

    pub fn standing(&self) -> Standing {
        match (self.ending, self.running_at.filter(|_| self.continuous)) {
            (Some((at, RunState::Succeeded)), _) => Standing::Settled(at),
            // What a stream has written stays written, however it ends.
            (Some((ended, _)), Some(running)) => Standing::Settled(running.min(ended)),
            (None, Some(running)) => Standing::Settled(running),
            (Some(_), None) => Standing::Failed,
            (None, None) => Standing::UnderWay(self.last_event_at),
        }
    }
}

impl Flow {
    fn new(flow: observation::Flow, stamp: Stamp, id: impl Fn(Slot) -> NodeId + Copy) -> Self {
        let mut resolved = Self { inputs: flow.inputs.into_iter().map(id).collect(), ..Self::default() };
        // Two slots may be two spellings of one node.
        for (slot, output) in flow.outputs {
            let sources =
                output.column_sources.map(|all| stamp.on(all.into_iter().map(|column| column.map(id)).collect()));
            let (inferred_sources, stated_sources) = if output.inferred { (sources, None) } else { (None, sources) };
            resolved.outputs.entry(id(slot)).or_default().merge(Output {
                columns: output.columns.map(|columns| stamp.on(columns)),
                stated_sources,
                inferred_sources,
                lifecycle: output.lifecycle.map(|lifecycle| stamp.on(lifecycle.map(id))),
                other_names: output.other_names.into_iter().map(id).collect(),
            });
        }
        for (slot, sources) in flow.explicit {
            resolved.explicit.entry(id(slot)).or_default().absorb(sources.map(id));
        }
        resolved
    }

    pub fn is_empty(&self) -> bool {
        is_default(self)
    }

    fn merge(&mut self, other: Self) {
        self.inputs.extend(other.inputs);
        other.outputs.into_iter().for_each(|(node, output)| self.outputs.entry(node).or_default().merge(output));
        other.explicit.into_iter().for_each(|(node, sources)| self.explicit.entry(node).or_default().absorb(sources));
    }
}

impl Output {
    pub fn column_sources(&self) -> Option<&BTreeSet<ColumnSource<NodeId>>> {
        self.stated_sources.as_ref().or(self.inferred_sources.as_ref()).map(|sources| &sources.value)
    }

    pub fn lifecycle(&self) -> Lifecycle<NodeId> {
        self.lifecycle.as_ref().map_or(Lifecycle::Exists, |lifecycle| lifecycle.value)
    }

    fn merge(&mut self, other: Self) {
        keep_newer(&mut self.columns, other.columns, greater);
        keep_newer(&mut self.stated_sources, other.stated_sources, BTreeSet::extend);
        keep_newer(&mut self.inferred_sources, other.inferred_sources, BTreeSet::extend);
        keep_newer(&mut self.lifecycle, other.lifecycle, greater);
        self.other_names.extend(other.other_names);
    }
}

impl Stamp {
    fn on<T>(self, value: T) -> Stamped<T> {
        Stamped { stamp: self, value }
    }
}

/// `settle_tie` must not care which of two values came first.
fn keep_newer<T>(kept: &mut Option<Stamped<T>>, other: Option<Stamped<T>>, settle_tie: impl FnOnce(&mut T, T)) {
    match (kept, other) {
        (Some(kept), Some(other)) if kept.stamp == other.stamp => settle_tie(&mut kept.value, other.value),
        (kept, Some(other)) if kept.as_ref().is_none_or(|kept| kept.stamp < other.stamp) => *kept = Some(other),
        _ => {}
    }
}

fn greater<T: Serialize>(kept: &mut T, other: T) {
    if fault::to_json(kept) < fault::to_json(&other) {
        *kept = other;
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
