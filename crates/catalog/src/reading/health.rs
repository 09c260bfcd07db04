//! What is failing, late or on its way out. Only deprecation has a history: the rest is known for the present alone.

use catchment_graph::{NodeId, Reached};
use catchment_model::{
    NodeKind, Result, Timestamp,
    health::{Health, HealthQuery, Trouble, Troubled},
    limits::{EDGE_STALE_AFTER, HEALTH_NODES},
    lineage::{Direction, Side, WriterKind},
};
use foldhash::HashMap;

use super::{Attribution, Extent, Sight};
use crate::{Catalog, Viewer, profile::Profile};

impl Catalog {
    pub async fn health(&self, viewer: &Viewer, query: &HealthQuery) -> Result<Health> {
        let (id, _) = self.locate(viewer, None, &query.reference)?;
        let viewer = viewer.clone();
        self.apart(async move |catalog| {
            let (reached, flagged, truncated) = catalog.see(&viewer, None, |sight| {
                let (reached, truncated) = sight.upstream_of(id);
                let is_flagged = |id: &NodeId| sight.names(id).iter().any(|&name| sight.node(name).is_flagged);
                let flagged = Vec::from_iter(reached.iter().map(|node| node.key).filter(is_flagged));
                (reached, flagged, truncated)
            });
            let profiles =
                HashMap::from_iter(flagged.iter().copied().zip(catalog.brief_profiles(&flagged, None).await?));
            let sound = Profile::default();
            Ok(catalog.see(&viewer, None, |sight| {
                let troubles = |id| sight.troubles(id, profiles.get(&id).unwrap_or(&sound));
                let upstream = reached.iter().skip(1).filter_map(|&Reached { key, depth, .. }| {
                    let troubles = Some(troubles(key)).filter(|troubles| !troubles.is_empty())?;
                    Some(Troubled { link: sight.node(key).link.clone(), hops: depth, troubles })
                });
                Health { troubles: troubles(id), upstream: upstream.collect(), truncated }
            }))
        })
        .await
    }
}

impl Sight<'_> {
    /// The node and all that it is made from, nearest first; and whether the limit left any out.
    fn upstream_of(&self, root: NodeId) -> (Vec<Reached<NodeId>>, bool) {
        let extent = Extent { direction: Direction::Upstream, depth: u32::MAX, nodes: HEALTH_NODES as u32 };
        let (reached, _, truncated) = self.traverse(root, extent, |near, side| {
            let claims = self.claims_now(&near, side, near == root);
            claims.filter_map(|(far, claim)| self.far_end(near, side, far, claim)).collect()
        });
        (reached, truncated)
    }

    pub fn troubles(&self, id: NodeId, profile: &Profile) -> Vec<Trouble> {
        let deprecated = profile.notes.deprecation.as_ref().map(|_| Trouble::Deprecated);
        if self.as_of.is_some() {
            return Vec::from_iter(deprecated);
        }
        if let Some(name) = self.retired_name(id) {
            let successor = self.memory.retirements.get(&name).and_then(|all| self.visible(all.last()?.successor?));
            return deprecated.into_iter().chain([successor.map_or(Trouble::Dropped, |_| Trouble::Renamed)]).collect();
        }
        let count = profile.checks.iter().filter(|check| !check.passed).count() as u32;
        let checks = (count > 0).then_some(Trouble::FailedChecks { count });
        [self.failed_run(id), checks, self.overdue(id), deprecated].into_iter().flatten().collect()
    }

    /// Whether the last run of the job that wrote an edge failed.
    pub fn is_failing(&self, claim: &Attribution) -> bool {
        self.as_of.is_none() && self.job_of(claim).and_then(|job| self.failed_at(job)).is_some()
    }

    /// An edge that runs report is stale once they have long stopped. What is declared once, such as a view, never is.
    pub fn is_stale(&self, claim: &Attribution, target: NodeId) -> bool {
        use WriterKind::{Flow, OpenLineage, Script, Sql};
        let (target, silence) = (self.node(target), Timestamp::now().since(claim.at));
        let is_reported = matches!(claim.kind, OpenLineage | Sql | Script | Flow) && target.link.kind != NodeKind::View;
        let is_rare = || target.rhythm.usual_hours().is_some() && target.rhythm.broken_by(silence).is_none();
        self.as_of.is_none() && is_reported && silence > EDGE_STALE_AFTER && !is_rare()
    }

    fn failed_at(&self, job: NodeId) -> Option<Timestamp> {
        self.node(job).outcome.filter(|outcome| outcome.failed).map(|outcome| outcome.at)
    }

    fn failed_run(&self, id: NodeId) -> Option<Trouble> {
        let writers = self.claims_now(&id, Side::Upstream, false).filter_map(|(far, claim)| {
            // A source out of reach does not hide the job, but a steward who hid the edge has said that it writes nothing here.
            claim.writer_node.filter(|&job| self.reaches(job) && !self.is_hidden(far, id, None))
        });
        let (at, job) = writers.chain([id]).filter_map(|job| Some((self.failed_at(job)?, job))).max()?;
        Some(Trouble::FailedRun { job: self.node(job).link.clone(), at })
    }

    fn overdue(&self, id: NodeId) -> Option<Trouble> {
        let node = self.names(&id).iter().map(|&name| self.node(name)).max_by_key(|node| node.written)?;
        let written_at = node.written?.at;
        Some(Trouble::Overdue { written_at, usual_hours: node.rhythm.broken_by(Timestamp::now().since(written_at))? })
    }
}
