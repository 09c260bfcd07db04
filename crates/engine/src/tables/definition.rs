//! What the store keeps of an embedded table or view.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use catchment_catalog::fault;
use catchment_model::{
    Error, NodeKind, Result,
    facts::Column,
    naming::{check_name, column_key},
};
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use serde::{Deserialize, Serialize};

use super::Role;

#[derive(Clone, Serialize, Deserialize)]
pub struct Definition {
    /// A table, a view, an entity, or a registered table, which SQL cannot change.
    pub kind: NodeKind,
    pub columns: Vec<StoredColumn>,
    /// Sets of columns whose values no two rows share.
    pub keys: Vec<Vec<String>>,
    pub files: Vec<StoredFile>,
    pub view: Option<View>,
    /// The references of nodes that whoever reads its rows must reach too.
    #[serde(default)]
    pub guards: Vec<String>,
    #[serde(default)]
    pub role: Option<Role>,
    /// Columns that its files hold after the others, and that SQL does not see.
    #[serde(default)]
    pub hidden: Vec<StoredColumn>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredColumn {
    pub name: String,
    /// As Arrow writes it.
    pub data_type: String,
    pub is_required: bool,
    /// SQL
    pub default: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredFile {
    pub path: String,
    pub bytes: u64,
    pub rows: u64,
}

/// A view means by its names what its author did, whoever reads it and from whichever connection.
#[derive(Clone, Serialize, Deserialize)]
pub struct View {
    /// The statement that created it.
    pub sql: String,
    pub default_catalog: String,
    pub default_schema: String,
    /// The connection of each catalog that it reads.
    pub connections: BTreeMap<String, String>,
}

impl Definition {
    /// With these columns, any of which may be null, and no rows.
    pub fn new(kind: NodeKind, schema: &Schema) -> Result<Self> {
        let columns = schema.fields().iter().map(|field| StoredColumn::new(field)).collect::<Result<Vec<_>>>()?;
        let mut seen = HashSet::new();
        if let Some(twin) = columns.iter().find(|column| !seen.insert(column_key(&column.name))) {
            return Err(Error::Invalid(format!("two columns are called {:?}; rename one with AS", twin.name)));
        }
        if columns.is_empty() {
            return Err(Error::Invalid("a table needs a column".into()));
        }
        Ok(Self {
            kind,
            columns,
            keys: Vec::new(),
            files: Vec::new(),
            view: None,
            guards: Vec::new(),
            role: None,
            hidden: Vec::new(),
        })
    }

    pub fn hiding_last(mut self, count: usize) -> Self {
        self.hidden = self.columns.split_off(self.columns.len() - count);
        self
    }

    pub fn with_hidden(&self) -> Self {
        Self { columns: [&self.columns[..], &self.hidden].concat(), hidden: Vec::new(), ..self.clone() }
    }

    pub fn schema(&self) -> Result<SchemaRef> {
        let field = |column: &StoredColumn| {
            Ok(Field::new(&column.name, column.data_type.parse().map_err(fault::internal)?, !column.is_required))
        };
        Ok(Arc::new(Schema::new(self.columns.iter().map(field).collect::<Result<Vec<_>>>()?)))
    }

    /// Its columns, as the catalog has them.
    pub fn described(&self) -> Vec<Column> {
        let described = |column: &StoredColumn| Column {
            name: column.name.clone(),
            data_type: column.data_type.parse().ok().map(|data_type| sql_type(&data_type)),
            description: None,
        };
        self.columns.iter().map(described).collect()
    }
}

impl StoredColumn {
    pub fn is_decimal(&self) -> bool {
        self.data_type.parse().is_ok_and(|data_type: DataType| data_type.is_decimal())
    }

    fn new(field: &Field) -> Result<Self> {
        let name = field.name().clone();
        check_name(&name).map_err(|error| Error::Invalid(format!("a column's name {error}")))?;
        let data_type = stored_type(field.data_type()).to_string();
        if data_type.parse::<DataType>().is_err() {
            return Err(Error::Invalid(format!("the type of {name:?}, {data_type}, cannot be stored")));
        }
        Ok(Self { name, data_type, is_required: false, default: None })
    }
}

/// Arrow has several layouts for text, and a table keeps to the one that scans fastest.
fn stored_type(data_type: &DataType) -> DataType {
    match data_type {
        DataType::Null | DataType::Utf8 | DataType::LargeUtf8 => DataType::Utf8View,
        DataType::Dictionary(_, values) => stored_type(values),
        other => other.clone(),
    }
}

/// What SQL calls a type.
pub fn sql_type(data_type: &DataType) -> String {
    use DataType::*;
    let name = match data_type {
        Int8 => "tinyint",
        Int16 => "smallint",
        Int32 => "integer",
        Int64 => "bigint",
        UInt64 => "bigint unsigned",
        Float32 => "real",
        Float64 => "double",
        Utf8 | LargeUtf8 | Utf8View => "varchar",
        Binary | LargeBinary | BinaryView => "bytea",
        Date32 | Date64 => "date",
        Time32(_) | Time64(_) => "time",
        Timestamp(_, None) => "timestamp",
        Timestamp(_, Some(_)) => "timestamp with time zone",
        Interval(_) | Duration(_) => "interval",
        Decimal128(precision, scale) | Decimal256(precision, scale) => return format!("decimal({precision},{scale})"),
        List(item) | LargeList(item) => return format!("{}[]", sql_type(item.data_type())),
        Dictionary(_, values) => return sql_type(values),
        other => return other.to_string().to_lowercase(),
    };
    name.to_owned()
}
