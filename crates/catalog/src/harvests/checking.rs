//! Compares proposed files with the catalog, and stores nothing.

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{
    Result,
    facts::{Column, SqlText},
    harvest::{Break, Breakage, CheckReport, Description, Item, Reading},
    naming::{Name, Reference, System, column_key},
    observation::{ColumnSource, Slot},
};
use foldhash::HashMap;

use super::{
    StoredSource,
    said::{self, NOW, Said},
    types, writer_of,
};
use crate::{Catalog, Viewer, reading::Place};

/// A reading, laid over the nodes that it would change.
struct Proposal {
    reading: Reading,
    /// By slot.
    nodes: Vec<Option<NodeId>>,
    described: BTreeMap<NodeId, Slot>,
    removed: BTreeSet<NodeId>,
}

/// A change to a node, or to one of its columns.
type Candidate = (NodeId, Option<String>, Break);

impl Catalog {
    /// With `is_whole`, the reading stands for all of the source, so that what it lacks is dropped.
    pub async fn check(
        &self,
        viewer: &Viewer,
        source: StoredSource,
        reading: Reading,
        is_whole: bool,
    ) -> Result<CheckReport> {
        let viewer = viewer.clone();
        self.apart(async move |catalog| {
            let writer = writer_of(&source.name);
            let items = said::items(catalog.reader(), writer, NOW).await?;
            let proposal = catalog.lay_over(&viewer, &source, reading, &items, is_whole);
            let unread = proposal.reading.unread.iter().map(ToString::to_string).collect();
            let mut report =
                CheckReport { compared: proposal.described.len() as u64, unread, ..CheckReport::default() };
            let (mut candidates, uncompared) = catalog.candidates(&viewer, writer, &proposal, is_whole).await?;
            candidates.extend(proposal.removed.iter().map(|&node| (node, None, Break::Dropped)));
            report.uncompared = catalog.see(&viewer, None, |sight| sight.links(uncompared));
            for (node, column, change) in candidates {
                let start = column.as_deref().map_or(Place::whole(node), |name| Place::column(node, name));
                // dbt points a renamed model's readers at its new name.
                let is_followed = column.is_none() && change != Break::Dropped;
                let still_reads = |reader| match proposal.described.get(&reader) {
                    Some(&slot) => !is_followed && proposal.reads(slot, node, column.as_deref()),
                    None => !proposal.removed.contains(&reader),
                };
                let downstream = catalog.downstream(&viewer, None, start, still_reads).await?;
                let unused = column.as_deref().filter(|_| downstream.total == 0);
                let stumbles = unused.map_or_default(|column| proposal.stumbles_over(node, column));
                if !stumbles.is_empty() {
                    report.unread.extend(stumbles);
                    continue;
                }
                let node = catalog.see(&viewer, None, |sight| sight.node(node).link.clone());
                let list = if downstream.total > 0 { &mut report.breaking } else { &mut report.harmless };
                list.push(Breakage { node, column, change, downstream });
            }
            for list in [&mut report.breaking, &mut report.harmless] {
                list.sort_by(|a, b| a.node.name.cmp(&b.node.name));
            }
            Ok(report)
        })
        .await
    }

    /// What has a key is matched by that, since CI builds into schemas of its own.
    fn lay_over(
        &self,
        viewer: &Viewer,
        source: &StoredSource,
        reading: Reading,
        items: &BTreeMap<NodeId, Item>,
        is_whole: bool,
    ) -> Proposal {
        let by_key: HashMap<&String, NodeId> =
            items.iter().filter_map(|(&node, item)| Some((item.key.as_ref()?, node))).collect();
        self.see(viewer, None, |sight| {
            let by_name = |name: &Name| match name {
                Name::Dataset { system: System::Connection { name, .. }, path } => {
                    sight.find_name(&sight.memory.connections.named(name)?.reference(path.clone()))
                }
                _ => None,
            };
            let (mut nodes, mut described) = (Vec::new(), BTreeMap::new());
            for (slot, report) in reading.nodes.iter() {
                let item = Description::of(report).item;
                let node = item.and_then(|item| by_key.get(item.key.as_ref()?).copied()).or_else(|| by_name(&report.name));
                let node = node.and_then(|node| sight.visible(node)).filter(|&node| sight.is_present(node));
                described.extend(node.filter(|_| item.is_some()).map(|node| (node, slot)));
                nodes.push(node);
            }
            let is_looked_for = |node: NodeId| matches!(sight.node(node).reference(), Reference::Dataset { path, .. } if source.settings.patterns.admits(path.segments()));
            let missing = items.iter().filter(|&(&node, item)| is_whole && !item.is_within(&reading.unread) && is_looked_for(node));
            let missing = missing.filter_map(|(&node, _)| sight.visible(node));
            let dropped = reading.dropped.iter().filter_map(|slot| nodes[slot.index()]);
            let removed = missing.chain(dropped).filter(|node| !described.contains_key(node)).collect();
            Proposal { nodes, described, removed, reading }
        })
    }

    /// The changes to the nodes that stay, and those of them whose new columns are not known.
    async fn candidates(
        &self,
        viewer: &Viewer,
        writer: i64,
        proposal: &Proposal,
        is_whole: bool,
    ) -> Result<(Vec<Candidate>, Vec<NodeId>)> {
        let nodes = Vec::from_iter(proposal.described.keys().copied());
        let names: Vec<Vec<NodeId>> =
            self.see(viewer, None, |sight| nodes.iter().map(|node| sight.names(node).to_vec()).collect());
        let sayings = said::load(self.reader(), &[writer], &names.concat(), NOW).await?;
        let (mut candidates, mut uncompared, nothing) = (Vec::new(), Vec::new(), Said::default());
        for ((&node, names), profile) in nodes.iter().zip(names).zip(self.profiles(&nodes, None).await?) {
            let slot = proposal.described[&node];
            let (report, said) =
                (&proposal.reading.nodes[slot], names.iter().find_map(|&name| sayings.get(&(writer, name))));
            let said = said.unwrap_or(&nothing);
            let (own, new) = (Description::new(said.facts.iter().map(|fact| &fact.what)), Description::of(report));
            let name = self.see(viewer, None, |sight| sight.node(node).link.name.clone());
            if let Name::Dataset { path, .. } = &report.name
                && new.item.is_some_and(|item| item.key.is_some())
                && !path.last().eq_ignore_ascii_case(&name)
            {
                candidates.push((node, None, Break::Renamed { to: path.last().to_owned() }));
            }
            let is_reported = !is_whole || own.columns.is_empty();
            let old = if own.columns.is_empty() { profile.columns } else { own.columns };
            if new.columns.is_empty() {
                uncompared
                    .extend((!old.is_empty() && new.sql.is_some_and(|sql| !sql.problems.is_empty())).then_some(node));
                continue;
            }
            let old_edges = self.see(viewer, None, |sight| {
                feeds(said.columns.iter().map(|edge| &edge.what), |node| sight.visible(node))
            });
            let new_edges = proposal.reading.into.get(&slot).into_iter().flat_map(|sources| &sources.columns);
            let new_edges = feeds(new_edges, |slot| proposal.nodes[slot.index()]);
            let breaks = column_breaks((&old, &old_edges), (&new.columns, &new_edges), is_reported);
            candidates.extend(breaks.into_iter().map(|(column, change)| (node, Some(column), change)));
        }
        Ok((candidates, uncompared))
    }
}

impl Proposal {
    /// The problems of items that name a lost column where no edge shows it, as in a new view or an unused CTE.
    fn stumbles_over(&self, node: NodeId, column: &str) -> Vec<String> {
        let (is_node, key) = (|slot: &Slot| self.nodes[slot.index()] == Some(node), column_key(column));
        let readers =
            self.reading.into.iter().filter(|(slot, sources)| is_node(slot) || sources.nodes.iter().any(is_node));
        let mut stumbles = Vec::new();
        for report in readers.map(|(&slot, _)| &self.reading.nodes[slot]) {
            let problems = Description::of(report).sql.into_iter().flat_map(|sql| &sql.problems);
            let naming_it = problems.filter(|problem| is_word_in(&key, &problem.to_lowercase()));
            stumbles.extend(naming_it.map(|problem| format!("{}: {problem}", report.name)));
        }
        stumbles
    }

    /// Whether the proposed form of an item still uses a node, or one of its columns.
    fn reads(&self, reader: Slot, node: NodeId, column: Option<&str>) -> bool {
        let is_node = |slot: &Slot| self.nodes[slot.index()] == Some(node);
        let Some(sources) = self.reading.into.get(&reader).filter(|sources| sources.nodes.iter().any(is_node)) else {
            return false;
        };
        let Some(key) = column.map(column_key) else { return true };
        let used: Vec<_> = sources.columns.iter().filter(|edge| is_node(&edge.source)).collect();
        // A name that is no longer there gives no edge, only a problem.
        let Some(SqlText { problems, .. }) = Description::of(&self.reading.nodes[reader]).sql else { return true };
        let names_it = |problem: &String| is_word_in(&key, &problem.to_lowercase());
        used.iter().any(|edge| column_key(&edge.source_column) == key)
            || problems.iter().any(names_it)
            || used.is_empty() && !problems.is_empty()
    }
}

fn is_word_in(word: &str, text: &str) -> bool {
    let is_part = |letter: Option<char>| letter.is_some_and(|letter| letter.is_alphanumeric() || letter == '_');
    // What precedes the first colon is only the place.
    let text = text.split_once(": ").map_or(text, |(_, message)| message);
    text.match_indices(word)
        .any(|(at, _)| !is_part(text[..at].chars().next_back()) && !is_part(text[at + word.len()..].chars().next()))
}

/// What each column is made from, by its key.
type Feeds = HashMap<String, BTreeSet<(Option<NodeId>, String, &'static str)>>;

fn feeds<'e, N: Copy + 'e>(
    edges: impl Iterator<Item = &'e ColumnSource<N>>,
    node_of: impl Fn(N) -> Option<NodeId>,
) -> Feeds {
    let mut feeds = Feeds::default();
    for (edge, target) in edges.filter_map(|edge| Some((edge, edge.target_column.as_ref()?))) {
        feeds.entry(column_key(target)).or_default().insert((
            node_of(edge.source),
            column_key(&edge.source_column),
            edge.how.into(),
        ));
    }
    feeds
}

/// A column was renamed if a new one is made from the same, or where nothing is known of that, has its place and type.
fn column_breaks(
    (old, old_feeds): (&[Column], &Feeds),
    (new, new_feeds): (&[Column], &Feeds),
    is_reported: bool,
) -> Vec<(String, Break)> {
    let keyed = |columns: &[Column]| -> HashMap<String, usize> {
        columns.iter().map(|column| column_key(&column.name)).zip(0..).collect()
    };
    let (had, has) = (keyed(old), keyed(new));
    let mut added: Vec<usize> =
        (0..new.len()).filter(|&place| !had.contains_key(&column_key(&new[place].name))).collect();
    let retyped = |old: &Column, new: &Column| {
        let (old, new) = (old.data_type.clone()?, new.data_type.clone()?);
        (!types::is_same(&old, &new, is_reported)).then_some(Break::Retyped { old, new })
    };
    let mut breaks = Vec::new();
    for (place, column) in old.iter().enumerate() {
        let key = column_key(&column.name);
        let is_successor = |&other: &usize| match (old_feeds.get(&key), new_feeds.get(&column_key(&new[other].name))) {
            (Some(before), Some(after)) => before == after,
            _ => other == place && retyped(column, &new[other]).is_none(),
        };
        let change = match (has.get(&key), added.iter().position(is_successor)) {
            (Some(&kept), _) => retyped(column, &new[kept]),
            (None, Some(successor)) => Some(Break::Renamed { to: new[added.remove(successor)].name.clone() }),
            (None, None) => Some(Break::Dropped),
        };
        breaks.extend(change.map(|change| (column.name.clone(), change)));
    }
    breaks
}
