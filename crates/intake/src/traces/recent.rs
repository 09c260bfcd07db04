use std::hash::Hash;

use foldhash::HashMap;

/// A map that keeps at least its newest `size` entries, and at most twice as many.
pub struct Recent<K, V> {
    size: usize,
    newer: HashMap<K, V>,
    older: HashMap<K, V>,
}

impl<K: Eq + Hash, V> Recent<K, V> {
    pub fn new(size: usize) -> Self {
        Self { size, newer: HashMap::default(), older: HashMap::default() }
    }

    pub fn insert(&mut self, key: K, value: V) {
        if self.newer.len() >= self.size {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        self.newer.insert(key, value);
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.newer.get(key).or_else(|| self.older.get(key))
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        self.newer.remove(key).or_else(|| self.older.remove(key))
    }
}
