//! Records and the layers that they are made in: landed items, cleaned groups and entities.

mod cleaning;
mod entities;
mod grammar;
mod grouping;
pub mod landing;
mod listing;
mod looking;
mod walking;

use catchment_model::{NodeKind, sql::Dialect};

use self::grammar::Command;
pub use self::listing::Threads;
use super::{Attempt, Outcome, Run};
use crate::querying::Statement;

impl Run<'_> {
    /// None if the statement is ordinary SQL.
    pub async fn on_records(&self, sql: &str) -> Attempt<Option<Outcome>> {
        let Some(command) = grammar::read(&Statement::read(sql, None, Dialect::default())?)? else {
            return Ok(None);
        };
        let outcome = match command {
            Command::ShowLineage { table, ids, is_list, way } => self.show_lineage(table, ids, is_list, way).await,
            Command::ShowRaw(key) => self.show_raw(&key).await,
            Command::ShowRows(table) => self.show_rows(&table).await,
            Command::ShowModel => self.show_model(),
            Command::CreateEntity { name, or_replace, entity, body } => {
                self.create_entity(&name, or_replace, entity, &body).await
            }
            Command::DropEntity { name, if_exists } => self.drop_one(&name, NodeKind::Entity, if_exists),
            Command::Normalise(table, cleaning) => self.normalise(&table, cleaning).await,
            Command::DropNormalise(table) => self.drop_normalise(&table),
            Command::Refresh(table) => self.refresh(&table).await,
        };
        outcome.map(Some)
    }
}
