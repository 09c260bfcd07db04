use sea_orm_migration::{
    prelude::*,
    schema::{big_integer, boolean, integer, text, text_null},
};

use crate::create_table;

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        manager.alter_table(Table::alter().table("nodes").add_column(text_null("title")).take()).await?;
        let versions = [
            text("file"),
            integer("number"),
            text("object"),
            big_integer("bytes"),
            text("format"),
            boolean("is_export"),
            text("guards"),
            big_integer("created_at"),
            text("created_by"),
        ];
        create_table(manager, "file_versions", 2, versions, &[]).await?;
        create_table(manager, "registrations", 1, [text("dataset"), text("file"), text("state")], &[&["file"]]).await
    }
}
