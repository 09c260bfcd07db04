//! `INSERT`, and how its values find their columns.

use catchment_model::{
    lineage::Derivation::Filter,
    sql::{DiagnosticKind, Dialect, StatementKind, TableName},
};
use sqlparser::ast::{
    BinaryOperator, Expr, Ident, Insert, MultiTableInsertIntoClause, MultiTableInsertValue, ObjectName, OnConflict,
    OnConflictAction, OnInsert, TableObject,
};

use super::{
    Resolver, last_ident,
    origins::Origins,
    scope::{Column, Field, Name, Relation, Scope, Source, is_open, leading},
};
use crate::syntax::BY_NAME;

impl<'a> Resolver<'a> {
    pub(super) fn insert(&mut self, insert: &'a Insert, outer: Option<&Scope<'_, 'a>>) -> Relation<'a> {
        let given = insert.source.as_ref().map_or_default(|query| self.query(query, outer));
        if insert.multi_table_insert_type.is_some() {
            self.insert_all(insert, &Scope::over(given, outer));
            return Vec::new();
        }
        let TableObject::TableName(name) = &insert.table else {
            self.report(DiagnosticKind::Opaque, None, "the target of the INSERT is not a named table");
            return Vec::new();
        };
        let (table, mut target) = self.table_source(name);
        target.alias = insert.table_alias.as_ref().map(|alias| self.name(&alias.alias));
        let mut scope = Scope::within(outer);
        scope.add(target);

        let mut fields = if insert.source.is_some() { self.place_inserted(insert, name, given) } else { Vec::new() };
        fields.extend(self.assignments(&insert.assignments, &scope));
        let fields = self.upsert(insert, fields, &mut scope);
        // Overwriting some partitions leaves the others, and what they were made from.
        let kind = if insert.overwrite && insert.partitioned.is_none() {
            StatementKind::Overwrite
        } else {
            StatementKind::Insert
        };
        self.finish_change(kind, table, fields, scope, (&insert.returning, &insert.output))
    }

    fn place_inserted(&mut self, insert: &'a Insert, name: &ObjectName, given: Relation<'a>) -> Relation<'a> {
        let listed: Vec<_> = insert.columns.iter().filter_map(last_ident).chain(&insert.after_columns).collect();
        if listed.first().is_some_and(|first| first.value == BY_NAME) {
            return given;
        }
        let (mut fixed, mut dynamic) = (Vec::new(), Vec::new());
        for partition in insert.partitioned.iter().flatten() {
            match partition {
                Expr::BinaryOp { left, op: BinaryOperator::Eq, .. } if let Expr::Identifier(ident) = &**left => {
                    fixed.push(self.name(ident))
                }
                Expr::Identifier(ident) if self.dialect != Dialect::MySql => dynamic.push(self.name(ident)),
                _ => {}
            }
        }
        let mut names = self.names(listed);
        if names.is_empty() {
            names = self.target_columns(&self.session.table(name));
        }
        // The values of dynamic partitions come last.
        let is_partition = |name: &Name| fixed.iter().chain(&dynamic).any(|partition| partition.resembles(name));
        if names.is_empty() || !self.budget.spend(names.len() * (fixed.len() + dynamic.len())) {
            return self.by_own_names(given, dynamic, name);
        }
        names.retain(|name| !is_partition(name));
        names.extend(dynamic);
        self.fill(given, names, insert.columns.is_empty() && insert.after_columns.is_empty(), name)
    }

    /// Puts values in the listed columns, or with no list in those of the table.
    pub(super) fn place(&mut self, given: Relation<'a>, listed: Vec<&'a Ident>, table: &ObjectName) -> Relation<'a> {
        let is_implicit = listed.is_empty();
        let names = if is_implicit { self.target_columns(&self.session.table(table)) } else { self.names(listed) };
        if names.is_empty() {
            self.by_own_names(given, Vec::new(), table)
        } else {
            self.fill(given, names, is_implicit, table)
        }
    }

    fn target_columns(&self, table: &TableName) -> Vec<Name> {
        let shape = self.shape(table);
        shape.columns.into_iter().filter(|_| shape.closed).map(Name::new).collect()
    }

    /// With no column list, the columns past the last value take their defaults.
    fn fill(
        &mut self,
        given: Relation<'a>,
        mut names: Vec<Name>,
        is_implicit: bool,
        table: &ObjectName,
    ) -> Relation<'a> {
        if is_implicit && !is_open(&given) {
            names.truncate(given.len());
        }
        let count = names.len();
        if leading(&given).count() > count {
            let message = format!("{} values are given for {count} columns of {table}", given.len());
            self.report(DiagnosticKind::ColumnCount, last_ident(table), message);
        }
        let mut fields = self.by_position(given, names, last_ident(table));
        fields.truncate(count);
        fields
    }

    /// With no list and no schema, the names that the query gives are all there is to go by.
    fn by_own_names(&mut self, mut given: Relation<'a>, last_names: Vec<Name>, table: &ObjectName) -> Relation<'a> {
        for (field, name) in given.iter_mut().rev().zip(last_names.into_iter().rev()) {
            let Field::Column(column) = field else { break };
            column.name = Some(name);
        }
        if given.iter().any(|field| !field.origins().is_empty()) {
            let message =
                format!("the columns of {table} are not known, so they are taken to be named as in the query");
            self.report(DiagnosticKind::AssumedColumns, last_ident(table), message);
        }
        given.retain(|field| field.column().is_none_or(|column| column.name.is_some()));
        given
    }

    /// `ON CONFLICT DO UPDATE` and `ON DUPLICATE KEY UPDATE`, which see the refused row under another name.
    fn upsert(&mut self, insert: &'a Insert, mut fields: Relation<'a>, scope: &mut Scope<'_, 'a>) -> Relation<'a> {
        let (assignments, condition) = match &insert.on {
            Some(OnInsert::DuplicateKeyUpdate(assignments)) => (assignments, &None),
            Some(OnInsert::OnConflict(OnConflict { action: OnConflictAction::DoUpdate(update), .. })) => {
                (&update.assignments, &update.selection)
            }
            _ => return fields,
        };
        let alias = insert.insert_alias.as_ref().and_then(|alias| last_ident(&alias.row_alias));
        let alias = Some(self.name(alias.unwrap_or(&Ident::new("excluded"))));
        let element = Some(Origins::default());
        let before = scope.sources.len();
        scope.sources.push(Source { alias, fields: self.copy(&fields), element, ..Source::default() });
        // MySQL's also sees the tables that the rows were selected from.
        if let (Some(OnInsert::DuplicateKeyUpdate(_)), Some(query)) = (&insert.on, &insert.source)
            && let (Some(select), None) = (query.body.as_select(), &query.with)
        {
            let mut selected = Scope::within(None);
            self.from(&select.from, &mut selected);
            scope.sources.append(&mut selected.sources);
        }
        fields.extend(self.assignments(assignments, scope));
        self.influences(Filter, condition, scope);
        scope.sources.truncate(before);
        fields
    }

    /// `INSERT ALL` and `INSERT FIRST`.
    fn insert_all(&mut self, insert: &'a Insert, scope: &Scope<'_, 'a>) {
        self.influences(Filter, insert.multi_table_when_clauses.iter().map(|when| &when.condition), scope);
        let conditional = insert.multi_table_when_clauses.iter().flat_map(|when| &when.into_clauses);
        let kind = if insert.overwrite { StatementKind::Overwrite } else { StatementKind::Insert };
        for into in insert
            .multi_table_into_clauses
            .iter()
            .chain(conditional)
            .chain(insert.multi_table_else_clause.iter().flatten())
        {
            let given = self.values_into(into, scope);
            let fields = self.place(given, into.columns.iter().collect(), &into.table_name);
            self.emit(kind, Some(self.session.table(&into.table_name)), &fields);
        }
    }

    fn values_into(&mut self, into: &'a MultiTableInsertIntoClause, scope: &Scope<'_, 'a>) -> Relation<'a> {
        let Some(values) = &into.values else { return self.copy(&scope.fields) };
        let value = |value: &'a _| match value {
            MultiTableInsertValue::Expr(expr) => self.item(expr, None, scope),
            MultiTableInsertValue::Default => Field::Column(Column { name: None, origins: Origins::default() }),
        };
        values.values.iter().map(value).collect()
    }
}
