//! The store's schema: one set of migrations for SQLite and PostgreSQL.
//!
//! A released migration never changes. The meaning of each column is documented on its entity in `catchment-catalog`.

mod m0001_catalog;
mod m0002_queries;
mod m0003_files;
mod m0004_scripts;
mod m0005_harvests;
mod m0006_flows;
mod m0007_services;
mod m0008_writers;

pub use sea_orm_migration::MigratorTrait;
use sea_orm_migration::prelude::*;

pub struct Migrator;

impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        vec![
            Box::new(m0001_catalog::Migration),
            Box::new(m0002_queries::Migration),
            Box::new(m0003_files::Migration),
            Box::new(m0004_scripts::Migration),
            Box::new(m0005_harvests::Migration),
            Box::new(m0006_flows::Migration),
            Box::new(m0007_services::Migration),
            Box::new(m0008_writers::Migration),
        ]
    }
}

/// Creates a table whose first `key_columns` columns are its primary key, and its indexes.
async fn create_table(
    manager: &SchemaManager<'_>,
    name: &'static str,
    key_columns: usize,
    columns: impl IntoIterator<Item = ColumnDef>,
    indexes: &[&[&'static str]],
) -> Result<(), DbErr> {
    let mut table = Table::create().table(name).take();
    let mut key = Index::create();
    for (place, column) in columns.into_iter().enumerate() {
        if place < key_columns {
            key.col(column.get_column_name());
        }
        table.col(column);
    }
    manager.create_table(table.primary_key(&mut key).take()).await?;
    for columns in indexes {
        create_index(manager, name, columns).await?;
    }
    Ok(())
}

async fn create_index(manager: &SchemaManager<'_>, table: &'static str, columns: &[&'static str]) -> Result<(), DbErr> {
    let mut index = Index::create().name(format!("{table}_by_{}", columns.join("_"))).table(table).take();
    for &column in columns {
        index.col(column);
    }
    manager.create_index(index).await
}
