use sea_orm_migration::{
    prelude::*,
    schema::{big_integer, boolean, text, text_null},
};

use crate::{create_index, create_table};

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        manager.alter_table(Table::alter().table("edges").add_column(big_integer("calls").default(0)).take()).await?;
        let flag = boolean("is_flagged").default(false).take();
        manager.alter_table(Table::alter().table("nodes").add_column(flag).take()).await?;
        let troubled = Query::select()
            .column("node")
            .from("claims")
            .and_where(Expr::col("aspect").is_in(["checks", "curated:deprecation:"]))
            .take();
        manager
            .execute(
                Query::update()
                    .table("nodes")
                    .value("is_flagged", true)
                    .and_where(Expr::col("id").in_subquery(troubled))
                    .take(),
            )
            .await?;
        create_index(manager, "calls", &["started_at"]).await?;
        let sources =
            [text("oddrn"), big_integer("id"), text("name"), text_null("description"), text_null("namespace")];
        create_table(manager, "odd_sources", 1, sources, &[]).await
    }
}
