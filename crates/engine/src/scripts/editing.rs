//! Saving, publishing and deleting scripts.

use catchment_catalog::{OwnRows, Viewer, fault, save_all};
use catchment_model::{
    Error, Result, Timestamp,
    access::Action,
    facts::{Authority, Fact},
    lineage::WriterKind,
    naming::{Name, Shelf, Titled},
    observation::{Lifecycle, Lineage, Nodes, Observation, Slot, Writer, WriterIdentity},
    scripts::{Publication, Script, ScriptEdit, ScriptQuery},
};
use sea_orm::EntityTrait;

use super::{
    overtaken,
    rows::{script, version},
    scheduling::next_run,
    swap,
};
use crate::{
    Engine,
    flows::Graph,
    flows::manage,
    querying::{all_of, off_thread},
    worker::script::check,
};

impl Engine {
    pub async fn save_script(&self, viewer: &Viewer, edit: ScriptEdit) -> Result<Script> {
        let ScriptEdit { connection, name, source, is_flow, schedule, expect } = edit;
        let titled = Titled::new(if is_flow { Shelf::Flows } else { Shelf::Scripts }, &connection, &name);
        let link = self.catalog.titled_link(viewer, Action::Write, &titled)?;
        let (reference, owner, now) = (link.reference.to_string(), viewer.name().to_string(), Timestamp::now());
        let next_run_at = schedule.as_ref().map(|schedule| next_run(schedule, now)).transpose()?;
        let (source, targets) = if is_flow {
            let source = Graph::laid_out(&source);
            let targets = self.check_flow(viewer, &titled, &source).await?;
            (source, targets)
        } else {
            (off_thread(move || check(&source).map(|()| source)).await??, Vec::new())
        };

        let before = script::Entity::find_by_id(&reference).one(self.catalog.reader()).await.map_err(fault::store)?;
        let standing = before.as_ref().filter(|before| !before.is_deleted);
        if expect.is_some_and(|expected| expected != standing.map_or(0, |standing| standing.version as u32)) {
            return Err(if expect == Some(0) {
                Error::Conflict(format!("{connection} has a {} named {name:?} already", link.kind.label()))
            } else {
                overtaken()
            });
        }
        if standing.is_some()
            && !self.script(viewer, &ScriptQuery { reference: reference.clone(), version: None }).await?.may_edit
        {
            return Err(Error::Forbidden(
                "this script may name things outside your persona's reach, so you cannot replace it".into(),
            ));
        }
        let after = script::Model {
            reference: reference.clone(),
            connection,
            name: link.name.to_string(),
            version: before.as_ref().map_or(1, |before| before.version + 1),
            schedule: schedule.as_ref().map(fault::to_json),
            next_run_at: next_run_at.map(|at| at.0),
            // A new owner has yet to decide.
            is_published: standing.is_some_and(|standing| standing.is_published && standing.owner == owner),
            is_deleted: false,
            owner: owner.clone(),
        };
        let saved = version::Model {
            script: reference.clone(),
            number: after.version,
            source,
            saved_by: owner.clone(),
            saved_at: now.0,
        };
        let saving: OwnRows = Box::new(move |txn| Box::pin(save_all(txn, vec![saved])));
        let (mut observation, slot) = about(titled);
        observation.nodes[slot].lifecycle = Some(Lifecycle::Exists);
        observation.nodes[slot].facts.push((Authority::Scan, Fact::Owners(vec![owner])));
        let rows = targets.iter().map(|table| manage(table, &reference, None)).chain([swap(before, after), saving]);
        self.catalog.record_work(viewer, observation, all_of(rows.collect())).await?;
        self.script(viewer, &ScriptQuery { reference, version: None }).await
    }

    /// Lets whoever may query a script's exports read them and its logs, whatever it read to make them. Taking that back
    /// guards the logs again, and the versions that are yet to come.
    pub async fn publish_script(&self, viewer: &Viewer, publication: &Publication) -> Result<()> {
        let before = self.script_row(viewer, &publication.reference).await?;
        self.catalog.titled_link(viewer, Action::Write, &before.titled())?;
        if publication.is_published && *before.owner != **viewer.name() {
            return Err(Error::Forbidden(format!("only its owner, {}, can publish this script", before.owner)));
        }
        let after = script::Model { is_published: publication.is_published, ..before.clone() };
        let mut parts = Vec::new();
        if publication.is_published && before.is_flow() {
            parts.push(self.lift_flow_guards(viewer, before.reference.clone()));
        } else if publication.is_published {
            let files = self.catalog.written_by(viewer, &before.reference)?.into_iter();
            parts.extend(files.map(|file| self.lift_guards(viewer, file.reference.to_string())));
        }
        parts.push(swap(Some(before), after));
        self.catalog.write_rows(all_of(parts)).await
    }

    /// What it exported stays, and so do the edges that say where that came from.
    pub async fn delete_script(&self, viewer: &Viewer, reference: &str) -> Result<()> {
        let before = self.script_row(viewer, reference).await?;
        self.catalog.titled_link(viewer, Action::Write, &before.titled())?;
        let (mut observation, slot) = about(before.titled());
        observation.nodes[slot].lifecycle = Some(Lifecycle::Dropped);
        let after = script::Model { is_deleted: true, next_run_at: None, ..before.clone() };
        self.catalog.record_work(viewer, observation, swap(Some(before), after)).await
    }
}

/// An observation by a script that says nothing yet, and the script's place in it.
pub fn about(script: Titled) -> (Observation, Slot) {
    let mut nodes = Nodes::default();
    let kind = if script.shelf == Shelf::Flows { WriterKind::Flow } else { WriterKind::Script };
    let slot = nodes.slot(Name::Titled(script));
    let writer = Writer { kind, identity: WriterIdentity::Node(slot) };
    (Observation { writer, at: Timestamp::now(), nodes, lineage: Lineage::Silent }, slot)
}
