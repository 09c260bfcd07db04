//! Trouble upstream of what an owner owns, from the change log.

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{
    Result, Timestamp,
    curation::Aspect,
    harvest::Alert,
    history::{Change, HistoryEntry},
    labels::LabelKind,
    limits::DOWNSTREAM_NODES,
    lineage::Side,
};
use foldhash::HashMap;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use crate::{
    Catalog, Viewer, fault,
    reading::{Course, Place, held},
    recording::writer_of_node,
    store::{
        Among,
        tables::{change, edge},
    },
};

const KINDS: [&str; 6] = ["run_failed", "checks_failed", "curation", "columns", "dropped", "renamed"];
const CHANGES_A_READ: u64 = 500;

impl Catalog {
    pub fn last_change(&self) -> i64 {
        self.memory.read().last_change
    }

    /// The alerts among the next changes after this number, and the number up to which it has looked.
    pub async fn alerts(&self, viewer: &Viewer, owner: &str, after: i64) -> Result<(Vec<Alert>, i64)> {
        let (viewer, owner) = (viewer.clone(), owner.to_owned());
        self.apart(async move |catalog| {
            use change::Column::{Kind, Number};
            let last = catalog.last_change();
            let rows = change::Entity::find().filter(Number.between(after + 1, last)).filter(Kind.is_in(KINDS));
            let rows =
                rows.order_by_asc(Number).limit(CHANGES_A_READ).all(catalog.reader()).await.map_err(fault::store)?;
            let reached = rows.last().filter(|_| rows.len() as u64 == CHANGES_A_READ).map_or(last, |row| row.number);
            let mut alerts = Vec::new();
            for commit in rows.chunk_by(|a, b| a.at == b.at) {
                alerts.extend(catalog.alerts_in(&viewer, &owner, commit).await?);
            }
            Ok((alerts, reached))
        })
        .await
    }

    /// The graph is taken as it stood before the commit, which may have ended the very edges that matter.
    async fn alerts_in(&self, viewer: &Viewer, owner: &str, commit: &[change::Model]) -> Result<Vec<Alert>> {
        let as_of = Some(Timestamp(commit[0].at - 1));
        let mut troubles = Vec::new();
        for row in commit {
            let entry = self.see(viewer, None, |sight| sight.entry(row))?.filter(|entry| is_trouble(&entry.change));
            // What was renamed was read under its old name.
            let subject = if row.kind == "renamed" { row.other } else { row.node };
            troubles.extend(
                subject.and_then(|node| self.see(viewer, as_of, |sight| sight.visible(node.into()))).zip(entry),
            );
        }
        if troubles.is_empty() {
            return Ok(Vec::new());
        }
        let owned = self.wholly_labelled(LabelKind::Owner, &[owner.to_owned()]).await?;
        let owned: BTreeSet<NodeId> =
            self.see(viewer, as_of, |sight| owned.iter().filter_map(|&node| sight.visible(node)).collect());
        let readers = self.inputs_of_jobs(viewer, as_of, &owned).await?;
        let starts = Vec::from_iter(owned.iter().chain(readers.keys()).copied().map(Place::whole));
        let most = starts.len() + DOWNSTREAM_NODES;
        let spread = self.spread(Course::of_nodes(viewer, as_of, None), Side::Upstream, starts, u32::MAX, most).await?;
        let reached = spread
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.hops > 0 || readers.contains_key(&step.place.node))
            .map(|(place, step)| (step.place.node, place));
        let mut steps: HashMap<NodeId, usize> = spread.jobs.iter().rev().map(|hop| (hop.job, hop.near)).collect();
        steps.extend(reached);
        let alert = |(node, entry): (NodeId, HistoryEntry)| {
            let own = spread.way_back(*steps.get(&node)?).last()?.place.node;
            let affects = self.see(viewer, None, |sight| sight.link(*readers.get(&own).unwrap_or(&own)))?;
            Some(Alert { number: entry.number, at: entry.at, node: entry.node, change: entry.change, affects })
        };
        Ok(troubles.into_iter().filter_map(alert).collect())
    }

    /// What the jobs among these nodes read, each with one such job; but for the nodes, and what feeds them anyway.
    async fn inputs_of_jobs(
        &self,
        viewer: &Viewer,
        as_of: Option<Timestamp>,
        nodes: &BTreeSet<NodeId>,
    ) -> Result<BTreeMap<NodeId, NodeId>> {
        use edge::Column::{Began, Ended, Writer};
        let writers = nodes.iter().map(|&node| writer_of_node(node));
        let edges =
            edge::Entity::find().filter(held(Began, Ended, as_of)).among(self.reader(), Writer, writers).await?;
        Ok(self.see(viewer, as_of, |sight| {
            let input = |edge: &edge::Model| {
                let (source, target) = (sight.visible(edge.source.into())?, sight.visible(edge.target.into())?);
                let job = NodeId::from(edge.writer_node?);
                let is_wanted =
                    !nodes.contains(&source) && !nodes.contains(&target) && !sight.is_hidden(source, target, None);
                is_wanted.then_some((source, job))
            };
            edges.iter().filter_map(input).collect()
        }))
    }
}

fn is_trouble(change: &Change) -> bool {
    match change {
        Change::Curation { aspect, new, .. } => *aspect == Aspect::Deprecation && !new.is_null(),
        _ => true,
    }
}
