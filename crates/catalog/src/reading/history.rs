//! The change log, for one node.

use catchment_graph::NodeId;
use catchment_model::{
    Result, Timestamp,
    history::{Change, History, HistoryEntry, HistoryQuery},
    limits::page_size,
};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::Sight;
use crate::{Catalog, Viewer, fault, store::tables::change};

/// How many renames back a history reaches.
const FORMER_NAMES: usize = 10;

/// A name whose changes before a change number belong to the history.
type Strand = (i32, i64);

impl Catalog {
    pub async fn history(&self, viewer: &Viewer, query: &HistoryQuery) -> Result<History> {
        let size = page_size(query.limit)?;
        let (id, _) = self.locate(viewer, None, &query.reference)?;
        let strands = self.strands(viewer, id).await?;
        let mut changes = Vec::new();
        let mut before = query.before.unwrap_or(i64::MAX);
        // Hidden changes are skipped, so it may take several reads to fill a page and see whether one follows.
        while changes.len() <= size {
            let rows = self.changes_before(&strands, before, size + 1).await?;
            let Some(last) = rows.last() else { break };
            before = last.number;
            self.see(viewer, None, |sight| {
                rows.iter().try_for_each(|row| sight.entry(row).map(|entry| changes.extend(entry)))
            })?;
        }
        let has_more = changes.len() > size;
        changes.truncate(size);
        Ok(History { next: changes.last().filter(|_| has_more).map(|entry| entry.number), changes })
    }

    /// The node's names, and its former names up to each rename.
    async fn strands(&self, viewer: &Viewer, id: NodeId) -> Result<Vec<Strand>> {
        let names = self.see(viewer, None, |sight| sight.stored_names(id));
        let mut strands: Vec<Strand> = names.into_iter().map(|name| (name, i64::MAX)).collect();
        if self.memory.read().retirements.is_empty() {
            return Ok(strands);
        }
        let (mut next, most) = (0, strands.len() + FORMER_NAMES);
        while let Some(&(name, before)) = strands.get(next).filter(|_| strands.len() < most) {
            let rename = newest(change::Column::Node, name, before).filter(change::Column::Kind.eq("renamed"));
            let rename = rename.one(&self.store.reader).await.map_err(fault::store)?;
            strands.extend(rename.and_then(|row| Some((row.other?, row.number))));
            next += 1;
        }
        Ok(strands)
    }

    async fn changes_before(&self, strands: &[Strand], before: i64, count: usize) -> Result<Vec<change::Model>> {
        let mut rows = Vec::new();
        for &(name, until) in strands {
            for column in [change::Column::Node, change::Column::Other] {
                let query = newest(column, name, before.min(until)).limit(count as u64);
                rows.extend(query.all(&self.store.reader).await.map_err(fault::store)?);
            }
        }
        rows.sort_by_key(|row| std::cmp::Reverse(row.number));
        rows.dedup_by_key(|row| row.number);
        rows.truncate(count);
        Ok(rows)
    }
}

fn newest(column: change::Column, name: i32, before: i64) -> sea_orm::Select<change::Entity> {
    let number = change::Column::Number;
    change::Entity::find().filter(column.eq(name)).filter(number.lt(before)).order_by_desc(number)
}

impl Sight<'_> {
    /// None if it concerns anything hidden.
    pub fn entry(&self, row: &change::Model) -> Result<Option<HistoryEntry>> {
        let mut change: Change = fault::from_json(&row.detail)?;
        // These are about names, so each must be in reach itself and is shown as it is.
        let is_about_names = matches!(change, Change::Discovered | Change::Merged | Change::Parted | Change::Renamed);
        let link = |id: i32| match NodeId::from(id) {
            id if is_about_names => self.visible(id).filter(|_| self.reaches(id)).map(|_| self.node(id).link.clone()),
            id => self.link(id),
        };
        let (Some(node), other) = (row.node.and_then(link), row.other.map(link)) else { return Ok(None) };
        if other == Some(None) {
            return Ok(None);
        }
        if let (Change::ChecksFailed { checks }, Some(node)) = (&mut change, row.node) {
            let shown = |name| self.check_name(name, node.into(), row.writer_node.map(NodeId::from));
            *checks = checks.drain(..).map(shown).collect();
        }
        let writer = row.writer_node.map(|id| self.link(id.into()));
        Ok(Some(HistoryEntry {
            number: row.number,
            at: Timestamp(row.at),
            node,
            other: other.flatten(),
            writer_kind: row.writer_kind.as_deref().map(fault::from_name).transpose()?,
            by: (writer != Some(None)).then(|| row.actor.as_str().into()),
            writer: writer.flatten(),
            change,
        }))
    }
}
