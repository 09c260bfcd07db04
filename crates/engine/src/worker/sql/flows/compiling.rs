//! Turns a flow into a chain of SQL queries. DataFusion runs that, and the analyser reads its column lineage from it.

use std::{ops::ControlFlow, sync::Arc};

use catchment_model::{
    NodeKind,
    records::STAMP_COLUMNS,
    sql::{Output, Request, TableName, identifier},
};
use datafusion::{
    catalog::TableProvider,
    common::tree_node::TreeNode,
    datasource::{ViewTable, provider_as_source},
    logical_expr::{LogicalPlan, LogicalPlanBuilder},
};
use sqlparser::{ast::visit_relations, dialect::GenericDialect, parser::Parser, tokenizer::Token};

use super::super::{Attempt, Run, refusal, scope::Scope, writing::write_rows};
use crate::{
    flows::{Graph, JoinKind, Op, Step},
    querying::text_literal,
    tables::Definition,
};

const REJECTED_BY: &str = "_rejected_by";

/// One query of the chain. Besides its columns it has a flag for each source, which is true where that has contributed.
#[derive(Clone)]
pub struct Stage {
    name: String,
    pub columns: Vec<String>,
    /// The places of the nodes.
    pub sources: Vec<usize>,
    pub is_joined: bool,
    /// Its own query calls a function such as `random()`.
    is_volatile: bool,
    pub plan: LogicalPlan,
}

pub struct Compiler<'a> {
    run: &'a Run<'a>,
    /// One for the whole run, so that `now()` is one moment.
    pub scope: Scope,
    is_check: bool,
    /// The name and query of each stage so far.
    chain: Vec<String>,
    analysed: Request,
    /// What each node so far hands on.
    outputs: Vec<Stage>,
}

/// An expression and its name.
type Item = (String, String);

impl<'a> Compiler<'a> {
    pub fn new(run: &'a Run<'a>, is_check: bool) -> Self {
        Self { run, scope: run.scope(), is_check, chain: Vec::new(), analysed: Request::default(), outputs: Vec::new() }
    }

    /// Takes the nodes in order. `source` is a source's rows. Gives the rows that the node loads, if any.
    pub async fn add(&mut self, graph: &Graph, source: Option<Arc<dyn TableProvider>>) -> Attempt<Option<Stage>> {
        let (place, mut loaded) = (self.outputs.len(), None);
        let node = &graph.nodes[place];
        let inputs = node.inputs().into_iter().filter_map(|id| graph.find(id));
        let inputs: Vec<Stage> = inputs.map(|input| self.outputs[input].clone()).collect();
        let output = match (&node.step, &inputs[..], source) {
            (Step::Source { .. }, _, Some(rows)) => self.source(place, rows).await?,
            (Step::Transform { ops, .. }, [input], _) => {
                let mut stage = input.clone();
                for op in ops {
                    stage = self.transform(&stage, op).await?;
                }
                stage
            }
            (Step::Join { on, kind, .. }, [left, right], _) => {
                self.join(left, right, &Vec::from_iter(on), *kind).await?
            }
            (Step::Validate { rules, .. }, [input], _) => {
                let (mut passes, mut failures) = (Vec::new(), Vec::new());
                for (name, condition) in rules {
                    let holds = format!("{} IS TRUE", expression(condition)?);
                    failures.push(format!("CASE WHEN {holds} THEN NULL ELSE {} END", text_literal(name)));
                    passes.push(format!("({holds})"));
                }
                let (passes, mut items) = (passes.join(" AND "), input.items());
                items.push((format!("concat_ws(', ', {})", failures.join(", ")), REJECTED_BY.to_owned()));
                if loaded.insert(self.select(input, items, &format!("WHERE NOT ({passes})")).await?).is_volatile {
                    return Err(refusal(
                        "a rule must judge a row the same each time; put the random value in a column first",
                    ));
                }
                self.select(input, input.items(), &format!("WHERE {passes}")).await?
            }
            (_, inputs, _) => loaded.insert(inputs[0].clone()).clone(),
        };
        self.outputs.push(output);
        Ok(loaded)
    }

    /// Each of its sources is named by [`source_name`].
    pub fn lineage(&self, stage: &Stage) -> Output {
        let columns = Vec::from_iter(stage.columns.iter().map(|name| identifier(name))).join(", ");
        let sql = format!("WITH {} SELECT {columns} FROM {}", self.chain.join(", "), stage.name);
        catchment_sql::analyse(&Request { sql, ..self.analysed.clone() }).lineage.pop().unwrap_or_default()
    }

    async fn source(&mut self, place: usize, rows: Arc<dyn TableProvider>) -> Attempt<Stage> {
        let (name, schema) = (source_name(place), rows.schema());
        let columns = schema.fields().iter().map(|field| field.name().clone()).filter(|name| name != STAMP_COLUMNS[0]);
        let columns: Vec<String> = columns.collect();
        self.scope.add(&name, rows)?;
        self.analysed.schemas.insert(name.to_string(), columns.clone());
        let items = columns.into_iter().map(|name| (identifier(&name), name)).collect();
        self.stage(items, vec![(place, "true".into())], &name.to_sql(), false).await
    }

    async fn transform(&mut self, input: &Stage, op: &Op) -> Attempt<Stage> {
        let (mut items, mut rest) = (input.items(), String::new());
        match op {
            Op::Filter { condition } => rest = format!("WHERE {}", expression(condition)?),
            Op::Expression { column, sql } => match input.place(column) {
                Ok(place) => items[place].0 = expression(sql)?,
                Err(_) => items.push((expression(sql)?, column.clone())),
            },
            Op::Cast { column, to } => {
                items[input.place(column)?].0 = expression(&format!("CAST({} AS {to})", identifier(column)))?
            }
            Op::Rename { column, to } => items[input.place(column)?].1 = to.clone(),
            Op::Drop { columns } => {
                columns.iter().try_for_each(|column| input.place(column).map(drop))?;
                items.retain(|(_, name)| !columns.contains(name));
            }
            Op::Deduplicate {} => return self.grouped(input, items, Vec::new()).await,
            Op::Aggregate { group_by, values } => {
                let keys = group_by.iter().map(|name| Ok(items[input.place(name)?].clone())).collect::<Attempt<_>>()?;
                let values =
                    values.iter().map(|(name, sql)| Ok((expression(sql)?, name.clone()))).collect::<Attempt<_>>()?;
                return self.grouped(input, keys, values).await;
            }
        }
        self.select(input, items, &rest).await
    }

    async fn grouped(&mut self, input: &Stage, keys: Vec<Item>, values: Vec<Item>) -> Attempt<Stage> {
        let by = Vec::from_iter(keys.iter().map(|(sql, _)| &**sql)).join(", ");
        let from = if by.is_empty() { input.name.clone() } else { format!("{} GROUP BY {by}", input.name) };
        let flags = input.sources.iter().map(|&source| (source, format!("bool_or({})", flag(source)))).collect();
        self.stage([keys, values].concat(), flags, &from, input.is_joined).await
    }

    /// A key that has one name on both sides comes out once.
    async fn join(&mut self, left: &Stage, right: &Stage, on: &[(&String, &String)], kind: JoinKind) -> Attempt<Stage> {
        let of = |side: &str, name: &str| format!("{side}.{}", identifier(name));
        let either = |name: &str| format!("coalesce({}, {})", of("l", name), of("r", name));
        let is_shared = |name: &String| on.contains(&(name, name));
        let keeps_right = matches!(kind, JoinKind::Right | JoinKind::Full);
        let from_left =
            |name: &String| (if is_shared(name) && keeps_right { either(name) } else { of("l", name) }, name.clone());
        let from_right = right.columns.iter().filter(|name| !is_shared(name)).map(|name| (of("r", name), name.clone()));
        let items = left.columns.iter().map(from_left).chain(from_right).collect();
        let mut flags = Vec::new();
        for &source in left.sources.iter().chain(right.sources.iter().filter(|source| !left.sources.contains(source))) {
            flags.push(match (left.sources.contains(&source), right.sources.contains(&source)) {
                (true, true) => (source, either(&flag(source))),
                (is_left, _) => (source, of(if is_left { "l" } else { "r" }, &flag(source))),
            });
        }
        let equal = |(one, other): &(&String, &String)| {
            left.place(one).and(right.place(other)).map(|_| format!("{} = {}", of("l", one), of("r", other)))
        };
        let on = on.iter().map(equal).collect::<Attempt<Vec<_>>>()?.join(" AND ");
        let word = match kind {
            JoinKind::Inner => "INNER",
            JoinKind::Left => "LEFT",
            JoinKind::Right => "RIGHT",
            JoinKind::Full => "FULL",
        };
        self.stage(items, flags, &format!("{} l {word} JOIN {} r ON {on}", left.name, right.name), true).await
    }

    async fn select(&mut self, input: &Stage, items: Vec<Item>, rest: &str) -> Attempt<Stage> {
        let flags = input.sources.iter().map(|&source| (source, flag(source))).collect();
        self.stage(items, flags, &format!("{} {rest}", input.name), input.is_joined).await
    }

    async fn stage(
        &mut self,
        items: Vec<Item>,
        flags: Vec<(usize, String)>,
        from: &str,
        is_joined: bool,
    ) -> Attempt<Stage> {
        let columns: Vec<String> = items.iter().map(|(_, name)| name.clone()).collect();
        if let Some((_, twin)) = columns.iter().enumerate().find(|(place, name)| columns[..*place].contains(name)) {
            return Err(refusal(format!("two columns would be called {twin:?}; rename or drop one before this")));
        }
        if let Some(name) = columns.iter().find(|name| name.starts_with("_catchment_")) {
            return Err(refusal(format!("the name {name:?} is reserved")));
        }
        let sources = flags.iter().map(|(source, _)| *source).collect();
        let selected = items.into_iter().chain(flags.into_iter().map(|(source, sql)| (sql, flag(source))));
        let selected = Vec::from_iter(selected.map(|(sql, name)| format!("{sql} AS {}", identifier(&name))));
        let (name, sql) = (format!("stage{}", self.chain.len()), format!("SELECT {} FROM {from}", selected.join(", ")));
        let state = &self.scope.state;
        let mut plan = state.statement_to_plan(self.run.parse(&sql)?).await?;
        state.analyzer().execute_and_check(plan.clone(), state.config_options(), |_, _| {})?;
        let is_volatile = is_volatile(&plan)?;
        if is_volatile {
            plan = self.settled(&name, &plan).await?;
        }
        let job = self.run.job;
        let full_name = TableName::new([&job.default_catalog, &job.default_schema, &name]);
        self.scope.add(&full_name, Arc::new(ViewTable::new(plan.clone(), None)))?;
        self.chain.push(format!("{name} AS ({sql})"));
        Ok(Stage { name, columns, sources, is_joined, is_volatile, plan })
    }

    /// Runs a stage once and keeps its rows, since each target runs all that comes before it. A check keeps none.
    async fn settled(&self, name: &str, plan: &LogicalPlan) -> Attempt<LogicalPlan> {
        let mut table = Definition::new(NodeKind::Table, plan.schema().as_arrow())?;
        if !self.is_check {
            let mut writer = self.run.writer_in(name, &table)?;
            write_rows(&self.scope, plan, &mut writer).await?;
            table.files = writer.finish().await?;
        }
        Ok(LogicalPlanBuilder::scan(name, provider_as_source(self.run.files(&table)?), None)?.build()?)
    }
}

impl Stage {
    fn items(&self) -> Vec<Item> {
        self.columns.iter().map(|name| (identifier(name), name.clone())).collect()
    }

    pub fn place(&self, column: &str) -> Attempt<usize> {
        let absent = || refusal(format!("there is no column {column:?}; there are {}", self.columns.join(", ")));
        self.columns.iter().position(|name| name == column).ok_or_else(absent)
    }
}

pub fn source_name(place: usize) -> TableName {
    TableName::new(["flow", "sources", &format!("node{place}")])
}

fn is_volatile(plan: &LogicalPlan) -> Attempt<bool> {
    Ok(plan.exists(|step| Ok(step.expressions().iter().any(|expr| expr.is_volatile())))?)
}

fn flag(source: usize) -> String {
    format!("_catchment_from_{source}")
}

/// The text in brackets, once it is known to be one expression that reads no table. The line ends any comment.
fn expression(sql: &str) -> Attempt<String> {
    let mut parser = Parser::new(&GenericDialect).try_with_sql(sql)?;
    let parsed = parser.parse_expr()?;
    parser.expect_token(&Token::EOF)?;
    if visit_relations(&parsed, |_| ControlFlow::Break(())).is_break() {
        return Err(refusal("an expression cannot read a table; add a source and a join"));
    }
    Ok(format!("({sql}\n)"))
}
