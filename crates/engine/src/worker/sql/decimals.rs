//! Keeps the digits of numbers on their way into decimals. DataFusion reads `0.1` as a double, and Arrow scales a double in
//! floating point, so that 1.1 would become 1.10000000000000016384.

use std::ops::ControlFlow;

use datafusion::{
    arrow::datatypes::DataType,
    common::{DFSchema, Result, config::ConfigOptions, tree_node::Transformed},
    logical_expr::{Cast, Expr, ExprSchemable, TryCast, cast, expr_rewriter::FunctionRewrite},
};
use sqlparser::ast::{self, Insert, SelectItem, SetExpr, Statement, UnaryOperator, Value, visit_expressions_mut};

use super::rewriting::place_of;
use crate::tables::{Definition, StoredColumn};

/// Makes text of a literal that a double would round, which a cast to decimal then reads digit for digit.
pub fn spell(expr: &mut ast::Expr) {
    if let Some(digits) = digits(expr).filter(|digits| is_rounded(digits)) {
        *expr = ast::Expr::value(Value::SingleQuotedString(digits));
    }
}

fn is_rounded(digits: &str) -> bool {
    let significant = |text: &str| text.replace(['-', '.'], "").trim_matches('0').to_owned();
    let mantissa = digits.split(['e', 'E']).next().unwrap_or(digits);
    digits.parse::<i64>().is_err()
        && digits.parse().is_ok_and(|double: f64| significant(&double.to_string()) != significant(mantissa))
}

fn digits(expr: &ast::Expr) -> Option<String> {
    match expr {
        ast::Expr::Value(value) if let Value::Number(digits, _) = &value.value => Some(digits.clone()),
        ast::Expr::Nested(inner) => digits(inner),
        ast::Expr::UnaryOp { op: UnaryOperator::Minus, expr } => {
            digits(expr).filter(|digits| !digits.starts_with('-')).map(|digits| format!("-{digits}"))
        }
        _ => None,
    }
}

pub fn spell_in_casts(statement: &mut Statement) {
    let _ = visit_expressions_mut(statement, |whole| {
        if let ast::Expr::Cast { expr, data_type: ast::DataType::Decimal(_) | ast::DataType::Numeric(_), .. } = whole {
            spell(expr);
        }
        ControlFlow::<()>::Continue(())
    });
}

pub fn spell_inserted(insert: &mut Insert, table: &Definition) {
    let named = |name| table.columns.get(place_of(table, name).ok()?);
    let columns = match &insert.columns[..] {
        [] => Vec::from_iter(table.columns.iter().map(Some)),
        listed => listed.iter().map(named).collect(),
    };
    let are_decimal = Vec::from_iter(columns.into_iter().map(|column| column.is_some_and(StoredColumn::is_decimal)));
    let spell_row = |row: &mut dyn Iterator<Item = &mut ast::Expr>| {
        row.zip(&are_decimal).filter(|(_, is_decimal)| **is_decimal).for_each(|(expr, _)| spell(expr));
    };
    match insert.source.as_mut().map(|query| &mut *query.body) {
        Some(SetExpr::Values(values)) => values.rows.iter_mut().for_each(|row| spell_row(&mut row.iter_mut())),
        // Past a `*`, places are not known.
        Some(SetExpr::Select(select)) => spell_row(&mut select.projection.iter_mut().map_while(|item| match item {
            SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } => Some(expr),
            _ => None,
        })),
        _ => {}
    }
}

/// Casts floating point to a decimal by way of its shortest spelling.
#[derive(Debug)]
pub struct CastAsSpelt;

impl FunctionRewrite for CastAsSpelt {
    fn name(&self) -> &str {
        "cast_as_spelt"
    }

    fn rewrite(&self, mut whole: Expr, schema: &DFSchema, _: &ConfigOptions) -> Result<Transformed<Expr>> {
        if let Expr::Cast(Cast { expr, field }) | Expr::TryCast(TryCast { expr, field }) = &mut whole
            && field.data_type().is_decimal()
            && expr.get_type(schema).is_ok_and(|from| from.is_floating())
        {
            **expr = cast(std::mem::take(expr), DataType::Utf8);
            return Ok(Transformed::yes(whole));
        }
        Ok(Transformed::no(whole))
    }
}
