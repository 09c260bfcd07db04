//! A table with one more column, which says where each row is stored.

use std::sync::Arc;

use async_trait::async_trait;
use datafusion::{
    arrow::datatypes::{DataType, Field, Schema, SchemaRef},
    catalog::{Session, TableProvider},
    common::{DFSchema, Result, internal_datafusion_err},
    datasource::TableType,
    functions::core::file_row_index,
    physical_expr::{PhysicalExpr, expressions::Column},
    physical_plan::{ExecutionPlan, empty::EmptyExec, projection::ProjectionExec, union::UnionExec},
    prelude::{Expr, cast, lit},
};

use super::{Attempt, Run};
use crate::tables::Definition;

/// No column of a user's can have this name.
pub const ROW_NUMBER: &str = "\0row";
const ROW_BITS: u32 = 40;

/// The place of a row's file in the table, and its own place in the file.
pub fn whereabouts(number: u64) -> (usize, u64) {
    ((number >> ROW_BITS) as usize, number % (1 << ROW_BITS))
}

/// The id that users know a row by: its place in the table, counted from 1.
pub fn position(table: &Definition, number: u64) -> u64 {
    let (file, row) = whereabouts(number);
    table.files[..file].iter().map(|file| file.rows).sum::<u64>() + row + 1
}

pub fn number_at(table: &Definition, position: u64) -> Option<u64> {
    let mut row = position.checked_sub(1)?;
    for (file, place) in table.files.iter().zip(0_u64..) {
        match row.checked_sub(file.rows) {
            Some(rest) => row = rest,
            None => return Some((place << ROW_BITS) + row),
        }
    }
    None
}

impl Run<'_> {
    pub fn numbered(&self, table: &Definition) -> Attempt<Arc<dyn TableProvider>> {
        let number = Arc::new(Field::new(ROW_NUMBER, DataType::UInt64, true));
        let schema = Arc::new(Schema::new([&table.schema()?.fields()[..], &[number]].concat()));
        let files =
            table.files.iter().map(|file| self.files(&Definition { files: vec![file.clone()], ..table.clone() }));
        Ok(Arc::new(Numbered { schema, files: files.collect::<Attempt<_>>()? }))
    }
}

#[derive(Debug)]
struct Numbered {
    schema: SchemaRef,
    files: Vec<Arc<dyn TableProvider>>,
}

#[async_trait]
impl TableProvider for Numbered {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    /// The Parquet reader does the counting, so that skipping parts of a file leaves the numbers right.
    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&[usize]>,
        _: &[Expr],
        _: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let last = self.schema.fields().len() - 1;
        let wanted = projection.map_or_else(|| (0..=last).collect(), <[usize]>::to_vec);
        let stored: Vec<usize> = wanted.iter().copied().filter(|&place| place != last).collect();
        let mut scans = Vec::new();
        for (file, place) in self.files.iter().zip(0_i64..) {
            let number = cast(file_row_index().call(Vec::new()) + lit(place << ROW_BITS), DataType::UInt64);
            let number = state.create_physical_expr(number, &DFSchema::empty())?;
            let columns = wanted.iter().map(|place| {
                let name = self.schema.field(*place).name();
                let read = |at| -> Arc<dyn PhysicalExpr> { Arc::new(Column::new(name, at)) };
                (stored.iter().position(|own| own == place).map_or_else(|| number.clone(), read), name.clone())
            });
            let scan = file.scan(state, Some(&stored), &[], None).await?;
            let numbered = scan.try_swapping_with_projection(&ProjectionExec::try_new(columns, scan.clone())?)?;
            scans.push(numbered.ok_or_else(|| internal_datafusion_err!("a file's rows cannot be numbered"))?);
        }
        if scans.is_empty() {
            return Ok(Arc::new(EmptyExec::new(Arc::new(self.schema.project(&wanted)?))));
        }
        UnionExec::try_new(scans)
    }
}
