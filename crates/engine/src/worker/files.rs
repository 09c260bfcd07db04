//! Reads one file as a table. A few bytes of xlsx or Parquet can stand for a great many, so this too is a worker's job.

use std::{path::PathBuf, sync::Arc, thread};

use catchment_catalog::fault;
use catchment_model::{
    Error, NodeKind, Result,
    files::{FileColumn, Format, Outline, Preview, ReadOptions},
};
use datafusion::arrow::{
    compute::can_cast_types,
    datatypes::{DataType, Schema},
};
use object_store::ObjectStore;
use serde::{Deserialize, Serialize};
use tokio::{runtime::Runtime, sync::mpsc};

use crate::{
    files::{LocalFile, Reader, Unmatched},
    tables::{Definition, TableWriter, sql_type},
};

const BATCHES_AHEAD: usize = 1;
/// Writing a row group takes several times its size.
const ROW_GROUP_BYTES: usize = 16 << 20;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub path: PathBuf,
    pub format: Format,
    pub is_export: bool,
    pub options: ReadOptions,
    /// Without one, the file is only previewed.
    pub target: Option<Target>,
}

#[derive(Serialize, Deserialize)]
pub struct Target {
    /// Where the table's files go.
    pub folder: String,
    /// What the table has been, if it is there.
    pub before: Option<Definition>,
    /// The headings that its columns have had.
    pub columns: Vec<FileColumn>,
}

/// The server knows from the job which it gets.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Outcome {
    Preview(Preview),
    Table(Outline, Box<Definition>),
}

impl Job {
    pub fn new(file: &LocalFile, options: ReadOptions, target: Option<Target>) -> Self {
        let format = options.format.unwrap_or(file.format);
        Self { path: file.path.clone(), format, is_export: file.is_export, options, target }
    }

    /// Without a target, the table has no rows.
    pub(super) fn table(&self, runtime: &Runtime, store: &Arc<dyn ObjectStore>) -> Result<(Outline, Definition)> {
        match self.target.as_ref().map(|_| self.run(runtime, store)).transpose()? {
            Some(Outcome::Table(outline, table)) => Ok((outline, *table)),
            _ => define(&self.open()?, None),
        }
    }

    pub(super) fn run(&self, runtime: &Runtime, store: &Arc<dyn ObjectStore>) -> Result<Outcome> {
        // Libraries panic over some damaged files.
        thread::scope(|scope| scope.spawn(|| self.read(runtime, store)).join())
            .unwrap_or_else(|_| Err(Error::Invalid("the file is damaged".into())))
    }

    fn open(&self) -> Result<Reader<'_>> {
        Reader::open(&self.path, self.format, self.is_export, &self.options)
    }

    fn read(&self, runtime: &Runtime, store: &Arc<dyn ObjectStore>) -> Result<Outcome> {
        let Some(Target { folder, before, columns }) = &self.target else {
            return self.open()?.preview().map(Outcome::Preview);
        };
        // With no rows, JSON Lines cannot say what the columns are, and they stay as they were.
        if let Some(before) =
            before.clone().filter(|_| self.is_export && self.path.metadata().is_ok_and(|file| file.len() == 0))
        {
            let outline = Outline { columns: columns.clone(), ..Outline::default() };
            return Ok(Outcome::Table(outline, Definition { files: Vec::new(), ..before }.into()));
        }
        let reader = self.open()?.named_as(columns, Unmatched::Goes);
        let (outline, definition) = define(&reader, before.as_ref())?;
        let mut writer = TableWriter::new(store.clone(), folder.as_str().into(), definition.schema()?)
            .with_row_group_bytes(ROW_GROUP_BYTES);
        // One thread parses while another compresses.
        let (sender, mut batches) = mpsc::channel::<Vec<_>>(BATCHES_AHEAD);
        let writing = runtime.spawn(async move {
            while let Some(columns) = batches.recv().await {
                writer.write(&columns).await?;
            }
            writer.finish().await
        });
        let stopped = |_| Error::Unavailable("the table's writer has stopped".into());
        let read = reader.read(move |batch| sender.blocking_send(batch.columns().to_vec()).map_err(stopped));
        let files = runtime.block_on(writing).map_err(fault::internal)??;
        read.map(|()| Outcome::Table(outline, Definition { files, ..definition }.into()))
    }
}

/// A column without a value keeps the type that it had, so that an empty export breaks no query.
fn define(reader: &Reader, before: Option<&Definition>) -> Result<(Outline, Definition)> {
    let (mut outline, mut fields) = (reader.outline.clone(), reader.schema.fields().to_vec());
    let before = before.map(Definition::schema).transpose()?;
    for place in reader.blank_columns() {
        let earlier = before.as_ref().and_then(|schema| schema.fields().find(fields[place].name()));
        if let Some((_, earlier)) = earlier.filter(|(_, earlier)| can_cast_types(&DataType::Utf8, earlier.data_type()))
        {
            (outline.columns[place].data_type, fields[place]) = (sql_type(earlier.data_type()), earlier.clone());
        }
    }
    Ok((outline, Definition::new(NodeKind::RegisteredTable, &Schema::new(fields))?))
}
