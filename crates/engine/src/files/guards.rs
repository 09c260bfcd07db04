//! What a script made shows what it read. So a version, and a table that holds it, can name *guards*: nodes that
//! whoever reads it must reach too.

use std::{collections::BTreeSet, fmt::Display};

use catchment_catalog::{OwnRows, Viewer, fault};
use catchment_model::{Error, Result, access::Action, connection::EMBEDDED, naming::Reference, sql::TableName};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, sea_query::Expr};

use super::store::{Registered, file_version};
use crate::{
    Engine,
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
    pub(super) async fn with_inherited(&self, guards: Vec<String>) -> Result<Vec<String>> {
        let tables: Vec<TableId> = guards.iter().filter_map(|guard| embedded_table(guard)).collect();
        let inherited = self.stored_tables(&tables).await?.into_iter().flat_map(|table| table.definition.guards);
        Ok(Vec::from_iter(inherited.chain(guards).collect::<BTreeSet<_>>()))
    }

    /// Takes the guards off every version of a file, and off the tables over it. Who may is for the caller to check.
    #[allow(dead_code, reason = "for scripts")]
    pub(crate) fn lift_guards(file: String) -> OwnRows {
        use file_version::Column::{File, Guards};
        Box::new(move |txn| {
            Box::pin(async move {
                let versions = file_version::Entity::update_many().filter(File.eq(&file));
                versions.col_expr(Guards, Expr::value("[]")).exec(txn).await.map_err(fault::store)?;
                for registered in Registered::over(txn, &file).await? {
                    if let Some(table) = registered.table.stored(txn).await? {
                        registered.save(txn, Definition { guards: Vec::new(), ..table.definition }).await?;
                    }
                }
                Ok(())
            })
        })
    }
}

pub fn embedded_table(reference: &str) -> Option<TableId> {
    match reference.parse().ok()? {
        Reference::Dataset { kind, connection, path, .. } if kind == EMBEDDED => {
            TableId::new(&connection, &TableName::new(path.segments())).ok()
        }
        _ => None,
    }
}
