//! One `SELECT`, clause by clause.

use catchment_model::{
    lineage::Derivation::{self, Aggregation, Filter, Group, Join, Sort, Transformation},
    sql::{Dialect, StatementKind},
};
use sqlparser::ast::{
    AccessExpr, ConnectByKind, Distinct, Expr, GroupByExpr, Ident, OrderByExpr, Select, SelectFlavor, SelectInto,
    SelectItem, SelectItemQualifiedWildcardKind, Value,
};

use super::{
    Resolver,
    functions::table_argument,
    last_ident,
    origins::Step,
    scope::{Column, Field, Relation, Scope, Visibility},
};
use crate::rules::Rules;

impl<'a> Resolver<'a> {
    pub(super) fn select(
        &mut self,
        select: &'a Select,
        order: &'a [OrderByExpr],
        outer: Option<&Scope<'_, 'a>>,
    ) -> Relation<'a> {
        let is_hierarchical = !select.connect_by.is_empty();
        let mut scope = Scope { windows: &select.named_window, is_hierarchical, ..Scope::within(outer) };
        let constants = std::mem::take(&mut self.constants);
        self.from(&select.from, &mut scope);
        for items in constants {
            self.project(items, &mut scope);
            scope.constants.append(&mut scope.outputs);
        }

        self.project(&select.projection, &mut scope);
        if select.flavor == SelectFlavor::FromFirstNoSelect {
            scope.outputs = self.copy(&scope.fields);
        }
        if let Some(excluded) = &select.exclude {
            self.exclude(&mut scope.outputs, excluded);
        }

        self.choose_rows(select, &mut scope);
        scope.outputs_visible = Visibility::AfterColumns;
        self.group_by(&select.group_by, &scope);
        self.influences(Filter, select.having.iter().chain(&select.qualify), &scope);
        if let Some(Distinct::On(keys)) = &select.distinct {
            self.keys(Group, keys, &scope);
        }
        self.order_by(order.iter().chain(&select.sort_by), &mut scope);
        self.keys(Sort, select.cluster_by.iter().chain(&select.distribute_by), &scope);
        if let Some(into) = &select.into {
            self.into = self.into.or(Some(into));
        }
        scope.outputs
    }

    /// The clauses that apply before grouping.
    fn choose_rows(&mut self, select: &'a Select, scope: &mut Scope<'_, 'a>) {
        if self.dialect == Dialect::Sqlite {
            scope.outputs_visible = Visibility::AfterColumns;
        }
        self.influences(Filter, select.prewhere.iter().chain(&select.selection), scope);
        for clause in &select.connect_by {
            match clause {
                ConnectByKind::ConnectBy { relationships, .. } => self.influences(Join, relationships, scope),
                ConnectByKind::StartWith { condition, .. } => self.influences(Filter, [&**condition], scope),
            }
        }
    }

    /// Adds a select list to the scope's outputs.
    pub(super) fn project(&mut self, items: &'a [SelectItem], scope: &mut Scope<'_, 'a>) {
        scope.outputs_visible =
            if self.dialect.has_lateral_aliases() { Visibility::AfterColumns } else { Visibility::Hidden };
        for item in items {
            let fields = match item {
                SelectItem::UnnamedExpr(expr) => vec![self.item(expr, None, scope)],
                SelectItem::ExprWithAlias { expr, alias } => vec![self.item(expr, Some(alias), scope)],
                SelectItem::ExprWithAliases { expr, aliases } => {
                    let origins = self.value_as(Transformation, expr, scope);
                    aliases.iter().map(|alias| Field::named(self.name(alias), origins.clone())).collect()
                }
                SelectItem::Wildcard(options) => self.star_with(None, options, scope),
                SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(name), options) => {
                    self.star_with(Some(name), options, scope)
                }
                SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::Expr(expr), options) => {
                    let fields = super::star::fields_of(self.value_as(Transformation, expr, scope));
                    self.apply_options(fields, options, scope)
                }
            };
            scope.outputs.extend(fields);
        }
    }

    pub(super) fn item(&mut self, expr: &'a Expr, alias: Option<&Ident>, scope: &Scope<'_, 'a>) -> Field<'a> {
        let name = alias.or_else(|| self.own_name(expr)).map(|ident| self.name(ident));
        Field::Column(Column { name, origins: self.value(expr, scope) })
    }

    /// The name that an expression has without an alias.
    fn own_name(&self, mut expr: &'a Expr) -> Option<&'a Ident> {
        loop {
            expr = match expr {
                Expr::Identifier(ident) => return Some(ident),
                Expr::CompoundIdentifier(idents) => return idents.last(),
                Expr::Nested(inner) | Expr::Cast { expr: inner, .. } | Expr::Collate { expr: inner, .. } => inner,
                Expr::CompoundFieldAccess { access_chain, .. } => match access_chain.last()? {
                    AccessExpr::Dot(field) => field,
                    AccessExpr::Subscript(_) => return None,
                },
                Expr::Function(call) if matches!(self.dialect, Dialect::Postgres | Dialect::Redshift) => {
                    return last_ident(&call.name);
                }
                _ => return None,
            };
        }
    }

    fn group_by(&mut self, group_by: &'a GroupByExpr, scope: &Scope<'_, 'a>) {
        match group_by {
            GroupByExpr::Expressions(keys, _) => self.keys(Group, keys, scope),
            GroupByExpr::All(_) => {
                let is_key = |field: &&Field| field.origins().iter().all(|origin| origin.how < Aggregation);
                scope.outputs.iter().filter(is_key).for_each(|field| self.sway(field.origins(), Step::implied(Group)));
            }
        }
    }

    pub(super) fn order_by(&mut self, keys: impl IntoIterator<Item = &'a OrderByExpr>, scope: &mut Scope<'_, 'a>) {
        scope.outputs_visible = Visibility::BeforeColumns;
        self.keys(Sort, keys.into_iter().map(|key| &key.expr), scope);
    }

    /// Keys that may be positions in the select list.
    fn keys(&mut self, how: Derivation, keys: impl IntoIterator<Item = &'a Expr>, scope: &Scope<'_, 'a>) {
        for key in keys {
            match position(key).and_then(|place| self.nth(&scope.outputs, place)) {
                Some(column) => self.sway(&column.origins, Step::implied(how)),
                None => self.influences(how, [key], scope),
            }
        }
    }

    /// Writes the result of `SELECT ... INTO t`, unless it goes to variables.
    pub(super) fn select_into(&mut self, into: &SelectInto, fields: Relation<'a>) {
        let is_table = |name: &_| {
            let is_variable = |ident: &Ident| ident.value.starts_with('@') || self.session.is_variable(&ident.value);
            !matches!(self.dialect, Dialect::Oracle | Dialect::MySql) && !last_ident(name).is_some_and(is_variable)
        };
        if let [target] = &into.targets[..]
            && let Some(name) = table_argument(target).filter(is_table)
        {
            self.emit(StatementKind::CreateTable, Some(self.session.table(&name)), &fields).temporary |= into.temporary;
        }
    }
}

fn position(key: &Expr) -> Option<usize> {
    let Expr::Value(value) = key else { return None };
    let Value::Number(digits, _) = &value.value else { return None };
    digits.parse::<usize>().ok()?.checked_sub(1)
}
