//! What a script made shows what it read. So a version, and a table that holds it, can name *guards*: nodes that
//! whoever reads it must reach too.

use std::{collections::BTreeSet, fmt::Display};

use catchment_catalog::{OwnRows, Viewer, fault, save_all};
use catchment_model::{Error, Result, access::Action, connection::EMBEDDED};

use super::store::{Registered, Version};
use crate::{
    Engine,
    flows::dataset_of,
    tables::{Definition, TableId},
};

impl Engine {
    /// Fails unless the viewer may read the rows of what has these guards. It does not say which of them is out of reach.
    pub(crate) fn pass_guards(&self, viewer: &Viewer, name: &impl Display, guards: &[String]) -> Result<()> {
        viewer.require(Action::Query)?;
        if guards.iter().all(|guard| self.catalog.link(viewer, guard).is_ok()) {
            return Ok(());
        }
        Err(Error::Forbidden(format!(
            "{name} was made from data outside your persona's reach, and has not been published"
        )))
    }

    /// With the guards of those among them that are guarded themselves.
    pub(crate) async fn with_inherited(&self, guards: Vec<String>) -> Result<Vec<String>> {
        let tables: Vec<TableId> = guards.iter().filter_map(|guard| embedded_table(guard)).collect();
        let inherited = self.stored_tables(&tables).await?.into_iter().flat_map(|table| table.definition.guards);
        Ok(merged_guards(inherited.chain(guards)))
    }

    /// Takes the guards off those versions of a file, and those tables over it, that the viewer may read. Nobody opens to
    /// others what is closed to themselves.
    pub(crate) fn lift_guards(&self, viewer: &Viewer, file: String) -> OwnRows {
        let (engine, viewer) = (self.clone(), viewer.clone());
        let may_lift = move |guards: &[String]| !guards.is_empty() && engine.pass_guards(&viewer, &"", guards).is_ok();
        Box::new(move |txn| {
            Box::pin(async move {
                for version in Version::newest_first(&file).all(txn).await.map_err(fault::store)? {
                    if may_lift(&version.guards()?) {
                        save_all(txn, vec![Version { guards: "[]".to_owned(), ..version }]).await?;
                    }
                }
                for registered in Registered::over(txn, &file).await? {
                    if let Some(table) =
                        registered.table.stored(txn).await?.filter(|table| may_lift(&table.definition.guards))
                    {
                        registered.save(txn, Definition { guards: Vec::new(), ..table.definition }).await?;
                    }
                }
                Ok(())
            })
        })
    }
}

/// In order, and each once.
pub fn merged_guards(guards: impl IntoIterator<Item = String>) -> Vec<String> {
    BTreeSet::from_iter(guards).into_iter().collect()
}

pub fn embedded_table(reference: &str) -> Option<TableId> {
    dataset_of(reference)
        .filter(|table| table.kind == EMBEDDED)
        .and_then(|table| TableId::new(&table.connection, &table.name).ok())
}
