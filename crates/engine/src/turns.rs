//! A waiting line for each of many things, kept only while somebody is in it.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub struct Turns<Key> {
    at_once: usize,
    lines: Mutex<HashMap<Key, Weak<Semaphore>>>,
}

pub type Turn = OwnedSemaphorePermit;

impl<Key: Ord + Hash> Turns<Key> {
    pub fn new(at_once: usize) -> Self {
        Self { at_once, lines: Mutex::default() }
    }

    /// Waits for each in the one order that everybody uses.
    pub async fn take(&self, mut keys: Vec<Key>) -> Vec<Turn> {
        keys.sort();
        keys.dedup();
        let mut turns = Vec::new();
        for key in keys {
            turns.push(self.line(key).acquire_owned().await.expect("no line is ever closed"));
        }
        turns
    }

    fn line(&self, key: Key) -> Arc<Semaphore> {
        let mut lines = self.lines.lock();
        lines.retain(|_, line| line.strong_count() > 0);
        let line = lines.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| Arc::new(Semaphore::new(self.at_once)));
        lines.insert(key, Arc::downgrade(&line));
        line
    }
}
