//! Adding rows to a table, and making its next version from new files and old.

use std::collections::{BTreeMap, HashSet};

use catchment_model::{Error, NodeKind, sql::TableName};
use datafusion::{
    arrow::{array::BooleanArray, compute::filter_record_batch},
    datasource::provider_as_source,
    functions_aggregate::count::count_all,
    logical_expr::{DmlStatement, LogicalPlan, LogicalPlanBuilder, WriteOp, dml::InsertOp},
    prelude::{ident, lit},
    sql::parser::Statement as Parsed,
};
use futures_util::TryStreamExt;
use sqlparser::ast::{Insert, ObjectName, Statement, TableObject, Truncate};

use super::{
    Attempt, Change, Outcome, Run,
    creating::{parsed, require_plain},
    decimals,
    scope::{Scope, missing},
    unsupported,
};
use crate::tables::{Definition, StoredFile, TableWriter, read_file};

/// Once a table has this many small files, the next write gathers them into one.
const SMALL_FILES: usize = 16;
const SMALL_FILE_BYTES: u64 = 4 << 20;

/// The rows that go, by the place of their file in the table and their own in the file.
pub type Removed = BTreeMap<usize, HashSet<u64>>;

impl Run<'_> {
    pub async fn insert(&self, mut insert: Insert) -> Attempt<Outcome> {
        let (TableObject::TableName(target), Some(source)) = (&insert.table, &insert.source) else {
            return Err(unsupported());
        };
        let ((name, mut table), mut scope) = (self.existing_table(target, false)?, self.scope());
        self.gather(&mut scope, &parsed(source)).await?;
        scope.add(&name, self.files(&table)?)?;
        decimals::spell_inserted(&mut insert, &table);
        let plan = scope.state.statement_to_plan(Parsed::Statement(Statement::Insert(insert).into())).await?;
        let LogicalPlan::Dml(DmlStatement { op: WriteOp::Insert(operation), input, .. }) = plan else {
            return Err(unsupported());
        };
        let change = match operation {
            InsertOp::Append => Change::Revise,
            InsertOp::Overwrite => {
                table.files.clear();
                Change::Replace
            }
            InsertOp::Replace => return Err(unsupported()),
        };
        let (table, rows) = self.append(&scope, &input, table).await?;
        Ok(Outcome::of(change(table), Some(rows)))
    }

    pub fn truncate(&self, truncate: &Truncate) -> Attempt<Outcome> {
        let ([target], None) = (&truncate.table_names[..], &truncate.partitions) else { return Err(unsupported()) };
        let (_, mut table) = self.existing_table(&target.name, true)?;
        let rows = table.files.drain(..).map(|file| file.rows).sum();
        Ok(Outcome::of(Change::Revise(table), Some(rows)))
    }

    pub fn existing_table(&self, written: &ObjectName, only_removes: bool) -> Attempt<(TableName, Definition)> {
        let (name, table) = self.target(written)?;
        let table = table.ok_or_else(|| missing(&name))?;
        if !(only_removes && table.definition.is_landed()) {
            require_plain(&table, NodeKind::Table)?;
        }
        Ok((name, table.definition))
    }

    /// The table with the plan's rows added, and how many those are.
    pub async fn append(&self, scope: &Scope, plan: &LogicalPlan, table: Definition) -> Attempt<(Definition, u64)> {
        let mut writer = self.writer(&table)?;
        let rows = write_rows(scope, plan, &mut writer).await?;
        Ok((self.next_version(table, writer, Removed::new()).await?, rows))
    }

    pub fn writer(&self, table: &Definition) -> Attempt<TableWriter> {
        self.writer_in("", table)
    }

    /// Each table that one job writes needs a folder of its own.
    pub fn writer_in(&self, folder: &str, table: &Definition) -> Attempt<TableWriter> {
        let folder = format!("{}/{folder}", self.job.folder);
        Ok(TableWriter::new(self.runner.store.clone(), folder.into(), table.with_hidden().schema()?))
    }

    /// A file that loses no row stays as it is. What is left of the others joins the writer's rows.
    pub async fn next_version(
        &self,
        mut table: Definition,
        mut writer: TableWriter,
        mut removed: Removed,
    ) -> Attempt<Definition> {
        let is_small = |file: &StoredFile| file.bytes < SMALL_FILE_BYTES;
        let gathers = table.files.iter().filter(|file| is_small(file)).count() >= SMALL_FILES;
        for (place, file) in std::mem::take(&mut table.files).into_iter().enumerate() {
            match removed.remove(&place).or_else(|| (gathers && is_small(&file)).then(HashSet::new)) {
                Some(rows) => self.copy_without(file, &rows, &mut writer).await?,
                None => table.files.push(file),
            }
        }
        table.files.extend(writer.finish().await?);
        for key in &table.keys {
            self.check_unique(&table, key).await?;
        }
        Ok(table)
    }

    async fn copy_without(&self, file: StoredFile, removed: &HashSet<u64>, writer: &mut TableWriter) -> Attempt<()> {
        let (mut batches, mut rows) = (read_file(self.runner.store.clone(), file).await?, 0..);
        while let Some(batch) = batches.try_next().await? {
            let kept: Vec<bool> = rows.by_ref().take(batch.num_rows()).map(|row| !removed.contains(&row)).collect();
            writer.write(filter_record_batch(&batch, &BooleanArray::from(kept))?.columns()).await?;
        }
        Ok(())
    }

    async fn check_unique(&self, table: &Definition, key: &[String]) -> Attempt<()> {
        const COUNT: &str = "rows with this key";
        let is_complete = key.iter().fold(lit(true), |all, column| all.and(ident(column).is_not_null()));
        let repeats = LogicalPlanBuilder::scan("rows", provider_as_source(self.files(table)?), None)?
            .filter(is_complete)?
            .aggregate(key.iter().map(ident), [count_all().alias(COUNT)])?
            .filter(ident(COUNT).gt(lit(1)))?
            .build()?;
        let mut repeats = self.scope().stream(&repeats).await?;
        while let Some(batch) = repeats.try_next().await? {
            if batch.num_rows() > 0 {
                return Err(Error::Invalid(format!("two rows would have the same key ({})", key.join(", "))).into());
            }
        }
        Ok(())
    }
}

/// Gives how many rows the plan had.
pub async fn write_rows(scope: &Scope, plan: &LogicalPlan, writer: &mut TableWriter) -> Attempt<u64> {
    let (mut batches, mut rows) = (scope.stream(plan).await?, 0);
    while let Some(batch) = batches.try_next().await? {
        rows += batch.num_rows() as u64;
        writer.write(batch.columns()).await?;
    }
    Ok(rows)
}
