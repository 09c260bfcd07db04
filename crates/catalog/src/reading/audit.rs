//! The audit log: the part of the change log that people made.

use catchment_model::{
    Result, Timestamp,
    access::Action,
    formats::without_nul,
    history::{Audit, AuditEntry, AuditQuery},
    limits::page_size,
};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use super::Sight;
use crate::{Catalog, Viewer, fault, store::tables::change};

impl Catalog {
    /// A page is short when some of its entries are about nodes out of reach. Only `next` says that the log has ended.
    pub async fn audit(&self, viewer: &Viewer, query: &AuditQuery) -> Result<Audit> {
        use change::Column::{Actor, Number, WriterKind};
        viewer.require(Action::Admin)?;
        let size = page_size(query.limit)?;
        let by_people =
            change::Entity::find().filter(WriterKind.is_null()).filter(Number.lt(query.before.unwrap_or(i64::MAX)));
        let by_people = by_people.apply_if(query.user.as_ref(), |rows, user| rows.filter(Actor.eq(without_nul(user))));
        let mut rows = by_people
            .order_by_desc(Number)
            .limit(size as u64 + 1)
            .all(&self.store.reader)
            .await
            .map_err(fault::store)?;
        let next = (rows.len() > size).then(|| rows[size - 1].number);
        rows.truncate(size);
        let entries = self.see(viewer, None, |sight| {
            rows.iter().filter_map(|row| sight.audited(row).transpose()).collect::<Result<_>>()
        })?;
        Ok(Audit { entries: self.complete_calls(viewer, entries).await?, next })
    }
}

impl Sight<'_> {
    fn audited(&self, row: &change::Model) -> Result<Option<AuditEntry>> {
        let (node, other) = match self.entry(row)? {
            Some(entry) => (Some(entry.node), entry.other),
            None if row.node.is_none() => (None, None),
            None => return Ok(None),
        };
        let change = fault::from_json(&row.detail)?;
        Ok(Some(AuditEntry {
            number: row.number,
            at: Timestamp(row.at),
            by: row.actor.as_str().into(),
            node,
            other,
            change,
        }))
    }
}
