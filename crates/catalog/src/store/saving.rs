//! Inserts rows in few trips, by statements that the database prepares once however many rows there are.

use std::{fmt::Write, iter::from_fn};

use catchment_model::Result;
use futures_util::future::join;
use sea_orm::{
    ActiveModelTrait, ConnectionTrait, DbBackend, EntityTrait, IdenStatic, IntoActiveModel, Iterable, ModelTrait,
    PrimaryKeyToColumn, Statement, Value,
};

use crate::fault;

/// SQLite binds 32,766 values at most.
const ROWS_AN_INSERT: usize = 1_024;

/// Rows for any number of tables. No two for one table may share a primary key.
#[derive(Default)]
pub struct Saves<'a>(Vec<Box<dyn Iterator<Item = Insert> + Send + 'a>>);

/// Some rows of one table.
struct Insert {
    table: &'static str,
    columns: Vec<&'static str>,
    /// The columns by which a row replaces another. None if the rows are known to be new.
    key: Option<Vec<&'static str>>,
    /// Row after row.
    values: Vec<Value>,
}

pub trait Row: ModelTrait + IntoActiveModel<<Self::Entity as EntityTrait>::ActiveModel> + Send {}

impl<M: ModelTrait + IntoActiveModel<<M::Entity as EntityTrait>::ActiveModel> + Send> Row for M {}

/// Inserts rows, replacing any with the same primary key. No two of them may share one.
pub async fn save_all(db: &impl ConnectionTrait, rows: Vec<impl Row>) -> Result<()> {
    Saves::default().replacing(rows.into_iter()).send(db).await
}

impl<'a> Saves<'a> {
    pub fn replacing<M: Row>(self, rows: impl Iterator<Item = M> + Send + 'a) -> Self {
        let key = <M::Entity as EntityTrait>::PrimaryKey::iter().map(|key| key.into_column().as_str());
        self.with(rows, Some(key.collect()))
    }

    /// For rows whose keys are new, which PostgreSQL takes sooner.
    pub fn adding(self, rows: impl Iterator<Item = impl Row> + Send + 'a) -> Self {
        self.with(rows, None)
    }

    pub async fn send(self, db: &impl ConnectionTrait) -> Result<()> {
        let (backend, mut inserts) = (db.get_database_backend(), self.0.into_iter().flatten());
        let mut next = || match backend {
            DbBackend::Sqlite => inserts.next().map(for_sqlite),
            _ => for_postgres(&mut inserts),
        };
        let mut waiting = next();
        while let Some(statement) = waiting {
            // One statement is put together while the database works on the one before.
            let (saved, following) = join(db.execute_raw(statement), async { next() }).await;
            waiting = saved.map(|_| following).map_err(fault::store)?;
        }
        Ok(())
    }

    fn with<M: Row>(mut self, mut rows: impl Iterator<Item = M> + Send + 'a, key: Option<Vec<&'static str>>) -> Self {
        self.0.push(Box::new(from_fn(move || {
            let columns = <M::Entity as EntityTrait>::Column::iter;
            let mut values = Vec::with_capacity(rows.size_hint().0.min(ROWS_AN_INSERT) * columns().count());
            for mut row in rows.by_ref().take(ROWS_AN_INSERT).map(M::into_active_model) {
                values.extend(columns().filter_map(|column| row.take(column).into_value()));
            }
            (!values.is_empty()).then(|| Insert {
                table: sea_orm::EntityName::table_name(&M::Entity::default()),
                columns: columns().map(|column| column.as_str()).collect(),
                key: key.clone(),
                values,
            })
        })));
        self
    }
}

impl Insert {
    fn rows(&self) -> usize {
        self.values.len() / self.columns.len()
    }

    fn sql(&self, verb: &str, source: &str) -> String {
        let quoted = |names: &[&str]| format!("\"{}\"", names.join("\", \""));
        let on_conflict = self.key.as_ref().map(|key| {
            let others = self.columns.iter().filter(|column| !key.contains(column));
            let updates = Vec::from_iter(others.map(|column| format!("\"{column}\" = excluded.\"{column}\"")));
            let action =
                if updates.is_empty() { "NOTHING".into() } else { format!("UPDATE SET {}", updates.join(", ")) };
            format!(" ON CONFLICT ({}) DO {action}", quoted(key))
        });
        format!(
            "{verb} INTO \"{}\" ({}) SELECT * FROM {source}{}",
            self.table,
            quoted(&self.columns),
            on_conflict.unwrap_or_default()
        )
    }
}

/// The statement has room for a power of four rows. Those past the count are left unbound, and are never read.
/// A failure undoes the whole transaction, so SQLite need not copy each page to undo the statement alone.
fn for_sqlite(insert: Insert) -> Statement {
    let room = 4_usize.pow(insert.rows().next_power_of_two().ilog2().div_ceil(2));
    let places = format!("({}?),", "?,".repeat(insert.columns.len() - 1)).repeat(room);
    let source = format!("(VALUES {}) LIMIT (SELECT count FROM given)", places.trim_end_matches(','));
    let sql = format!("WITH given (count) AS (SELECT ?) {}", insert.sql("INSERT OR ROLLBACK", &source));
    let count = Value::from(insert.rows() as i64);
    Statement::from_sql_and_values(DbBackend::Sqlite, sql, [count].into_iter().chain(insert.values))
}

/// Each column is bound as one array, and short inserts share a statement.
fn for_postgres(inserts: &mut impl Iterator<Item = Insert>) -> Option<Statement> {
    let (mut parts, mut arrays, mut rows) = (Vec::new(), Vec::new(), 0);
    while rows < ROWS_AN_INSERT
        && let Some(insert) = inserts.next()
    {
        let width = insert.columns.len();
        let places = (0..width).map(|place| {
            arrays.push(array(insert.values[place..].iter().step_by(width)).into());
            format!("${}::text::{}[]", arrays.len(), type_of(&insert.values[place]))
        });
        let source = format!("unnest({})", Vec::from_iter(places).join(", "));
        parts.push(format!("part{} AS ({})", parts.len(), insert.sql("INSERT", &source)));
        rows += insert.rows();
    }
    let sql = format!("WITH {} SELECT", parts.join(", "));
    (rows > 0).then(|| Statement::from_sql_and_values(DbBackend::Postgres, sql, arrays))
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Bool(_) => "boolean",
        Value::Int(_) => "integer",
        Value::BigInt(_) => "bigint",
        Value::String(_) => "text",
        other => unreachable!("no table has a column like {other:?}"),
    }
}

/// As text, since SeaORM's arrays cannot hold nulls.
fn array<'a>(values: impl Iterator<Item = &'a Value>) -> String {
    let mut array = String::new();
    for value in values {
        array.push(if array.is_empty() { '{' } else { ',' });
        let _ = match value {
            Value::Bool(Some(truth)) => write!(array, "{truth}"),
            Value::Int(Some(number)) => write!(array, "{number}"),
            Value::BigInt(Some(number)) => write!(array, "{number}"),
            Value::String(Some(text)) => write!(array, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
            _ => write!(array, "NULL"),
        };
    }
    array + "}"
}
