//! Names beside a call that may or may not be columns: `name` in `name.upper()`, and `orders` in `to_json(orders)`.

use catchment_model::sql::{DiagnosticKind, Dialect};
use sqlparser::ast::{Expr, Ident, ObjectName};

use super::{
    Resolver,
    expression::{Trace, idents_of},
    functions::function_name,
    origins::Step,
    scope::is_open,
    vocabulary,
};
use crate::rules::Rules;

impl<'a> Resolver<'a> {
    /// What stands before the last dot of a call is a column if the call is a method, and else the function's schema.
    /// `leading` holds any names that the parser has split off the call.
    pub(super) fn trace_receiver(
        &mut self,
        leading: &[&Ident],
        call: &ObjectName,
        step: Step<'a>,
        trace: &mut Trace<'_, '_, 'a>,
    ) {
        if !self.dialect.has_methods() {
            return;
        }
        let idents = [leading, &idents_of(call)].concat();
        let [receiver @ .., method] = &idents[..] else { return };
        let Some(&first) = receiver.first() else { return };
        let name = self.name(first);
        let is_qualified = (1..receiver.len().min(4)).any(|length| {
            let qualifier: Vec<_> = receiver[..length].iter().map(|ident| self.name(ident)).collect();
            self.source(&qualifier, trace.scope).is_some()
        });
        // Oracle calls a method only through a table's alias.
        if is_qualified || (self.dialect != Dialect::Oracle && self.is_known_column(&name, trace.scope)) {
            return self.trace_name(receiver, step, trace);
        }
        if receiver.iter().any(|part| vocabulary::is_system_schema(&part.value)) {
            return;
        }
        if vocabulary::is_method(&function_name(call), self.dialect) {
            self.trace_name(receiver, step, trace);
        } else if self.dialect.chains_any_function() && trace.scope.levels().any(|level| is_open(&level.fields)) {
            let message = format!("{first} could be a column, or the schema of the function {method}");
            self.report(DiagnosticKind::AmbiguousColumn, Some(first), message);
        }
    }

    /// An expression that stands where a whole row could. There a table's name is not taken for one of its columns
    /// unless it is known to be one.
    pub(super) fn trace_row_or_value(&mut self, expr: &'a Expr, step: Step<'a>, trace: &mut Trace<'_, '_, 'a>) {
        match expr {
            Expr::Nested(inner) => self.trace_row_or_value(inner, step, trace),
            Expr::Identifier(ident)
                if self.dialect.has_row_values()
                    && let name = self.name(ident)
                    && let Some(source) = self.source(std::slice::from_ref(&name), trace.scope)
                    && !self.is_known_column(&name, trace.scope) =>
            {
                trace.origins.extend(self.row(&source.fields, step).iter());
            }
            _ => self.trace(expr, step, trace),
        }
    }
}
