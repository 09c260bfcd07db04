//! The rows that a subquery, an INTERSECT or a semi join found for a row.

use datafusion::{
    common::{
        Column, NullEquality, Result, plan_err,
        tree_node::{Transformed, TreeNode, TreeNodeRecursion},
    },
    logical_expr::{
        FetchType, Join, LogicalPlan, LogicalPlanBuilder, Operator, binary_expr,
        utils::{conjunction, split_conjunction},
    },
    prelude::{Expr, ident, lit},
};

use super::{
    binding::Binder,
    marking::{Marked, Marker, all_columns},
    ungrouping::ungrouped,
};

/// The parts of a filter whose subqueries may have found something for a row that passed.
pub fn undecided(predicate: &Expr) -> Vec<Expr> {
    let part = |part: &Expr| match part {
        Expr::Exists(test) if test.negated => None,
        Expr::InSubquery(test) if test.negated => Some((*test.expr).clone()),
        other => Some(other.clone()),
    };
    split_conjunction(predicate).into_iter().filter_map(part).collect()
}

/// Each subquery's plan, and what its columns must equal if it follows IN.
pub fn subqueries_in(exprs: &[Expr]) -> Result<Vec<(&LogicalPlan, Vec<Expr>)>> {
    let mut found = Vec::new();
    for expr in exprs {
        expr.apply(|expr| {
            found.extend(match expr {
                Expr::ScalarSubquery(query) => Some((&*query.subquery, Vec::new())),
                Expr::SetComparison(test) => Some((&*test.subquery.subquery, Vec::new())),
                Expr::Exists(test) => Some((unlimited(&test.subquery.subquery)?, Vec::new())),
                Expr::InSubquery(test) => {
                    let query = &*test.subquery.subquery;
                    Some(match &*test.expr {
                        Expr::ScalarFunction(tuple) if query.schema().fields().len() > 1 => (query, tuple.args.clone()),
                        value => (query, vec![value.clone()]),
                    })
                }
                _ => None,
            });
            Ok(TreeNodeRecursion::Continue)
        })?;
    }
    Ok(found)
}

/// `EXISTS (… LIMIT 1)` is made from every match, as it is without the limit.
fn unlimited(query: &LogicalPlan) -> Result<&LogicalPlan> {
    Ok(match query {
        LogicalPlan::Limit(limit)
            if limit.skip.is_none() && matches!(limit.get_fetch_type()?, FetchType::Literal(Some(1..))) =>
        {
            &limit.input
        }
        other => other,
    })
}

impl Marker {
    pub fn follow_subqueries(&self, mut rows: Marked, exprs: &[Expr]) -> Result<Marked> {
        for (query, sought) in subqueries_in(exprs)? {
            if !sought.is_empty() && sought.len() != query.schema().fields().len() {
                return plan_err!("it compares one value with several columns");
            }
            let plain = ungrouped(query, &Vec::from_iter(0..sought.len()))?;
            let query = plain.as_ref().map_or(query, |(rows, _)| rows);
            let outer = query.all_out_ref_exprs().into_iter().filter_map(|expr| match expr {
                Expr::OuterReferenceColumn(_, column) => Some(column),
                _ => None,
            });
            let outer: Vec<Column> = outer.collect();
            let values = outer.iter().cloned().map(Expr::Column).chain(sought.clone()).collect();
            rows = self.with_sequel(rows, values, |bindings| {
                let bound = Binder { bindings, outer: &outer }.bind(query, true)?;
                let sought = &bindings.columns[1 + outer.len()..][..sought.len()];
                let equal = all_columns(query).into_iter().zip(sought).map(|(own, value)| own.eq(ident(value)));
                self.mark(&filtered(bound, conjunction(equal))?)
            })?;
        }
        Ok(rows)
    }

    pub fn follow_matches(
        &self,
        rows: Marked,
        join: &Join,
        kept: &LogicalPlan,
        tested: &LogicalPlan,
    ) -> Result<Marked> {
        let equals =
            if join.null_equality == NullEquality::NullEqualsNull { Operator::IsNotDistinctFrom } else { Operator::Eq };
        let keys = join.on.iter().cloned().map(|(left, right)| binary_expr(left, equals, right));
        let condition = conjunction(keys.chain(join.filter.clone())).unwrap_or(lit(true));
        let own = condition.column_refs().into_iter().filter(|column| kept.schema().has_column(column));
        let own: Vec<Column> = own.cloned().collect();
        if own.iter().any(|column| tested.schema().has_column(column)) {
            return plan_err!("the two sides of an INTERSECT or a semi join cannot be told apart; give each an alias");
        }
        self.with_sequel(rows, own.iter().cloned().map(Expr::Column).collect(), |bindings| {
            let condition = condition.transform(|expr| {
                Ok(match own.iter().position(|column| expr.try_as_col() == Some(column)) {
                    Some(place) => Transformed::yes(ident(&bindings.columns[1 + place])),
                    None => Transformed::no(expr),
                })
            })?;
            self.mark(&filtered(bindings.beside(tested.clone())?, Some(condition.data))?)
        })
    }
}

pub fn filtered(rows: LogicalPlan, condition: Option<Expr>) -> Result<LogicalPlan> {
    match condition {
        Some(condition) => LogicalPlanBuilder::from(rows).filter(condition)?.build(),
        None => Ok(rows),
    }
}
