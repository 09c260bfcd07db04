//! What the caller knows about tables.

use std::collections::{BTreeMap, HashMap};

use catchment_model::{naming::Path, sql::TableName};

pub trait Schemas {
    /// The table's columns in order, or None if they are not known. A nested field may be listed as `parent.child`.
    fn columns(&self, table: &TableName) -> Option<Vec<String>>;

    /// Whether these are the columns from before the script, so that its `ALTER TABLE` can be followed.
    fn are_from_before(&self) -> bool {
        false
    }
}

/// Knows no tables.
impl Schemas for () {
    fn columns(&self, _: &TableName) -> Option<Vec<String>> {
        None
    }
}

/// Schemas held in memory. A name finds its table in any case, but an exact match comes first.
#[derive(Clone, Debug, Default)]
pub struct KnownTables {
    by_folded_name: HashMap<String, BTreeMap<TableName, Vec<String>>>,
}

impl KnownTables {
    pub fn from_dotted(tables: &BTreeMap<String, Vec<String>>) -> Self {
        let mut known = Self::default();
        for (name, columns) in tables {
            known.insert(TableName::new(Path::parse(name).segments()), columns.clone());
        }
        known
    }

    pub fn insert(&mut self, table: TableName, columns: Vec<String>) {
        self.by_folded_name.entry(folded(&table)).or_default().insert(table, columns);
    }
}

impl Schemas for KnownTables {
    fn columns(&self, table: &TableName) -> Option<Vec<String>> {
        let spellings = self.by_folded_name.get(&folded(table))?;
        spellings.get(table).or_else(|| spellings.values().next()).filter(|columns| !columns.is_empty()).cloned()
    }
}

fn folded(table: &TableName) -> String {
    table.segments().join("\0").to_lowercase()
}
