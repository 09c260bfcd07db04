//! Finding rows by their ids: SHOW RAW and SHOW ROWS.

use catchment_model::{
    Error,
    connection::{DEFAULT_SCHEMA_ALIAS, LANDED},
    query::{Form, ResultColumn},
    records::ROW_ID,
    sql::TableName,
};
use datafusion::{
    arrow::{array::RecordBatch, compute::concat_batches},
    common::ScalarValue,
    datasource::provider_as_source,
    logical_expr::LogicalPlanBuilder,
    prelude::{Expr, ident},
};
use futures_util::TryStreamExt;
use sqlparser::ast::ObjectName;

use super::super::{
    Attempt, Outcome, Question, Run,
    numbering::{ROW_NUMBER, position},
    reading::{properties, texts},
    refusal,
    scope::missing,
    tracing::is_among,
};
use crate::tables::{ID, LANDED_AT, RAW, StoredTable, VERSION};

impl Run<'_> {
    pub async fn show_raw(&self, source_key: &str) -> Attempt<Outcome> {
        let (name, id) = split_source_key(source_key)
            .ok_or_else(|| refusal("SHOW RAW takes a row's _source_key, such as 'crm:account:0017'"))?;
        let (table, absent) = (self.source(&name)?, || Error::NotFound(format!("the item {source_key}")));
        let found = match table.definition.is_landed() {
            true => self.look_up(&table, with_ids([id]), &[LANDED_AT, VERSION, RAW]).await?,
            false => Vec::new(),
        };
        let values = found.into_iter().next().ok_or_else(absent)?.into_iter().map(Option::unwrap_or_default);
        let values = [source_key.to_owned(), name.to_string()].into_iter().chain(values);
        let rows = properties(["source_key", "landed_in", "landed_at", "version", "raw"].into_iter().zip(values));
        Ok(Outcome { rows, ..Outcome::default() })
    }

    /// A table's rows, each after the id by which it is traced.
    pub async fn show_rows(&self, name: &ObjectName) -> Attempt<Outcome> {
        let table = self.traceable(name)?;
        let definition = &table.definition;
        let (rows, id) = match definition.id_column() {
            Some(column) => (self.provider(&table, 0).await?, column),
            None => (self.numbered(definition)?, ROW_NUMBER),
        };
        let columns = definition.columns.iter().map(|column| ident(&column.name));
        let plan = LogicalPlanBuilder::scan("rows", provider_as_source(rows), None)?;
        let plan = plan.project([ident(id).alias("\0id")].into_iter().chain(columns))?.build()?;
        let mut rows = self.rows_of(&self.scope(), plan).await?;
        rows.columns[0] = ResultColumn { name: ROW_ID.into(), data_type: "varchar".into(), form: Form::Text };
        if definition.id_column().is_none() {
            let place = |row: &[Option<&str>]| Some(position(definition, row[0]?.parse().ok()?));
            let mut numbered = Vec::from_iter(rows.values.iter());
            numbered.sort_by_key(|row| place(row));
            let placed = |row: Vec<Option<&str>>| {
                let id = place(&row).map(|place| place.to_string());
                Vec::from_iter([id].into_iter().chain(row[1..].iter().map(|value| value.map(str::to_owned))))
            };
            rows.values = numbered.into_iter().map(placed).collect();
        }
        let plain_sql = Some(format!("SELECT '' AS {ROW_ID}, * FROM {}", table.id.name.to_sql()));
        Ok(Outcome { rows, plain_sql, ..Outcome::default() })
    }

    pub fn source(&self, name: &TableName) -> Attempt<StoredTable> {
        Ok(self.ask(Question::Sources(vec![name.clone()]))?.pop().flatten().ok_or_else(|| missing(name))?)
    }

    pub fn traceable(&self, name: &ObjectName) -> Attempt<StoredTable> {
        let table = self.source(&self.scope().name(name)?)?;
        if table.definition.view.is_some() && table.definition.entity().is_none() {
            return Err(refusal(format!("{} is a view, whose rows have no ids; make an entity of it", table.id.name)));
        }
        Ok(table)
    }

    /// The shortest name by which a statement on this connection finds it.
    pub fn short_name(&self, table: &StoredTable) -> String {
        let [catalog, schema, name] = table.id.name.segments() else { return table.id.name.to_string() };
        let entity = table.definition.entity();
        let place: &[&str] = match (*catalog == self.job.default_catalog, *schema == self.job.default_schema) {
            (true, true) if entity.is_some() => &[],
            (true, true) => &[DEFAULT_SCHEMA_ALIAS],
            (true, false) => &[schema],
            (false, _) => &[catalog, schema],
        };
        TableName::new(place.iter().copied().chain([&**entity.map_or(name, |entity| &entity.name)])).to_string()
    }

    /// Some columns, hidden ones too, of the rows that meet a condition.
    pub async fn collect(
        &self,
        table: &StoredTable,
        condition: Option<Expr>,
        columns: &[&str],
    ) -> Attempt<RecordBatch> {
        let all = provider_as_source(self.files(&table.definition.with_hidden())?);
        let mut plan = LogicalPlanBuilder::scan("rows", all, None)?;
        if let Some(name) = columns.iter().find(|name| !plan.schema().has_column_with_unqualified_name(name)) {
            return Err(refusal(format!("{} has no column {name:?}", table.id.name)));
        }
        if let Some(condition) = condition {
            plan = plan.filter(condition)?;
        }
        let batches = self.scope().stream(&plan.project(columns.iter().map(|name| ident(*name)))?.build()?).await?;
        let schema = batches.schema();
        Ok(concat_batches(&schema, &batches.try_collect::<Vec<_>>().await?)?)
    }

    /// The same, as rows of text.
    pub async fn look_up(
        &self,
        table: &StoredTable,
        condition: Expr,
        columns: &[&str],
    ) -> Attempt<Vec<Vec<Option<String>>>> {
        let found = self.collect(table, Some(condition), columns).await?;
        let mut columns = found.columns().iter().map(texts).collect::<Attempt<Vec<_>>>()?;
        Ok((0..found.num_rows()).map(|row| columns.iter_mut().map(|column| column[row].take()).collect()).collect())
    }
}

pub fn with_ids<'a>(ids: impl IntoIterator<Item = &'a str>) -> Expr {
    is_among(ident(ID), ids.into_iter().map(ScalarValue::from).collect())
}

/// The landed table and the id.
pub fn split_source_key(key: &str) -> Option<(TableName, &str)> {
    let (source, rest) = key.split_once(':')?;
    let (table, id) = rest.split_once(':')?;
    Some((TableName::new([LANDED, source, table]), id))
}
