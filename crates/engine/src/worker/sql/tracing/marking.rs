//! Rewrites a plan so that each of its rows carries *marks*: extra columns that say which rows it was made from.
//!
//! A mark begins as the id of a table's row. Joins and filters carry it along, and grouping gathers it into lists, to any
//! depth. No row is ever added or lost, so limits and windows above see what they would have seen.

use std::{cell::Cell, rc::Rc};

use datafusion::{
    arrow::datatypes::DataType,
    common::{
        Column, JoinType, Result, ScalarValue, TableReference, plan_err,
        tree_node::{Transformed, TreeNode},
    },
    datasource::provider_as_source,
    functions_aggregate::array_agg::array_agg,
    logical_expr::{Aggregate, Distinct, DistinctOn, Join, LogicalPlan, LogicalPlanBuilder, Projection, Union},
    prelude::{Expr, cast, lit},
};

use super::{super::numbering::Parts, sequels::Sequel, subqueries::undecided};

/// With a number after it, the name under which a plan reads a table that rows are traced to.
const LEAF: &str = "\0leaf";

pub enum Leaf {
    /// By this column.
    Keyed(String),
    /// By their places in these files.
    Numbered(Parts),
}

#[derive(Clone)]
pub struct Marked {
    /// It has all the columns of the plan that it stands for, under the same names.
    pub plan: LogicalPlan,
    pub marks: Vec<Mark>,
}

#[derive(Clone)]
pub struct Mark {
    pub column: String,
    pub meaning: Meaning,
}

#[derive(Clone)]
pub enum Meaning {
    /// Ids of rows of this leaf.
    Rows(usize),
    /// Values that lead to more rows.
    Sequel(Rc<Sequel>),
}

pub struct Marker {
    leaves: Vec<Leaf>,
    names: Cell<u32>,
}

impl Marker {
    pub fn new(leaves: Vec<Leaf>) -> Self {
        Self { leaves, names: Cell::new(0) }
    }

    /// No column of a user's can have such a name.
    pub fn fresh_name(&self) -> String {
        format!("\0{}", self.names.replace(self.names.get() + 1))
    }

    pub fn mark(&self, plan: &LogicalPlan) -> Result<Marked> {
        use LogicalPlan as Plan;
        match plan {
            Plan::SubqueryAlias(aliased) if let Some(leaf) = leaf_called(&aliased.alias) => self.leaf(plan, leaf),
            Plan::TableScan(scan) if let Some(leaf) = leaf_called(&scan.table_name) => self.leaf(plan, leaf),
            Plan::TableScan(_) | Plan::EmptyRelation(_) => Ok(Marked { plan: plan.clone(), marks: Vec::new() }),
            Plan::Values(_) => {
                self.follow_subqueries(Marked { plan: plan.clone(), marks: Vec::new() }, &plan.expressions())
            }
            Plan::Projection(projection) => {
                let Marked { plan: input, marks } = self.input_of(plan)?;
                let exprs = [named_as_in(plan, projection.expr.clone()), columns_of(&input, &marks)?].concat();
                Ok(Marked { plan: project(input, exprs)?, marks })
            }
            Plan::Filter(filter) => {
                self.follow_subqueries(self.mark(&filter.input)?.under(plan)?, &undecided(&filter.predicate))
            }
            Plan::Aggregate(own) => self.input_of(plan)?.grouped(own.group_expr.clone(), own.aggr_expr.clone()),
            Plan::Distinct(Distinct::All(input)) => self.mark(input)?.grouped(all_columns(input), Vec::new()),
            Plan::Distinct(Distinct::On(own)) => {
                let Marked { plan: input, marks } = self.input_of(plan)?;
                let selected = [own.select_expr.clone(), columns_of(&input, &marks)?].concat();
                let chosen = DistinctOn::try_new(own.on_expr.clone(), selected, own.sort_expr.clone(), input.into())?;
                Ok(Marked { plan: Plan::Distinct(Distinct::On(chosen)), marks })
            }
            Plan::Window(_) => self.windows(plan),
            Plan::Join(join) => self.join(plan, join),
            Plan::AsOfJoin(_) => self.paired(plan),
            Plan::Union(union) => self.union(plan, union),
            Plan::Subquery(lateral) => self.mark(&lateral.subquery)?.under(plan),
            Plan::Sort(_) | Plan::Limit(_) | Plan::SubqueryAlias(_) | Plan::Repartition(_) | Plan::Unnest(_) => {
                self.input_of(plan)?.under(plan)
            }
            Plan::RecursiveQuery(query) => plan_err!("its rows come through the recursive CTE {}", query.name),
            _ => plan_err!("it has a step that rows cannot be followed through"),
        }
    }

    /// The one input of a step, with marks for the subqueries in the step's own expressions too.
    fn input_of(&self, step: &LogicalPlan) -> Result<Marked> {
        self.follow_subqueries(self.mark(step.inputs()[0])?, &step.expressions())
    }

    fn leaf(&self, plan: &LogicalPlan, leaf: usize) -> Result<Marked> {
        let column = self.fresh_name();
        let plan = match &self.leaves[leaf] {
            Leaf::Keyed(key) => {
                let id = cast(column_of(plan, key)?, DataType::Utf8).alias(&column);
                with_column(plan.clone(), id)?
            }
            Leaf::Numbered(parts) => {
                let rows = provider_as_source(parts.numbered_as(&column));
                LogicalPlanBuilder::scan(leaf_alias(leaf), rows, None)?.build()?
            }
        };
        Ok(Marked { plan, marks: vec![Mark { column, meaning: Meaning::Rows(leaf) }] })
    }

    fn join(&self, plan: &LogicalPlan, join: &Join) -> Result<Marked> {
        let (kept, tested) = match join.join_type {
            JoinType::Inner | JoinType::Left | JoinType::Right | JoinType::Full => return self.paired(plan),
            JoinType::LeftSemi | JoinType::LeftAnti => (0, 1),
            JoinType::RightSemi | JoinType::RightAnti => (1, 0),
            _ => return plan_err!("it has a {} join", join.join_type),
        };
        let sides = plan.inputs();
        let Marked { plan: marked, marks } = self.mark(sides[kept])?;
        let mut inputs = vec![sides[tested].clone()];
        inputs.insert(kept, marked);
        let rows = Marked { plan: with_inputs(plan, inputs)?, marks };
        if matches!(join.join_type, JoinType::LeftAnti | JoinType::RightAnti) {
            return Ok(rows);
        }
        self.follow_matches(rows, join, sides[kept], sides[tested])
    }

    fn paired(&self, join: &LogicalPlan) -> Result<Marked> {
        let sides = join.inputs().into_iter().map(|side| self.mark(side)).collect::<Result<Vec<_>>>()?;
        let marks = sides.iter().flat_map(|side| side.marks.clone()).collect();
        let plan = with_inputs(join, sides.into_iter().map(|side| side.plan).collect())?;
        self.follow_subqueries(Marked { plan, marks }, &join.expressions())
    }

    /// Each arm has nulls for the marks of the others.
    fn union(&self, plan: &LogicalPlan, union: &Union) -> Result<Marked> {
        let arms = union.inputs.iter().map(|arm| self.mark(arm)).collect::<Result<Vec<_>>>()?;
        let mut blanks = Vec::new();
        for Marked { plan, marks } in &arms {
            for mark in marks {
                let data_type = plan.schema().field_with_unqualified_name(&mark.column)?.data_type();
                blanks.push((mark.clone(), lit(ScalarValue::try_from(data_type)?).alias(&mark.column)));
            }
        }
        let mut inputs = Vec::new();
        for (arm, original) in arms.into_iter().zip(&union.inputs) {
            let values = all_columns(original).into_iter().zip(plan.schema().fields());
            let values = values.map(|(value, field)| value.alias(field.name()));
            let marks = blanks.iter().map(|(mark, blank)| column_of(&arm.plan, &mark.column).unwrap_or(blank.clone()));
            let exprs = values.chain(marks).collect();
            inputs.push(project(arm.plan, exprs)?.into());
        }
        let plan = LogicalPlan::Union(Union::try_new_with_loose_types(inputs)?);
        Ok(Marked { plan, marks: blanks.into_iter().map(|(mark, _)| mark).collect() })
    }
}

impl Marked {
    /// Puts these rows through a step that passes all columns on.
    pub fn under(self, step: &LogicalPlan) -> Result<Self> {
        Ok(Self { plan: with_inputs(step, vec![self.plan])?, marks: self.marks })
    }

    fn grouped(self, by: Vec<Expr>, mut aggregates: Vec<Expr>) -> Result<Self> {
        let gathered = columns_of(&self.plan, &self.marks)?.into_iter().zip(&self.marks);
        aggregates.extend(gathered.map(|(values, mark)| array_agg(values).alias(&mark.column)));
        let plan = LogicalPlan::Aggregate(Aggregate::try_new(self.plan.into(), by, aggregates)?);
        Ok(Self { plan, marks: self.marks })
    }
}

impl Mark {
    pub fn may_lead_to(&self, leaf: usize) -> bool {
        match &self.meaning {
            Meaning::Rows(own) => *own == leaf,
            Meaning::Sequel(sequel) => sequel.rows.marks.iter().any(|mark| mark.may_lead_to(leaf)),
        }
    }
}

pub fn leaf_alias(leaf: usize) -> TableReference {
    TableReference::bare(format!("{LEAF}{leaf}"))
}

/// An entity's body lies beneath its alias, and must be left as it is: its records are the rows.
pub fn is_leaf(step: &LogicalPlan) -> bool {
    matches!(step, LogicalPlan::SubqueryAlias(aliased) if leaf_called(&aliased.alias).is_some())
}

fn leaf_called(name: &TableReference) -> Option<usize> {
    name.table().strip_prefix(LEAF)?.parse().ok()
}

pub fn with_inputs(step: &LogicalPlan, inputs: Vec<LogicalPlan>) -> Result<LogicalPlan> {
    let mut inputs = inputs.into_iter();
    step.clone().map_children(|old| Ok(Transformed::yes(inputs.next().unwrap_or(old))))?.data.recompute_schema()
}

pub fn project(input: LogicalPlan, exprs: Vec<Expr>) -> Result<LogicalPlan> {
    Projection::try_new(exprs, input.into()).map(LogicalPlan::Projection)
}

pub fn with_column(rows: LogicalPlan, column: Expr) -> Result<LogicalPlan> {
    let exprs = [all_columns(&rows), vec![column]].concat();
    project(rows, exprs)
}

/// Beneath a union, DataFusion gives a projection other names than its expressions would.
pub fn named_as_in(step: &LogicalPlan, exprs: Vec<Expr>) -> Vec<Expr> {
    let named = |(expr, Column { relation, name, .. }): (Expr, Column)| match expr.qualified_name() {
        own if own == (relation.clone(), name.clone()) => expr,
        _ => expr.unalias().alias_qualified(relation, name),
    };
    exprs.into_iter().zip(step.schema().columns()).map(named).collect()
}

pub fn all_columns(plan: &LogicalPlan) -> Vec<Expr> {
    plan.schema().columns().into_iter().map(Expr::Column).collect()
}

/// Whatever alias it has come to be under.
pub fn column_of(plan: &LogicalPlan, name: &str) -> Result<Expr> {
    Ok(Expr::Column(Column::from(plan.schema().qualified_field_with_unqualified_name(name)?)))
}

pub fn columns_of(plan: &LogicalPlan, marks: &[Mark]) -> Result<Vec<Expr>> {
    marks.iter().map(|mark| column_of(plan, &mark.column)).collect()
}
