//! What all statements that change rows share: `SET`, `RETURNING` and `OUTPUT`.

use std::collections::HashMap;

use catchment_model::{
    lineage::Derivation::Identity,
    sql::{Dialect, StatementKind},
};
use sqlparser::ast::{Assignment, AssignmentTarget, BinaryOperator, Expr, Ident, ObjectName, OutputClause, SelectItem};

use super::{
    Resolver,
    expression::idents_of,
    functions::{arguments, expressions, table_argument},
    last_ident,
    lookup::Found,
    origins::{Origin, Step, TableId},
    scope::{Field, Name, Relation, Scope, Source},
};
use crate::rules::Rules;

type Returning<'a> = (&'a Option<Vec<SelectItem>>, &'a Option<OutputClause>);

impl<'a> Resolver<'a> {
    pub(super) fn assignments(&mut self, assignments: &'a [Assignment], scope: &Scope<'_, 'a>) -> Relation<'a> {
        let mut fields = Vec::new();
        for Assignment { target, value } in assignments {
            let (names, given) = match (target, value) {
                // T-SQL's `SET @v = a` writes no column, but `SET @v = a = b + 1` writes `a`.
                (AssignmentTarget::ColumnName(name), _) if last_ident(name).is_some_and(is_variable) => {
                    if let Expr::BinaryOp { left, op: BinaryOperator::Eq, right } = value
                        && let Some(column) = table_argument(left).and_then(|name| self.assigned_column(&name, scope))
                    {
                        fields.push(Field::named(column, self.value(right, scope)));
                    } else {
                        self.value(value, scope);
                    }
                    continue;
                }
                (AssignmentTarget::ColumnName(name), _) => {
                    (std::slice::from_ref(name), vec![self.item(value, None, scope)])
                }
                (AssignmentTarget::Tuple(names), Expr::Subquery(query)) => (&names[..], self.query(query, Some(scope))),
                (AssignmentTarget::Tuple(names), _) => {
                    (&names[..], row_items(value).into_iter().map(|item| self.item(item, None, scope)).collect())
                }
            };
            let names = names.iter().filter_map(|name| self.assigned_column(name, scope)).collect();
            fields.extend(self.by_position(given, names, None));
        }
        fields
    }

    /// The column in `a`, `t.a` or `a.field`.
    fn assigned_column(&self, name: &ObjectName, scope: &Scope<'_, 'a>) -> Option<Name> {
        let parts: Vec<_> = idents_of(name).into_iter().map(|ident| self.name(ident)).collect();
        // In PostgreSQL no other table's name can stand here, so a namesake of one is a column.
        let could_be_target = |source: &Source<'a>| {
            self.dialect != Dialect::Postgres || scope.sources.first().is_some_and(|first| std::ptr::eq(source, first))
        };
        let qualifier = (1..parts.len().min(5))
            .rev()
            .find(|&length| self.source(&parts[..length], scope).is_some_and(could_be_target));
        let is_field = self.dialect.assigns_to_fields()
            || parts.first().is_some_and(|first| scope.fields.iter().any(|field| field.is_named(first)));
        let name = parts.get(qualifier.unwrap_or(if is_field { 0 } else { parts.len().saturating_sub(1) }))?;
        // A CTE that is changed may have renamed the column.
        if let ([only], Dialect::TSql) = (&scope.sources[..], self.dialect)
            && let Found::Column(origins) = self.find(&only.fields, name)
            && let [Origin { column, how: Identity, .. }] = origins[..]
        {
            return self.register.column(column).1.cloned().map(Name::new);
        }
        Some(name.clone())
    }

    /// Records the columns written, and gives what `RETURNING` or `OUTPUT` asks for.
    pub(super) fn finish_change(
        &mut self,
        kind: StatementKind,
        table: TableId,
        fields: Relation<'a>,
        mut scope: Scope<'_, 'a>,
        returning: Returning<'a>,
    ) -> Relation<'a> {
        let name = self.register.name(table).clone();
        let (_, own) = self.table_fields(&name);
        let fields = self.one_of_each(fields, &own);
        self.emit(kind, Some(name), &fields);
        let (items, into) = match returning {
            (Some(items), _) | (_, Some(OutputClause::Returning { select_items: items, .. })) => (items, &None),
            (_, Some(OutputClause::Output { select_items, into_table, .. })) => (select_items, into_table),
            (None, None) => return Vec::new(),
        };
        for alias in ["inserted", "deleted", "old", "new"] {
            scope.sources.push(Source { alias: Some(Name::new(alias)), fields: self.copy(&own), ..Source::default() });
        }
        self.influence.push(self.register.rows(table));
        self.project(items, &mut scope);
        if let Some(log) = into.as_ref().and_then(|into| into.targets.first()) {
            self.output_into(log, &scope.outputs);
        }
        scope.outputs
    }

    /// T-SQL's `OUTPUT ... INTO log (a, b)`, which parses as a call.
    fn output_into(&mut self, log: &'a Expr, given: &[Field<'a>]) {
        let (name, listed) = match log {
            Expr::Function(call) => (Some(call.name.clone()), row_items(log)),
            _ => (table_argument(log), Vec::new()),
        };
        let Some(name) = name else { return };
        let listed = listed
            .into_iter()
            .filter_map(|column| if let Expr::Identifier(ident) = column { Some(ident) } else { None });
        let fields = self.place(self.copy(given), listed.collect(), &name);
        self.emit(StatementKind::Insert, Some(self.session.table(&name)), &fields);
    }

    /// Joins the values that several clauses give one column, under the table's own spelling of it.
    fn one_of_each(&self, fields: Relation<'a>, own: &[Field<'a>]) -> Relation<'a> {
        let names = |fields: &[Field]| -> Vec<Name> {
            fields.iter().filter_map(|field| field.column()?.name.clone()).collect()
        };
        let spellings: HashMap<_, _> = names(own).into_iter().map(|name| (self.key(&name), name)).collect();
        let mut values: HashMap<_, Vec<_>> = HashMap::new();
        for column in fields.iter().filter_map(Field::column) {
            values.entry(column.name.as_ref().map(|name| self.key(name))).or_default().push(&column.origins);
        }
        let first_of_name = |field: &Field<'a>| {
            let Some(name) = field.column().and_then(|column| column.name.as_ref()) else { return Some(field.clone()) };
            let origins = self.merge(values.remove(&Some(self.key(name)))?, Step::implied(Identity));
            Some(Field::named(spellings.get(&self.key(name)).unwrap_or(name).clone(), origins))
        };
        fields.iter().filter_map(first_of_name).collect()
    }
}

fn is_variable(name: &Ident) -> bool {
    name.quote_style.is_none() && name.value.starts_with('@')
}

/// The values in `(a, b)` or `ROW(a, b)`.
fn row_items(row: &Expr) -> Vec<&Expr> {
    match row {
        Expr::Tuple(items) => items.iter().collect(),
        Expr::Function(call) => expressions(arguments(call)).collect(),
        single => vec![single],
    }
}
