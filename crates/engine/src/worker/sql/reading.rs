//! Queries, and their results as text.

use catchment_model::query::{Form, ResultColumn, Rows};
use datafusion::{
    arrow::{
        array::{Array, ArrayRef},
        datatypes::{DataType, Field, FieldRef},
        json::writer::{EncoderOptions, make_encoder},
        util::display::{ArrayFormatter, FormatOptions},
    },
    logical_expr::{LogicalPlan, LogicalPlanBuilder},
    sql::parser::Statement as Parsed,
};
use futures_util::TryStreamExt;

use super::{Attempt, Outcome, Run, scope::Scope};
use crate::{querying::Collector, tables::sql_type};

impl Run<'_> {
    pub async fn read(&self, statement: Parsed) -> Attempt<Outcome> {
        let mut scope = self.scope();
        self.gather(&mut scope, &statement).await?;
        let plan = scope.state.statement_to_plan(statement).await?;
        Ok(Outcome { rows: self.rows_of(&scope, plan).await?, ..Outcome::default() })
    }

    pub async fn rows_of(&self, scope: &Scope, plan: LogicalPlan) -> Attempt<Rows> {
        let plan = match plan {
            plan @ (LogicalPlan::Explain(_) | LogicalPlan::Analyze(_)) => plan,
            // One more tells whether there are more.
            plan => LogicalPlanBuilder::from(plan).limit(0, Some(self.job.limit + 1))?.build()?,
        };
        let mut batches = scope.stream(&plan).await?;
        let fields = batches.schema().fields().clone();
        let mut rows = Collector::new(fields.iter().map(column).collect(), self.job.limit);
        while !rows.is_full()
            && let Some(batch) = batches.try_next().await?
        {
            let columns = batch.columns().iter().map(texts).collect::<Attempt<Vec<_>>>()?;
            for row in 0..batch.num_rows() {
                rows.push(&Vec::from_iter(columns.iter().map(|column| column[row].as_ref())));
            }
        }
        Ok(rows.finish())
    }
}

pub fn table_of_texts<const N: usize>(
    names: [&str; N],
    values: impl Iterator<Item = [Option<impl AsRef<str>>; N]>,
    limit: usize,
) -> Rows {
    let columns = names.iter().map(|name| column(&Field::new(*name, DataType::Utf8, true).into()));
    let mut rows = Collector::new(columns.collect(), limit);
    values.take(limit.saturating_add(1)).for_each(|row| rows.push(&row));
    rows.finish()
}

pub fn properties<'a>(facts: impl IntoIterator<Item = (&'a str, String)>) -> Rows {
    let rows = facts.into_iter().map(|(name, value)| [Some(name.to_owned()), Some(value)]);
    table_of_texts(["property", "value"], rows, usize::MAX)
}

fn column(field: &FieldRef) -> ResultColumn {
    ResultColumn { name: field.name().clone(), data_type: sql_type(field.data_type()), form: form(field.data_type()) }
}

fn form(data_type: &DataType) -> Form {
    match data_type {
        DataType::Dictionary(_, values) => form(values),
        DataType::Boolean => Form::Boolean,
        number if number.is_numeric() => Form::Number,
        nested if nested.is_nested() => Form::Json,
        _ => Form::Text,
    }
}

pub fn texts(values: &ArrayRef) -> Attempt<Vec<Option<String>>> {
    let field = &FieldRef::new(Field::new("", values.data_type().clone(), true));
    let nulls = values.logical_nulls();
    let rows = (0..values.len()).map(|row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)).then_some(row));
    let json_options = EncoderOptions::default().with_explicit_nulls(true);
    // What JSON cannot hold, such as a map with numbers for keys, is written as Arrow would.
    if field.data_type().is_nested()
        && let Ok(mut encoder) = make_encoder(field, values, &json_options)
    {
        let mut json = |row| {
            let mut json = Vec::new();
            encoder.encode(row, &mut json);
            String::from_utf8_lossy_owned(json)
        };
        return Ok(rows.map(|row| row.map(&mut json)).collect());
    }
    let formatter = ArrayFormatter::try_new(values, &FormatOptions::new())?;
    Ok(rows.map(|row| row.map(|row| formatter.value(row).try_to_string()).transpose()).collect::<Result<_, _>>()?)
}
