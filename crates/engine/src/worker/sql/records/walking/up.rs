//! From a row to the groups and records that were built on it.

use std::collections::BTreeMap;

use catchment_model::{connection::CLEANED, limits::TRACE_LEVELS};
use datafusion::{
    functions_nested::expr_fn::array_has,
    prelude::{ident, lit},
};

use super::{Frontier, Walk, too_deep, too_many, unless_closed, untraceable};
use crate::tables::{ID, MEMBERS, StoredTable};
use crate::worker::sql::{Attempt, tracing::Wanted};

impl Walk<'_> {
    pub(super) async fn up(&mut self, root: usize) -> Attempt<()> {
        let (leaf, id) = (self.steps[root].leaf, self.steps[root].id.clone());
        let (table, mut frontier) = (self.table(leaf), Frontier::from([(leaf, [(id.clone(), root)].into())]));
        self.met.clear();
        if table.definition.is_landed()
            && let Ok(Some(cleaned)) = unless_closed(self.fetch(table.id.in_catalog(CLEANED)))?
            && cleaned.definition.is_cleaned()
        {
            for mut group in self.run.look_up(&cleaned, array_has(ident(MEMBERS), lit(id)), &[ID, "name"]).await? {
                let (id, name) = (group[0].take().unwrap_or_default(), group[1].take());
                self.reach(self.run.leaf(&cleaned), id, root, name, &mut frontier);
            }
        }
        let readers = self.run.entities_by_source()?;
        for level in 0..=TRACE_LEVELS {
            for (leaf, rows) in std::mem::take(&mut frontier) {
                for entity in readers.get(&self.table(leaf).id).into_iter().flatten() {
                    let Some(entity) = self.fetch(entity.clone())? else { continue };
                    if level == TRACE_LEVELS {
                        self.stop(self.run.leaf(&entity), rows.values().next().copied(), too_deep());
                    } else {
                        self.find_records(&entity, leaf, &rows, &mut frontier).await?;
                    }
                }
            }
        }
        Ok(())
    }

    async fn find_records(
        &mut self,
        entity: &StoredTable,
        source: usize,
        rows: &BTreeMap<String, usize>,
        next: &mut Frontier,
    ) -> Attempt<()> {
        let (leaf, first) = (self.run.leaf(entity), rows.values().next().copied());
        let ids: Vec<String> = rows.keys().cloned().collect();
        match unless_closed(self.run.trace(entity, Wanted::Rows(source, &ids)).await)?.and_then(|traced| traced) {
            Err(why) => drop(self.stop(leaf, first, untraceable(&why))),
            Ok(mut traced) => {
                traced.links.sort_by(|one, other| traced.records[one.0].cmp(&traced.records[other.0]));
                for (record, _, id) in traced.links {
                    let (key, title) = traced.records[record].clone();
                    self.reach(leaf, key, rows[&id], title, next);
                }
                if traced.is_cut {
                    self.stop(leaf, first, too_many());
                }
            }
        }
        Ok(())
    }
}
