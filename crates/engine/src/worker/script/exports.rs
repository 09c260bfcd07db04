//! Writes a script's rows as a file.

use std::{
    collections::BTreeSet,
    error::Error,
    fs::File,
    io::{BufWriter, Write},
    sync::Arc,
};

use catchment_model::{files::Format, formats::as_text, query::Rows};
use datafusion::{
    arrow::array::{ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray},
    parquet::arrow::ArrowWriter,
};
use rhai::{Array, Map};
use serde::Serializer;
use serde_json::Value;

use super::{Outcome, values::to_json};

/// The columns of a query's result, and whether it had no rows.
pub struct Shape {
    columns: Vec<String>,
    is_empty: bool,
}

pub struct Table {
    columns: Vec<String>,
    rows: Vec<Vec<Value>>,
}

impl Shape {
    pub fn of(rows: &Rows) -> Self {
        Self {
            columns: rows.columns.iter().map(|column| column.name.clone()).collect(),
            is_empty: rows.values.is_empty(),
        }
    }
}

impl Table {
    pub fn new(rows: &Array, columns: Option<Vec<String>>, results: &[Shape]) -> Outcome<Self> {
        let maps = rows.iter().map(|row| {
            row.read_lock::<Map>().ok_or_else(|| format!("export: each row is a map, and one is {}", row.type_name()))
        });
        let maps = maps.collect::<Result<Vec<_>, _>>()?;
        let names: BTreeSet<&str> = maps.iter().flat_map(|map| map.keys()).map(|name| name.as_str()).collect();
        let columns = columns.unwrap_or_else(|| in_order(&names, results));
        if let Some(unknown) = columns.iter().find(|column| !maps.is_empty() && !names.contains(column.as_str())) {
            return Err(format!("export: no row has the column {unknown:?}").into());
        }
        if columns.is_empty() || BTreeSet::from_iter(&columns).len() < columns.len() {
            return Err("export: list the columns, once each, after the format; no row tells what they are".into());
        }
        let cells =
            |map: &Map| columns.iter().map(|name| map.get(name.as_str()).map_or(Ok(Value::Null), to_json)).collect();
        Ok(Self { rows: maps.iter().map(|map| cells(map)).collect::<Outcome<_>>()?, columns })
    }

    pub fn write(&self, file: &File, format: Format) -> Result<(), Box<dyn Error>> {
        match format {
            Format::Parquet => {
                let batch = RecordBatch::try_from_iter(
                    self.columns.iter().enumerate().map(|(place, name)| (name, self.array(place))),
                )?;
                let mut parquet = ArrowWriter::try_new(file, batch.schema(), None)?;
                parquet.write(&batch)?;
                parquet.close()?;
            }
            Format::Jsonl => {
                let mut lines = BufWriter::new(file);
                for row in &self.rows {
                    serde_json::Serializer::new(&mut lines).collect_map(self.columns.iter().zip(row))?;
                    writeln!(lines)?;
                }
                lines.flush()?;
            }
            _ => {
                let mut csv = csv::WriterBuilder::new()
                    .delimiter(if format == Format::Tsv { b'\t' } else { b',' })
                    .from_writer(file);
                csv.write_record(self.columns.iter().cloned().map(as_text))?;
                let cell = |value: &Value| {
                    text(value).map_or_default(|text| if value.is_number() { text } else { as_text(text) })
                };
                self.rows.iter().try_for_each(|row| csv.write_record(row.iter().map(cell)))?;
                csv.flush()?;
            }
        }
        Ok(())
    }

    /// Of the narrowest type that holds all its values.
    fn array(&self, column: usize) -> ArrayRef {
        let values = || self.rows.iter().map(move |row| &row[column]);
        let are = |test: fn(&Value) -> bool| values().any(test) && values().all(|value| value.is_null() || test(value));
        if are(Value::is_i64) {
            Arc::new(Int64Array::from_iter(values().map(Value::as_i64)))
        } else if are(Value::is_number) {
            Arc::new(Float64Array::from_iter(values().map(Value::as_f64)))
        } else if are(Value::is_boolean) {
            Arc::new(BooleanArray::from_iter(values().map(Value::as_bool)))
        } else {
            Arc::new(StringArray::from_iter(values().map(text)))
        }
    }
}

/// In the order of the queries that had most of them, and then by name. Without any, those of the latest empty result.
fn in_order(names: &BTreeSet<&str>, results: &[Shape]) -> Vec<String> {
    if names.is_empty() {
        return results.iter().rfind(|result| result.is_empty).map_or_default(|result| result.columns.clone());
    }
    let mut results = Vec::from_iter(results.iter().rev());
    results.sort_by_key(|result| {
        std::cmp::Reverse(result.columns.iter().filter(|name| names.contains(name.as_str())).count())
    });
    let mut left = names.clone();
    let mut columns: Vec<String> =
        results.iter().flat_map(|result| &result.columns).filter(|name| left.remove(name.as_str())).cloned().collect();
    columns.extend(left.into_iter().map(String::from));
    columns
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}
