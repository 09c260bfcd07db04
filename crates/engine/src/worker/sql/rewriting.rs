//! Changes rows in place, as far as anyone can tell.
//!
//! One query over the table, with its rows numbered, gives each row that is touched: its number, what is done to it,
//! and its new values. The new values are written out, and the files that held the old ones are copied without them.

use std::{collections::BTreeMap, ops::ControlFlow};

use catchment_model::sql::TableName;
use datafusion::{
    arrow::{
        array::{Array, ArrayRef, AsArray, BooleanArray, Int64Array},
        compute::filter,
        datatypes::Int64Type,
    },
    sql::{parser::Statement as Parsed, planner::IdentNormalizer},
};
use futures_util::TryStreamExt;
use sqlparser::{
    ast::{
        Expr, Ident, ObjectName, SelectItem, SetExpr, TableAlias, TableFactor, TableWithJoins, Value,
        visit_expressions_mut,
    },
    dialect::GenericDialect,
    parser::Parser,
};

use super::{
    Attempt, Change, Outcome, Question, Run,
    creating::parsed,
    decimals,
    numbering::{ROW_NUMBER, whereabouts},
    refusal, unsupported,
    writing::Removed,
};
use crate::tables::Definition;

/// No table of a user's can have this name.
const NUMBERED_TABLE: &str = "\0numbered";

pub struct Target {
    pub table: Definition,
    /// The numbered table, under the name that the statement knows the target by.
    pub relation: TableFactor,
    alias: Ident,
}

/// Rows to look at. The first arm that applies to one says what happens to it.
pub struct Pass {
    pub from: Vec<TableWithJoins>,
    pub filter: Option<Expr>,
    pub arms: Vec<Arm>,
}

pub struct Arm {
    pub when: Expr,
    pub action: Action,
}

pub enum Action {
    /// With a value for each column.
    Update(Vec<Expr>),
    Insert(Vec<Expr>),
    Delete,
    Nothing,
}

impl Run<'_> {
    pub fn rewrite_target(&self, written: &TableFactor, only_removes: bool) -> Attempt<Target> {
        let mut relation = written.clone();
        let TableFactor::Table { name, alias, args: None, .. } = &mut relation else { return Err(unsupported()) };
        let (full_name, table) = self.existing_table(name, only_removes)?;
        let known_as = alias.take().map_or_else(|| quoted(&full_name.segments()[2]), |alias| alias.name);
        *name = quoted(NUMBERED_TABLE).into();
        *alias = Some(TableAlias { explicit: true, name: known_as.clone(), columns: Vec::new(), at: None });
        Ok(Target { table, relation, alias: known_as })
    }

    pub async fn rewrite(&self, target: Target, passes: Vec<Pass>) -> Attempt<Outcome> {
        self.ask(Question::OwnRows)?;
        let mut scope = self.scope();
        let name = TableName::new([&self.job.default_catalog, &self.job.default_schema, NUMBERED_TABLE]);
        scope.add(&name, self.numbered(&target.table)?)?;
        let (mut writer, mut removed, mut touched) = (self.writer(&target.table)?, Removed::new(), 0);
        for pass in passes {
            let query = pass.into_query(&target)?;
            self.gather(&mut scope, &query).await?;
            let mut batches = scope.stream(&scope.state.statement_to_plan(query).await?).await?;
            while let Some(batch) = batches.try_next().await? {
                let (numbers, lives_on) = (batch.column(0).as_primitive::<Int64Type>(), batch.column(1).as_boolean());
                remove(&mut removed, numbers, lives_on)?;
                touched += (lives_on.len() - lives_on.null_count()) as u64;
                let values = batch.columns()[2..].iter().map(|values| filter(values, lives_on));
                writer.write(&values.collect::<Result<Vec<ArrayRef>, _>>()?).await?;
            }
        }
        Ok(Outcome::of(Change::Revise(self.next_version(target.table, writer, removed).await?), Some(touched)))
    }
}

fn remove(removed: &mut Removed, numbers: &Int64Array, lives_on: &BooleanArray) -> Attempt<()> {
    for number in numbers.iter().zip(lives_on).filter_map(|(number, lives_on)| lives_on.and(number)) {
        let (file, row) = whereabouts(number);
        if !removed.entry(file).or_default().insert(row) {
            return Err(refusal("a row of the target matches more than one row of the source"));
        }
    }
    Ok(())
}

impl Pass {
    /// Selects a row's number; true if it has new values, false if it is deleted, and null if neither; and the values.
    fn into_query(self, target: &Target) -> Attempt<Parsed> {
        let by_arm = |value: &dyn Fn(&Action) -> Expr| {
            let choose = |otherwise, arm: &Arm| {
                fill("CASE WHEN $1 THEN $2 ELSE $3 END", [arm.when.clone(), value(&arm.action), otherwise])
            };
            self.arms.iter().rev().fold(fill("NULL", []), choose)
        };
        let lives_on = by_arm(&|action| match action {
            Action::Update(_) | Action::Insert(_) => fill("true", []),
            Action::Delete => fill("false", []),
            Action::Nothing => fill("CAST(NULL AS boolean)", []),
        });
        let values = target.table.columns.iter().enumerate().map(|(place, column)| {
            by_arm(&|action| {
                let value = match action {
                    // Text keeps the digits of floating point.
                    Action::Update(row) | Action::Insert(row) if column.is_decimal() => {
                        let mut value = row[place].clone();
                        decimals::spell(&mut value);
                        fill("CAST($1 AS varchar)", [value])
                    }
                    Action::Update(row) | Action::Insert(row) => row[place].clone(),
                    Action::Delete | Action::Nothing => fill("NULL", []),
                };
                fill("arrow_cast($1, $2)", [value, Expr::value(Value::SingleQuotedString(column.data_type.clone()))])
            })
        });
        let selected = [target.row_number(), lives_on].into_iter().chain(values).enumerate();
        let selected =
            selected.map(|(place, expr)| SelectItem::ExprWithAlias { expr, alias: quoted(&format!("\0{place}")) });
        let mut query = Parser::new(&GenericDialect).try_with_sql("SELECT 1")?.parse_query()?;
        if let SetExpr::Select(select) = &mut *query.body {
            select.projection = selected.collect();
            (select.from, select.selection) = (self.from, self.filter);
        }
        Ok(parsed(&query))
    }
}

impl Target {
    pub fn row_number(&self) -> Expr {
        Expr::CompoundIdentifier(vec![self.alias.clone(), quoted(ROW_NUMBER)])
    }

    pub fn current(&self, place: usize) -> Expr {
        Expr::CompoundIdentifier(vec![self.alias.clone(), quoted(&self.table.columns[place].name)])
    }

    pub fn default(&self, place: usize) -> Attempt<Expr> {
        let sql = self.table.columns[place].default.as_deref().unwrap_or("NULL");
        Ok(Parser::new(&GenericDialect).try_with_sql(sql)?.parse_expr()?)
    }

    pub fn place(&self, column: &ObjectName) -> Attempt<usize> {
        place_of(&self.table, column)
    }

    /// A value for each column: the one given for its place, or else `otherwise`.
    pub fn row(&self, given: Vec<(usize, Expr)>, otherwise: impl Fn(usize) -> Attempt<Expr>) -> Attempt<Vec<Expr>> {
        let count = given.len();
        let mut given = BTreeMap::from_iter(given);
        if given.len() < count {
            return Err(refusal("a column is given two values"));
        }
        (0..self.table.columns.len()).map(|place| given.remove(&place).map_or_else(|| otherwise(place), Ok)).collect()
    }
}

pub fn place_of(table: &Definition, column: &ObjectName) -> Attempt<usize> {
    let name = column.0.last().and_then(|part| part.as_ident());
    let name = name.map(|name| IdentNormalizer::new(true).normalize(name.clone()));
    let place = table.columns.iter().position(|column| Some(&column.name) == name.as_ref());
    place.ok_or_else(|| refusal(format!("the table has no column {column}")))
}

/// An expression with `$1`, `$2`… replaced. Users' expressions are never printed and parsed again, which could alter them.
pub fn fill<const N: usize>(template: &'static str, parts: [Expr; N]) -> Expr {
    let parser = Parser::new(&GenericDialect).try_with_sql(template);
    let mut filled = parser.and_then(|mut parser| parser.parse_expr()).expect("templates are expressions");
    let mut parts = parts.into_iter();
    let _ = visit_expressions_mut(&mut filled, |expr| {
        if matches!(expr, Expr::Value(value) if matches!(value.value, Value::Placeholder(_))) {
            *expr = parts.next().expect("templates use each part once, in order");
        }
        ControlFlow::<()>::Continue(())
    });
    filled
}

fn quoted(name: &str) -> Ident {
    Ident::with_quote('"', name)
}
