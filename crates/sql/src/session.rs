//! What the earlier statements of a script have set up: defaults, tables and variables.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
};

use catchment_model::{
    Text,
    sql::{Dialect, Statement, StatementKind, TableName},
};
use sqlparser::ast::{Ident, ObjectName, ObjectNamePart};

use crate::{
    Analyser, Schemas,
    rules::Rules,
    syntax::{Command, Level},
};

pub struct Session<'a> {
    pub dialect: Dialect,
    catalog: Option<String>,
    schema: Option<String>,
    schemas: &'a dyn Schemas,
    /// Tables that the script made or changed. They hide what `schemas` says.
    tables: HashMap<TableName, Shape>,
    /// The first spelling of each table, where case does not matter.
    spellings: RefCell<HashMap<Vec<String>, TableName>>,
    variables: HashSet<String>,
}

/// What is known of a table.
#[derive(Clone, Default)]
pub struct Shape {
    pub columns: Vec<Text>,
    /// It has no other columns.
    pub closed: bool,
    pub temporary: bool,
    /// The script created it, or it is known as it stood before, so what later statements do to its columns is followed.
    pub is_made_here: bool,
}

impl<'a> Session<'a> {
    pub fn new(analyser: Analyser<'a>) -> Self {
        let given = |name: Option<&str>| name.filter(|name| !name.is_empty()).map(str::to_owned);
        Self {
            dialect: analyser.dialect,
            catalog: given(analyser.default_catalog),
            schema: given(analyser.default_schema),
            schemas: analyser.schemas,
            tables: HashMap::new(),
            spellings: RefCell::default(),
            variables: HashSet::new(),
        }
    }

    /// The parts of a name as written, each in its stored case.
    pub fn parts(&self, name: &ObjectName) -> Vec<String> {
        let mut parts = Vec::with_capacity(name.0.len());
        for ident in name.0.iter().filter_map(ObjectNamePart::as_ident) {
            let is_path = match ident.quote_style {
                Some('`') => matches!(self.dialect, Dialect::BigQuery | Dialect::Hive),
                quote => quote == Some('\''),
            };
            match is_path {
                true => parts.extend(self.split(ident)),
                false => parts.push(self.dialect.fold(ident)),
            }
        }
        parts
    }

    /// A whole path inside one pair of quotes.
    fn split(&self, path: &Ident) -> impl Iterator<Item = String> {
        path.value.split('.').map(|part| match part.strip_circumfix('"', '"') {
            Some(quoted) => self.dialect.fold(&Ident::with_quote('"', quoted)),
            None => self.dialect.fold(&Ident::new(part)),
        })
    }

    /// The table that a name means here, with the defaults filled in.
    pub fn table(&self, name: &ObjectName) -> TableName {
        let mut parts = self.parts(name);
        // These are other ways to write the name of a temporary table.
        match (self.dialect, &parts[..]) {
            (Dialect::Postgres, [schema, _]) if schema == "pg_temp" => drop(parts.remove(0)),
            (Dialect::TSql, [.., name]) if name.starts_with('#') => drop(parts.drain(..parts.len() - 1)),
            _ => {}
        }
        if let [.., schema, _] = &mut parts[..]
            && schema.is_empty()
        {
            // `sales..orders`
            *schema = match self.dialect {
                Dialect::Snowflake => "PUBLIC".to_owned(),
                _ => self.schema.clone().unwrap_or_else(|| "dbo".to_owned()),
            };
        }
        let defaults =
            [self.catalog.as_ref().filter(|_| parts.len() < 3), self.schema.as_ref().filter(|_| parts.len() < 2)];
        let table = TableName::new(defaults.into_iter().flatten().cloned().chain(parts));
        if self.dialect.minds_case() || matches!(self.dialect, Dialect::BigQuery | Dialect::MySql) {
            return table;
        }
        let key = table.segments().iter().map(|segment| segment.to_lowercase()).collect();
        self.spellings.borrow_mut().entry(key).or_insert(table).clone()
    }

    pub fn shape(&self, table: &TableName) -> Shape {
        self.tables.get(table).cloned().unwrap_or_else(|| {
            let columns = self.without_defaults(table).find_map(|name| self.schemas.columns(&name));
            let temporary = self.is_temporary(table);
            Shape {
                is_made_here: columns.is_some() && self.schemas.are_from_before(),
                closed: columns.is_some(),
                columns: top_level(&columns.unwrap_or_default()),
                temporary,
            }
        })
    }

    pub fn is_temporary(&self, table: &TableName) -> bool {
        let is_marked = table.segments().last().is_some_and(|name| name.starts_with(['#', '@']));
        is_marked || self.tables.get(table).is_some_and(|shape| shape.temporary)
    }

    /// The name, and then its shorter forms that mean the same here.
    fn without_defaults<'t>(&self, table: &'t TableName) -> impl Iterator<Item = TableName> + 't {
        let defaults = self.catalog.iter().chain(&self.schema);
        let shared = defaults.zip(table.segments()).take_while(|(default, segment)| default == segment).count();
        (0..=shared.min(table.segments().len().saturating_sub(1)))
            .map(|skipped| TableName::new(&table.segments()[skipped..]))
    }

    pub fn is_variable(&self, name: &str) -> bool {
        !self.variables.is_empty() && self.variables.contains(&name.to_lowercase())
    }

    pub fn learn(&mut self, command: &Command, statement: &Statement) {
        match command {
            Command::Use(level, name) => self.switch_to(*level, name),
            Command::Declare(names) => self.variables.extend(names.iter().map(|name| name.value.to_lowercase())),
            // What `schemas` says could be from before the change or after it.
            Command::Alter(name, _) => {
                let table = self.table(name);
                let temporary = self.is_temporary(&table);
                self.tables.insert(table, Shape { temporary, ..Shape::default() });
            }
            _ => {}
        }
        for output in &statement.outputs {
            let Some(table) = output.table.clone() else { continue };
            let is_made_here = match output.kind {
                StatementKind::Rename => {
                    output.sources.iter().any(|old| self.tables.get(old).is_some_and(|old| old.is_made_here))
                }
                kind => kind.creates() || kind == StatementKind::Other,
            };
            if is_made_here || matches!(output.kind, StatementKind::Rename | StatementKind::Drop) {
                let closed = !output.open && !output.columns.is_empty();
                let temporary = output.temporary && output.kind != StatementKind::Drop;
                self.tables.insert(table, Shape { columns: output.columns.clone(), closed, temporary, is_made_here });
            }
        }
    }

    fn switch_to(&mut self, level: Level, name: &ObjectName) {
        let mut parts = self.parts(name);
        let last = parts.pop();
        match (parts.pop(), level) {
            (Some(catalog), _) => (self.catalog, self.schema) = (Some(catalog), last),
            (None, Level::Catalog) => self.catalog = last,
            // Hive starts out in `default`, so names stay as they would have been without the statement.
            (None, Level::Schema) if self.schema.is_none() && last.as_deref() == Some("default") => {}
            (None, Level::Schema) => self.schema = last,
        }
    }
}

/// Lineage stops at a struct's column, so its fields are left out.
fn top_level(columns: &[String]) -> Vec<Text> {
    let has_fields = columns.iter().any(|column| column.contains('.'));
    let names: HashSet<_> = columns.iter().filter(|_| has_fields).map(String::as_str).collect();
    let is_field = |column: &str| column.split_once('.').is_some_and(|(parent, _)| names.contains(parent));
    columns.iter().filter(|column| !is_field(column)).map(|column| column.as_str().into()).collect()
}
