//! A query that ends in a grouping need not be grouped to be traced: each row that goes in counts for what its group would.
//! The rows then stream, and reading can stop at the limit.

use datafusion::{
    common::{Column, Result, ScalarValue},
    logical_expr::LogicalPlan,
    prelude::{Expr, lit},
};

use super::{
    marking::{is_leaf, named_as_in, project, with_inputs},
    subqueries::subqueries_in,
};

/// The query with a row for each that goes into its last aggregates, and whether they all have groups. Only the `needed`
/// columns keep their values. None if one of those is aggregated, or anything but a projection follows the last aggregate.
pub fn ungrouped(step: &LogicalPlan, needed: &[usize]) -> Result<Option<(LogicalPlan, bool)>> {
    if !subqueries_in(&step.expressions())?.is_empty() {
        return Ok(None);
    }
    let (input, needed) = match step {
        LogicalPlan::Aggregate(own) => {
            let has_sets = own.group_expr.iter().any(|by| matches!(by, Expr::GroupingSet(_)));
            if has_sets || needed.iter().any(|&place| place >= own.group_expr.len()) {
                return Ok(None);
            }
            let blanks = own
                .schema
                .fields()
                .iter()
                .skip(own.group_expr.len())
                .map(|field| ScalarValue::try_from(field.data_type()).map(lit));
            let exprs = own.group_expr.iter().cloned().map(Ok).chain(blanks).collect::<Result<_>>()?;
            let rows = project((*own.input).clone(), named_as_in(step, exprs))?;
            let (rows, others_have_groups) = ungrouped(&rows, needed)?.unwrap_or((rows, true));
            return Ok(Some((rows, others_have_groups && !own.group_expr.is_empty())));
        }
        LogicalPlan::Projection(own) => {
            let columns = needed.iter().flat_map(|&place| own.expr[place].column_refs());
            (
                &own.input,
                columns.map(|column: &Column| own.input.schema().index_of_column(column)).collect::<Result<_>>()?,
            )
        }
        LogicalPlan::SubqueryAlias(own) if !is_leaf(step) => (&own.input, needed.to_vec()),
        LogicalPlan::Sort(own) if own.fetch.is_none() => return ungrouped(&own.input, needed),
        _ => return Ok(None),
    };
    ungrouped(input, &needed)?.map(|(input, has_groups)| Ok((with_inputs(step, vec![input])?, has_groups))).transpose()
}
