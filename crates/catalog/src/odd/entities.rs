//! Nodes as entities, and finding them by ODDRN.

use catchment_graph::NodeId;
use catchment_model::{
    Error, Result, Timestamp,
    facts::Column,
    limits::STALE_AFTER,
    naming::{Name, Oddrn},
    odd::{Entity, IDENTITY_FACET, Identity},
};

use super::id_of;
use crate::{Catalog, Viewer, profile::Profile, reading::Sight};

impl Catalog {
    pub async fn entity(&self, viewer: &Viewer, oddrn: &str) -> Result<Entity> {
        let found = self.entities(viewer, &[self.locate_oddrn(viewer, oddrn)?]).await?;
        found.into_iter().next().ok_or_else(|| Error::NotFound(oddrn.to_owned()))
    }

    /// What is directly in a group. Collectors ask this, so the right to ingest will do.
    pub async fn group_members(&self, viewer: &Viewer, oddrn: &str) -> Result<Vec<Entity>> {
        let viewer = viewer.looking_up();
        let group = self.locate_oddrn(&viewer, oddrn)?;
        let mut members: Vec<NodeId> = self.see(&viewer, None, |sight| sight.members(group).collect());
        members.sort_unstable();
        members.dedup();
        self.entities(&viewer, &members).await
    }

    /// The columns of those of these datasets that the catalog knows, for reading the SQL that names them.
    pub async fn known_columns(&self, viewer: &Viewer, names: Vec<Name>) -> Result<Vec<(Name, Vec<Column>)>> {
        let (nodes, names): (Vec<NodeId>, Vec<Name>) = self.see(&viewer.looking_up(), None, |sight| {
            names.into_iter().filter_map(|name| Some((sight.find_reported(&name)?, name))).unzip()
        });
        let columns = self.profiles(&nodes, None).await?.into_iter().map(|profile| profile.columns);
        Ok(names.into_iter().zip(columns).collect())
    }

    /// Those of these nodes that are visible.
    pub(crate) async fn entities(&self, viewer: &Viewer, nodes: &[NodeId]) -> Result<Vec<Entity>> {
        let profiles = self.profiles(nodes, None).await?;
        Ok(self.see(viewer, None, |sight| {
            nodes.iter().zip(profiles).filter_map(|(&id, profile)| sight.entity(id, profile)).collect()
        }))
    }

    fn locate_oddrn(&self, viewer: &Viewer, text: &str) -> Result<NodeId> {
        let oddrn = Oddrn::parse(text)?;
        self.see(viewer, None, |sight| sight.find_oddrn(&oddrn)).ok_or_else(|| Error::NotFound(text.to_owned()))
    }
}

impl Sight<'_> {
    fn find_oddrn(&self, oddrn: &Oddrn) -> Option<NodeId> {
        match oddrn.reference() {
            Some(reference) => self.visible(self.find_name(&reference)?),
            None => self.find_reported(&oddrn.name()),
        }
    }

    fn entity(&self, id: NodeId, mut profile: Profile) -> Option<Entity> {
        let link = self.link(id)?;
        // It may have been reported under another of its names, which the viewer does not reach.
        let is_in_reach =
            |own: &Identity| Oddrn::parse(&own.oddrn).is_ok_and(|oddrn| self.find_oddrn(&oddrn).is_some());
        let reported = profile.facets.remove(IDENTITY_FACET).and_then(|facet| serde_json::from_value(facet).ok());
        let made_up = || Identity { oddrn: Oddrn::of_reference(&link.reference), ..Identity::default() };
        Some(Entity {
            id: id_of(id),
            identity: reported.filter(is_in_reach).unwrap_or_else(made_up),
            link,
            connection: self.connection_name(id).clone(),
            is_deprecated: profile.notes.deprecation.is_some(),
            has_failing_checks: profile.checks.iter().any(|check| !check.passed),
            is_stale: self.last_written(id).is_some_and(|written| Timestamp::now().since(written.at) > STALE_AFTER),
            owners: profile.notes.owners,
        })
    }
}
