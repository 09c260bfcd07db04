use sea_orm_migration::{
    prelude::*,
    schema::{big_integer, big_integer_null, boolean, integer, text, text_null},
};

use crate::create_table;

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let sources =
            [text("name"), text("settings"), text("saved_by"), big_integer_null("next_run_at"), text_null("failure")];
        create_table(manager, "sources", 1, sources, &[]).await?;
        let versions = [
            text("source"),
            text("id"),
            big_integer("at"),
            big_integer("change_number"),
            text("harvested_by"),
            text("digest"),
            boolean("is_unchanged"),
        ];
        create_table(manager, "versions", 2, versions, &[&["source", "at"]]).await?;
        create_table(manager, "harvest_reports", 1, [text("digest"), text("report"), text("connections")], &[]).await?;
        let targets = [
            text("name"),
            text("settings"),
            text("saved_by"),
            big_integer("sent_up_to"),
            big_integer_null("delivered_at"),
            integer("failures"),
            text_null("error"),
            big_integer("next_try_at"),
        ];
        create_table(manager, "targets", 1, targets, &[]).await
    }
}
