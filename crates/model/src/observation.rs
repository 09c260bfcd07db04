//! The one form in which every source reports to the catalog.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::{
    NodeKind, Timestamp,
    facts::{Authority, Column, Fact},
    lineage::{Derivation, WriterKind},
    naming::Name,
    run::RunState,
};

/// What one writer saw at one time. It is recorded whole or not at all.
#[derive(Clone, Debug)]
pub struct Observation {
    pub writer: Writer,
    /// By the source's clock.
    pub at: Timestamp,
    /// Every node that it touches. All else points here, so nothing escapes the access check.
    pub nodes: Nodes,
    pub lineage: Lineage,
}

#[derive(Clone, Debug)]
pub struct Writer {
    pub kind: WriterKind,
    pub identity: WriterIdentity,
}

#[derive(Clone, Debug)]
pub enum WriterIdentity {
    /// A job, or a dataset that declares its own sources.
    Node(Slot),
    /// A node as this kind of source tells of it, apart from its runs and from what other kinds say in its name.
    Account(Slot),
    /// `key` tells it from other writers of its kind, and `reference` is what readers see.
    Named { key: String, reference: String },
}

/// A node's place in [`Nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Slot(usize);

impl Slot {
    pub fn index(self) -> usize {
        self.0
    }
}

#[derive(Clone, Debug, Default)]
pub struct Nodes {
    reports: Vec<NodeReport>,
    slots: HashMap<Name, Slot>,
}

impl Nodes {
    /// Adds a node, or finds it if it was named before.
    pub fn slot(&mut self, name: Name) -> Slot {
        *self.slots.entry(name).or_insert_with_key(|name| {
            self.reports.push(NodeReport::new(name.clone()));
            Slot(self.reports.len() - 1)
        })
    }

    /// In the order of their slots.
    pub fn reports(&self) -> &[NodeReport] {
        &self.reports
    }

    pub fn iter(&self) -> impl Iterator<Item = (Slot, &NodeReport)> {
        (0..).map(Slot).zip(&self.reports)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Slot, &mut NodeReport)> {
        (0..).map(Slot).zip(&mut self.reports)
    }

    pub fn into_reports(self) -> Vec<NodeReport> {
        self.reports
    }
}

impl std::ops::Index<Slot> for Nodes {
    type Output = NodeReport;

    fn index(&self, slot: Slot) -> &NodeReport {
        &self.reports[slot.0]
    }
}

impl std::ops::IndexMut<Slot> for Nodes {
    fn index_mut(&mut self, slot: Slot) -> &mut NodeReport {
        &mut self.reports[slot.0]
    }
}

#[derive(Clone, Debug)]
pub struct NodeReport {
    pub name: Name,
    /// Only when the source says; otherwise the platform's usual kind holds.
    pub kind: Option<NodeKind>,
    /// What people call it, where its name is only an id.
    pub title: Option<String>,
    pub facts: Vec<(Authority, Fact)>,
    /// Other names of the same dataset.
    pub same_as: Vec<Slot>,
    /// The job that this one runs under.
    pub parent: Option<Slot>,
    /// All that a group holds, a test checks or a relationship joins. None says nothing.
    pub members: Option<Vec<Slot>>,
    /// What has become of it. A run's outputs have their own, which waits for the run to succeed.
    pub lifecycle: Option<Lifecycle<Slot>>,
    pub rework: Option<Rework>,
}

/// How a SQL statement made some of a table's columns from those that it had.
#[derive(Clone, Debug)]
pub struct Rework {
    pub steps: Vec<ColumnSource<()>>,
    /// Nothing else is left of the old columns.
    pub is_whole: bool,
}

impl NodeReport {
    fn new(name: Name) -> Self {
        let (kind, title, facts, same_as, parent, members, lifecycle, rework) = Default::default();
        Self { name, kind, title, facts, same_as, parent, members, lifecycle, rework }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lifecycle<N> {
    Exists,
    Dropped,
    RenamedFrom(N),
}

impl<N> Lifecycle<N> {
    pub fn map<M>(self, convert: impl Fn(N) -> M) -> Lifecycle<M> {
        match self {
            Self::Exists => Lifecycle::Exists,
            Self::Dropped => Lifecycle::Dropped,
            Self::RenamedFrom(old) => Lifecycle::RenamedFrom(convert(old)),
        }
    }
}

/// What an observation says about edges.
#[derive(Clone, Debug)]
pub enum Lineage {
    Silent,
    /// Edges as they stand now, by target.
    Edges {
        into: BTreeMap<Slot, Sources<Slot>>,
        replaces: Scope,
    },
    /// That data flowed along an edge so many more times.
    Calls {
        source: Slot,
        target: Slot,
        count: u64,
    },
    /// What the writing node declares. It replaces an older declaration, whichever arrives first.
    Declared(Flow),
    /// News of one run of the writing node.
    Run(RunReport),
}

/// Which of the writer's earlier claims end unless they are stated again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Nothing,
    /// Its edges into the targets that it names. A SQL statement ends those of every other statement too.
    Targets,
    /// All its edges and facts.
    Everything,
}

/// What one node was made from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sources<N: Ord> {
    pub nodes: BTreeSet<N>,
    /// Each of these implies an edge from its source too.
    pub columns: BTreeSet<ColumnSource<N>>,
}

impl<N: Ord> Default for Sources<N> {
    fn default() -> Self {
        Self { nodes: BTreeSet::new(), columns: BTreeSet::new() }
    }
}

impl<N: Ord> Sources<N> {
    pub fn map<M: Ord>(self, convert: impl Fn(N) -> M) -> Sources<M> {
        Sources {
            nodes: self.nodes.into_iter().map(&convert).collect(),
            columns: self.columns.into_iter().map(|column| column.map(&convert)).collect(),
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.nodes.extend(other.nodes);
        self.columns.extend(other.columns);
    }
}

/// A column edge, seen from its target.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ColumnSource<N> {
    pub source: N,
    pub source_column: String,
    /// None for indirect influence, which bears on the whole target.
    pub target_column: Option<String>,
    pub how: Derivation,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expression: Option<String>,
}

impl<N> ColumnSource<N> {
    pub fn map<M>(self, convert: impl Fn(N) -> M) -> ColumnSource<M> {
        let Self { source, source_column, target_column, how, expression } = self;
        ColumnSource { source: convert(source), source_column, target_column, how, expression }
    }
}

/// What a job reads and writes.
#[derive(Clone, Debug, Default)]
pub struct Flow {
    pub inputs: BTreeSet<Slot>,
    pub outputs: BTreeMap<Slot, Output>,
    /// Lineage spelt out by target. With any, inputs are not paired with outputs.
    pub explicit: BTreeMap<Slot, Sources<Slot>>,
}

/// What holds of an output once its run has succeeded. None says nothing.
#[derive(Clone, Debug, Default)]
pub struct Output {
    pub columns: Option<Vec<Column>>,
    pub column_sources: Option<BTreeSet<ColumnSource<Slot>>>,
    /// The column sources were worked out from SQL, so any that the run states itself outrank them.
    pub inferred: bool,
    pub lifecycle: Option<Lifecycle<Slot>>,
    /// The further names that the run knows it by.
    pub other_names: BTreeSet<Slot>,
}

impl Output {
    /// Adds a second mention of the same output, whose statements win.
    pub fn absorb(&mut self, later: Self) {
        self.columns = later.columns.or(self.columns.take());
        self.column_sources = later.column_sources.or(self.column_sources.take());
        self.lifecycle = later.lifecycle.or(self.lifecycle);
        self.other_names.extend(later.other_names);
    }
}

#[derive(Clone, Debug)]
pub struct RunReport {
    pub id: String,
    pub state: RunState,
    /// The job streams or serves, so a run writes without ever finishing.
    pub continuous: bool,
    /// The flow describes one window in full, and replaces the run's earlier windows.
    pub snapshot: bool,
    pub parent_run: Option<String>,
    pub error: Option<String>,
    pub facets: BTreeMap<String, serde_json::Value>,
    pub flow: Flow,
}
