use sea_orm_migration::{prelude::*, schema::text};

use crate::create_table;

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let columns = [text("dataset"), text("flow"), text("name"), text("guards")];
        create_table(manager, "managed_tables", 2, columns, &[&["name"]]).await
    }
}
