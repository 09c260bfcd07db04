//! SeaORM sends each statement whole, and databases limit its bound values. These split the work.

use std::{
    collections::BTreeSet,
    iter::{repeat, repeat_n},
};

use catchment_model::Result;
use futures_util::future::join;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, EntityTrait, IdenStatic, IntoActiveModel, Iterable, ModelTrait,
    PrimaryKeyToColumn, QueryFilter, QueryTrait, Select, Statement, Value, sea_query::OnConflict,
};

use crate::fault;

/// Every full statement has the same text, so the database prepares it once.
const ROWS_A_STATEMENT: usize = 128;
/// Long statements cost fewer trips and more to prepare, so they start only after this many short ones.
const SHORT_STATEMENTS: usize = 64;
const ROWS_A_LONG_STATEMENT: usize = 1_024;
pub const KEYS_A_QUERY: usize = 1_000;

/// Inserts rows, replacing any with the same primary key. No two of them may share one.
pub async fn save_all<M, E>(db: &impl ConnectionTrait, rows: Vec<M>) -> Result<()>
where
    M: ModelTrait<Entity = E> + IntoActiveModel<E::ActiveModel>,
    E: EntityTrait<Model = M>,
{
    save_each(db, rows.into_iter()).await
}

/// The same, for more rows than are worth gathering first.
pub async fn save_each<M, E>(db: &impl ConnectionTrait, rows: impl Iterator<Item = M>) -> Result<()>
where
    M: ModelTrait<Entity = E> + IntoActiveModel<E::ActiveModel>,
    E: EntityTrait<Model = M>,
{
    let keys: Vec<E::Column> = E::PrimaryKey::iter().map(PrimaryKeyToColumn::into_column).collect();
    let others: Vec<E::Column> =
        E::Column::iter().filter(|column| keys.iter().all(|key| key.as_str() != column.as_str())).collect();
    let mut on_conflict = OnConflict::columns(keys);
    if others.is_empty() {
        on_conflict.do_nothing();
    } else {
        on_conflict.update_columns(others);
    }
    let (backend, mut rows) = (db.get_database_backend(), rows.map(M::into_active_model));
    let mut sizes = repeat_n(ROWS_A_STATEMENT, SHORT_STATEMENTS).chain(repeat(ROWS_A_LONG_STATEMENT));
    let mut spelled = (0, String::new());
    let mut next = || {
        let mut chunk = Vec::from_iter(rows.by_ref().take(sizes.next()?));
        if chunk.is_empty() {
            return None;
        }
        if chunk.len() != spelled.0 {
            let (count, statement) =
                (chunk.len(), E::insert_many(chunk).on_conflict(on_conflict.clone()).build(backend));
            spelled = (count, statement.sql.clone());
            return Some(statement);
        }
        // Spelling a statement out takes longer than running it.
        let mut values = Vec::with_capacity(chunk.len() * E::Column::iter().count());
        for row in &mut chunk {
            values.extend(E::Column::iter().filter_map(|column| row.take(column).into_value()));
        }
        Some(Statement::from_sql_and_values(backend, spelled.1.clone(), values))
    };
    let mut waiting = next();
    while let Some(statement) = waiting {
        // One statement is put together while the database works on the one before.
        let (saved, following) = join(db.execute_raw(statement), async { next() }).await;
        waiting = saved.map(|_| following).map_err(fault::store)?;
    }
    Ok(())
}

pub async fn delete_among<E: EntityTrait, K: Clone + Into<Value>>(
    db: &impl ConnectionTrait,
    column: E::Column,
    keys: &[K],
) -> Result<()> {
    for chunk in keys.chunks(KEYS_A_QUERY) {
        E::delete_many().filter(column.is_in(chunk.to_vec())).exec(db).await.map_err(fault::store)?;
    }
    Ok(())
}

pub trait Among<E: EntityTrait> {
    /// The rows whose `column` holds any of `keys`. No keys, no query.
    fn among<K: Ord + Clone + Into<Value>>(
        self,
        db: &impl ConnectionTrait,
        column: E::Column,
        keys: impl IntoIterator<Item = K>,
    ) -> impl Future<Output = Result<Vec<E::Model>>> + Send;
}

impl<E: EntityTrait> Among<E> for Select<E> {
    fn among<K: Ord + Clone + Into<Value>>(
        self,
        db: &impl ConnectionTrait,
        column: E::Column,
        keys: impl IntoIterator<Item = K>,
    ) -> impl Future<Output = Result<Vec<E::Model>>> + Send {
        let keys = Vec::from_iter(BTreeSet::from_iter(keys));
        let queries: Vec<Self> =
            keys.chunks(KEYS_A_QUERY).map(|chunk| self.clone().filter(column.is_in(chunk.to_vec()))).collect();
        async move {
            let mut rows = Vec::new();
            for query in queries {
                rows.extend(query.all(db).await.map_err(fault::store)?);
            }
            Ok(rows)
        }
    }
}
