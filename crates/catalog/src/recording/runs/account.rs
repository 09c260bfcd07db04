//! What one run says about edges.

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{
    Timestamp,
    limits::JOB_PAIRS,
    observation::{ColumnSource, Lifecycle},
};

use super::record::Flow;
use crate::draft::Draft;

#[derive(Default, PartialEq)]
pub struct Account {
    pub inputs: BTreeSet<NodeId>,
    /// Inputs that feed no output, and so attach to the job.
    pub loose_inputs: BTreeSet<NodeId>,
    /// There are too many pairs to store, so inputs feed the job and the job feeds the outputs.
    pub through_job: bool,
    pub targets: BTreeMap<NodeId, Target>,
}

/// None where the run does not say.
#[derive(Default, PartialEq)]
pub struct Target {
    pub sources: Option<BTreeSet<NodeId>>,
    pub columns: Option<BTreeSet<ColumnSource<NodeId>>>,
}

impl Account {
    pub fn new(job: NodeId, mut flow: Flow) -> Self {
        set_aside_drops_and_renames(&mut flow);
        if flow.explicit.is_empty() { Self::paired(job, flow) } else { Self::explicit(job, flow) }
    }

    /// Every input feeds every output.
    fn paired(job: NodeId, flow: Flow) -> Self {
        let through_job = flow.inputs.len() * flow.outputs.len() > JOB_PAIRS;
        let target = |columns: Option<BTreeSet<ColumnSource<NodeId>>>| {
            let mut sources = if through_job { BTreeSet::from([job]) } else { flow.inputs.clone() };
            sources.extend(columns.iter().flatten().map(|column| column.source));
            Target { sources: Some(sources).filter(|sources| !sources.is_empty()), columns }
        };
        let targets =
            flow.outputs.iter().map(|(&node, output)| (node, target(output.column_sources().cloned()))).collect();
        let loose_inputs = if flow.outputs.is_empty() { flow.inputs.clone() } else { BTreeSet::new() };
        Self { inputs: flow.inputs, loose_inputs, through_job, targets }
    }

    /// Only what is spelt out holds. Whatever it leaves out attaches to the job.
    fn explicit(job: NodeId, mut flow: Flow) -> Self {
        for &output in flow.outputs.keys() {
            flow.explicit.entry(output).or_default();
        }
        let mut account = Self { loose_inputs: flow.inputs.clone(), inputs: flow.inputs, ..Self::default() };
        for (node, stated) in flow.explicit {
            let mut sources = stated.nodes;
            sources.extend(stated.columns.iter().map(|column| column.source));
            account.loose_inputs.retain(|input| !sources.contains(input));
            if sources.is_empty() && node != job {
                sources.insert(job);
            }
            let from_facet = || flow.outputs.get(&node)?.column_sources().cloned();
            let columns = Some(stated.columns).filter(|columns| !columns.is_empty()).or_else(from_facet);
            account.targets.insert(node, Target { sources: Some(sources), columns });
        }
        account
    }

    /// The account under today's names: renames since `at` carry edges along, and drops end those into the dropped.
    /// Every retired name that it passes is added to `passed`.
    pub fn brought_forward(self, draft: &Draft, at: Timestamp, passed: &mut BTreeSet<NodeId>) -> Self {
        let mut fate = |node| fate(draft, node, at, passed);
        let mut forward = Self { through_job: self.through_job, ..Self::default() };
        forward.inputs = self.inputs.into_iter().map(|input| fate(input).0).collect();
        forward.loose_inputs = self.loose_inputs.into_iter().map(|input| fate(input).0).collect();
        for (node, Target { sources, columns }) in self.targets {
            let (node, false) = fate(node) else { continue };
            let target = forward.targets.entry(node).or_default();
            if let Some(sources) = sources {
                target.sources.get_or_insert_default().extend(sources.into_iter().map(|source| fate(source).0));
            }
            if let Some(columns) = columns {
                let renamed =
                    columns.into_iter().map(|column| ColumnSource { source: fate(column.source).0, ..column });
                target.columns.get_or_insert_default().extend(renamed);
            }
        }
        forward
    }
}

/// Dropping or renaming a table is not making it from anything.
fn set_aside_drops_and_renames(flow: &mut Flow) {
    for (node, output) in &flow.outputs {
        match output.lifecycle() {
            Lifecycle::Dropped => flow.inputs.remove(node),
            Lifecycle::RenamedFrom(old) => flow.inputs.remove(&old),
            Lifecycle::Exists => false,
        };
    }
    let has_inputs = !flow.inputs.is_empty();
    flow.outputs.retain(|_, output| match output.lifecycle() {
        Lifecycle::Dropped => false,
        Lifecycle::RenamedFrom(_) => has_inputs,
        Lifecycle::Exists => true,
    });
}

/// What the dataset that had this name at `from` is called now, and whether it has been dropped.
fn fate(draft: &Draft, mut node: NodeId, mut from: Timestamp, passed: &mut BTreeSet<NodeId>) -> (NodeId, bool) {
    while let Some(retirement) = draft.next_retirement(node, from) {
        passed.insert(node);
        let Some(successor) = retirement.successor else { return (node, true) };
        // Strictly later, so that two tables that swap names each move once.
        (node, from) = (successor, Timestamp(retirement.at.0 + 1));
    }
    (node, false)
}
