//! The rows of an impact, as numbers until a page of them is wanted.

use std::{cmp::Reverse, collections::BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{
    Text, Timestamp,
    impact::{Found, Impact, ImpactRow, OwnerToTell, Tally},
    limits::PATH_STEPS,
    lineage::Effect,
};
use foldhash::{HashMap, HashSet};

use crate::reading::{ColumnName, Sieve, Sight, Spread};

pub struct Findings {
    pub as_of: Option<Timestamp>,
    pub owners: HashMap<NodeId, Vec<Text>>,
    spread: Spread,
    rows: Vec<Row>,
    found: Found,
}

struct Row {
    node: NodeId,
    column: Option<ColumnName>,
    effect: Effect,
    hops: u32,
    /// The step of the spread that leads to it.
    from: usize,
    job: Option<NodeId>,
}

impl Findings {
    /// Lists each node or column once, by the surest way to it, and among those the shortest.
    pub fn new(spread: Spread, as_of: Option<Timestamp>, with_jobs: bool) -> Self {
        let reached = spread.steps.iter().filter_map(|step| {
            let ((from, job), place) = (step.from?, step.place.clone());
            Some(Row { node: place.node, column: place.column, effect: place.effect, hops: step.hops, from, job })
        });
        let jobs = spread.jobs.iter().filter(|_| with_jobs).map(|hop| {
            let (effect, hops) = (spread.steps[hop.far].place.effect, spread.steps[hop.near].hops + 1);
            Row { node: hop.job, column: None, effect, hops, from: hop.near, job: None }
        });
        let mut rows: Vec<Row> = reached.chain(jobs).collect();
        rows.sort_by_key(|row| (row.effect, row.hops));
        let starts = spread.steps.iter().take_while(|step| step.hops == 0);
        let mut listed: HashSet<_> = starts.map(|step| (step.place.node, step.place.column.clone())).collect();
        let found = Found { starts: listed.len() as u64, ..Found::default() };
        rows.retain(|row| listed.insert((row.node, row.column.clone())));
        Self { as_of, owners: HashMap::default(), spread, rows, found }
    }

    pub fn is_truncated(&self) -> bool {
        self.spread.truncated
    }

    /// Notes what there is to choose from, keeps the rows that pass, and puts them in order.
    pub fn sift(&mut self, sight: &Sight, sieve: &Sieve, hop: Option<u32>) {
        let (mut kinds, mut connections) = (BTreeSet::new(), BTreeSet::new());
        for row in &self.rows {
            kinds.insert(sight.node(row.node).link.kind);
            connections.insert(sight.connection_name(row.node));
            self.found.most_hops = self.found.most_hops.max(row.hops);
        }
        self.found.rows = self.rows.len() as u64;
        self.found.kinds = kinds.into_iter().collect();
        self.found.connections = connections.into_iter().cloned().collect();
        self.rows.retain(|row| hop.is_none_or(|hop| row.hops == hop) && sieve.passes(sight, row.node));
        self.rows.sort_by_cached_key(|row| {
            let (link, column) = (&sight.node(row.node).link, row.column.as_ref().map(|name| name.spelling.clone()));
            (row.hops, link.kind.is_process(), &*link.name, row.node, column)
        });
    }

    /// The datasets and jobs in the rows, once each.
    pub fn nodes(&self) -> Vec<NodeId> {
        let mut nodes: Vec<NodeId> = self.rows.iter().map(|row| row.node).collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    pub fn answer(&self, sight: &Sight, offset: usize, size: usize) -> Impact {
        let mut owned: HashMap<&Text, u64> = HashMap::default();
        self.owners.values().flatten().for_each(|name| *owned.entry(name).or_default() += 1);
        let mut owners: Vec<_> =
            owned.into_iter().map(|(name, nodes)| OwnerToTell { name: name.clone(), nodes }).collect();
        owners.sort_by_key(|owner| (Reverse(owner.nodes), owner.name.clone()));
        let tally = self.tally(sight);
        Impact {
            rows: self.page(sight, offset, size),
            total: self.rows.len() as u64,
            tally,
            owners,
            unowned: tally.datasets + tally.possible + tally.jobs - self.owners.len() as u64,
            found: self.found.clone(),
            truncated: self.is_truncated(),
        }
    }

    pub fn page(&self, sight: &Sight, offset: usize, size: usize) -> Vec<ImpactRow> {
        let spell_out = |row: &Row| {
            let way_back = self.spread.way_back(row.from).take(PATH_STEPS);
            let mut places: Vec<_> = way_back.map(|step| &step.place).collect();
            places.reverse();
            let names =
                places.iter().map(|place| sight.node(place.node).link.name_with(place.column_name().as_deref()));
            ImpactRow {
                link: sight.node(row.node).link.clone(),
                column: row.column.as_ref().map(|name| name.spelling.clone()),
                hops: row.hops,
                effect: row.effect,
                connection: sight.connection_name(row.node).clone(),
                owners: self.owners.get(&row.node).cloned().unwrap_or_default(),
                job: row.job.filter(|&job| job != row.node).map(|job| sight.node(job).link.clone()),
                path: places.iter().map(|place| sight.reference(place)).collect(),
                path_names: names.collect(),
            }
        };
        self.rows.iter().skip(offset).take(size).map(spell_out).collect()
    }

    fn tally(&self, sight: &Sight) -> Tally {
        let (mut tally, mut surest) = (Tally::default(), HashMap::<NodeId, Effect>::default());
        for row in &self.rows {
            tally.columns += u64::from(row.column.is_some());
            surest.entry(row.node).and_modify(|effect| *effect = row.effect.min(*effect)).or_insert(row.effect);
        }
        for (node, effect) in surest {
            *match effect {
                _ if sight.node(node).link.kind.is_process() => &mut tally.jobs,
                Effect::Possible => &mut tally.possible,
                Effect::Direct | Effect::Indirect => &mut tally.datasets,
            } += 1;
        }
        tally
    }
}
