//! A node that writes was known by a hash of its number, which scattered each commit over the indexes by writer.

use std::collections::HashSet;

use sea_orm_migration::{prelude::*, schema::big_integer};
use sha2::{Digest, Sha256};

use crate::create_table;

const FIRST_NODE_WRITER: i64 = 16;
const ROWS_AN_INSERT: usize = 5_000;

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let writers = numbers(manager, "SELECT writer FROM edges UNION SELECT writer FROM claims").await?;
        let writers: HashSet<i64> = writers.into_iter().collect();
        let nodes = numbers(manager, "SELECT count(*) FROM nodes").await?[0];
        let renumbered = (0..nodes).map(|node| (hashed(node as u32), FIRST_NODE_WRITER + node));
        let renumbered = Vec::from_iter(renumbered.filter(|(was, _)| writers.contains(was)));

        create_table(manager, "renumbered", 1, [big_integer("was"), big_integer("becomes")], &[]).await?;
        for chunk in renumbered.chunks(ROWS_AN_INSERT) {
            let rows = chunk.iter().map(|&(was, becomes)| [was.into(), becomes.into()]);
            let mut insert = Query::insert().into_table("renumbered").columns(["was", "becomes"]).take();
            manager.execute(insert.values_from_panic(rows).take()).await?;
        }
        for table in ["edges", "claims"] {
            let sql = format!("UPDATE {table} SET writer = becomes FROM renumbered WHERE writer = was");
            manager.get_connection().execute_unprepared(&sql).await?;
        }
        manager.drop_table(Table::drop().table("renumbered").take()).await
    }
}

async fn numbers(manager: &SchemaManager<'_>, sql: &str) -> Result<Vec<i64>, DbErr> {
    let statement = sea_orm::Statement::from_string(manager.get_database_backend(), sql);
    manager.get_connection().query_all_raw(statement).await?.iter().map(|row| row.try_get_by_index(0)).collect()
}

fn hashed(node: u32) -> i64 {
    let hash = Sha256::new().chain_update(b"node\0").chain_update(node.to_le_bytes()).chain_update([0]).finalize();
    i64::from_le_bytes(std::array::from_fn(|place| hash[place]))
}
