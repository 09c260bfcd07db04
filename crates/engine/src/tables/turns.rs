//! Statements that write one table take turns, so that none does its work only to lose the swap.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use tokio::sync::{Mutex, OwnedMutexGuard};

use super::TableId;

#[derive(Default)]
pub struct Turns(parking_lot::Mutex<HashMap<TableId, Weak<Mutex<()>>>>);

pub type Turn = OwnedMutexGuard<()>;

impl Turns {
    /// Waits for each table in the one order that everybody uses.
    pub async fn take(&self, mut tables: Vec<TableId>) -> Vec<Turn> {
        tables.sort();
        tables.dedup();
        let mut turns = Vec::new();
        for table in tables {
            turns.push(self.line(table).lock_owned().await);
        }
        turns
    }

    fn line(&self, table: TableId) -> Arc<Mutex<()>> {
        let mut lines = self.0.lock();
        lines.retain(|_, line| line.strong_count() > 0);
        let line = lines.get(&table).and_then(Weak::upgrade).unwrap_or_default();
        lines.insert(table, Arc::downgrade(&line));
        line
    }
}
