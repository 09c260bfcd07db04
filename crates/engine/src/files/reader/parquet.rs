//! Parquet brings its own types. It is read through all the same, so that damage shows now and not in a query.

use std::{fmt::Display, fs::File, path::Path};

use catchment_catalog::fault;
use catchment_model::{Error, Result, limits::FILE_COLUMNS};
use datafusion::{
    arrow::{
        array::RecordBatch,
        datatypes::{DataType, SchemaRef},
    },
    parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder},
};

use super::{batches::rows_a_batch, survey::check_size};

pub struct ParquetFile(ParquetRecordBatchReaderBuilder<File>);

impl ParquetFile {
    pub fn open(path: &Path) -> Result<Self> {
        // The writer's own idea of the types, such as a dictionary for text, would only differ from file to file.
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let file = File::open(path).map_err(fault::internal)?;
        let file = Self(ParquetRecordBatchReaderBuilder::try_new_with_options(file, options).map_err(damaged)?);
        let columns = file.0.parquet_schema().num_columns();
        if columns > FILE_COLUMNS {
            return Err(Error::TooLarge(format!("the file has {columns} columns, past the limit of {FILE_COLUMNS}")));
        }
        check_size(file.rows(), columns).map(|()| file)
    }

    pub fn rows(&self) -> u64 {
        self.0.metadata().row_groups().iter().map(|group| group.num_rows().unsigned_abs()).fold(0, u64::saturating_add)
    }

    pub fn columns(&self) -> (Vec<String>, Vec<DataType>) {
        self.0.schema().fields().iter().map(|field| (field.name().clone(), field.data_type().clone())).unzip()
    }

    pub fn read(self, schema: &SchemaRef, rows: u64, take: &mut dyn FnMut(RecordBatch) -> Result<()>) -> Result<()> {
        let batch_rows = rows_a_batch(self.0.parquet_schema().num_columns());
        for batch in self.0.with_batch_size(batch_rows).with_limit(rows as usize).build().map_err(damaged)? {
            take(RecordBatch::try_new(schema.clone(), batch.map_err(damaged)?.columns().to_vec()).map_err(damaged)?)?;
        }
        Ok(())
    }
}

fn damaged(cause: impl Display) -> Error {
    Error::Invalid(format!("the file is not Parquet, or is damaged: {cause}"))
}
