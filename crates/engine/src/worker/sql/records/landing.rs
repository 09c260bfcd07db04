//! Items become rows of `tables.<source>.<table>`. Each replaces the row with its id, and is kept as it came.

use std::{collections::HashMap, sync::Arc};

use catchment_catalog::fault;
use catchment_model::{
    NodeKind, Timestamp,
    files::{FileColumn, Format, ReadOptions},
};
use datafusion::{
    arrow::{
        array::{Array, ArrayRef, AsArray, BooleanArray, Int64Array, RecordBatch, StringArray, new_null_array},
        compute::{concat_batches, filter_record_batch},
        datatypes::{DataType, Field, Int64Type, Schema},
    },
    logical_expr::type_coercion::binary::comparison_coercion,
};
use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::super::{Attempt, Change, Outcome, Run, reading::texts, refusal};
use crate::{
    files::{Reader, Unmatched, json_items},
    tables::{Definition, ID, LANDED_AT, RAW, Role, SOURCE_KEY, TableId, TableWriter, VERSION, read_file},
    worker::files,
};

const HIDDEN: [(&str, DataType); 3] = [(RAW, DataType::Utf8), (LANDED_AT, DataType::Utf8), (VERSION, DataType::Int64)];

#[derive(Serialize, Deserialize)]
pub struct Landing {
    pub file: files::Job,
    pub table: TableId,
    pub before: Option<Definition>,
    pub id_column: Option<String>,
    pub title_column: Option<String>,
}

impl Landing {
    fn known_fields(&self) -> &[FileColumn] {
        match self.before.as_ref().and_then(|before| before.role.as_ref()) {
            Some(Role::Landed { fields, .. }) => fields,
            _ => &[],
        }
    }
}

/// The items of a file, read twice: with their types, and as they were written.
struct Items {
    columns: Vec<FileColumn>,
    typed: RecordBatch,
    written: RecordBatch,
    originals: Vec<String>,
}

impl Run<'_> {
    pub async fn land(&self, landing: &Landing) -> Attempt<Outcome> {
        let items = Items::read(&landing.file, landing.known_fields())?;
        let id_column = items.column(landing.id_column.as_deref(), &[ID, "id"])?;
        let ids = items.ids(id_column)?;
        let mut versions: HashMap<&str, i64> = ids.iter().flatten().map(|id| (id.as_str(), 1)).collect();
        let mut table = define(landing, &items, id_column)?;
        let mut writer = self.writer(&table)?;
        let schema = table.with_hidden().schema()?;
        for file in landing.before.iter().flat_map(|before| before.files.clone()) {
            let mut batches = read_file(self.runner.store.clone(), file).await?;
            while let Some(batch) = batches.try_next().await? {
                let column =
                    |name| batch.column_by_name(name).ok_or_else(|| fault::internal("a landed file lacks a column"));
                let old = texts(column(ID)?)?.into_iter().zip(column(VERSION)?.as_primitive::<Int64Type>().values());
                let mut stays = |(id, version): (Option<String>, &i64)| {
                    versions.get_mut(id.as_deref().unwrap_or_default()).map(|next| *next = version + 1).is_none()
                };
                let kept = filter_record_batch(&batch, &BooleanArray::from(Vec::from_iter(old.map(&mut stays))))?;
                write_by_name(&mut writer, &schema, &kept).await?;
            }
        }
        let each = |value: &dyn Fn(&str) -> String| -> ArrayRef {
            Arc::new(StringArray::from_iter(ids.iter().map(|id| id.as_deref().map(value))))
        };
        let now = Timestamp::now().to_string();
        let mut columns: Vec<(&str, ArrayRef)> = vec![
            (ID, each(&str::to_owned)),
            (SOURCE_KEY, each(&|id| landing.table.source_key(id))),
            (RAW, Arc::new(StringArray::from_iter_values(&items.originals))),
            (LANDED_AT, each(&|_| now.clone())),
            (VERSION, Arc::new(Int64Array::from_iter(ids.iter().map(|id| versions.get(id.as_deref()?).copied())))),
        ];
        for (place, column) in items.columns.iter().enumerate().filter(|(_, column)| column.name != ID) {
            let is_text = schema.field_with_name(&column.name)?.data_type() == &DataType::Utf8View;
            columns.push((&column.name, (if is_text { &items.written } else { &items.typed }).column(place).clone()));
        }
        let are_new = BooleanArray::from(Vec::from_iter(ids.iter().map(Option::is_some)));
        write_by_name(&mut writer, &schema, &filter_record_batch(&RecordBatch::try_from_iter(columns)?, &are_new)?)
            .await?;
        table.files = writer.finish().await?;
        Ok(Outcome::of(Change::Revise(table), Some(versions.len() as u64)))
    }
}

async fn write_by_name(writer: &mut TableWriter, schema: &Schema, rows: &RecordBatch) -> Attempt<()> {
    let values = |field: &Arc<Field>| match rows.column_by_name(field.name()) {
        Some(values) if values.null_count() < values.len() => values.clone(),
        _ => new_null_array(field.data_type(), rows.num_rows()),
    };
    Ok(writer.write(&Vec::from_iter(schema.fields().iter().map(values))).await?)
}

/// The table keeps its columns and gains the new ones. Where two landings differ, a column takes a type that holds both.
fn define(landing: &Landing, items: &Items, id_column: Option<usize>) -> Attempt<Definition> {
    let mut fields: Vec<Field> = match &landing.before {
        Some(before) => before.schema()?.fields().iter().map(|field| (**field).clone()).collect(),
        None => [ID, SOURCE_KEY].map(|name| Field::new(name, DataType::Utf8, true)).into(),
    };
    let mut known = landing.known_fields().to_vec();
    for (place, (column @ FileColumn { name, .. }, values)) in
        items.columns.iter().zip(items.typed.columns()).enumerate()
    {
        let new = values.data_type();
        match fields.iter_mut().find(|field| field.name() == name) {
            _ if name == ID && id_column == Some(place) => {}
            _ if name == ID || name == SOURCE_KEY => {
                return Err(refusal(format!("an item cannot have a field called {name}")));
            }
            Some(field) if field.data_type() == new || values.null_count() == values.len() => {}
            Some(field) => field.set_data_type(holding_both(field.data_type(), new)),
            None => {
                fields.push(Field::new(name, new.clone(), true));
                known.push(column.clone());
            }
        }
    }
    // Beside columns whose fields are not known, a new one would take in the fields that look like its own.
    if landing.before.is_some() && landing.known_fields().is_empty() {
        known.clear();
    }
    fields.extend(HIDDEN.map(|(name, data_type)| Field::new(name, data_type, true)));
    let title = match landing.before.as_ref().and_then(|before| before.role.clone()) {
        Some(Role::Landed { title: Some(title), .. }) if landing.title_column.is_none() => Some(title),
        _ => items
            .column(landing.title_column.as_deref(), &["title", "name", "subject"])?
            .map(|place| items.columns[place].name.clone()),
    };
    let table = Definition::new(NodeKind::Table, &Schema::new(fields))?.hiding_last(HIDDEN.len());
    Ok(Definition { role: Some(Role::Landed { title: title.filter(|title| title != ID), fields: known }), ..table })
}

fn holding_both(old: &DataType, new: &DataType) -> DataType {
    let are_numbers = old.is_numeric() && new.is_numeric();
    // DataFusion would choose a decimal, in which 1e-20 is 0.
    if are_numbers && (old.is_floating() || new.is_floating()) {
        let is_long = |own: &DataType| matches!(own, DataType::Decimal128(19.., _));
        return if is_long(old) || is_long(new) { DataType::Utf8 } else { DataType::Float64 };
    }
    let are_alike = are_numbers || old.is_temporal() && new.is_temporal();
    comparison_coercion(old, new).filter(|_| are_alike).unwrap_or(DataType::Utf8)
}

impl Items {
    fn read(file: &files::Job, earlier: &[FileColumn]) -> Attempt<Self> {
        let whole = |options: &ReadOptions| -> Attempt<(Vec<FileColumn>, RecordBatch)> {
            let reader =
                Reader::open(&file.path, file.format, file.is_export, options)?.named_as(earlier, Unmatched::Stays);
            let (columns, schema, mut batches) = (reader.outline.columns.clone(), reader.schema.clone(), Vec::new());
            reader.read(|batch| {
                batches.push(batch);
                Ok(())
            })?;
            Ok((columns, concat_batches(&schema, &batches)?))
        };
        let (columns, typed) = whole(&file.options)?;
        let (_, written) = whole(&ReadOptions { text_columns: Some("*".into()), ..file.options.clone() })?;
        let originals = match file.format {
            Format::Jsonl => json_items(&file.path, &file.options)?,
            _ => as_objects(&columns, &written)?,
        };
        if originals.len() != typed.num_rows() || written.num_rows() != typed.num_rows() {
            return Err(refusal("it is not clear which rows of the file are items; set header_row and footer_rows"));
        }
        Ok(Self { columns, typed, written, originals })
    }

    /// The column that was asked for, or else the first of the usual ones.
    fn column(&self, asked: Option<&str>, usual: &[&str]) -> Attempt<Option<usize>> {
        let find = |name: &str| {
            let headed = self.columns.iter().position(|column| column.heading == name);
            headed.or_else(|| self.columns.iter().position(|column| column.name == name))
        };
        match asked {
            Some(name) => find(name).map(Some).ok_or_else(|| refusal(format!("the items have no field {name:?}"))),
            None => Ok(usual.iter().find_map(|name| find(name))),
        }
    }

    /// None for an item that repeats an earlier one exactly. Without a column, an item's id is its hash.
    fn ids(&self, column: Option<usize>) -> Attempt<Vec<Option<String>>> {
        let given = match column {
            Some(place) => texts(self.written.column(place))?,
            None => self.originals.iter().map(|item| Some(hex::encode(&Sha256::digest(item)[..12]))).collect(),
        };
        let mut firsts: HashMap<String, usize> = HashMap::new();
        let settle = |(place, id): (usize, Option<String>)| {
            let id = id.filter(|id| !id.is_empty()).ok_or_else(|| refusal(format!("item {} has no id", place + 1)))?;
            match *firsts.entry(id.clone()).or_insert(place) {
                first if first == place => Ok(Some(id)),
                first if self.originals[first] == self.originals[place] => Ok(None),
                first => {
                    Err(refusal(format!("items {} and {} differ, and both have the id {id:?}", first + 1, place + 1)))
                }
            }
        };
        given.into_iter().enumerate().map(settle).collect()
    }
}

/// Each row as a JSON object of its cells, under their headings.
fn as_objects(columns: &[FileColumn], rows: &RecordBatch) -> Attempt<Vec<String>> {
    let cells = rows.columns().iter().map(texts).collect::<Attempt<Vec<_>>>()?;
    let object = |row: usize| {
        let member = |(column, cells): (&FileColumn, &Vec<Option<String>>)| {
            format!("{}:{}", fault::to_json(&column.heading), fault::to_json(&cells[row]))
        };
        format!("{{{}}}", Vec::from_iter(columns.iter().zip(&cells).map(member)).join(","))
    };
    Ok((0..rows.num_rows()).map(object).collect())
}
