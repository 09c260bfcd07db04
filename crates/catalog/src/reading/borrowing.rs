//! Inherited curation. A column shows the description and glossary terms that it lacks from a column upstream.
//! Nothing is written down, tags never travel, and what is out of reach lends nothing.

use std::collections::BTreeSet;

use catchment_graph::NodeId;
use catchment_model::{
    NodeLink, Result, Timestamp,
    curation::{Aspect, Notes},
    limits::{BORROWING_HOPS, DEFAULT_WALK_NODES},
    lineage::{Derivation, Direction, Side},
    naming::column_key,
    record::{Lender, RecordColumn},
};
use foldhash::HashMap;

use super::walk::Extent;
use crate::{Catalog, Viewer, profile::Profile};

/// A dataset and a column key.
type Place = (NodeId, String);

/// The datasets that may lend.
struct Upstream {
    /// Nearest first, then by reference, so that ties always break the same way.
    datasets: Vec<(NodeId, NodeLink, u32)>,
    profiles: HashMap<NodeId, Profile>,
}

impl Catalog {
    pub(super) async fn borrow(
        &self,
        viewer: &Viewer,
        as_of: Option<Timestamp>,
        id: NodeId,
        columns: &mut [RecordColumn],
    ) -> Result<()> {
        let mut lacking: Vec<&mut RecordColumn> =
            columns.iter_mut().filter(|column| !lacks(&column.notes).is_empty()).collect();
        if lacking.is_empty() {
            return Ok(());
        }
        let upstream = self.upstream(viewer, as_of, id).await?;
        lacking.retain_mut(|column| {
            let key = column_key(&column.name);
            let namesakes = upstream.datasets.iter().map(|&(node, _, hops)| ((node, key.clone()), hops));
            !upstream.lend(column, namesakes, "name_exact")
        });
        if lacking.iter().all(|column| column.sources.is_empty()) || upstream.datasets.is_empty() {
            return Ok(());
        }
        let copies = self.copies(viewer, as_of, id).await?;
        for column in lacking {
            let mut origins = Vec::new();
            let mut level = vec![(id, column_key(&column.name))];
            for hops in 1..=BORROWING_HOPS {
                level = level.iter().filter_map(|place| copies.get(place)).flatten().cloned().collect();
                level.sort_by_key(|(node, key)| (upstream.link(*node).map(|link| link.reference), key.clone()));
                origins.extend(level.iter().map(|place| (place.clone(), hops)));
            }
            upstream.lend(column, origins.into_iter(), "column_lineage");
        }
        Ok(())
    }

    /// The datasets within borrowing distance that have any curated column.
    async fn upstream(&self, viewer: &Viewer, as_of: Option<Timestamp>, id: NodeId) -> Result<Upstream> {
        let extent = Extent { direction: Direction::Upstream, depth: BORROWING_HOPS, nodes: DEFAULT_WALK_NODES };
        let (walk, nodes) = self.walk_nodes(viewer, id, extent, as_of).await?;
        let profiles = self.profiles(&nodes, as_of).await?;
        let all = nodes.into_iter().zip(walk.nodes).zip(profiles).skip(1);
        let curated = all.filter(|(_, profile)| profile.column_notes.values().any(has_any));
        let mut datasets: Vec<_> = curated.map(|((id, node), _)| (id, node.link, node.depth)).collect();
        datasets.sort_by(|a, b| (a.2, &a.1.reference).cmp(&(b.2, &b.1.reference)));
        let nodes: Vec<NodeId> = datasets.iter().map(|dataset| dataset.0).collect();
        let profiles = self.full_profiles(&nodes, as_of).await?;
        Ok(Upstream { datasets, profiles: nodes.into_iter().zip(profiles).collect() })
    }

    /// For each column within borrowing distance whose value passed through unchanged, where it came from.
    async fn copies(
        &self,
        viewer: &Viewer,
        as_of: Option<Timestamp>,
        id: NodeId,
    ) -> Result<HashMap<Place, BTreeSet<Place>>> {
        let (mut copies, mut computed) = (HashMap::<Place, BTreeSet<Place>>::default(), BTreeSet::new());
        let mut level = vec![id];
        for _ in 0..BORROWING_HOPS {
            for edge in self.column_edges(viewer, as_of, Side::Upstream, &std::mem::take(&mut level), None).await? {
                let Some(target) = edge.target_column.map(|column| (edge.target, column_key(&column))) else {
                    continue;
                };
                if edge.how == Derivation::Identity {
                    copies.entry(target).or_default().insert((edge.source, column_key(&edge.source_column)));
                    level.push(edge.source);
                } else {
                    computed.insert(target);
                }
            }
        }
        copies.retain(|column, _| !computed.contains(column));
        Ok(copies)
    }
}

impl Upstream {
    fn link(&self, node: NodeId) -> Option<NodeLink> {
        self.datasets.iter().find(|dataset| dataset.0 == node).map(|dataset| dataset.1.clone())
    }

    /// Fills the column from the first candidate that has curation, and says whether there was one.
    fn lend(
        &self,
        column: &mut RecordColumn,
        mut candidates: impl Iterator<Item = (Place, u32)>,
        method: &str,
    ) -> bool {
        let lender = candidates.find_map(|((node, key), hops)| {
            let profile = self.profiles.get(&node)?;
            let notes = profile.column_notes.get(&key).filter(|notes| has_any(notes))?;
            Some((self.link(node)?, profile.column(&key)?.name.clone(), hops, notes))
        });
        let Some((NodeLink { reference: source_dataset, name: source_name, .. }, source_column, hops, lent)) = lender
        else {
            return false;
        };
        let mut aspects = lacks(&column.notes);
        aspects.retain(|aspect| !lacks(lent).contains(aspect));
        if aspects.contains(&Aspect::Description) {
            column.notes.description.clone_from(&lent.description);
        }
        if aspects.contains(&Aspect::GlossaryTerms) {
            column.notes.glossary_terms.clone_from(&lent.glossary_terms);
        }
        let lender =
            Lender { source_dataset, source_name, source_column, hops, match_method: method.to_owned(), aspects };
        column.inherited_from = Some(lender).filter(|lender| !lender.aspects.is_empty());
        true
    }
}

fn lacks(notes: &Notes) -> Vec<Aspect> {
    let missing =
        [(Aspect::Description, notes.description.is_none()), (Aspect::GlossaryTerms, notes.glossary_terms.is_empty())];
    missing.into_iter().filter_map(|(aspect, is_missing)| is_missing.then_some(aspect)).collect()
}

fn has_any(notes: &Notes) -> bool {
    notes.description.is_some() || !notes.glossary_terms.is_empty()
}
