//! Pipe syntax: `FROM t |> WHERE a > 0 |> SELECT b`.

use catchment_model::{
    lineage::Derivation::{Filter, Group},
    sql::DiagnosticKind,
};
use sqlparser::ast::{Assignment, PipeOperator, Query, SetQuantifier};

use super::{
    Resolver,
    scope::{Relation, Scope, Source},
    set_operations::Union,
};

impl<'a> Resolver<'a> {
    /// Passes a query's columns through its operators, given the scope that its body ended with.
    pub(super) fn pipes(&mut self, mut scope: Scope<'_, 'a>, query: &'a Query) -> Relation<'a> {
        for operator in &query.pipe_operators {
            if let Some(fields) = self.pipe(operator, &mut scope) {
                scope = Scope::over(fields, scope.parent);
            }
        }
        scope.fields
    }

    /// Changes the scope, or gives the columns that replace it.
    fn pipe(&mut self, operator: &'a PipeOperator, scope: &mut Scope<'_, 'a>) -> Option<Relation<'a>> {
        match operator {
            PipeOperator::Limit { .. } | PipeOperator::TableSample { .. } => {}
            PipeOperator::Where { expr } => self.influences(Filter, [expr], scope),
            PipeOperator::OrderBy { exprs } => self.order_by(exprs, scope),
            PipeOperator::Join(join) => self.joins([join], 0, scope),
            PipeOperator::Drop { columns } => {
                columns.iter().for_each(|ident| self.drop_column(&mut scope.fields, ident))
            }
            PipeOperator::Rename { mappings } => {
                mappings.iter().for_each(|rename| self.rename(&mut scope.fields, rename))
            }
            PipeOperator::As { alias } => {
                scope.sources = vec![Source {
                    alias: Some(self.name(alias)),
                    fields: self.copy(&scope.fields),
                    ..Source::default()
                }];
            }
            PipeOperator::Extend { exprs } => {
                self.project(exprs, scope);
                scope.fields.append(&mut scope.outputs);
            }
            PipeOperator::Set { assignments } => self.piped_assignments(assignments, scope),
            PipeOperator::Select { exprs } => {
                self.project(exprs, scope);
                return Some(std::mem::take(&mut scope.outputs));
            }
            PipeOperator::Aggregate { full_table_exprs, group_by_expr } => {
                self.influences(Group, group_by_expr.iter().map(|key| &key.expr.expr), scope);
                let items = group_by_expr.iter().chain(full_table_exprs);
                return Some(items.map(|item| self.item(&item.expr.expr, item.expr.alias.as_ref(), scope)).collect());
            }
            PipeOperator::Union { set_quantifier, queries }
            | PipeOperator::Intersect { set_quantifier, queries }
            | PipeOperator::Except { set_quantifier, queries } => {
                return Some(self.piped_arms(*set_quantifier, queries, scope));
            }
            PipeOperator::Call { .. } | PipeOperator::Pivot { .. } | PipeOperator::Unpivot { .. } => {
                self.report(
                    DiagnosticKind::Opaque,
                    None,
                    "columns are not followed through the pipe operators CALL, PIVOT and UNPIVOT",
                );
                return Some(super::star::fields_of(Default::default()));
            }
        }
        None
    }

    fn piped_assignments(&mut self, assignments: &'a [Assignment], scope: &mut Scope<'_, 'a>) {
        for field in self.assignments(assignments, scope) {
            if let Some(name) = field.column().and_then(|column| column.name.clone()) {
                self.replace(&mut scope.fields, &name, field);
            }
        }
    }

    fn piped_arms(&mut self, quantifier: SetQuantifier, queries: &'a [Query], scope: &Scope<'_, 'a>) -> Relation<'a> {
        let mut union = Union::new(self.copy(&scope.fields));
        for query in queries {
            let arm = self.query(query, scope.parent);
            self.add_arm(&mut union, quantifier, arm);
        }
        union.finish()
    }
}
