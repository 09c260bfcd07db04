//! Writes a script's rows as a file.

use std::{
    cmp::Reverse,
    collections::BTreeSet,
    error::Error,
    fs::File,
    io::{BufWriter, Write},
};

use catchment_model::{
    files::Format,
    formats::as_text,
    query::{Form, ResultColumn, Rows},
};
use datafusion::{arrow::array::RecordBatch, parquet::arrow::ArrowWriter};
use rhai::{Array, Map};
use serde::Serializer;
use serde_json::Value;

use super::{
    Outcome,
    arrays::array,
    values::{text, to_json},
};
use crate::files::is_more_than_text;

/// The columns of a query's result, and whether it had no rows.
pub struct Shape {
    columns: Vec<ResultColumn>,
    is_empty: bool,
}

pub struct Table {
    columns: Vec<String>,
    /// For each column, its namesake in the script's results.
    queried: Vec<Option<ResultColumn>>,
    rows: Vec<Vec<Value>>,
}

impl Shape {
    pub fn of(rows: &Rows) -> Self {
        Self { columns: rows.columns.clone(), is_empty: rows.values.is_empty() }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }
}

impl Table {
    pub fn new(rows: &Array, columns: Option<Vec<String>>, results: &[Shape]) -> Outcome<Self> {
        let maps = rows.iter().map(|row| {
            row.read_lock::<Map>().ok_or_else(|| format!("export: each row is a map, and one is {}", row.type_name()))
        });
        let maps = maps.collect::<Result<Vec<_>, _>>()?;
        let names: BTreeSet<&str> = maps.iter().flat_map(|map| map.keys()).map(|name| name.as_str()).collect();
        let results = likeliest_first(&names, results);
        let columns = columns.unwrap_or_else(|| in_order(&names, &results));
        if let Some(unknown) = columns.iter().find(|column| !maps.is_empty() && !names.contains(column.as_str())) {
            return Err(format!("export: no row has the column {unknown:?}").into());
        }
        if columns.is_empty() || BTreeSet::from_iter(&columns).len() < columns.len() {
            return Err("export: list the columns, once each, after the format; no row tells what they are".into());
        }
        let cells =
            |map: &Map| columns.iter().map(|name| map.get(name.as_str()).map_or(Ok(Value::Null), to_json)).collect();
        let known = || results.iter().flat_map(|result| &result.columns);
        let queried = columns.iter().map(|name| known().find(|column| column.name == *name).cloned()).collect();
        Ok(Self { rows: maps.iter().map(|map| cells(map)).collect::<Outcome<_>>()?, queried, columns })
    }

    pub fn write(&self, file: &File, format: Format) -> Result<(), Box<dyn Error>> {
        match format {
            Format::Parquet => {
                let values =
                    |place: usize| array(self.rows.iter().map(move |row| &row[place]), self.queried[place].as_ref());
                let batch = RecordBatch::try_from_iter(self.columns.iter().zip((0..).map(values)))?;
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
                let (mut lines, delimiter) = (BufWriter::new(file), if format == Format::Tsv { '\t' } else { ',' });
                let header = Vec::from_iter(self.columns.iter().cloned().map(Value::String));
                for row in [&header].into_iter().chain(&self.rows) {
                    let fields = row.iter().enumerate().map(|(place, value)| self.field(place, value, delimiter));
                    writeln!(lines, "{}", Vec::from_iter(fields).join(&delimiter.to_string()))?;
                }
                lines.flush()?;
            }
        }
        Ok(())
    }

    /// Quotes also keep a query's text from being read as anything else. The `csv` crate cannot quote by a value's type.
    fn field(&self, place: usize, value: &Value, delimiter: char) -> String {
        let Some(text) = text(value) else {
            // An empty line would not count as a row.
            return if self.columns.len() == 1 { "\"\"".into() } else { String::new() };
        };
        let was = |form| self.queried[place].as_ref().is_some_and(|column| column.form == form);
        // A script holds a long decimal as text.
        let is_number = value.is_number() || was(Form::Number) && text.parse().is_ok_and(f64::is_finite);
        let text = if is_number { text } else { as_text(text) };
        let needs_quotes = text.contains([delimiter, '"', '\r', '\n'])
            || text.trim() != text
            || text.is_empty() && self.columns.len() == 1
            || was(Form::Text) && value.is_string() && is_more_than_text(&text);
        if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
    }
}

/// The results that had most of these columns first, and of those the latest. With no names, the empty results.
fn likeliest_first<'r>(names: &BTreeSet<&str>, results: &'r [Shape]) -> Vec<&'r Shape> {
    let mut results = Vec::from_iter(results.iter().rev().filter(|result| result.is_empty || !names.is_empty()));
    results.sort_by_key(|result| Reverse(result.names().filter(|name| names.contains(name)).count()));
    results
}

/// In the order of the results, and then by name. Without any names, those of the first result.
fn in_order(names: &BTreeSet<&str>, results: &[&Shape]) -> Vec<String> {
    if names.is_empty() {
        return results.first().map_or_default(|result| result.names().map(String::from).collect());
    }
    let mut left = names.clone();
    let known = Vec::from_iter(results.iter().flat_map(|result| result.names()).filter(|name| left.remove(name)));
    known.into_iter().chain(left).map(String::from).collect()
}
