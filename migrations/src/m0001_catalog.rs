use sea_orm_migration::{
    prelude::*,
    schema::{big_integer, big_integer_null, boolean, integer, integer_null, text, text_null},
    sea_orm::DbBackend,
};

use crate::{create_index, create_table};

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        log(manager).await?;
        access(manager).await?;
        nodes(manager).await?;
        edges(manager).await?;
        runs(manager).await?;
        stewardship(manager).await?;
        // Only PostgreSQL has replicas, which look up what another server revised.
        if manager.get_database_backend() == DbBackend::Postgres {
            for table in ["nodes", "links", "edges", "retirements"] {
                create_index(manager, table, &["revised"]).await?;
            }
        }
        Ok(())
    }
}

async fn log(manager: &SchemaManager<'_>) -> Result<(), DbErr> {
    let head = [
        integer("id"),
        text("store"),
        big_integer("moment"),
        big_integer("graph_moment"),
        big_integer("access_moment"),
        big_integer("last_change"),
        big_integer("last_row"),
        big_integer("labelled_change"),
        big_integer("relabelled_nodes"),
    ];
    create_table(manager, "head", 1, head, &[]).await?;
    let changes = [
        big_integer("number"),
        big_integer("at"),
        text("kind"),
        text("actor"),
        integer_null("node"),
        integer_null("other"),
        text_null("writer_kind"),
        integer_null("writer_node"),
        text("detail"),
    ];
    create_table(manager, "changes", 1, changes, &[&["node", "number"], &["other", "number"]]).await?;
    let by_people = Expr::col("writer_kind").is_null();
    manager
        .create_index(
            Index::create().name("changes_by_people").table("changes").col("number").and_where(by_people).take(),
        )
        .await
}

async fn access(manager: &SchemaManager<'_>) -> Result<(), DbErr> {
    create_table(manager, "personas", 1, [text("name"), text("rights")], &[]).await?;
    let users = [
        text("name"),
        text("persona"),
        text("owners"),
        text_null("password_hash"),
        text_null("email"),
        text_null("issuer"),
        text_null("subject"),
    ];
    create_table(manager, "users", 1, users, &[]).await?;
    let credentials = [
        text("id"),
        text("secret_hash"),
        text("kind"),
        text("user_name"),
        text("name"),
        big_integer("created_at"),
        big_integer_null("expires_at"),
    ];
    create_table(manager, "credentials", 1, credentials, &[]).await
}

async fn nodes(manager: &SchemaManager<'_>) -> Result<(), DbErr> {
    let connections = [
        integer("id"),
        text("name"),
        text("kind"),
        text("addresses"),
        integer_null("joined_to"),
        big_integer("revised"),
    ];
    create_table(manager, "connections", 1, connections, &[]).await?;
    let nodes = [
        integer("id"),
        integer("connection"),
        text("kind"),
        text("reference"),
        text("path"),
        big_integer("created_at"),
        big_integer_null("written_at"),
        integer_null("written_by"),
        text_null("write_hours"),
        big_integer_null("ran_at"),
        boolean("run_failed"),
        big_integer_null("seen_at"),
        big_integer_null("retired_at"),
        big_integer("revised"),
    ];
    create_table(manager, "nodes", 1, nodes, &[]).await?;
    let links = [
        big_integer("id"),
        text("kind"),
        integer("node"),
        integer("other"),
        big_integer("began"),
        big_integer("ended"),
        big_integer("revised"),
    ];
    create_table(manager, "links", 1, links, &[]).await?;
    let retirements = [integer("node"), big_integer("at"), integer_null("successor"), big_integer("revised")];
    create_table(manager, "retirements", 2, retirements, &[]).await?;
    let claims = [
        big_integer("id"),
        integer("node"),
        text("aspect"),
        big_integer("writer"),
        integer("authority"),
        text("value"),
        big_integer("since"),
        big_integer("stated_at"),
        boolean("prevails"),
        big_integer("began"),
        big_integer("ended"),
    ];
    create_table(manager, "claims", 1, claims, &[&["node", "prevails"], &["writer", "ended"]]).await
}

async fn edges(manager: &SchemaManager<'_>) -> Result<(), DbErr> {
    let edges = [
        big_integer("id"),
        integer("source"),
        integer("target"),
        big_integer("writer"),
        text("writer_kind"),
        integer_null("writer_node"),
        text_null("writer_ref"),
        text("written_by"),
        big_integer("written_at"),
        big_integer("columns_digest"),
        big_integer("began"),
        big_integer("ended"),
        big_integer("revised"),
    ];
    create_table(manager, "edges", 1, edges, &[&["source"], &["target"], &["writer", "ended"]]).await?;
    let column_edges = [
        big_integer("id"),
        big_integer("edge"),
        integer("source"),
        text("source_key"),
        text("source_column"),
        integer("target"),
        text("target_key"),
        text_null("target_column"),
        text("how"),
        text_null("expression"),
        big_integer("began"),
        big_integer("ended"),
    ];
    create_table(manager, "column_edges", 1, column_edges, &[&["source", "source_key"], &["target", "target_key"]])
        .await?;
    create_table(manager, "expressions", 1, [text("hash"), text("text")], &[]).await
}

async fn runs(manager: &SchemaManager<'_>) -> Result<(), DbErr> {
    let runs = [text("id"), integer("job"), big_integer("at"), boolean("live"), text("record")];
    create_table(manager, "runs", 2, runs, &[&["job", "at"], &["job", "live"]]).await?;
    create_table(manager, "retirement_watchers", 2, [integer("node"), integer("job")], &[]).await
}

async fn stewardship(manager: &SchemaManager<'_>) -> Result<(), DbErr> {
    let rules = [big_integer("id"), text("body"), text("author"), big_integer("began"), big_integer("ended")];
    create_table(manager, "rules", 1, rules, &[]).await?;
    create_table(manager, "bindings", 2, [text("user_name"), text("owner")], &[]).await?;
    let labels = [text("kind"), text("key"), integer("node"), text("column_name"), text("name")];
    create_table(manager, "labels", 4, labels, &[&["node"]]).await?;
    let dependents =
        [text("owner"), boolean("is_upstream"), integer("neighbour"), integer("anchor"), big_integer("pair")];
    create_table(manager, "dependents", 4, dependents, &[&["pair"]]).await
}
