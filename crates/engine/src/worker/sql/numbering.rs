//! A table with one more column, which says where each row is stored.

use std::sync::Arc;

use datafusion::{
    arrow::{
        array::{ArrayRef, RecordBatch, UInt64Array},
        datatypes::{DataType, Field, Schema, SchemaRef},
    },
    catalog::{TableProvider, streaming::StreamingTable},
    error::DataFusionError,
    execution::{SendableRecordBatchStream, TaskContext},
    physical_plan::{stream::RecordBatchStreamAdapter, streaming::PartitionStream},
};
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::ObjectStore;

use super::Attempt;
use crate::tables::{Definition, StoredFile, read_file};

/// No column of a user's can have this name.
pub const ROW_NUMBER: &str = "\0row";
const ROW_BITS: u32 = 40;

/// The place of a row's file in the table, and its own place in the file.
pub fn whereabouts(number: u64) -> (usize, u64) {
    ((number >> ROW_BITS) as usize, number % (1 << ROW_BITS))
}

pub fn numbered(store: &Arc<dyn ObjectStore>, table: &Definition) -> Attempt<Arc<dyn TableProvider>> {
    let number = Arc::new(Field::new(ROW_NUMBER, DataType::UInt64, false));
    let schema = Arc::new(Schema::new([&table.schema()?.fields()[..], &[number]].concat()));
    let rows = NumberedRows { store: store.clone(), files: table.files.clone(), schema: schema.clone() };
    Ok(Arc::new(StreamingTable::try_new(schema, vec![Arc::new(rows)])?))
}

#[derive(Debug)]
struct NumberedRows {
    store: Arc<dyn ObjectStore>,
    files: Vec<StoredFile>,
    schema: SchemaRef,
}

impl PartitionStream for NumberedRows {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, _: Arc<TaskContext>) -> SendableRecordBatchStream {
        let (store, schema) = (self.store.clone(), self.schema.clone());
        let files = stream::iter(self.files.clone().into_iter().zip(0_u64..)).flat_map(move |(file, place)| {
            let (schema, mut numbers) = (schema.clone(), place << ROW_BITS..);
            stream::once(read_file(store.clone(), file)).try_flatten().map(move |batch| {
                let batch = batch?;
                let numbers: ArrayRef =
                    Arc::new(UInt64Array::from_iter_values(numbers.by_ref().take(batch.num_rows())));
                Ok::<_, DataFusionError>(RecordBatch::try_new(schema.clone(), [batch.columns(), &[numbers]].concat())?)
            })
        });
        Box::pin(RecordBatchStreamAdapter::new(self.schema.clone(), files))
    }
}
