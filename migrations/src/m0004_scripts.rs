use sea_orm_migration::{
    prelude::*,
    schema::{big_integer, big_integer_null, boolean, integer, integer_null, text, text_null},
};

use crate::create_table;

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let scripts = [
            text("reference"),
            text("connection"),
            text("name"),
            text("owner"),
            integer("version"),
            text_null("schedule"),
            big_integer_null("next_run_at"),
            boolean("is_published"),
            boolean("is_deleted"),
        ];
        create_table(manager, "scripts", 1, scripts, &[&["next_run_at"]]).await?;
        let versions = [text("script"), integer("number"), text("source"), text("saved_by"), big_integer("saved_at")];
        create_table(manager, "script_versions", 2, versions, &[]).await?;
        let runs = [
            text("id"),
            text("script"),
            integer_null("version"),
            text("trigger"),
            text("ran_as"),
            text("state"),
            big_integer("started_at"),
            big_integer("alive_at"),
            big_integer_null("ended_at"),
            text("report"),
            text("needs"),
        ];
        create_table(manager, "script_runs", 1, runs, &[&["script", "started_at"], &["state"]]).await
    }
}
