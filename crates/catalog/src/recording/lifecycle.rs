//! Datasets coming and going. Everything here goes by the source's clock, so the order of arrival does not matter.

use std::collections::BTreeSet;

use catchment_graph::NodeId;
use catchment_model::{Timestamp, history::Change, observation::Lifecycle};

use super::{batch::Batch, writer::Writer};
use crate::{
    Viewer,
    commit::Commit,
    memory::{Retirement, Written},
};

/// A dataset that was newly dropped, renamed or found under another name, so that the jobs which use it may need
/// another look.
pub struct Unsettled {
    pub node: NodeId,
    pub reporter: Viewer,
}

impl Batch {
    pub fn befall(
        &mut self,
        commit: &mut Commit,
        writer: &Writer,
        at: Timestamp,
        node: NodeId,
        event: Lifecycle<NodeId>,
    ) {
        match event {
            Lifecycle::Exists => see(commit, writer, at, node),
            Lifecycle::Dropped => {
                let was_retired = commit.draft.is_retired(node);
                self.retire(commit, writer, Retirement { node, at, successor: None });
                if !was_retired && commit.draft.is_retired(node) {
                    commit.log(&writer.author(), node, None, &Change::Dropped);
                }
            }
            // Two spellings of one name, on a platform that ignores case.
            Lifecycle::RenamedFrom(old) if old == node => see(commit, writer, at, node),
            Lifecycle::RenamedFrom(old) => {
                see(commit, writer, at, node);
                if self.retire(commit, writer, Retirement { node: old, at, successor: Some(node) }) {
                    commit.log(&writer.author(), node, Some(old), &Change::Renamed);
                    self.stated.carry(writer, old, node, at);
                    self.renames.push((old, node));
                }
            }
        }
    }

    /// A location may hold one table after another, so each name keeps its own fate, and one that is gone does not lead.
    pub fn befall_other_names(
        &mut self,
        commit: &mut Commit,
        writer: &Writer,
        at: Timestamp,
        node: NodeId,
        names: &BTreeSet<NodeId>,
        event: Lifecycle<NodeId>,
    ) {
        let event = if event == Lifecycle::Dropped { event } else { Lifecycle::Exists };
        for &name in names {
            // A steward may have parted them.
            if commit.draft.names(node).contains(&name) {
                self.befall(commit, writer, at, name, event);
            }
        }
    }

    /// Says whether it is news.
    fn retire(&mut self, commit: &mut Commit, writer: &Writer, retirement: Retirement) -> bool {
        let is_news = commit.draft.retire(retirement);
        if is_news {
            let node = commit.draft.node_mut(retirement.node);
            node.retired_at = node.retired_at.max(Some(retirement.at));
            self.unsettled.push(Unsettled { node: retirement.node, reporter: writer.viewer.clone() });
        }
        is_news
    }
}

/// Notes a successful write.
pub fn write(commit: &mut Commit, writer: &Writer, at: Timestamp, node: NodeId) {
    let written = Some(Written { at, by: writer.node });
    if commit.draft.with_node(node, |known| known.written < written) {
        commit.draft.node_mut(node).written = written;
    }
    if let Some(rhythm) = commit.draft.with_node(node, |known| known.rhythm.with(at)) {
        commit.draft.node_mut(node).rhythm = rhythm;
    }
    see(commit, writer, at, node);
}

fn see(commit: &mut Commit, writer: &Writer, at: Timestamp, id: NodeId) {
    if commit.draft.with_node(id, |known| known.seen_at >= Some(at)) {
        return;
    }
    let was_retired = commit.draft.is_retired(id);
    commit.draft.node_mut(id).seen_at = Some(at);
    if was_retired && !commit.draft.is_retired(id) {
        commit.log(&writer.author(), id, None, &Change::Recreated);
    }
}
