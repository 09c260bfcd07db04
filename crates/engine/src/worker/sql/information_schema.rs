//! An information schema of the tables in reach. DataFusion's own would also show its settings.

use std::{collections::BTreeSet, sync::Arc};

use catchment_model::sql::TableName;
use datafusion::{
    arrow::array::{ArrayRef, Int64Array, RecordBatch, StringArray},
    catalog::TableProvider,
    datasource::MemTable,
};

use super::{Attempt, scope::missing};
use crate::tables::StoredTable;

pub fn holds(name: &TableName) -> bool {
    name.segments()[1].eq_ignore_ascii_case("information_schema")
}

pub fn table(name: &TableName, tables: Vec<Option<StoredTable>>) -> Attempt<Arc<dyn TableProvider>> {
    let tables: Vec<StoredTable> = tables.into_iter().flatten().collect();
    let columns = match name.segments()[2].as_str() {
        "schemata" => schemata(&tables),
        "tables" => self::tables(&tables),
        "columns" => columns(&tables),
        _ => return Err(missing(name).into()),
    };
    let batch = RecordBatch::try_from_iter(columns)?;
    Ok(Arc::new(MemTable::try_new(batch.schema(), vec![vec![batch]])?))
}

type Columns = Vec<(&'static str, ArrayRef)>;

fn schemata(tables: &[StoredTable]) -> Columns {
    let schemas: BTreeSet<&[String]> = tables.iter().map(|table| &table.id.name.segments()[..2]).collect();
    let part = |place: usize| texts(schemas.iter().map(|schema| &schema[place]));
    vec![("catalog_name", part(0)), ("schema_name", part(1))]
}

fn tables(tables: &[StoredTable]) -> Columns {
    let types = tables.iter().map(|table| if table.definition.view.is_some() { "VIEW" } else { "BASE TABLE" });
    [names(tables.iter()), vec![("table_type", texts(types))]].concat()
}

fn columns(tables: &[StoredTable]) -> Columns {
    let stored = || tables.iter().flat_map(|table| &table.definition.columns);
    let positions = tables.iter().flat_map(|table| 1..=table.definition.columns.len() as i64);
    let types = tables.iter().flat_map(|table| table.definition.described()).map(|column| column.data_type);
    let own = vec![
        ("column_name", texts(stored().map(|column| &column.name))),
        ("ordinal_position", Arc::new(Int64Array::from(positions.collect::<Vec<_>>()))),
        ("is_nullable", texts(stored().map(|column| if column.is_required { "NO" } else { "YES" }))),
        ("data_type", texts(types.map(Option::unwrap_or_default))),
    ];
    [names(tables.iter().flat_map(|table| table.definition.columns.iter().map(move |_| table))), own].concat()
}

fn names<'a>(tables: impl Iterator<Item = &'a StoredTable> + Clone) -> Columns {
    let part = |place: usize| texts(tables.clone().map(|table| &table.id.name.segments()[place]));
    vec![("table_catalog", part(0)), ("table_schema", part(1)), ("table_name", part(2))]
}

fn texts(values: impl Iterator<Item = impl AsRef<str>>) -> ArrayRef {
    Arc::new(values.map(Some).collect::<StringArray>())
}
