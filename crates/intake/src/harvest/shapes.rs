//! The columns of a connection's tables, as far as they are known.

use std::sync::Arc;

use catchment_model::{
    facts::Column,
    lineage::Derivation,
    naming::{Path, Platform, column_key},
    sql::{ColumnEdge, Dialect, Output, TableName},
};
use catchment_sql::{Analyser, Schemas};
use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::Setting;

#[derive(Clone)]
pub struct Shapes {
    platform: Platform,
    tables: HashMap<String, Arc<[Column]>>,
}

impl Shapes {
    /// Takes the known tables out of the setting.
    pub fn of(setting: &mut Setting) -> Self {
        let mut shapes = Self { platform: Platform::of(&setting.kind), tables: HashMap::new() };
        setting.known.drain(..).for_each(|(path, columns)| shapes.set(&path, columns));
        shapes
    }

    pub fn key(&self, path: &Path) -> String {
        self.platform.key(path)
    }

    pub fn get(&self, path: &Path) -> Option<&[Column]> {
        self.tables.get(&self.key(path)).map(|columns| &**columns)
    }

    pub fn shared(&self, key: &str) -> Option<&Arc<[Column]>> {
        self.tables.get(key)
    }

    pub fn set(&mut self, path: &Path, columns: Vec<Column>) {
        self.tables.insert(self.key(path), columns.into());
    }

    pub fn analyser<'a>(&'a self, setting: &'a Setting) -> Analyser<'a> {
        Analyser {
            dialect: Dialect::of_kind(&setting.kind),
            default_catalog: setting.default_catalog.as_deref(),
            default_schema: setting.default_schema.as_deref(),
            schemas: self,
        }
    }

    /// None unless all are known. A column has the type that it is given, or that of the one column that it copies.
    pub fn columns_of(&self, output: &Output) -> Vec<Column> {
        let mut feeds: HashMap<&str, Vec<&ColumnEdge>> = HashMap::new();
        for edge in &output.edges {
            feeds.entry(edge.target_column.as_deref().unwrap_or_default()).or_default().push(edge);
        }
        let mut types: HashMap<&TableName, HashMap<String, &Option<String>>> = HashMap::new();
        let mut copied_type = |name: &str| match feeds.get(name)?[..] {
            [edge] if edge.how == Derivation::Identity => {
                let columns = || self.get(&edge.source.path()).into_iter().flatten();
                let of_source = || columns().map(|column| (column_key(&column.name), &column.data_type)).collect();
                (*types.entry(&edge.source).or_insert_with(of_source).get(&column_key(&edge.source_column))?).clone()
            }
            _ => None,
        };
        let mut seen = HashSet::new();
        let names = output.columns.iter().filter(|name| !output.open && seen.insert(column_key(name)));
        names
            .map(|name| {
                let given = output.types.get(name).map(|given| given.to_lowercase());
                Column { data_type: given.or_else(|| copied_type(name)), ..Column::untyped(name) }
            })
            .collect()
    }
}

impl Schemas for Shapes {
    fn columns(&self, table: &TableName) -> Option<Vec<String>> {
        let columns = self.get(&table.path()).filter(|columns| !columns.is_empty())?;
        Some(columns.iter().map(|column| column.name.clone()).collect())
    }

    fn are_from_before(&self) -> bool {
        true
    }
}
