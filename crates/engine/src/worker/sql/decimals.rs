//! Keeps the digits of numbers on their way into decimals. DataFusion reads `0.1` as a double, and Arrow scales a double in
//! floating point, so that 1.1 would become 1.10000000000000016384.

use std::ops::ControlFlow;

use datafusion::{
    arrow::datatypes::{DECIMAL128_MAX_PRECISION, DataType},
    common::{DFSchema, Result, config::ConfigOptions, tree_node::Transformed},
    logical_expr::{Cast, Expr, ExprSchemable, TryCast, cast, expr_rewriter::FunctionRewrite},
};
use sqlparser::{
    ast::{
        self,
        BinaryOperator::{Divide, Modulo, Multiply},
        Statement, Value, VisitMut, VisitorMut,
    },
    dialect::GenericDialect,
    parser::Parser,
};

/// Makes a decimal of each literal whose digits a double would not give back, but for those that are computed with:
/// there, as many digits of π would overflow.
pub fn keep_long_literals(statement: &mut Statement) {
    let _ = statement.visit(&mut Literals { computations: 0 });
}

struct Literals {
    /// How many the expression at hand is within.
    computations: usize,
}

impl VisitorMut for Literals {
    type Break = ();

    fn pre_visit_expr(&mut self, expr: &mut ast::Expr) -> ControlFlow<()> {
        self.computations += usize::from(computes(expr));
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, expr: &mut ast::Expr) -> ControlFlow<()> {
        self.computations -= usize::from(computes(expr));
        if let ast::Expr::Value(value) = expr
            && let Value::Number(digits, _) = &value.value
            && let Some((precision, scale)) = exact_size(digits).filter(|_| self.computations == 0)
            && let sql = format!("CAST('{digits}' AS decimal({precision}, {scale}))")
            && let Ok(exact) = Parser::new(&GenericDialect).try_with_sql(&sql).and_then(|mut sql| sql.parse_expr())
        {
            *expr = exact;
        }
        ControlFlow::Continue(())
    }
}

fn computes(expr: &ast::Expr) -> bool {
    matches!(expr, ast::Expr::Function(_) | ast::Expr::BinaryOp { op: Multiply | Divide | Modulo, .. })
}

fn exact_size(digits: &str) -> Option<(u8, usize)> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let significant = |text: &str| text.replace('.', "").trim_matches('0').to_owned();
    let precision = u8::try_from(whole.len() + fraction.len()).ok()?;
    let is_rounded = precision > f64::DIGITS as u8
        && digits.parse::<u64>().is_err()
        && !digits.contains(char::is_alphabetic)
        && significant(&digits.parse::<f64>().ok()?.to_string()) != significant(digits);
    (is_rounded && precision <= DECIMAL128_MAX_PRECISION).then_some((precision, fraction.len()))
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
