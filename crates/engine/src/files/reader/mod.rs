//! Reads a file as a typed table, in bounded memory. One pass weighs every cell to settle the types, and a second
//! builds the rows. Where the file allows two readings, it asks for an option instead of choosing.

mod batches;
mod delimited;
mod evidence;
mod footer;
mod header;
mod json_lines;
mod lines;
mod naming;
mod numbers;
mod parquet;
mod rows;
mod survey;
mod times;
mod typing;
mod values;
mod workbook;

use std::{path::Path, sync::Arc};

use catchment_catalog::fault;
use catchment_model::{
    Result,
    files::{FileColumn, Format, Outline, Preview, ReadOptions},
    limits::{PREVIEW_CHARS, PREVIEW_ROWS},
    shortened,
};
use datafusion::arrow::{
    array::{Array, RecordBatch},
    datatypes::{DataType, Field, Schema, SchemaRef},
    util::display::array_value_to_string,
};

use self::{
    delimited::Delimited, json_lines::JsonLines, lines::TextFile, parquet::ParquetFile, rows::Source, survey::Plan,
    workbook::Sheet,
};
pub use self::{naming::Unmatched, values::is_more_than_text};

use crate::tables::sql_type;

/// A file whose table is known, and whose rows are yet to be read.
pub struct Reader<'a> {
    pub outline: Outline,
    pub schema: SchemaRef,
    rows: Rows<'a>,
}

enum Rows<'a> {
    Spelt(Box<dyn Source + 'a>, Plan),
    Typed(Box<ParquetFile>),
}

impl<'a> Reader<'a> {
    /// `is_export` says that a script wrote it.
    pub fn open(path: &'a Path, format: Format, is_export: bool, options: &ReadOptions) -> Result<Self> {
        let text = || TextFile::new(path, options.encoding.as_deref());
        match format {
            Format::Csv | Format::Tsv => {
                let usual = if format == Format::Tsv { b'\t' } else { b',' };
                let options = &if is_export { of_export(options.clone(), usual) } else { options.clone() };
                let mut source = Delimited::open(text()?, options.delimiter.as_deref(), usual)?;
                source.is_export = is_export;
                // Semicolons are what spreadsheets save where the comma is the decimal mark.
                let points_are_decimal = source.delimiter != b';';
                Self::survey(source, options, points_are_decimal)
            }
            Format::Jsonl => Self::survey(JsonLines::new(text()?), options, true),
            Format::Xlsx => {
                let sheet = Sheet::open(path, options.sheet.as_deref())?;
                let note = sheet.note().filter(|_| options.sheet.is_none());
                let mut reader = Self::survey(sheet, options, false)?;
                reader.outline.notes.extend(note);
                Ok(reader)
            }
            Format::Parquet => {
                let file = ParquetFile::open(path)?;
                let (headings, types) = file.columns();
                let columns = naming::names(headings)?.into_iter().zip(types).collect();
                Ok(Self::new(columns, file.rows(), Vec::new(), Rows::Typed(file.into())))
            }
        }
    }

    /// Names its columns as the table that it is read for has named their headings so far.
    pub fn named_as(self, earlier: &[FileColumn], unmatched: Unmatched) -> Self {
        let Self { mut outline, schema, rows } = self;
        naming::keep(&mut outline.columns, earlier, unmatched);
        let named = |(field, column): (&Arc<Field>, &FileColumn)| (**field).clone().with_name(&column.name);
        let fields = Vec::from_iter(schema.fields().iter().zip(&outline.columns).map(named));
        Self { outline, schema: Arc::new(Schema::new(fields)), rows }
    }

    /// The places of the columns that have no value, and so are text only for want of evidence.
    pub fn blank_columns(&self) -> Vec<usize> {
        let Rows::Spelt(_, plan) = &self.rows else { return Vec::new() };
        (0..plan.columns.len()).filter(|&place| plan.columns[place].is_blank).collect()
    }

    pub fn read(self, mut take: impl FnMut(RecordBatch) -> Result<()>) -> Result<()> {
        self.rows.read(&self.schema, self.outline.rows, &mut take)
    }

    pub fn preview(self) -> Result<Preview> {
        let mut first_rows = Vec::new();
        self.rows.read(&self.schema, self.outline.rows.min(PREVIEW_ROWS as u64), &mut |batch| {
            for row in 0..batch.num_rows() {
                first_rows.push(batch.columns().iter().map(|column| shown(column, row)).collect::<Result<_>>()?);
            }
            Ok(())
        })?;
        Ok(Preview { outline: self.outline, first_rows })
    }

    fn survey(mut source: impl Source + 'a, options: &ReadOptions, points_are_decimal: bool) -> Result<Self> {
        let plan = survey::plan(&mut source, options, points_are_decimal)?;
        let columns = plan.columns.iter();
        let columns = columns.map(|column| ((column.heading.clone(), column.name.clone()), column.data_type.clone()));
        Ok(Self::new(columns.collect(), plan.rows, plan.notes.clone(), Rows::Spelt(Box::new(source), plan)))
    }

    fn new(columns: Vec<((String, String), DataType)>, count: u64, notes: Vec<String>, rows: Rows<'a>) -> Self {
        let described = columns.into_iter().map(|((heading, name), data_type)| {
            let column = FileColumn { name, heading, data_type: sql_type(&data_type) };
            (Field::new(&column.name, data_type, true), column)
        });
        let (fields, columns): (Vec<_>, Vec<_>) = described.unzip();
        Self { outline: Outline { columns, rows: count, notes }, schema: Arc::new(Schema::new(fields)), rows }
    }
}

impl Rows<'_> {
    fn read(self, schema: &SchemaRef, count: u64, take: &mut dyn FnMut(RecordBatch) -> Result<()>) -> Result<()> {
        match self {
            Self::Spelt(mut source, plan) => batches::build(&mut *source, &plan, schema, count, take),
            Self::Typed(file) => file.read(schema, count, take),
        }
    }
}

/// How a script lays a file out is not open to doubt.
fn of_export(mut options: ReadOptions, delimiter: u8) -> ReadOptions {
    options.delimiter.get_or_insert_with(|| char::from(delimiter).into());
    ReadOptions { header_row: options.header_row.or(Some(1)), footer_rows: options.footer_rows.or(Some(0)), ..options }
}

fn shown(column: &dyn Array, row: usize) -> Result<Option<String>> {
    let text = column.is_valid(row).then(|| array_value_to_string(column, row)).transpose().map_err(fault::internal)?;
    Ok(text.map(|text| shortened(&text, PREVIEW_CHARS)))
}

/// The lines of a JSON Lines file that become rows, as they are written.
pub fn json_items(path: &Path, options: &ReadOptions) -> Result<Vec<String>> {
    let (mut lines, mut items) = (TextFile::new(path, options.encoding.as_deref())?.lines()?, Vec::new());
    while let Some(line) = lines.next()? {
        items.extend(Some(line.text.trim()).filter(|text| !text.is_empty()).map(str::to_owned));
    }
    Ok(items)
}
