//! Owners as an admin sets them up: their addresses, their merges and their default paths.

use std::collections::BTreeMap;

use catchment_model::{
    Error, Result,
    access::Action,
    curation::Aspect,
    naming::{check_label, check_name},
    ownership::OwnerSettings,
};

use crate::{
    Catalog, Viewer,
    access::Coverage,
    fault,
    memory::{Connections, Node, RuleBody, Rules},
    profile::Profile,
};

impl Catalog {
    pub fn owners(&self, viewer: &Viewer) -> Result<BTreeMap<String, OwnerSettings>> {
        viewer.require(Action::Admin)?;
        Ok(self.memory.read().rules.owners.clone())
    }

    /// None removes the settings, which undoes the owner's merges. What it owns by name stays its own.
    pub async fn put_owner(&self, viewer: &Viewer, name: &str, settings: Option<OwnerSettings>) -> Result<()> {
        viewer.require(Action::Admin)?;
        let mut commit = self.begin().await?;
        if settings.is_none() && !commit.draft.rules.owners.contains_key(name) {
            return Err(Error::NotFound(format!("owner {name:?}")));
        }
        commit.repeal(|rule| matches!(&rule.body, RuleBody::Owner { name: own, .. } if own == name));
        commit.log_administration(viewer.name(), format!("set owner {name:?} to {}", fault::to_json(&settings)));
        if let Some(mut settings) = settings {
            settings.email = settings.email.filter(|email| !email.is_empty());
            for glob in &settings.default_for {
                check_name(glob).map_err(|error| Error::Invalid(format!("default_for: a glob {error}")))?;
            }
            for known_as in
                [name].into_iter().chain(settings.email.iter().chain(&settings.also_known_as).map(String::as_str))
            {
                check_label("an owner's name or address", known_as)?;
                if let Some(other) = commit.draft.rules.known_owner(known_as) {
                    return Err(Error::Conflict(format!(
                        "{known_as:?} already means the owner {other:?}; change or delete that one first"
                    )));
                }
            }
            commit.lay_down(viewer, RuleBody::Owner { name: name.to_owned(), settings });
        }
        // Any node's owners may have changed.
        commit.head.relabelled_nodes = 0;
        commit.finish().await
    }
}

impl Rules {
    /// Each owner once, under the name that an admin gave it if any did.
    pub fn owner_names(&self, reported: Vec<String>) -> Vec<String> {
        let mut seen = foldhash::HashSet::default();
        let distinct = reported.into_iter().filter(|name| seen.insert(self.owner_key(name)));
        distinct.map(|name| self.known_owner(&name).cloned().unwrap_or(name)).collect()
    }
}

/// Applies merges, and gives a node that nobody owns its default owners, unless a steward left it so.
pub fn settle_owners(profile: &mut Profile, node: &Node, connections: &Connections, rules: &Rules) {
    if profile.notes.owners.is_empty() && !profile.is_curated(None, Aspect::Owners) {
        let covers = |settings: &OwnerSettings| {
            Coverage::new(&settings.default_for, connections.principal(node.connection)).covers(&node.key.path)
        };
        profile.notes.owners =
            rules.owners.iter().filter(|(_, settings)| covers(settings)).map(|(name, _)| name.clone()).collect();
    }
    for notes in [&mut profile.notes].into_iter().chain(profile.column_notes.values_mut()) {
        notes.owners = rules.owner_names(std::mem::take(&mut notes.owners));
    }
}
