//! Stewards' edits of datasets and columns. Each is checked and written under the store's write lock, so that two
//! people editing at once lose nothing.

mod rollback;

use std::collections::BTreeSet;

use catchment_graph::NodeId;
use catchment_model::{
    Error, Result,
    access::Action,
    curation::{Aspect, BulkEdit, Edit, Notes},
    history::Change,
    limits::BULK_REFERENCES,
};
use serde_json::Value;

use crate::{
    Catalog, Viewer,
    commit::{Author, Commit},
    recording::{profiles_in, set_curated},
};

/// A node, or one of its columns as that is spelt.
#[derive(Clone)]
pub struct Subject {
    pub node: NodeId,
    pub column: Option<String>,
}

impl Catalog {
    /// Gives the value as it now stands.
    pub async fn curate(&self, viewer: &Viewer, edit: Edit) -> Result<Value> {
        let Edit { reference, aspect, value, expect } = edit;
        let mut commit = self.begin_curating(viewer).await?;
        let subject = self.subject(&commit, viewer, &reference).await?;
        let mut notes = Notes::default();
        notes.set(aspect, value)?;
        notes.check(aspect)?;
        if let Some(expected) = expect {
            commit.expect(&subject, aspect, expected).await?;
        }
        let now = commit.curate(viewer, &subject, aspect, Some(notes.get(aspect)), None).await?;
        commit.finish().await.map(|()| now)
    }

    /// Gives how many nodes and columns changed.
    pub async fn curate_many(&self, viewer: &Viewer, edit: &BulkEdit) -> Result<u32> {
        let aspect = edit.aspect;
        if edit.references.len() > BULK_REFERENCES {
            return Err(Error::Invalid(format!("references: there are more than the limit of {BULK_REFERENCES}")));
        }
        let (mut commit, mut changed) = (self.begin_curating(viewer).await?, 0);
        for reference in &edit.references {
            let subject = self.subject(&commit, viewer, reference).await?;
            let (mut notes, _) = commit.notes(&subject, aspect).await?;
            let before = notes.get(aspect);
            let names = notes.names(aspect).ok_or_else(|| {
                Error::Invalid("aspect: a bulk edit adds and removes names, and this one holds none".into())
            })?;
            let is_kept =
                |name: &&String| edit.remove.iter().all(|removed| removed.trim().to_lowercase() != name.to_lowercase());
            let names: Vec<String> = names.iter().filter(is_kept).chain(&edit.add).cloned().collect();
            notes.set(aspect, if aspect == Aspect::Domain { names.last().cloned().into() } else { names.into() })?;
            if notes.get(aspect) != before {
                notes.check(aspect)?;
                commit.curate(viewer, &subject, aspect, Some(notes.get(aspect)), None).await?;
                changed += 1;
            }
        }
        commit.finish().await.map(|()| changed)
    }

    pub(crate) async fn begin_curating(&self, viewer: &Viewer) -> Result<Commit<'_>> {
        viewer.require(Action::Curate)?;
        self.begin().await
    }

    pub(crate) async fn subject(&self, commit: &Commit<'_>, viewer: &Viewer, reference: &str) -> Result<Subject> {
        let (node, column) = self.locate(viewer, None, reference)?;
        let Some(column) = column else { return Ok(Subject { node, column }) };
        let profile = profiles_in(commit, &[node]).load_full(&commit.txn).await?.pop().unwrap_or_default();
        let known = profile.column(&column).ok_or_else(|| Error::NotFound(reference.to_owned()))?;
        Ok(Subject { node, column: Some(known.name.clone()) })
    }
}

impl Commit<'_> {
    /// The subject's own notes, and whether a steward set this aspect of them.
    async fn notes(&self, subject: &Subject, aspect: Aspect) -> Result<(Notes, bool)> {
        let profile = profiles_in(self, &[subject.node]).load(&self.txn).await?.pop().unwrap_or_default();
        Ok((profile.notes_on(subject.column.as_deref()), profile.is_curated(subject.column.as_deref(), aspect)))
    }

    async fn expect(&self, subject: &Subject, aspect: Aspect, expected: Value) -> Result<()> {
        let mut theirs = Notes::default();
        theirs.set(aspect, expected)?;
        theirs.owners = self.draft.rules.owner_names(theirs.owners);
        let (ours, _) = self.notes(subject, aspect).await?;
        let as_set = |names: &[String]| BTreeSet::from_iter(names.iter().map(|name| name.to_lowercase()));
        let are_alike = theirs.names(aspect).zip(ours.names(aspect)).is_some_and(|(a, b)| as_set(a) == as_set(b));
        if are_alike || theirs.get(aspect) == ours.get(aspect) {
            return Ok(());
        }
        Err(Error::Conflict(format!("someone has changed the {} in the meantime", aspect.label())))
    }

    /// Sets an aspect, or with None hands it back to the sources, and gives the value that results.
    async fn curate(
        &mut self,
        viewer: &Viewer,
        subject: &Subject,
        aspect: Aspect,
        value: Option<Value>,
        rolls_back: Option<i64>,
    ) -> Result<Value> {
        let (old, was_curated) = self.notes(subject, aspect).await?;
        let old = old.get(aspect);
        // Saving what is shown already must not take the aspect away from its source.
        if value.as_ref() == Some(&old) {
            return Ok(old);
        }
        set_curated(self, subject.node, subject.column.clone(), aspect, value).await?;
        let new = self.notes(subject, aspect).await?.0.get(aspect);
        let change =
            Change::Curation { column: subject.column.clone(), aspect, old, new: new.clone(), was_curated, rolls_back };
        self.log(&Author::person(viewer), subject.node, None, &change);
        Ok(new)
    }
}
