//! Writes and reads the files of a table.

use std::sync::Arc;

use catchment_catalog::fault;
use catchment_model::{Error, Result};
use datafusion::{
    arrow::{
        array::{ArrayRef, AsArray, RecordBatch, new_null_array},
        compute::{CastOptions, cast, cast_with_options, kernels::numeric::sub},
        datatypes::{DataType, Field, Float64Type, SchemaRef},
    },
    parquet::{
        arrow::{AsyncArrowWriter, ParquetRecordBatchStreamBuilder},
        basic::Compression,
        errors::ParquetError,
        file::properties::WriterProperties,
    },
};
use futures_util::Stream;
use object_store::{
    ObjectStore, ObjectStoreExt,
    buffered::{BufReader, BufWriter},
    path::Path,
};

use super::StoredFile;
use crate::objects;

/// A change rewrites only the files that it touches, so none should be huge.
const FILE_BYTES: usize = 256 << 20;
/// A row group is built in memory.
const ROW_GROUP_BYTES: usize = 64 << 20;
const PARTS_IN_FLIGHT: usize = 2;
const ROWS_A_BATCH: usize = 8_192;

pub struct TableWriter {
    store: Arc<dyn ObjectStore>,
    folder: Path,
    schema: SchemaRef,
    row_group_bytes: usize,
    open: Option<AsyncArrowWriter<BufWriter>>,
    files: Vec<StoredFile>,
}

impl TableWriter {
    /// Writes into a folder that nothing else writes to.
    pub fn new(store: Arc<dyn ObjectStore>, folder: Path, schema: SchemaRef) -> Self {
        Self { store, folder, schema, row_group_bytes: ROW_GROUP_BYTES, open: None, files: Vec::new() }
    }

    pub fn with_row_group_bytes(self, row_group_bytes: usize) -> Self {
        Self { row_group_bytes, ..self }
    }

    /// Takes the table's columns by position, and casts them to its types. Any that are left off at the end are null.
    pub async fn write(&mut self, columns: &[ArrayRef]) -> Result<()> {
        let columns = self.schema.fields().iter().enumerate().map(|(place, field)| match columns.get(place) {
            Some(values) => conform(field, values),
            None => conform(field, &new_null_array(field.data_type(), columns[0].len())),
        });
        let batch =
            RecordBatch::try_new(self.schema.clone(), columns.collect::<Result<_>>()?).map_err(fault::internal)?;
        if batch.num_rows() == 0 {
            return Ok(());
        }
        let mut file = self.open.take().map_or_else(|| self.start_file(), Ok)?;
        file.write(&batch).await.map_err(unwritten)?;
        if file.memory_size() > self.row_group_bytes {
            file.flush().await.map_err(unwritten)?;
        }
        let is_full = file.bytes_written() > FILE_BYTES;
        self.open = Some(file);
        if is_full { self.end_file().await } else { Ok(()) }
    }

    /// The files are durable once this returns. No rows, no files.
    pub async fn finish(mut self) -> Result<Vec<StoredFile>> {
        self.end_file().await.map(|()| self.files)
    }

    fn start_file(&self) -> Result<AsyncArrowWriter<BufWriter>> {
        let object = BufWriter::new(self.store.clone(), self.next_path()).with_max_concurrency(PARTS_IN_FLIGHT);
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        AsyncArrowWriter::try_new(object, self.schema.clone(), Some(properties)).map_err(unwritten)
    }

    async fn end_file(&mut self) -> Result<()> {
        if let Some(mut file) = self.open.take() {
            let rows = file.finish().await.map_err(unwritten)?.file_metadata().num_rows() as u64;
            self.files.push(StoredFile {
                path: self.next_path().to_string(),
                bytes: file.bytes_written() as u64,
                rows,
            });
        }
        Ok(())
    }

    fn next_path(&self) -> Path {
        format!("{}/{}.parquet", self.folder, self.files.len()).into()
    }
}

/// The rows of one file, always in the same order.
pub async fn read_file(
    store: Arc<dyn ObjectStore>,
    file: StoredFile,
) -> Result<impl Stream<Item = Result<RecordBatch, ParquetError>>> {
    let object = store.head(&file.path.into()).await.map_err(|cause| objects::unread(&cause))?;
    let builder = ParquetRecordBatchStreamBuilder::new(BufReader::new(store, &object)).await;
    builder.and_then(|builder| builder.with_batch_size(ROWS_A_BATCH).build()).map_err(fault::internal)
}

fn conform(field: &Field, values: &ArrayRef) -> Result<ArrayRef> {
    let refusal = |cause: &dyn std::fmt::Display| Error::Invalid(format!("column {:?}: {cause}", field.name()));
    let strictly = CastOptions { safe: false, ..CastOptions::default() };
    let cast = |values: &ArrayRef, to| cast_with_options(values, to, &strictly).map_err(|cause| refusal(&cause));
    let (from, to) = (values.data_type(), field.data_type());
    // Text keeps the digits of floating point.
    let conformed = if from.is_floating() && to.is_decimal() {
        cast(&cast(values, &DataType::Utf8)?, to)?
    } else {
        cast(values, to)?
    };
    if to.is_integer() && (from.is_floating() || from.is_decimal()) && has_fractions(&cast(&conformed, from)?, values) {
        return Err(refusal(&"it holds whole numbers, and a row has a fraction for it; round that first"));
    }
    if !field.is_nullable() && conformed.logical_null_count() > 0 {
        return Err(refusal(&"it is NOT NULL, and a row has no value for it"));
    }
    Ok(conformed)
}

fn has_fractions(wholes: &ArrayRef, values: &ArrayRef) -> bool {
    // By subtraction, since Arrow tells 0.0 from -0.0.
    let rests = sub(values, wholes).and_then(|rests| cast(&rests, &DataType::Float64));
    rests.is_ok_and(|rests| rests.as_primitive::<Float64Type>().iter().flatten().any(|rest| rest != 0.0))
}

fn unwritten(cause: ParquetError) -> Error {
    match cause {
        ParquetError::External(_) => fault::internal(cause),
        refusal => Error::Invalid(format!("these rows cannot be stored: {refusal}")),
    }
}
