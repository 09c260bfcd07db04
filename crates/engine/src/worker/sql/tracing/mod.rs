//! Finds which rows an entity's records were made from, by running a rewritten plan of its body.

mod binding;
mod gathering;
mod marking;
mod postponing;
mod running;
mod sequels;
mod subqueries;
mod ungrouping;
mod windows;

use std::{rc::Rc, sync::Arc};

use catchment_model::Error;
use datafusion::{
    arrow::{
        array::{AsArray, RecordBatch},
        datatypes::DataType,
    },
    catalog::TableProvider,
    common::{Result, ScalarValue, plan_err, tree_node::TreeNodeRecursion},
    datasource::provider_as_source,
    logical_expr::{ExprSchemable, LogicalPlan, LogicalPlanBuilder, utils::disjunction},
    prelude::{Expr, cast, lit},
};
use foldhash::{HashMap, HashMapExt};

use self::{
    gathering::{Links, RowId},
    marking::{Leaf, Mark, Marked, Marker, Meaning, all_columns, column_of, leaf_alias, project, with_inputs},
    postponing::{Comparison, postponed},
    subqueries::filtered,
    ungrouping::ungrouped,
};
use super::{
    Attempt, Failure, Run,
    numbering::{number_at, position},
};
use crate::tables::{Entity, StoredTable};

#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// All that the records with these keys were made from.
    Records(&'a [String]),
    /// The records that were made from these rows of a leaf.
    Rows(usize, &'a [String]),
}

#[derive(Default)]
pub struct Traced {
    /// The key and title of each.
    pub records: Vec<(String, Option<String>)>,
    /// A record, a leaf and the id of one of its rows, in order.
    pub links: Vec<(usize, usize, String)>,
    pub is_cut: bool,
}

impl Run<'_> {
    /// The number by which this statement's traces know a table.
    pub fn leaf(&self, table: &StoredTable) -> usize {
        let mut leaves = self.leaves.borrow_mut();
        leaves.iter().position(|known| known.id == table.id).unwrap_or_else(|| {
            leaves.push(table.clone().into());
            leaves.len() - 1
        })
    }

    /// The rows of a table or an entity, under the name by which the rewriting knows them.
    pub fn as_leaf(&self, table: &StoredTable, rows: Arc<dyn TableProvider>) -> Attempt<LogicalPlan> {
        let scan = LogicalPlanBuilder::scan(leaf_alias(self.leaf(table)), provider_as_source(rows), None)?.build()?;
        // An entity's body is put in place under an alias, which would be merged with one right above it.
        let columns = all_columns(&scan);
        Ok(if table.definition.view.is_some() { project(scan, columns)? } else { scan })
    }

    /// The inner error says why the body cannot be traced.
    pub async fn trace(&self, table: &StoredTable, wanted: Wanted<'_>) -> Attempt<Result<Traced, String>> {
        let (Some(view), Some(entity)) = (&table.definition.view, table.definition.entity()) else {
            return Ok(Err("it is not an entity".into()));
        };
        let body = self.view_plan(table, view, 1).await?;
        match self.follow(body, entity, wanted).await.map_err(|failure| failure.explained(self.runner.mebibytes)) {
            Err(Error::Invalid(why)) => Ok(Err(why)),
            traced => Ok(Ok(traced?)),
        }
    }

    async fn follow(&self, body: LogicalPlan, entity: &Entity, wanted: Wanted<'_>) -> Attempt<Traced> {
        let body = self.prepared(body)?;
        let place = |name: &String| body.schema().index_of_column_by_name(None, name);
        if let Some(needed) = [&entity.key].into_iter().chain(&entity.title).map(place).collect::<Option<Vec<_>>>()
            && let Some((rows, has_groups)) = ungrouped(&body, &needed)?
        {
            let traced = self.follow_rows(&rows, None, entity, wanted).await?;
            // An aggregate without groups makes a record even of no rows.
            if has_groups || !traced.records.is_empty() {
                return Ok(traced);
            }
        }
        if let Wanted::Records(_) = wanted
            && let Some((rows, comparison)) = postponed(&body)?
        {
            return self.follow_rows(&rows, Some(comparison), entity, wanted).await;
        }
        self.follow_rows(&body, None, entity, wanted).await
    }

    async fn follow_rows(
        &self,
        body: &LogicalPlan,
        comparison: Option<Comparison>,
        entity: &Entity,
        wanted: Wanted<'_>,
    ) -> Attempt<Traced> {
        let constants = Vec::from_iter(comparison.iter().map(|comparison| comparison.constant.clone()));
        let (sieve, marker) = (comparison.map(|comparison| comparison.begin(self.scope())), self.marker()?);
        let Marked { plan, marks } = marker.follow_subqueries(marker.mark(body)?, &constants)?;
        let (key, mut links) = (column_of(&plan, &entity.key)?, Links::default());
        let condition = match wanted {
            Wanted::Records(keys) => {
                let key_type = key.get_type(plan.schema())?;
                let keys = keys.iter().filter_map(|key| ScalarValue::try_from_string(key.clone(), &key_type).ok());
                Some(is_among(key.clone(), keys.collect()))
            }
            Wanted::Rows(leaf, ids) => {
                let ids: Vec<RowId> = ids.iter().filter_map(|id| self.row_id(leaf, id)).collect();
                let condition = holds_any(&plan, &marks, leaf, &ids);
                links.sought = Some((leaf, Rc::new(ids.into_iter().collect())));
                condition
            }
        };
        let title = entity.title.as_ref().map_or(Ok(lit(ScalarValue::Null)), |title| column_of(&plan, title))?;
        let texts = [(key, "\0key"), (title, "\0title")].map(|(value, name)| cast(value, DataType::Utf8).alias(name));
        let (mut records, mut places) = (Vec::new(), HashMap::<String, Rc<[u32]>>::new());
        let of_keys = |batch: &RecordBatch| {
            let [keys, titles] = [0, 1].map(|place| batch.column(place).as_string::<i32>());
            let mut record = |key: &str, title: Option<&str>| {
                places.get(key).cloned().unwrap_or_else(|| {
                    records.push((key.to_owned(), title.map(str::to_owned)));
                    places.entry(key.to_owned()).or_insert(Rc::from([records.len() as u32 - 1])).clone()
                })
            };
            let all = keys.iter().zip(titles).map(|(key, title)| key.map(|key| record(key, title))).collect();
            (all, matches!(wanted, Wanted::Records(keys) if records.len() < keys.len()))
        };
        let rows = Marked { plan: filtered(plan, condition)?, marks };
        self.gather_links(&rows, sieve, texts.into(), of_keys, &mut links).await?;
        let mut found = Vec::from_iter(links.found);
        found.sort_unstable();
        let spelt = found.into_iter().map(|(record, leaf, id)| (record as usize, leaf, self.spelt(leaf, id)));
        Ok(Traced { records, links: spelt.collect(), is_cut: links.is_cut })
    }

    fn marker(&self) -> Attempt<Marker> {
        let leaf = |table: &StoredTable| {
            Ok::<_, Failure>(match table.definition.id_column() {
                Some(column) => Leaf::Keyed(column.to_owned()),
                None => Leaf::Numbered(self.parts(&table.definition)?),
            })
        };
        Ok(Marker::new(self.leaves.borrow().iter().map(|table| leaf(table)).collect::<Attempt<_>>()?))
    }

    /// With its types settled, since bindings are given theirs before anything runs.
    fn prepared(&self, body: LogicalPlan) -> Result<LogicalPlan> {
        body.apply_with_subqueries(|step| match step.expressions().iter().any(Expr::is_volatile) {
            true => plan_err!("it calls a function such as random(), so its rows differ from one run to the next"),
            false => Ok(TreeNodeRecursion::Continue),
        })?;
        let state = &self.runner.template;
        state.analyzer().execute_and_check(unsorted(&body)?, state.config_options(), |_, _| {})
    }

    fn row_id(&self, leaf: usize, id: &str) -> Option<RowId> {
        let table = &self.leaves.borrow()[leaf].definition;
        match table.id_column() {
            Some(_) => Some(RowId::Key(id.to_owned())),
            None => number_at(table, id.parse().ok()?).map(RowId::Number),
        }
    }

    fn spelt(&self, leaf: usize, id: RowId) -> String {
        match id {
            RowId::Key(key) => key,
            RowId::Number(number) => position(&self.leaves.borrow()[leaf].definition, number).to_string(),
        }
    }
}

pub fn is_among(value: Expr, list: Vec<ScalarValue>) -> Expr {
    if list.is_empty() { lit(false) } else { value.in_list(list.into_iter().map(lit).collect(), false) }
}

/// A condition that can be pushed down to the leaf. None if its ids may also be in lists or sequels.
fn holds_any(plan: &LogicalPlan, marks: &[Mark], leaf: usize, ids: &[RowId]) -> Option<Expr> {
    let value = |id: &RowId| match id {
        RowId::Number(number) => ScalarValue::from(*number),
        RowId::Key(key) => ScalarValue::from(key.as_str()),
    };
    let holds = |mark: &Mark| {
        let column = column_of(plan, &mark.column).ok()?;
        let is_one_id = matches!(mark.meaning, Meaning::Rows(_)) && !column.get_type(plan.schema()).ok()?.is_nested();
        is_one_id.then(|| is_among(column, ids.iter().map(value).collect()))
    };
    let conditions: Vec<Expr> = marks.iter().filter(|mark| mark.may_lead_to(leaf)).map(holds).collect::<Option<_>>()?;
    Some(disjunction(conditions).unwrap_or(lit(false)))
}

/// The order of the records is of no interest.
fn unsorted(plan: &LogicalPlan) -> Result<LogicalPlan> {
    match plan {
        LogicalPlan::Sort(sort) if sort.fetch.is_none() => unsorted(&sort.input),
        LogicalPlan::Projection(projection) => with_inputs(plan, vec![unsorted(&projection.input)?]),
        other => Ok(other.clone()),
    }
}
