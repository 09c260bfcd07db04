//! `EXCEPT ALL` and `INTERSECT ALL`. DataFusion lets one row on the right match any number of copies on the left.

use datafusion::{
    common::{NullEquality, Result, config::ConfigOptions, tree_node::Transformed},
    functions_window::row_number::row_number,
    logical_expr::{Expr, ExprFunctionExt, Join, JoinType, LogicalPlan, LogicalPlanBuilder},
    optimizer::AnalyzerRule,
    prelude::ident,
};

const COPY: [&str; 2] = ["\0left copy", "\0right copy"];

/// Numbers the copies of each row, so that each matches only one.
#[derive(Debug)]
pub struct CountCopies;

impl AnalyzerRule for CountCopies {
    fn name(&self) -> &str {
        "count_copies"
    }

    fn analyze(&self, plan: LogicalPlan, _: &ConfigOptions) -> Result<LogicalPlan> {
        let rewritten = plan.transform_up_with_subqueries(|step| match &step {
            LogicalPlan::Join(join) if keeps_copies(join) => copy_by_copy(join).map(Transformed::yes),
            _ => Ok(Transformed::no(step)),
        });
        Ok(rewritten?.data)
    }
}

/// Before a plan is optimised, only a set operation joins in this way.
fn keeps_copies(join: &Join) -> bool {
    matches!(join.join_type, JoinType::LeftAnti | JoinType::LeftSemi)
        && join.null_equality == NullEquality::NullEqualsNull
        && join.on.len() == join.left.schema().fields().len()
        && !matches!(*join.left, LogicalPlan::Distinct(_))
}

fn copy_by_copy(join: &Join) -> Result<LogicalPlan> {
    let numbered = |rows: &LogicalPlan, keys: Vec<Expr>, name| {
        LogicalPlanBuilder::from(rows.clone()).window([row_number().partition_by(keys).build()?.alias(name)])?.build()
    };
    let (left_keys, right_keys) = join.on.iter().cloned().unzip();
    let matched = LogicalPlan::Join(Join {
        left: numbered(&join.left, left_keys, COPY[0])?.into(),
        right: numbered(&join.right, right_keys, COPY[1])?.into(),
        on: join.on.iter().cloned().chain([(ident(COPY[0]), ident(COPY[1]))]).collect(),
        ..join.clone()
    });
    let columns = join.schema.columns().into_iter().map(Expr::Column);
    LogicalPlanBuilder::from(matched.recompute_schema()?).project(columns)?.build()
}
