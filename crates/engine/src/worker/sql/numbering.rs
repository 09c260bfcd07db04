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
    prelude::{Expr, lit},
};

use super::{Attempt, Run};
use crate::tables::Definition;

/// No column of a user's can have this name.
pub const ROW_NUMBER: &str = "\0row";
const ROW_BITS: u32 = 40;

/// The place of a row's file in the table, and its own place in the file.
pub fn whereabouts(number: i64) -> (usize, u64) {
    ((number >> ROW_BITS) as usize, number as u64 % (1 << ROW_BITS))
}

/// The id that users know a row by: its place in the table, counted from 1.
pub fn position(table: &Definition, number: i64) -> u64 {
    let (file, row) = whereabouts(number);
    table.files[..file].iter().map(|file| file.rows).sum::<u64>() + row + 1
}

pub fn number_at(table: &Definition, position: u64) -> Option<i64> {
    let mut row = position.checked_sub(1)?;
    for (file, place) in table.files.iter().zip(0_i64..) {
        match row.checked_sub(file.rows) {
            Some(rest) => row = rest,
            None => return Some((place << ROW_BITS) + row as i64),
        }
    }
    None
}

impl Run<'_> {
    pub fn numbered(&self, table: &Definition) -> Attempt<Arc<dyn TableProvider>> {
        Ok(self.parts(table)?.numbered_as(ROW_NUMBER))
    }

    pub fn parts(&self, table: &Definition) -> Attempt<Parts> {
        let files =
            table.files.iter().map(|file| self.files(&Definition { files: vec![file.clone()], ..table.clone() }));
        Ok(Parts { schema: table.schema()?, files: files.collect::<Attempt<_>>()? })
    }
}

/// A table, file by file.
pub struct Parts {
    schema: SchemaRef,
    files: Vec<Arc<dyn TableProvider>>,
}

impl Parts {
    pub fn numbered_as(&self, column: &str) -> Arc<dyn TableProvider> {
        let number = Arc::new(Field::new(column, DataType::Int64, true));
        let schema = Arc::new(Schema::new([&self.schema.fields()[..], &[number]].concat()));
        Arc::new(Numbered { schema, files: self.files.clone() })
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
            let in_file = file_row_index().call(Vec::new());
            let number = if place == 0 { in_file } else { in_file + lit(place << ROW_BITS) };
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
