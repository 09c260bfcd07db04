//! The second pass over a file: its rows as typed Arrow batches.

use std::{ops::ControlFlow, sync::Arc};

use catchment_catalog::fault;
use catchment_model::Result;
use datafusion::arrow::{
    array::{
        ArrayBuilder, BooleanBuilder, Date32Builder, Decimal128Builder, Float64Builder, Int64Builder, RecordBatch,
        StringBuilder, TimestampMicrosecondBuilder, TimestampNanosecondBuilder,
    },
    datatypes::{DataType, Date32Type, SchemaRef, TimeUnit},
};

use super::{
    rows::{Cell, Origin, Source},
    survey::Plan,
    typing::Typed,
    values::Value,
};

const BATCH_ROWS: usize = 8_192;
const BATCH_BYTES: usize = 4 << 20;

/// Fewer for a wide table, so that a batch stays small.
pub fn rows_a_batch(columns: usize) -> usize {
    (BATCH_BYTES / size_of::<i128>() / columns).min(BATCH_ROWS)
}

/// Hands the first `rows` of the table to `take`.
pub fn build(
    source: &mut dyn Source,
    plan: &Plan,
    schema: &SchemaRef,
    mut rows: u64,
    take: &mut dyn FnMut(RecordBatch) -> Result<()>,
) -> Result<()> {
    let mut batch = Batch::new(&plan.columns);
    source.scan(&mut |row| {
        if rows == 0 {
            return Ok(ControlFlow::Break(()));
        }
        if row.line > plan.header_line {
            row.cells().for_each(|cell| batch.put(cell));
            (batch.rows, rows) = (batch.rows + 1, rows - 1);
            if rows == 0 || batch.is_full() {
                take(batch.finish(schema)?)?;
            }
        }
        Ok(ControlFlow::Continue(()))
    })
}

struct Batch<'a> {
    /// By place in the file.
    columns: Vec<Option<(&'a Typed, Builder)>>,
    rows: usize,
    most_rows: usize,
    bytes: usize,
}

impl<'a> Batch<'a> {
    fn new(typed: &'a [Typed]) -> Self {
        let mut columns = Vec::new();
        for column in typed {
            columns.resize_with(column.place, || None);
            columns.push(Some((column, Builder::new(&column.data_type))));
        }
        Self { columns, rows: 0, most_rows: rows_a_batch(typed.len()), bytes: 0 }
    }

    fn put(&mut self, cell: Cell) {
        if let Some(Some((column, builder))) = self.columns.get_mut(cell.column) {
            self.bytes += cell.text.len();
            builder.fill_up_to(self.rows);
            builder.append(cell, column.reading.and_then(|reading| reading.read(cell)));
        }
    }

    fn is_full(&self) -> bool {
        self.rows >= self.most_rows || self.bytes >= BATCH_BYTES
    }

    fn finish(&mut self, schema: &SchemaRef) -> Result<RecordBatch> {
        let arrays = self.columns.iter_mut().flatten().map(|(_, builder)| {
            builder.fill_up_to(self.rows);
            each!(builder, builder => ArrayBuilder::finish(builder))
        });
        let batch = RecordBatch::try_new(Arc::clone(schema), arrays.collect());
        (self.rows, self.bytes) = (0, 0);
        batch.map_err(fault::internal)
    }
}

enum Builder {
    Text(StringBuilder),
    Truth(BooleanBuilder),
    Integer(Int64Builder),
    Decimal(Decimal128Builder, i8),
    Float(Float64Builder),
    Date(Date32Builder),
    Microseconds(TimestampMicrosecondBuilder),
    Nanoseconds(TimestampNanosecondBuilder),
}

/// Does the same with whichever builder it is.
macro_rules! each {
    ($builder:expr, $inner:ident => $body:expr) => {
        match $builder {
            Builder::Text($inner) => $body,
            Builder::Truth($inner) => $body,
            Builder::Integer($inner) => $body,
            Builder::Decimal($inner, _) => $body,
            Builder::Float($inner) => $body,
            Builder::Date($inner) => $body,
            Builder::Microseconds($inner) => $body,
            Builder::Nanoseconds($inner) => $body,
        }
    };
}
use each;

impl Builder {
    fn new(data_type: &DataType) -> Self {
        match data_type {
            DataType::Boolean => Self::Truth(BooleanBuilder::new()),
            DataType::Int64 => Self::Integer(Int64Builder::new()),
            DataType::Decimal128(_, scale) => {
                Self::Decimal(Decimal128Builder::new().with_data_type(data_type.clone()), *scale)
            }
            DataType::Float64 => Self::Float(Float64Builder::new()),
            DataType::Date32 => Self::Date(Date32Builder::new()),
            DataType::Timestamp(TimeUnit::Nanosecond, zone) => {
                Self::Nanoseconds(TimestampNanosecondBuilder::new().with_timezone_opt(zone.clone()))
            }
            DataType::Timestamp(_, zone) => {
                Self::Microseconds(TimestampMicrosecondBuilder::new().with_timezone_opt(zone.clone()))
            }
            _ => Self::Text(StringBuilder::new()),
        }
    }

    /// A cell that is passed over is left for the next filling up.
    fn append(&mut self, cell: Cell, value: Option<Value>) {
        match (self, value) {
            (Self::Text(builder), _) if cell.origin != Origin::Null => builder.append_value(cell.text),
            (Self::Truth(builder), Some(Value::Truth(truth))) => builder.append_value(truth),
            (Self::Integer(builder), Some(Value::Number(number))) => {
                builder.append_option(number.at_scale(0).and_then(|whole| whole.try_into().ok()));
            }
            (Self::Decimal(builder, scale), Some(Value::Number(number))) => {
                builder.append_option(number.at_scale((*scale).into()));
            }
            (Self::Float(builder), Some(Value::Number(number))) => builder.append_value(number.to_float()),
            (Self::Date(builder), Some(Value::Moment(moment))) => {
                builder.append_value(Date32Type::from_naive_date(moment.at.date()));
            }
            (Self::Microseconds(builder), Some(Value::Moment(moment))) => {
                builder.append_value(moment.at.and_utc().timestamp_micros());
            }
            (Self::Nanoseconds(builder), Some(Value::Moment(moment))) => {
                builder.append_option(moment.at.and_utc().timestamp_nanos_opt());
            }
            _ => {}
        }
    }

    /// With nulls.
    fn fill_up_to(&mut self, rows: usize) {
        each!(self, builder => if builder.len() < rows { builder.append_nulls(rows - builder.len()) });
    }
}
