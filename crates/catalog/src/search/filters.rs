//! Narrowing a search by kind, connection, label and lineage.

use catchment_graph::NodeId;
use catchment_model::{
    Error, NodeKind, Result,
    labels::LabelKind,
    limits::{NAMESAKES, WALK_NODES},
    lineage::Direction,
    search::SearchQuery,
};
use foldhash::HashSet;

use crate::{
    Catalog, Viewer,
    reading::{Extent, Sight},
};

const NAMES: [&str; 9] = ["kind", "connection", "owner", "tag", "term", "domain", "group", "upstream", "downstream"];

/// What a hit has to satisfy, besides the words.
#[derive(Default)]
pub struct Filters {
    kinds: Vec<NodeKind>,
    connections: Vec<String>,
    /// A hit is in each of these.
    sets: Vec<HashSet<NodeId>>,
}

/// The plain text of a search, and its filters as names and values: those given apart, and those written in the text.
pub fn separate(query: &SearchQuery) -> (String, Vec<(&'static str, String)>) {
    let SearchQuery { q, kind, connection, owner, tag, term, domain, group, upstream, downstream, .. } = query;
    let apart = NAMES.into_iter().zip([kind, connection, owner, tag, term, domain, group, upstream, downstream]);
    let mut filters: Vec<_> =
        apart.filter_map(|(name, value)| Some((name, value.clone().filter(|value| !value.is_empty())?))).collect();
    let (mut text, mut is_quoted) = (String::new(), false);
    for token in q.split(|letter: char| {
        is_quoted ^= letter == '"';
        letter.is_whitespace() && !is_quoted
    }) {
        let filter = token
            .split_once(':')
            .and_then(|(name, value)| Some((*NAMES.iter().find(|known| name.eq_ignore_ascii_case(known))?, value)));
        match filter.filter(|(_, value)| !value.is_empty()) {
            Some((name, value)) => filters
                .push((name, value.strip_prefix('"').map_or(value, |rest| rest.trim_end_matches('"')).to_owned())),
            None => text.extend([token, " "]),
        }
    }
    (text, filters)
}

impl Catalog {
    pub(super) async fn filters(&self, viewer: &Viewer, given: Vec<(&'static str, String)>) -> Result<Filters> {
        let mut filters = Filters::default();
        for (name, value) in given {
            match (name.parse::<LabelKind>(), name.parse::<Direction>()) {
                (Ok(kind), _) => filters.sets.push(self.nodes_labelled(kind, &value).await?.into_iter().collect()),
                (_, Ok(direction)) => filters.sets.push(self.lineage_of(viewer, value, direction).await?),
                _ if name == "connection" => filters.connections.push(value),
                _ => {
                    let unknown = || {
                        Error::Invalid(format!("kind: {value:?} is not a kind such as table, view, file, topic or job"))
                    };
                    filters.kinds.push(value.to_lowercase().parse().map_err(|_| unknown())?);
                }
            }
        }
        Ok(filters)
    }

    /// Everything on one side of the dataset with this reference, or of all those with this name.
    async fn lineage_of(&self, viewer: &Viewer, dataset: String, direction: Direction) -> Result<HashSet<NodeId>> {
        let asker = viewer.clone();
        let roots = self.off_thread(move |catalog| match dataset.starts_with("mcp:") {
            true => catalog.locate(&asker, None, &dataset).map(|(id, _)| vec![id]),
            false => match catalog.see(&asker, None, |sight| sight.called(&dataset)) {
                many if many.len() > NAMESAKES => Err(Error::Invalid(format!(
                    "more than {NAMESAKES} datasets are called {dataset:?}; give more of its path"
                ))),
                few => Ok(few),
            },
        });
        let mut found = HashSet::default();
        for root in roots.await? {
            let extent = Extent { direction, depth: u32::MAX, nodes: WALK_NODES };
            found.extend(self.walk_nodes(viewer, root, extent, None).await?.1.into_iter().skip(1));
        }
        Ok(found)
    }
}

impl Filters {
    pub fn admit(&self, sight: &Sight, id: NodeId) -> bool {
        let node = sight.node(id);
        let connection = &*sight.memory.connections.principal(node.connection).name;
        (self.kinds.is_empty() || self.kinds.contains(&node.link.kind))
            && (self.connections.is_empty() || self.connections.iter().any(|name| name == connection))
            && self.sets.iter().all(|set| set.contains(&id))
    }

    /// Where to start when there are no words.
    pub fn candidates(&self, sight: &Sight) -> Vec<NodeId> {
        match self.sets.iter().min_by_key(|set| set.len()) {
            Some(smallest) => smallest.iter().copied().collect(),
            None => (0..sight.memory.graph.node_count() as u32).map(NodeId).collect(),
        }
    }
}

impl Sight<'_> {
    /// The nodes whose name, or the end of whose path, is this.
    fn called(&self, name: &str) -> Vec<NodeId> {
        let has_ending = |path: &str| {
            let start = path.len().saturating_sub(name.len());
            path.get(start..).is_some_and(|end| end.eq_ignore_ascii_case(name))
                && (start == 0 || path[..start].ends_with(['.', '/']))
        };
        let all = (0..self.memory.graph.node_count() as u32).map(NodeId);
        all.filter(|&id| {
            !self.node(id).link.kind.is_process() && has_ending(&self.node(id).key.path) && self.is_present(id)
        })
        .collect()
    }
}
