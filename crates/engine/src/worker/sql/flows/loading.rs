//! Streams a stage's rows, stamped, into an embedded table's next version or towards PostgreSQL.

use std::{collections::HashSet, sync::Arc};

use catchment_model::{NodeKind, records::STAMP_COLUMNS};
use datafusion::{
    arrow::{
        array::{Array, ArrayRef, AsArray, RecordBatch, new_null_array},
        compute::cast,
        datatypes::{DataType, Field, Int64Type, Schema},
        row::{RowConverter, SortField},
    },
    common::DFSchema,
    datasource::provider_as_source,
    logical_expr::LogicalPlanBuilder,
    prelude::ident,
};
use futures_util::TryStreamExt;

use super::{
    super::{
        Attempt, Question, Run,
        numbering::{ROW_NUMBER, whereabouts},
        refusal,
        scope::Scope,
        writing::Removed,
    },
    Delivery,
    compiling::Stage,
    copying::{Copier, declared},
    stamping::Stamper,
};
use crate::{
    flows::{LoadMode, Sink},
    tables::Definition,
};

pub struct Load<'a> {
    pub run: &'a Run<'a>,
    pub node: usize,
    pub sink: Sink<'a>,
    pub stage: Stage,
    pub stamper: Stamper,
}

/// The keys of the rows of an upsert.
struct Keys {
    places: Vec<usize>,
    types: Vec<DataType>,
    converter: RowConverter,
    seen: HashSet<Box<[u8]>>,
}

impl Load<'_> {
    /// Its columns, with their types settled, and the stamp's.
    pub fn schema(&self) -> Attempt<Schema> {
        let state = &self.run.runner.template;
        let plan = state.analyzer().execute_and_check(self.stage.plan.clone(), state.config_options(), |_, _| {})?;
        self.sink.key.iter().try_for_each(|column| self.stage.place(column).map(drop))?;
        let stamp = Arc::new(Field::new(STAMP_COLUMNS[0], DataType::Utf8, true));
        Ok(Schema::new([&plan.schema().fields()[..self.stage.columns.len()], &[stamp]].concat()))
    }

    pub async fn fill_postgres(&mut self, scope: &Scope) -> Attempt<()> {
        let (schema, mut copier, run) = (self.schema()?, Copier::default(), self.run);
        run.ask(Question::Deliver(Delivery::Table { node: self.node, columns: declared(&schema) }))?;
        self.stream(scope, &schema, async |columns| copier.write(run, &columns)).await?;
        copier.flush(run)
    }

    /// The table that is there gains the stamp's column, and nothing else about it changes.
    pub fn definition(&self, before: Option<&Definition>) -> Attempt<Definition> {
        let own = Definition::new(NodeKind::Table, &self.schema()?)?;
        let Some(mut table) = before.cloned() else { return Ok(own) };
        let has = |table: &Definition, name: &str| table.columns.iter().any(|column| column.name == name);
        if !has(&table, STAMP_COLUMNS[0]) {
            table.columns.extend(own.columns.last().cloned());
        }
        if let Some(column) = own.columns.iter().find(|column| !has(&table, &column.name)) {
            return Err(refusal(format!("{} has no column {:?}", self.sink.table, column.name)));
        }
        match table.columns.iter().find(|column| !has(&own, &column.name) && !STAMP_COLUMNS.contains(&&*column.name)) {
            Some(column) if self.sink.mode == LoadMode::Upsert => {
                Err(refusal(format!("an upsert replaces whole rows, and these have no {:?}", column.name)))
            }
            _ => Ok(table),
        }
    }

    pub async fn fill_table(&mut self, scope: &Scope, mut table: Definition) -> Attempt<Definition> {
        let (run, schema, own) = (self.run, table.schema()?, self.schema()?);
        let mut writer = run.writer_in(&self.node.to_string(), &table)?;
        let mut defaults = Vec::new();
        for sql in table.columns.iter().map(|column| column.default.as_ref()) {
            let (state, none) = (&run.runner.template, DFSchema::empty());
            let default = |sql| state.create_physical_expr(state.create_logical_expr(sql, &none)?, &none);
            defaults.push(sql.map(|sql| default(sql)).transpose()?);
        }
        let write = async |columns: Vec<ArrayRef>| {
            let rows = RecordBatch::try_from_iter([("any", columns[0].clone())])?;
            let values = schema.fields().iter().zip(&defaults).map(|(field, default)| {
                match (own.index_of(field.name()), default) {
                    (Ok(place), _) => Ok(columns[place].clone()),
                    (_, Some(default)) => default.evaluate(&rows)?.into_array(rows.num_rows()),
                    (_, None) => Ok(new_null_array(field.data_type(), rows.num_rows())),
                }
            });
            Ok(writer.write(&values.collect::<Result<Vec<_>, _>>()?).await?)
        };
        let mut removed = Removed::new();
        match self.stream(scope, &schema, write).await? {
            Some(keys) => removed = self.superseded(&table, &keys).await?,
            None if self.sink.mode == LoadMode::Truncate => table.files.clear(),
            None => {}
        }
        run.next_version(table, writer, removed).await
    }

    /// Keys are compared in the types that `target` gives them.
    async fn stream(
        &mut self,
        scope: &Scope,
        target: &Schema,
        mut write: impl AsyncFnMut(Vec<ArrayRef>) -> Attempt<()>,
    ) -> Attempt<Option<Keys>> {
        let mut keys = (self.sink.mode == LoadMode::Upsert).then(|| self.keys(target)).transpose()?;
        let mut batches = scope.stream(&self.stage.plan).await?;
        while let Some(batch) = batches.try_next().await? {
            let (values, flags) = batch.columns().split_at(self.stage.columns.len());
            if let Some(keys) = &mut keys {
                keys.admit(values, &self.sink.key.join(", "))?;
            }
            write([values, &[Arc::new(self.stamper.stamp(flags))]].concat()).await?;
        }
        if self.stamper.rows == 0 && self.sink.mode == LoadMode::Truncate && !self.sink.may_be_empty {
            return Err(refusal("no rows came, so the table was not emptied; set allowEmpty if that is meant"));
        }
        Ok(keys)
    }

    fn keys(&self, target: &Schema) -> Attempt<Keys> {
        let places = self.sink.key.iter().map(|name| self.stage.place(name)).collect::<Attempt<_>>()?;
        let types = self.sink.key.iter().map(|name| Ok(target.field_with_name(name)?.data_type().clone()));
        let types: Vec<DataType> = types.collect::<Attempt<_>>()?;
        let converter = RowConverter::new(types.iter().cloned().map(SortField::new).collect())?;
        Ok(Keys { places, types, converter, seen: HashSet::new() })
    }

    async fn superseded(&self, table: &Definition, keys: &Keys) -> Attempt<Removed> {
        let rows = LogicalPlanBuilder::scan("rows", provider_as_source(self.run.numbered(table)?), None)?;
        let rows = rows.project([ident(ROW_NUMBER)].into_iter().chain(self.sink.key.iter().map(ident)))?.build()?;
        let (mut batches, mut removed) = (self.run.scope().stream(&rows).await?, Removed::new());
        while let Some(batch) = batches.try_next().await? {
            let (numbers, own) =
                (batch.column(0).as_primitive::<Int64Type>(), keys.converter.convert_columns(&batch.columns()[1..])?);
            for (_, &number) in own.iter().zip(numbers.values()).filter(|(key, _)| keys.seen.contains(key.data())) {
                let (file, row) = whereabouts(number);
                removed.entry(file).or_default().insert(row);
            }
        }
        Ok(removed)
    }
}

impl Keys {
    fn admit(&mut self, values: &[ArrayRef], names: &str) -> Attempt<()> {
        let columns = self.places.iter().zip(&self.types).map(|(&place, data_type)| cast(&values[place], data_type));
        let columns = columns.collect::<Result<Vec<_>, _>>()?;
        if columns.iter().any(|column| column.logical_null_count() > 0) {
            return Err(refusal(format!("a row has no value for the key ({names})")));
        }
        if !self.converter.convert_columns(&columns)?.iter().all(|key| self.seen.insert(key.data().into())) {
            return Err(refusal(format!("two rows have the same key ({names}); aggregate or deduplicate them first")));
        }
        Ok(())
    }
}
