use catchment_model::{Result, history::HistoryEntry, ownership::MyList};
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect, sea_query::Expr};

use super::triplet::owned_by;
use crate::{Catalog, Viewer, fault, store::tables::change};

/// Home looks no farther back in the log, and at no more upstream dependents, so that it opens as quickly for anyone.
const CHANGES_SEARCHED: i64 = 10_000;
const DEPENDENTS_WATCHED: usize = 200;
const CHANGES_SHOWN: usize = 8;

impl Catalog {
    /// The latest changes to what the viewer owns or depends on.
    pub async fn my_changes(&self, viewer: &Viewer) -> Result<Vec<HistoryEntry>> {
        use change::Column::{Kind, Node, Number};
        let anchors = self.anchors(viewer).await?;
        if self.first_objects(viewer, &anchors, MyList::Owned, 1).await?.is_empty() {
            return Ok(Vec::new());
        }
        let upstream = self.first_objects(viewer, &anchors, MyList::Upstream, DEPENDENTS_WATCHED).await?;
        let is_owned = Expr::exists(owned_by(viewer, Expr::col((change::Entity, Node))));
        let concerns = Condition::any().add(Node.is_in(upstream.into_iter().map(i32::from))).add(is_owned);
        let since = self.memory.read().last_change - CHANGES_SEARCHED;
        let rows = change::Entity::find().filter(Number.gt(since)).filter(Kind.ne("discovered")).filter(concerns);
        let rows = rows
            .order_by_desc(Number)
            .limit(10 * CHANGES_SHOWN as u64)
            .all(&self.store.reader)
            .await
            .map_err(fault::store)?;
        self.see(viewer, None, |sight| {
            rows.iter().filter_map(|row| sight.entry(row).transpose()).take(CHANGES_SHOWN).collect()
        })
    }
}
