//! Where a value comes from, in terms of the columns of real tables.
//!
//! Every intermediate column carries its origins in full. A CTE is therefore worked out once however often it is read.

use std::{collections::HashMap, rc::Rc};

use catchment_model::{Text, lineage::Derivation, sql::TableName};
use sqlparser::ast::Expr;

/// One column of a real table, or its rows as a whole, and how it bears on a value.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub column: ColumnId,
    pub how: Derivation,
    /// The expression of the step that decided `how`.
    pub expression: Option<&'a Expr>,
}

pub type Origins<'a> = Rc<[Origin<'a>]>;

/// One step that a value takes on its way to the output.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub how: Derivation,
    pub expression: Option<&'a Expr>,
}

impl<'a> Step<'a> {
    pub fn new(how: Derivation, expression: &'a Expr) -> Self {
        Self { how, expression: Some(expression) }
    }

    /// A step that no one expression stands for.
    pub fn implied(how: Derivation) -> Self {
        Self { how, expression: None }
    }

    /// Derivations are ordered so that the later one describes a path that holds both.
    pub fn at_least(self, how: Derivation) -> Self {
        Self { how: self.how.max(how), ..self }
    }

    pub fn apply(self, origin: Origin<'a>) -> Origin<'a> {
        match self.how >= origin.how && self.how != Derivation::Identity {
            true => Origin { column: origin.column, how: self.how, expression: self.expression },
            false => origin,
        }
    }
}

/// Keeps one direct origin for each column, preferring its value to a condition on it, and one of each indirect kind.
pub fn settle(mut origins: Vec<Origin>) -> Origins {
    let group = |origin: &Origin| (origin.column, Some(origin.how).filter(|how| !how.is_direct()));
    origins.sort_by_key(|origin| (group(origin), origin.how == Derivation::Condition, std::cmp::Reverse(origin.how)));
    origins.dedup_by_key(|origin| group(origin));
    origins.into()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ColumnId(usize);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TableId(usize);

/// The real tables and columns that one statement names.
#[derive(Default)]
pub struct Register {
    tables: Vec<(TableName, ColumnId)>,
    table_ids: HashMap<TableName, TableId>,
    columns: Vec<(TableId, Option<Text>)>,
    /// Columns of tables with no known schema, which exist because the statement names them.
    inferred: HashMap<(TableId, String), ColumnId>,
}

impl Register {
    pub fn table(&mut self, name: &TableName) -> TableId {
        if let Some(&id) = self.table_ids.get(name) {
            return id;
        }
        let id = TableId(self.tables.len());
        let rows = self.add(id, None).column;
        self.tables.push((name.clone(), rows));
        self.table_ids.insert(name.clone(), id);
        id
    }

    pub fn name(&self, table: TableId) -> &TableName {
        &self.tables[table.0].0
    }

    /// Stands for the table itself, so that it is a source even if none of its columns is named.
    pub fn rows<'a>(&self, table: TableId) -> Origin<'a> {
        copy_of(self.tables[table.0].1)
    }

    pub fn add<'a>(&mut self, table: TableId, column: Option<Text>) -> Origin<'a> {
        self.columns.push((table, column));
        copy_of(ColumnId(self.columns.len() - 1))
    }

    pub fn infer<'a>(&mut self, table: TableId, key: String, column: &Text) -> Origin<'a> {
        let key = (table, key);
        if let Some(&id) = self.inferred.get(&key) {
            return copy_of(id);
        }
        let origin = self.add(table, Some(column.clone()));
        self.inferred.insert(key, origin.column);
        origin
    }

    pub fn has_inferred(&self, table: TableId, key: String) -> bool {
        self.inferred.contains_key(&(table, key))
    }

    /// The table that this stands for, if it came from [`Register::rows`].
    pub fn table_of_rows(&self, id: ColumnId) -> Option<TableId> {
        let (table, column) = &self.columns[id.0];
        column.is_none().then_some(*table)
    }

    pub fn column(&self, id: ColumnId) -> (&TableName, Option<&Text>) {
        let (table, column) = &self.columns[id.0];
        (self.name(*table), column.as_ref())
    }
}

fn copy_of<'a>(column: ColumnId) -> Origin<'a> {
    Origin { column, how: Derivation::Identity, expression: None }
}
