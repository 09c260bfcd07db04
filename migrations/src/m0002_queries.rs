use sea_orm_migration::{
    prelude::*,
    schema::{big_integer, big_integer_null, text, text_null},
};

use crate::create_table;

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        manager.alter_table(Table::alter().table("connections").add_column(text_null("sql")).take()).await?;
        let calls = [
            text("reference"),
            text("user_name"),
            text("connection"),
            text("mode"),
            text("sql"),
            big_integer("started_at"),
            big_integer_null("finished_at"),
            text("outcome"),
            big_integer_null("rows"),
            text_null("problem"),
        ];
        create_table(manager, "calls", 1, calls, &[&["user_name", "started_at"]]).await?;
        let tables = [text("connection"), text("path"), text("version"), text("definition")];
        create_table(manager, "embedded_tables", 2, tables, &[]).await
    }
}
