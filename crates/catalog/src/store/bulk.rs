//! Reads and deletes by many keys. Databases limit a statement's bound values, so these split the work.

use std::collections::BTreeSet;

use catchment_model::Result;
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, Select, Value};

use crate::fault;

pub const KEYS_A_QUERY: usize = 1_000;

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
