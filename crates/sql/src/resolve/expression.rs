//! The origins of an expression.

use catchment_model::{
    lineage::Derivation::{self, *},
    sql::Dialect,
};
use sqlparser::ast::{
    AccessExpr, BinaryOperator, Expr, Ident, JsonPathElem, LambdaFunction, ObjectName, Query, Subscript, Value,
};

use super::{
    Resolver,
    origins::{Origin, Origins, Step, settle},
    scope::Scope,
};

/// An expression being walked: where it stands, and what has been found in it.
pub struct Trace<'t, 's, 'a> {
    pub scope: &'t Scope<'s, 'a>,
    pub origins: Vec<Origin<'a>>,
}

impl<'a> Resolver<'a> {
    pub(super) fn value(&mut self, expr: &'a Expr, scope: &Scope<'_, 'a>) -> Origins<'a> {
        self.value_as(Identity, expr, scope)
    }

    pub(super) fn value_as(&mut self, how: Derivation, expr: &'a Expr, scope: &Scope<'_, 'a>) -> Origins<'a> {
        let mut trace = Trace { scope, origins: Vec::new() };
        self.trace(expr, Step::new(how, expr), &mut trace);
        settle(trace.origins)
    }

    /// Records expressions that choose or order rows. Each term of an `AND` is an expression of its own.
    pub(super) fn influences(
        &mut self,
        how: Derivation,
        exprs: impl IntoIterator<Item = &'a Expr>,
        scope: &Scope<'_, 'a>,
    ) {
        let mut pending: Vec<_> = exprs.into_iter().collect();
        pending.reverse();
        let mut trace = Trace { scope, origins: Vec::new() };
        while let Some(expr) = pending.pop() {
            match expr {
                Expr::BinaryOp { left, op: BinaryOperator::And, right } => pending.extend([&**right, &**left]),
                Expr::Nested(inner) => pending.push(inner),
                _ => self.trace(expr, Step::new(how, expr), &mut trace),
            }
        }
        self.influence.append(&mut trace.origins);
    }

    pub(super) fn trace(&mut self, expr: &'a Expr, step: Step<'a>, trace: &mut Trace<'_, '_, 'a>) {
        let changed = step.at_least(Transformation);
        self.budget.spend(1);
        match expr {
            Expr::Identifier(ident) => self.trace_name(&[ident], step, trace),
            Expr::CompoundIdentifier(idents) => self.trace_name(&idents.iter().collect::<Vec<_>>(), step, trace),
            Expr::CompoundFieldAccess { root, access_chain } => self.trace_access(root, access_chain, changed, trace),
            Expr::Nested(inner) | Expr::OuterJoin(inner) => self.trace(inner, step, trace),
            Expr::Function(function) => self.trace_call(function, changed, trace),
            Expr::Cast { expr, .. } => self.trace_row_or_value(expr, changed, trace),
            Expr::Lambda(lambda) => self.trace_lambda(lambda, changed, trace),
            Expr::Case { operand, conditions, else_result, .. } => {
                let tests = operand.as_deref().into_iter().chain(conditions.iter().map(|when| &when.condition));
                self.trace_all(tests, step.at_least(Condition), trace);
                self.trace_all(
                    conditions.iter().map(|when| &when.result).chain(else_result.as_deref()),
                    changed,
                    trace,
                );
            }
            Expr::Subquery(query) => self.trace_query(query, step, trace),
            Expr::InSubquery { expr, subquery, .. } => {
                self.trace(expr, changed, trace);
                self.trace_query(subquery, changed, trace);
            }
            Expr::Exists { subquery, .. } => drop(self.query(subquery, Some(trace.scope))),
            Expr::MatchAgainst { columns, .. } => {
                columns.iter().for_each(|column| self.trace_name(&idents_of(column), changed, trace));
            }
            Expr::Value(value) if self.dialect == Dialect::Snowflake => self.trace_position(&value.value, step, trace),
            Expr::Wildcard(_) => self.trace_star(None, changed, trace),
            Expr::QualifiedWildcard(name, _) => self.trace_star(Some(name), changed, trace),
            other => self.trace_all(operands(other), changed, trace),
        }
    }

    pub(super) fn trace_all(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
        step: Step<'a>,
        trace: &mut Trace<'_, '_, 'a>,
    ) {
        exprs.into_iter().for_each(|expr| self.trace(expr, step, trace));
    }

    pub(super) fn trace_name(&mut self, idents: &[&Ident], step: Step<'a>, trace: &mut Trace<'_, '_, 'a>) {
        let (origins, is_whole) = self.reference(idents, trace.scope);
        self.pass(&origins, if is_whole { step } else { step.at_least(Transformation) }, &mut trace.origins);
    }

    /// `t.items[i].price`: the leading names find the column, and the names after a subscript are its fields.
    fn trace_access(&mut self, root: &'a Expr, chain: &'a [AccessExpr], step: Step<'a>, trace: &mut Trace<'_, '_, 'a>) {
        let names = chain.iter().map_while(|access| match access {
            AccessExpr::Dot(Expr::Identifier(ident)) => Some(ident),
            _ => None,
        });
        match root {
            Expr::Identifier(first) => {
                let names: Vec<_> = [first].into_iter().chain(names).collect();
                match chain.get(names.len() - 1) {
                    Some(AccessExpr::Dot(Expr::Function(call))) => self.trace_receiver(&names, &call.name, step, trace),
                    _ => self.trace_name(&names, step, trace),
                }
            }
            _ => self.trace_row_or_value(root, step, trace),
        }
        for access in chain {
            match access {
                AccessExpr::Dot(method @ Expr::Function(_)) => self.trace(method, step, trace),
                AccessExpr::Dot(_) => {}
                AccessExpr::Subscript(Subscript::Index { index }) => self.trace(index, step, trace),
                AccessExpr::Subscript(Subscript::Slice { lower_bound, upper_bound, stride }) => {
                    self.trace_all([lower_bound, upper_bound, stride].into_iter().flatten(), step, trace);
                }
            }
        }
    }

    /// Snowflake's `$2` is the second column.
    fn trace_position(&mut self, value: &Value, step: Step<'a>, trace: &mut Trace<'_, '_, 'a>) {
        let Value::Placeholder(text) = value else { return };
        let Some(place) = text.strip_prefix('$').and_then(|digits| digits.parse::<usize>().ok()?.checked_sub(1)) else {
            return;
        };
        match self.nth(&trace.scope.fields, place) {
            Some(column) => self.pass(&column.origins, step, &mut trace.origins),
            None => self.report_open(&trace.scope.fields, None, &format!("{text} cannot be told")),
        }
    }

    fn trace_lambda(&mut self, lambda: &'a LambdaFunction, step: Step<'a>, trace: &mut Trace<'_, '_, 'a>) {
        let outer = self.lambda_parameters.len();
        let parameters = self.names(lambda.params.iter().map(|parameter| &parameter.name));
        self.lambda_parameters.extend(parameters);
        self.trace(&lambda.body, step, trace);
        self.lambda_parameters.truncate(outer);
    }

    pub(super) fn trace_query(&mut self, query: &'a Query, step: Step<'a>, trace: &mut Trace<'_, '_, 'a>) {
        let fields = self.query(query, Some(trace.scope));
        trace.origins.extend(self.row(&fields, step).iter());
    }

    pub(super) fn trace_star(&mut self, qualifier: Option<&ObjectName>, step: Step<'a>, trace: &mut Trace<'_, '_, 'a>) {
        let fields = self.star(qualifier, trace.scope);
        trace.origins.extend(self.row(&fields, step).iter());
    }
}

pub fn idents_of(name: &ObjectName) -> Vec<&Ident> {
    name.0.iter().filter_map(|part| part.as_ident()).collect()
}

/// The parts of an expression that is a plain function of them. With no catch-all, a new kind cannot go unnoticed.
pub fn operands(expr: &Expr) -> Vec<&Expr> {
    use Expr::*;
    match expr {
        IsFalse(expr) | IsNotFalse(expr) | IsTrue(expr) | IsNotTrue(expr) | IsNull(expr) | IsNotNull(expr) => {
            vec![expr]
        }
        IsUnknown(expr) | IsNotUnknown(expr) | IsJson { expr, .. } | IsNormalized { expr, .. } | Prior(expr) => {
            vec![expr]
        }
        UnaryOp { expr, .. } | Cast { expr, .. } | Convert { expr, .. } | Extract { expr, .. } => vec![expr],
        Ceil { expr, .. } | Floor { expr, .. } | Collate { expr, .. } | Named { expr, .. } => vec![expr],
        Prefixed { value, .. } | Interval(sqlparser::ast::Interval { value, .. }) => vec![value],
        IsDistinctFrom(left, right) | IsNotDistinctFrom(left, right) | BinaryOp { left, right, .. } => {
            vec![left, right]
        }
        AnyOp { left, right, .. } | AllOp { left, right, .. } => vec![left, right],
        Like { expr, pattern, .. } | ILike { expr, pattern, .. } => vec![expr, pattern],
        SimilarTo { expr, pattern, .. } | RLike { expr, pattern, .. } => vec![expr, pattern],
        InUnnest { expr, array_expr: other, .. } | Position { expr, r#in: other } => vec![expr, other],
        AtTimeZone { timestamp, time_zone } => vec![timestamp, time_zone],
        MemberOf(member) => vec![&member.value, &member.array],
        Between { expr, low, high, .. } => vec![expr, low, high],
        InList { expr, list, .. } => [&**expr].into_iter().chain(list).collect(),
        Substring { expr, substring_from: from, substring_for: length, .. } => {
            [Some(&**expr), from.as_deref(), length.as_deref()].into_iter().flatten().collect()
        }
        Trim { expr, trim_what, trim_characters, .. } => {
            [&**expr].into_iter().chain(trim_what.as_deref()).chain(trim_characters.iter().flatten()).collect()
        }
        Overlay { expr, overlay_what, overlay_from, overlay_for } => {
            [expr, overlay_what, overlay_from].into_iter().chain(overlay_for).map(|part| &**part).collect()
        }
        JsonAccess { value, path } => [&**value].into_iter().chain(path.path.iter().filter_map(path_key)).collect(),
        GroupingSets(sets) | Cube(sets) | Rollup(sets) => sets.iter().flatten().collect(),
        Tuple(values) | Struct { values, .. } | Array(sqlparser::ast::Array { elem: values, .. }) => {
            values.iter().collect()
        }
        Dictionary(fields) => fields.iter().map(|field| &*field.value).collect(),
        Map(map) => map.entries.iter().flat_map(|entry| [&*entry.key, &*entry.value]).collect(),
        Expr::Value(_) | TypedString(_) => Vec::new(),
        // `trace` walks these itself.
        Identifier(_) | CompoundIdentifier(_) | CompoundFieldAccess { .. } | Nested(_) | OuterJoin(_) => Vec::new(),
        Function(_) | Lambda(_) | Case { .. } | Subquery(_) | InSubquery { .. } | Exists { .. } => Vec::new(),
        MatchAgainst { .. } | Wildcard(_) | QualifiedWildcard(..) => Vec::new(),
    }
}

fn path_key(element: &JsonPathElem) -> Option<&Expr> {
    match element {
        JsonPathElem::Bracket { key } if !matches!(key, Expr::Wildcard(_)) => Some(key),
        _ => None,
    }
}
