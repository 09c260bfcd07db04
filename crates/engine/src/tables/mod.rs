//! Embedded tables. Each is a row in the store that points to Parquet files, and the files never change.

mod definition;
mod parquet;
mod role;
mod sweeping;

use catchment_catalog::{SqlConnection, fault, random_hex};
use catchment_model::{
    Error, Result,
    connection::{DEFAULT_SCHEMA_ALIAS, EMBEDDED},
    limits::NAME_BYTES,
    naming::Path,
    sql::TableName,
};
use sea_orm::{
    ColumnTrait, Condition, DatabaseTransaction, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, Select,
    sea_query::OnConflict,
};
use serde::{Deserialize, Serialize};
pub use sweeping::objects_in_use;

pub use self::{
    definition::{Definition, StoredColumn, StoredFile, View, sql_type},
    parquet::{TableWriter, read_file},
    role::{Cleaning, CleaningStep, Entity, ID, LANDED_AT, MEMBERS, RAW, Role, SOURCE_KEY, VERSION},
};
use crate::{Engine, connections::Dataset};

/// The folder of the object store that holds tables' files. The sweep deletes whatever in it nothing points to.
pub const FOLDER: &str = "tables";

catchment_catalog::table!(
    embedded_table, "embedded_tables", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub connection: String,
        /// Dotted, and in lower case.
        #[sea_orm(primary_key, auto_increment = false)]
        pub path: String,
        /// Random, and new with each change.
        pub version: String,
        /// A `Definition` as JSON.
        pub definition: String,
    }
);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TableId {
    pub connection: String,
    /// Catalog, schema and table, in lower case.
    pub name: TableName,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredTable {
    pub id: TableId,
    pub version: String,
    pub definition: Definition,
}

/// A change to one table that holds only if nobody else has changed it since it was read.
pub struct Swap {
    pub id: TableId,
    /// The version that was read; None if there was no such table.
    pub from: Option<String>,
    /// None drops it.
    pub to: Option<Definition>,
}

/// Reads `name`, `schema.name` or `catalog.schema.name`.
pub fn in_full(connection: &SqlConnection, table: &str) -> Result<TableId> {
    let (given, catalog, schema) = (Path::parse(table), connection.default_catalog(), connection.default_schema());
    let name = match given.segments() {
        [name] => TableName::new([catalog, schema, name]),
        [alias, name] if connection.kind == EMBEDDED && alias == DEFAULT_SCHEMA_ALIAS => {
            TableName::new([catalog, schema, name])
        }
        [schema, name] => TableName::new([catalog, schema, name]),
        whole @ [_, _, _] => TableName::new(whole),
        _ => return Err(Error::Invalid("table must be name, schema.name or catalog.schema.name".into())),
    };
    TableId::new(&connection.name, &name)
}

impl TableId {
    pub fn new(connection: &str, name: &TableName) -> Result<Self> {
        let name = TableName::new(name.segments().iter().map(|segment| segment.to_lowercase()));
        let is_printable = |segment: &String| !segment.trim().is_empty() && !segment.contains(char::is_control);
        if !name.segments().iter().all(is_printable) || name.to_string().len() > NAME_BYTES {
            return Err(Error::Invalid(format!("a table's name is printable text of at most {NAME_BYTES} bytes")));
        }
        Ok(Self { connection: connection.to_owned(), name })
    }

    pub fn dataset(&self) -> Dataset {
        Dataset { kind: EMBEDDED.to_owned(), connection: self.connection.clone(), name: self.name.clone() }
    }

    /// The table as it stands within a commit.
    pub async fn stored(&self, txn: &DatabaseTransaction) -> Result<Option<StoredTable>> {
        let row = embedded_table::Entity::find().filter(self.condition()).one(txn).await.map_err(fault::store)?;
        row.map(StoredTable::from_row).transpose()
    }

    fn condition(&self) -> Condition {
        use embedded_table::Column::{Connection, Path};
        Condition::all().add(Connection.eq(&self.connection)).add(Path.eq(self.name.to_string()))
    }
}

impl StoredTable {
    fn from_row(row: embedded_table::Model) -> Result<Self> {
        let id = TableId { connection: row.connection, name: TableName::new(Path::parse(&row.path).segments()) };
        Ok(Self { id, version: row.version, definition: fault::from_json(&row.definition)? })
    }
}

impl Swap {
    pub async fn apply(self, txn: &DatabaseTransaction) -> Result<()> {
        use embedded_table::{Column, Entity, Model};
        let Self { id, from, to } = self;
        let overtaken = || Error::Conflict(format!("{} was changed by someone else meanwhile; try again", id.name));
        if let Some(version) = from {
            let old = Entity::delete_many().filter(id.condition()).filter(Column::Version.eq(version));
            if old.exec(txn).await.map_err(fault::store)?.rows_affected == 0 {
                return Err(overtaken());
            }
        }
        if let Some(definition) = to {
            let row = Model {
                connection: id.connection.clone(),
                path: id.name.to_string(),
                version: random_hex::<16>(),
                definition: fault::to_json(&definition),
            };
            let unless_taken = OnConflict::columns([Column::Connection, Column::Path]).do_nothing().to_owned();
            let new = Entity::insert(row.into_active_model()).on_conflict(unless_taken);
            if new.exec_without_returning(txn).await.map_err(fault::store)? == 0 {
                return Err(overtaken());
            }
        }
        Ok(())
    }
}

impl Engine {
    /// Those of these tables that exist, all as of one moment. Reach is for the caller to check.
    pub(crate) async fn stored_tables(&self, ids: &[TableId]) -> Result<Vec<StoredTable>> {
        // SQLite refuses a condition that is a thousand deep.
        const TABLES_A_QUERY: usize = 500;
        let mut tables = Vec::new();
        for ids in ids.chunks(TABLES_A_QUERY) {
            let wanted = ids.iter().map(TableId::condition).fold(Condition::any(), Condition::add);
            tables.extend(self.load(embedded_table::Entity::find().filter(wanted)).await?);
        }
        Ok(tables)
    }

    pub(crate) async fn definition_of(&self, id: &TableId) -> Result<Option<Definition>> {
        Ok(self.stored_tables(std::slice::from_ref(id)).await?.pop().map(|table| table.definition))
    }

    pub(crate) async fn tables_on(&self, connection: &str) -> Result<Vec<StoredTable>> {
        use embedded_table::Column::{Connection, Path};
        self.load(embedded_table::Entity::find().filter(Connection.eq(connection)).order_by_asc(Path)).await
    }

    async fn load(&self, query: Select<embedded_table::Entity>) -> Result<Vec<StoredTable>> {
        query.all(self.catalog.reader()).await.map_err(fault::store)?.into_iter().map(StoredTable::from_row).collect()
    }
}
