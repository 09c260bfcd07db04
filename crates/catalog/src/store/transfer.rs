//! Every row of a store, out of one database and into another of either kind.
//!
//! Tables and columns are read from the database itself, so a new one needs nothing here.

use std::collections::{BTreeMap, BTreeSet};

use catchment_migrations::{Migrator, MigratorTrait};
use catchment_model::{Error, Result};
use sea_orm::{
    ConnectionTrait, DatabaseTransaction, DbBackend, EntityTrait, QueryResult, QuerySelect, Statement, Value,
    sea_query::{Expr, Query},
};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{OpenError, ROWS_A_PAGE, Store, applied_migrations, refuse_newer, tables::head};
use crate::{Location, fault, random_hex};

/// Databases limit a statement's bound values.
const ROWS_A_STATEMENT: usize = 500;
const MIGRATIONS: &str = "seaql_migrations";

const SQLITE_COLUMNS: &str = "SELECT t.name, c.name, lower(c.type) FROM sqlite_master t, pragma_table_info(t.name) c \
    WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY t.name, c.cid";
const POSTGRES_COLUMNS: &str = "SELECT table_name::text, column_name::text, data_type::text FROM information_schema.columns \
    WHERE table_schema = current_schema() ORDER BY table_name, ordinal_position";

pub type Row = Vec<Json>;
/// Each table's columns.
pub type Tables = BTreeMap<String, Vec<(String, Kind)>>;

/// What a store is made of.
#[derive(Serialize, Deserialize)]
pub struct Outline {
    /// Those that have been applied, in order.
    pub migrations: Vec<String>,
    pub tables: Tables,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Text,
    Integer,
    BigInteger,
    Boolean,
}

/// A store as it stood at one commit, whatever is written meanwhile.
pub struct Snapshot {
    pub txn: DatabaseTransaction,
    pub store_id: String,
    pub outline: Outline,
}

/// An empty database being filled. Dropped unfinished, it stays empty.
pub struct Restoration {
    txn: DatabaseTransaction,
    outline: Outline,
    /// A new one, so that the copy never sweeps the objects of the original.
    pub store_id: String,
}

impl Snapshot {
    /// An older store is left as it is, since its own server may be running.
    pub async fn take(location: &Location) -> Result<Self, OpenError> {
        location.require_store().await?;
        let txn = Store::connect(location).await?.begin_snapshot().await?;
        let outline = Outline { migrations: applied_migrations(&txn).await?, tables: tables_of(&txn).await? };
        refuse_newer(&outline.migrations)?;
        let store_id = head::Entity::find().select_only().column(head::Column::Store).into_tuple().one(&txn).await?;
        Ok(Self { outline, store_id: store_id.unwrap_or_default(), txn })
    }

    /// Hands over a table's rows a page at a time.
    pub async fn each_page(&self, table: &str, mut take: impl FnMut(Vec<Row>) -> Result<()>) -> Result<()> {
        let (columns, backend) = (&self.outline.tables[table], self.txn.get_database_backend());
        let names = Vec::from_iter(columns.iter().map(|(name, _)| format!("\"{name}\""))).join(", ");
        let run = async |sql: String| {
            self.txn.query_all_raw(Statement::from_string(backend, sql)).await.map_err(fault::store)
        };
        if backend == DbBackend::Postgres {
            run(format!("DECLARE \"{table}\" CURSOR FOR SELECT {names} FROM \"{table}\"")).await?;
        }
        let mut after = i64::MIN;
        loop {
            let rows = run(match backend {
                DbBackend::Postgres => format!("FETCH {ROWS_A_PAGE} FROM \"{table}\""),
                _ => format!(
                    "SELECT {names}, rowid FROM \"{table}\" WHERE rowid > {after} ORDER BY rowid LIMIT {ROWS_A_PAGE}"
                ),
            });
            let rows = rows.await?;
            let Some(last) = rows.last() else { return Ok(()) };
            after = last.try_get_by_index(columns.len()).unwrap_or(after);
            let row = |row: &QueryResult| {
                columns.iter().enumerate().map(|(place, (_, kind))| kind.read(row, place)).collect()
            };
            take(rows.iter().map(row).collect::<Result<_>>()?)?;
        }
    }
}

impl Restoration {
    /// Makes the tables as they were when the outline was taken.
    pub async fn begin(location: &Location, outline: Outline) -> Result<Self, OpenError> {
        refuse_newer(&outline.migrations)?;
        let txn = Store::connect(location).await?.begin_writing().await?;
        if !tables_of(&txn).await?.is_empty() {
            return Err(OpenError::NotEmpty);
        }
        Migrator::up(&txn, Some(outline.migrations.len() as u32)).await?;
        let names = |tables: &Tables| -> BTreeSet<String> {
            let columns = tables
                .iter()
                .flat_map(|(table, columns)| columns.iter().map(move |(name, _)| format!("{table}.{name}")));
            columns.collect()
        };
        if !names(&outline.tables).is_subset(&names(&tables_of(&txn).await?)) {
            return Err(OpenError::Misfit);
        }
        Ok(Self { txn, outline, store_id: random_hex::<16>() })
    }

    pub async fn add(&self, table: &str, rows: Vec<Row>) -> Result<()> {
        let misfit = || Error::Invalid(format!("the rows of {table:?} do not fit its columns"));
        let columns = self.outline.tables.get(table).ok_or_else(misfit)?;
        let mut rows = rows.into_iter();
        while rows.len() > 0 {
            let mut insert = Query::insert()
                .into_table(table.to_owned())
                .columns(columns.iter().map(|(name, _)| name.clone()))
                .take();
            for row in rows.by_ref().take(ROWS_A_STATEMENT) {
                let values = row.into_iter().zip(columns).map(|(value, (_, kind))| Expr::from(kind.bind(value)));
                insert.values(values).map_err(|_| misfit())?;
            }
            self.txn.execute(&insert).await.map_err(fault::store)?;
        }
        Ok(())
    }

    /// Brings the store up to this version's format, and commits.
    pub async fn finish(self) -> Result<(), OpenError> {
        Migrator::up(&self.txn, None).await?;
        head::Entity::update_many().col_expr(head::Column::Store, self.store_id.into()).exec(&self.txn).await?;
        Ok(self.txn.commit().await?)
    }
}

impl Kind {
    fn read(self, row: &QueryResult, place: usize) -> Result<Json> {
        match self {
            Self::Text => row.try_get_by_index::<Option<String>>(place).map(Json::from),
            Self::Integer => row.try_get_by_index::<Option<i32>>(place).map(Json::from),
            Self::BigInteger => row.try_get_by_index::<Option<i64>>(place).map(Json::from),
            Self::Boolean => row.try_get_by_index::<Option<bool>>(place).map(Json::from),
        }
        .map_err(fault::store)
    }

    fn bind(self, value: Json) -> Value {
        match (self, value) {
            // PostgreSQL's text cannot hold NUL.
            (Self::Text, value) => value.as_str().map(catchment_model::formats::without_nul).into(),
            (Self::Integer, value) => value.as_i64().map(|number| number as i32).into(),
            (Self::BigInteger, value) => value.as_i64().into(),
            (Self::Boolean, value) => value.as_bool().into(),
        }
    }
}

pub(super) async fn tables_of(db: &impl ConnectionTrait) -> Result<Tables, OpenError> {
    let (backend, mut tables) = (db.get_database_backend(), BTreeMap::<_, Vec<_>>::new());
    let sql = if backend == DbBackend::Postgres { POSTGRES_COLUMNS } else { SQLITE_COLUMNS };
    for row in db.query_all_raw(Statement::from_string(backend, sql)).await? {
        let (table, column, data_type): (String, String, String) = row.try_get_many_by_index()?;
        let kind = match &*data_type {
            "boolean" => Kind::Boolean,
            "integer" if backend == DbBackend::Postgres => Kind::Integer,
            "integer" | "bigint" => Kind::BigInteger,
            _ => Kind::Text,
        };
        tables.entry(table).or_default().push((column, kind));
    }
    tables.remove(MIGRATIONS);
    Ok(tables)
}
