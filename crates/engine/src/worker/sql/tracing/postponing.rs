//! A comparison with a constant subquery holds up all that lies beneath it until the subquery has run. A few records have
//! few rows, which are better found meanwhile and compared afterwards.

use std::slice;

use catchment_catalog::fault;
use datafusion::{
    arrow::{
        array::{AsArray, RecordBatch},
        compute::filter_record_batch,
    },
    common::{Result, ScalarValue, runtime::SpawnedTask, tree_node::TreeNode},
    logical_expr::{
        BinaryExpr, LogicalPlan, LogicalPlanBuilder, Operator,
        utils::{conjunction, split_conjunction_owned},
    },
    physical_expr_common::datum::apply_cmp,
    prelude::Expr,
};
use futures_util::TryStreamExt;

use super::{
    super::{Attempt, scope::Scope},
    binding::is_correlated,
    marking::{column_of, is_leaf, named_as_in, project, with_column, with_inputs},
    subqueries::{filtered, subqueries_in},
};

/// The column that holds what is compared.
pub const OPERAND: &str = "\0operand";

pub struct Comparison {
    operator: Operator,
    pub constant: Expr,
}

/// A comparison whose constant is being worked out.
pub struct Sieve {
    operator: Operator,
    working: Option<SpawnedTask<Attempt<ScalarValue>>>,
    constant: ScalarValue,
}

/// The body with an [`OPERAND`] in place of such a comparison. None unless only projections follow one.
pub fn postponed(step: &LogicalPlan) -> Result<Option<(LogicalPlan, Comparison)>> {
    let input = match step {
        LogicalPlan::Filter(own) => {
            let mut parts = split_conjunction_owned(own.predicate.clone());
            let found = parts.iter().enumerate().find_map(|(place, part)| Some((place, comparison_in(part)?)));
            let Some((place, (operand, comparison))) = found else { return Ok(None) };
            parts.remove(place);
            let rows = filtered((*own.input).clone(), conjunction(parts))?;
            return Ok(Some((with_column(rows, operand.alias(OPERAND))?, comparison)));
        }
        LogicalPlan::Projection(own) => &own.input,
        LogicalPlan::SubqueryAlias(own) if !is_leaf(step) => &own.input,
        _ => return Ok(None),
    };
    let Some((input, comparison)) = postponed(input)? else { return Ok(None) };
    let rows = if let LogicalPlan::Projection(own) = step {
        let exprs = [named_as_in(step, own.expr.clone()), vec![column_of(&input, OPERAND)?]].concat();
        project(input, exprs)
    } else {
        with_inputs(step, vec![input])
    };
    Ok(Some((rows?, comparison)))
}

/// With its operand.
fn comparison_in(condition: &Expr) -> Option<(Expr, Comparison)> {
    use Operator::{Eq, Gt, GtEq, Lt, LtEq, NotEq};
    let Expr::BinaryExpr(BinaryExpr { left, op: op @ (Eq | NotEq | Lt | LtEq | Gt | GtEq), right }) = condition else {
        return None;
    };
    let is_plain = |value: &Expr| subqueries_in(slice::from_ref(value)).is_ok_and(|found| found.is_empty());
    let varies = |part: &Expr| match part {
        Expr::ScalarSubquery(query) => Ok(is_correlated(&query.subquery)),
        _ => Ok(matches!(part, Expr::Column(_) | Expr::Exists(_) | Expr::InSubquery(_) | Expr::SetComparison(_))),
    };
    let (operand, operator, constant) = if is_plain(left) { (left, *op, right) } else { (right, op.swap()?, left) };
    (is_plain(operand) && !is_plain(constant) && !constant.exists(varies).ok()?)
        .then(|| ((**operand).clone(), Comparison { operator, constant: (**constant).clone() }))
}

impl Comparison {
    pub fn begin(self, scope: Scope) -> Sieve {
        let working = SpawnedTask::spawn(async move {
            let plan = project(LogicalPlanBuilder::empty(true).build()?, vec![self.constant.alias(OPERAND)])?;
            let row = scope.stream(&plan).await?.try_next().await?;
            Ok(ScalarValue::try_from_array(row.ok_or_else(|| fault::internal("a constant has no row"))?.column(0), 0)?)
        });
        Sieve { operator: self.operator, working: Some(working), constant: ScalarValue::Null }
    }
}

impl Sieve {
    /// The rows whose [`OPERAND`] passes.
    pub async fn sift(&mut self, batch: &RecordBatch) -> Attempt<RecordBatch> {
        if let Some(working) = self.working.take() {
            self.constant = working.await.map_err(fault::internal)??;
        }
        let passes = apply_cmp(self.operator, &batch[OPERAND].clone().into(), &self.constant.clone().into())?;
        Ok(filter_record_batch(batch, passes.into_array(batch.num_rows())?.as_boolean())?)
    }
}
