//! Function calls: aggregates, windows, and arguments that only look like columns.

use catchment_model::{
    lineage::Derivation::{Aggregation, Condition, Window},
    sql::{DiagnosticKind, Dialect},
};
use sqlparser::ast::{
    Expr, Function, FunctionArg, FunctionArgExpr, FunctionArgumentClause, FunctionArguments, Ident, NamedWindowExpr,
    ObjectName, WindowSpec, WindowType,
};

use super::{Resolver, expression::Trace, last_ident, origins::Step, vocabulary};

impl<'a> Resolver<'a> {
    pub(super) fn trace_call(&mut self, function: &'a Function, step: Step<'a>, trace: &mut Trace<'_, '_, 'a>) {
        let name = function_name(&function.name);
        if name == "columns" && matches!(self.dialect, Dialect::DuckDb | Dialect::ClickHouse) {
            return self.report(DiagnosticKind::Opaque, last_ident(&function.name), "COLUMNS(...) is not expanded");
        }
        let aggregates = function.filter.is_some() || !function.within_group.is_empty();
        let step = match function.over {
            Some(_) => step.at_least(Window),
            None if step.how < Aggregation && (aggregates || vocabulary::is_aggregate(&name)) => {
                step.at_least(Aggregation)
            }
            None => step,
        };
        self.trace_receiver(&[], &function.name, step, trace);
        match &function.args {
            FunctionArguments::None => {}
            FunctionArguments::Subquery(query) => self.trace_query(query, step, trace),
            FunctionArguments::List(list) => {
                self.trace_arguments(&name, &list.args, step, trace);
                list.clauses.iter().for_each(|clause| self.trace_clause(clause, step, trace));
            }
        }
        self.trace_all(function.within_group.iter().map(|key| &key.expr), step, trace);
        self.trace_all(function.filter.as_deref(), step.at_least(Condition), trace);
        match &function.over {
            Some(WindowType::WindowSpec(window)) => {
                self.trace_window(Some(window), window.window_name.as_ref(), step, trace)
            }
            Some(WindowType::NamedWindow(name)) => self.trace_window(None, Some(name), step, trace),
            None => {}
        }
    }

    pub(super) fn trace_arguments(
        &mut self,
        function: &str,
        args: &'a [FunctionArg],
        step: Step<'a>,
        trace: &mut Trace<'_, '_, 'a>,
    ) {
        for (place, arg) in args.iter().enumerate() {
            match argument(arg) {
                FunctionArgExpr::Expr(expr) if self.is_date_part(function, expr, place, args.len()) => {}
                FunctionArgExpr::Expr(Expr::Identifier(_)) if place == 1 && function.starts_with("normalize") => {}
                // The name of the element.
                FunctionArgExpr::Expr(Expr::Identifier(_)) if place == 0 && function == "xmlelement" => {}
                FunctionArgExpr::Expr(expr) if place == 0 && self.read_dictionary(function, expr) => {}
                FunctionArgExpr::Expr(expr) if vocabulary::is_condition(function, place, args.len()) => {
                    self.trace(expr, step.at_least(Condition), trace);
                }
                FunctionArgExpr::Expr(expr) if vocabulary::takes_no_rows(function) => self.trace(expr, step, trace),
                FunctionArgExpr::Expr(expr) => self.trace_row_or_value(expr, step, trace),
                // Counting rows reads no column.
                _ if function.starts_with("count") => {}
                FunctionArgExpr::QualifiedWildcard(name) => self.trace_star(Some(name), step, trace),
                FunctionArgExpr::Wildcard => self.trace_star(None, step, trace),
                FunctionArgExpr::WildcardWithOptions(options) => {
                    let fields = self.star_with(None, options, trace.scope);
                    trace.origins.extend(self.row(&fields, step).iter());
                }
            }
        }
    }

    fn trace_clause(&mut self, clause: &'a FunctionArgumentClause, step: Step<'a>, trace: &mut Trace<'_, '_, 'a>) {
        match clause {
            FunctionArgumentClause::OrderBy(keys) => self.trace_all(keys.iter().map(|key| &key.expr), step, trace),
            FunctionArgumentClause::Where(condition) => self.trace(condition, step.at_least(Condition), trace),
            FunctionArgumentClause::Having(bound) => self.trace(&bound.1, step.at_least(Condition), trace),
            _ => {}
        }
    }

    /// The keys of a window, and of the named windows that it builds on.
    fn trace_window(
        &mut self,
        mut window: Option<&'a WindowSpec>,
        mut base: Option<&'a Ident>,
        step: Step<'a>,
        trace: &mut Trace<'_, '_, 'a>,
    ) {
        // Hidden while their keys are walked, so that a window which names itself cannot loop.
        let named = if self.in_window { &[] } else { trace.scope.windows };
        let was_in_window = std::mem::replace(&mut self.in_window, true);
        for _ in 0..=named.len() {
            if let Some(window) = window {
                self.trace_all(
                    window.partition_by.iter().chain(window.order_by.iter().map(|key| &key.expr)),
                    step,
                    trace,
                );
            }
            let is_base = |name: &Ident| base.is_some_and(|base| base.value.eq_ignore_ascii_case(&name.value));
            (window, base) =
                match named.iter().find(|definition| is_base(&definition.0)).map(|definition| &definition.1) {
                    _ if !self.budget.spend(named.len()) => break,
                    Some(NamedWindowExpr::WindowSpec(window)) => (Some(window), window.window_name.as_ref()),
                    Some(NamedWindowExpr::NamedWindow(name)) => (None, Some(name)),
                    None => break,
                };
        }
        self.in_window = was_in_window;
    }

    fn is_date_part(&self, function: &str, expr: &Expr, place: usize, count: usize) -> bool {
        let word = match expr {
            Expr::Identifier(word) => Some(word),
            // BigQuery's `WEEK(MONDAY)`.
            Expr::Function(call) if self.dialect == Dialect::BigQuery => {
                last_ident(&call.name).filter(|word| word.value.eq_ignore_ascii_case("week"))
            }
            _ => None,
        };
        word.is_some_and(|word| {
            vocabulary::takes_date_part(self.dialect, function, place, count) && vocabulary::is_date_part(&word.value)
        })
    }

    /// ClickHouse's `dictGet('db.rates', ...)` reads the table that its first argument names.
    fn read_dictionary(&mut self, function: &str, expr: &Expr) -> bool {
        let is_lookup =
            self.dialect == Dialect::ClickHouse && (function.starts_with("dict") || function.starts_with("joinget"));
        let Some(name) = is_lookup.then(|| table_argument(expr)).flatten() else { return false };
        let table = self.register.table(&self.session.table(&name));
        self.read(table);
        true
    }
}

/// The last part of a function's name, in lower case.
pub fn function_name(name: &ObjectName) -> String {
    last_ident(name).map_or_default(|ident| ident.value.to_lowercase())
}

pub fn argument(arg: &FunctionArg) -> &FunctionArgExpr {
    let (FunctionArg::Named { arg, .. } | FunctionArg::ExprNamed { arg, .. } | FunctionArg::Unnamed(arg)) = arg;
    arg
}

pub fn arguments(function: &Function) -> &[FunctionArg] {
    match &function.args {
        FunctionArguments::List(list) => &list.args,
        FunctionArguments::None | FunctionArguments::Subquery(_) => &[],
    }
}

pub fn expressions(args: &[FunctionArg]) -> impl Iterator<Item = &Expr> {
    args.iter().filter_map(|arg| match argument(arg) {
        FunctionArgExpr::Expr(expr) => Some(expr),
        _ => None,
    })
}

/// The table that an expression names, bare or in a string.
pub fn table_argument(expr: &Expr) -> Option<ObjectName> {
    Some(ObjectName::from(match expr {
        Expr::Identifier(ident) => vec![ident.clone()],
        Expr::CompoundIdentifier(idents) => idents.clone(),
        Expr::Value(value) => vec![Ident::with_quote('\'', value.value.clone().into_string()?)],
        _ => return None,
    }))
}
