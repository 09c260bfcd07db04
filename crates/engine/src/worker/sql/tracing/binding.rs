//! Makes a correlated subquery stand alone: what it took from the outer row, it takes from a table of bindings instead.

use datafusion::{
    common::{
        Column, JoinType, Result, plan_err,
        tree_node::{Transformed, TreeNode},
    },
    logical_expr::{Aggregate, Distinct, LogicalPlan, LogicalPlanBuilder, expr_rewriter::NamePreserver},
    prelude::Expr,
};

use super::{
    marking::{all_columns, column_of, named_as_in, project, with_inputs},
    sequels::Bindings,
    subqueries::subqueries_in,
};

pub struct Binder<'a> {
    pub bindings: &'a Bindings,
    /// The outer column that each value stands for.
    pub outer: &'a [Column],
}

impl Binder<'_> {
    /// The plan's rows for each binding, with the binding's columns. An aggregate over no rows then gives no row where
    /// it gave one, which loses nothing only while it `is_alone`: nothing above it brings in other rows.
    pub fn bind(&self, plan: &LogicalPlan, is_alone: bool) -> Result<LogicalPlan> {
        use LogicalPlan as Plan;
        if !is_correlated(plan) {
            return self.bindings.beside(plan.clone());
        }
        let is_alone = is_alone && subqueries_in(&plan.expressions())?.is_empty();
        match plan {
            Plan::Sort(sort) if sort.fetch.is_none() => self.bind(&sort.input, is_alone),
            Plan::Filter(_) | Plan::SubqueryAlias(_) | Plan::Distinct(Distinct::All(_)) => {
                let input = self.bind(plan.inputs()[0], is_alone)?;
                with_inputs(&self.substituted(plan, &input)?, vec![input])
            }
            Plan::Projection(own) => {
                let input = self.bind(&own.input, is_alone)?;
                let exprs =
                    [named_as_in(plan, self.substituted(plan, &input)?.expressions()), self.columns_in(&input)?]
                        .concat();
                project(input, exprs)
            }
            Plan::Aggregate(own) if is_alone || !own.group_expr.is_empty() => {
                let input = self.bind(&own.input, is_alone)?;
                let mut by = self.substituted(plan, &input)?.expressions();
                let aggregates = by.split_off(own.group_expr.len());
                by.extend(self.columns_in(&input)?);
                Aggregate::try_new(input.into(), by, aggregates).map(Plan::Aggregate)
            }
            Plan::Join(join) if join.join_type == JoinType::Inner && !is_correlated(&join.left) => {
                let right = self.bind(&join.right, false)?;
                with_inputs(&self.substituted(plan, &right)?, vec![(*join.left).clone(), right])
            }
            Plan::Join(join)
                if matches!(join.join_type, JoinType::Inner | JoinType::Left) && !is_correlated(&join.right) =>
            {
                let left = self.bind(&join.left, false)?;
                with_inputs(&self.substituted(plan, &left)?, vec![left, (*join.right).clone()])
            }
            Plan::Union(union) => {
                let mut arms = union.inputs.iter().map(|arm| {
                    let bound = self.bind(arm, is_alone)?;
                    let exprs = [all_columns(arm), self.columns_in(&bound)?].concat();
                    project(bound, exprs)
                });
                let first = LogicalPlanBuilder::from(arms.next().expect("a union has arms")?);
                arms.try_fold(first, |united, arm| united.union(arm?))?.build()
            }
            _ => plan_err!(
                "a correlated subquery has a limit, a window or a join above what it takes from the outer row"
            ),
        }
    }

    fn columns_in(&self, bound: &LogicalPlan) -> Result<Vec<Expr>> {
        self.bindings.columns.iter().map(|name| column_of(bound, name)).collect()
    }

    /// The step alone, with columns of `bound` for its outer ones.
    fn substituted(&self, step: &LogicalPlan, bound: &LogicalPlan) -> Result<LogicalPlan> {
        let (names, values) = (NamePreserver::new(step), self.columns_in(bound)?);
        let substitute = |expr: Expr| {
            let is_it = |outer: &Column| matches!(&expr, Expr::OuterReferenceColumn(_, column) if column == outer);
            Ok(match self.outer.iter().position(is_it) {
                Some(place) => Transformed::yes(values[1 + place].clone()),
                None => Transformed::no(expr),
            })
        };
        let rewrite = |expr: Expr| {
            let name = names.save(&expr);
            Ok(expr.transform(substitute)?.update_data(|expr| name.restore(expr)))
        };
        Ok(step.clone().map_expressions(rewrite)?.data)
    }
}

pub fn is_correlated(plan: &LogicalPlan) -> bool {
    !plan.all_out_ref_exprs().is_empty()
}
