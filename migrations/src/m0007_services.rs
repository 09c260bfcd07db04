use sea_orm_migration::{
    prelude::*,
    schema::{big_integer, text, text_null},
};

use crate::create_table;

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        manager.alter_table(Table::alter().table("edges").add_column(big_integer("calls").default(0)).take()).await?;
        let sources =
            [text("oddrn"), big_integer("id"), text("name"), text_null("description"), text_null("namespace")];
        create_table(manager, "odd_sources", 1, sources, &[]).await
    }
}
