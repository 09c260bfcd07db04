//! Proposes names that may be one table, from their paths, their columns and their source URIs.

use std::collections::BTreeSet;

use catchment_graph::NodeId;
use catchment_model::{
    Result,
    access::Action,
    corrections::{Duplicate, Duplicates, Prefix, SchemaRule, SchemaRuleKind},
    limits::DUPLICATE_PAIRS,
    lineage::Side,
    naming::{Address, Path, Reference, column_key},
};
use foldhash::HashMap;

use crate::{Catalog, Viewer, memory::RuleBody, profile::Profile, reading::Sight};

/// More tables of one name than this are a pattern, such as a database for each tenant, and not a slip.
const LARGEST_GROUP: usize = 8;
/// The points that a pair needs to be proposed.
const ENOUGH: u32 = 2;

impl Catalog {
    pub async fn duplicates(&self, viewer: &Viewer) -> Result<Duplicates> {
        viewer.require(Action::Curate)?;
        let asker = viewer.clone();
        let mut pairs =
            self.off_thread(move |catalog| Ok(catalog.see(&asker, None, |sight| sight.lookalikes()))).await?;
        let truncated = pairs.len() > DUPLICATE_PAIRS;
        pairs.truncate(DUPLICATE_PAIRS);
        let nodes = Vec::from_iter(pairs.iter().flat_map(|&(keep, other)| [keep, other]).collect::<BTreeSet<_>>());
        let profiles: HashMap<NodeId, Profile> =
            nodes.iter().copied().zip(self.full_profiles(&nodes, None).await?).collect();
        let mut weighed: Vec<(u32, Duplicate)> =
            self.see(viewer, None, |sight| pairs.iter().filter_map(|&pair| sight.weigh(pair, &profiles)).collect());
        weighed.sort_by(|a, b| b.0.cmp(&a.0).then_with(|| a.1.keep.reference.cmp(&b.1.keep.reference)));
        Ok(Duplicates { duplicates: weighed.into_iter().map(|(_, duplicate)| duplicate).collect(), truncated })
    }
}

impl Sight<'_> {
    /// Pairs in which one path ends with the whole of the other, the fuller first.
    fn lookalikes(&self) -> Vec<(NodeId, NodeId)> {
        let mut by_ending: HashMap<String, Vec<NodeId>> = HashMap::default();
        for id in (0..self.memory.graph.node_count() as u32).map(NodeId) {
            let key = &self.node(id).key;
            // A schema and a table: a bare name says too little.
            if let Some((dot, _)) =
                key.path.rmatch_indices('.').next().filter(|_| key.is_dataset() && self.is_present(id))
            {
                let start = key.path[..dot].rfind('.').map_or(0, |before| before + 1);
                by_ending.entry(key.path[start..].to_lowercase()).or_default().push(id);
            }
        }
        let settled: BTreeSet<(NodeId, NodeId)> = (self.memory.rules.standing())
            .flat_map(|rule| if let RuleBody::Distinct(a, b) = rule.body { vec![(a, b), (b, a)] } else { Vec::new() })
            .collect();
        let path = |id: NodeId| format!(".{}", self.node(id).key.path.to_lowercase());
        let feeds = |source: NodeId, target: NodeId| self.hops_from(&target, Side::Upstream).any(|far| far == source);
        let mut pairs = Vec::new();
        for group in by_ending.values_mut().filter(|group| (2..=LARGEST_GROUP).contains(&group.len())) {
            group.sort_by_key(|&id| (std::cmp::Reverse(self.node(id).key.path.len()), id));
            let all = group
                .iter()
                .enumerate()
                .flat_map(|(place, &keep)| group[place + 1..].iter().map(move |&other| (keep, other)));
            // A table that is made from its namesake is a copy of it.
            pairs.extend(all.filter(|&(a, b)| {
                path(a).ends_with(&path(b)) && !settled.contains(&(a, b)) && !feeds(a, b) && !feeds(b, a)
            }));
        }
        pairs.sort_by_cached_key(|&(keep, other)| (path(keep) == path(other), keep, other));
        pairs
    }

    fn weigh(&self, (keep, other): (NodeId, NodeId), profiles: &HashMap<NodeId, Profile>) -> Option<(u32, Duplicate)> {
        let rule = prefix_rule(self, keep, other);
        let mut evidence = Vec::new();
        if rule.to.path.is_empty() {
            evidence.push((1, "They have the same path on two connections.".to_owned()));
        } else {
            evidence.push((2, format!("One path is the other without “{}”.", rule.to.path)));
        }
        if rule.to.path.eq_ignore_ascii_case(&rule.from.connection) {
            evidence.push((2, "The missing part is the name of the other's connection.".to_owned()));
        }
        let keys = |id| profiles[&id].columns.iter().map(|column| column_key(&column.name)).collect::<BTreeSet<_>>();
        let (ours, theirs) = (keys(keep), keys(other));
        let (shared, fewer) = (ours.intersection(&theirs).count(), ours.len().min(theirs.len()));
        if shared * 2 > fewer {
            evidence.push((1, format!("They share {shared} of {} columns.", ours.union(&theirs).count())));
        } else if fewer > 0 && shared == 0 {
            return None;
        }
        let addresses = |id| self.addresses(id, &profiles[&id]);
        if addresses(keep).iter().any(|address| addresses(other).contains(address)) {
            evidence.push((3, "Their source URIs name the same server.".to_owned()));
        }
        let points = evidence.iter().map(|(points, _)| points).sum();
        let (keep, other, evidence) =
            (self.link(keep)?, self.link(other)?, evidence.into_iter().map(|(_, words)| words).collect());
        (points >= ENOUGH).then_some((points, Duplicate { keep, other, evidence, rule }))
    }

    fn addresses(&self, id: NodeId, profile: &Profile) -> Vec<Address> {
        let uri = profile.facets.get("dataSource").and_then(|facet| facet["uri"].as_str());
        self.memory
            .connections
            .get(self.node(id).connection)
            .addresses
            .iter()
            .cloned()
            .chain(uri.map(Address::parse))
            .collect()
    }
}

/// The rule that maps `other` to `keep`, and their siblings likewise: what precedes the ending that they share.
pub fn prefix_rule(sight: &Sight, keep: NodeId, other: NodeId) -> SchemaRule {
    let parts = |id| match sight.node(id).reference() {
        Reference::Dataset { connection, path, .. } => (connection, path.segments().to_vec()),
        other => (other.system().to_owned(), Vec::new()),
    };
    let (to, from) = (parts(keep), parts(other));
    let shared =
        to.1.iter().rev().zip(from.1.iter().rev()).take_while(|(a, b)| a.to_lowercase() == b.to_lowercase()).count();
    let prefix = |(connection, segments): (String, Vec<String>)| Prefix {
        connection,
        path: Path::new(&segments[..segments.len() - shared]).map_or_default(|path| path.to_string()),
    };
    SchemaRule { kind: SchemaRuleKind::Prefix, from: prefix(from), to: prefix(to) }
}
