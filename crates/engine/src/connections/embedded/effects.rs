//! What a worker's change means for the stored tables, and for lineage.

use catchment_catalog::fault;
use catchment_model::{Error, Result};

use super::{
    super::{Effect, Table},
    Embedded,
};
use crate::{
    tables::{Definition, StoredTable, Swap, TableId},
    worker::sql::Change,
};

impl Embedded {
    pub(super) fn consequences(&self, change: Change) -> Result<(Vec<Effect>, Vec<Swap>)> {
        let swap = |(id, old): &(TableId, Option<StoredTable>), to| Swap {
            id: id.clone(),
            from: old.as_ref().map(|old| old.version.clone()),
            to,
        };
        let is_afresh = matches!(change, Change::Replace(_));
        let sources = || self.sources.iter().map(|source| described(&source.id, &source.definition)).collect();
        match (change, &self.targets[..]) {
            (Change::Several(all), targets) if all.len() == targets.len() => {
                let effect = |((id, old), new): (&(TableId, Option<StoredTable>), &Option<Definition>)| match new {
                    Some(new) => {
                        Some(Effect::Filled { table: described(id, new), sources: sources(), is_afresh: true })
                    }
                    None => Some(Effect::Dropped(described(id, &old.as_ref()?.definition))),
                };
                let effects = targets.iter().zip(&all).filter_map(effect).collect();
                Ok((effects, targets.iter().zip(all).map(|(target, new)| swap(target, new)).collect()))
            }
            (Change::Replace(new) | Change::Revise(new), [target @ (id, _)]) => {
                if new.view.is_some() && self.sources.iter().chain(&self.beneath).any(|read| read.id == *id) {
                    return Err(Error::Invalid(format!("the view {} would read itself", id.name)));
                }
                Ok((
                    vec![Effect::Filled { table: described(id, &new), sources: sources(), is_afresh }],
                    vec![swap(target, Some(new))],
                ))
            }
            (Change::Drop, [target @ (id, Some(old))]) => {
                Ok((vec![Effect::Dropped(described(id, &old.definition))], vec![swap(target, None)]))
            }
            (Change::Rename, [from @ (old_id, Some(old)), to @ (id, None)]) => {
                let effect = Effect::Renamed { from: old_id.dataset(), to: described(id, &old.definition) };
                Ok((vec![effect], vec![swap(from, None), swap(to, Some(old.definition.clone()))]))
            }
            _ => Err(fault::internal("the worker changed what it had not claimed")),
        }
    }
}

pub(super) fn described(id: &TableId, definition: &Definition) -> Table {
    Table { dataset: id.dataset(), kind: definition.kind, columns: definition.described() }
}
