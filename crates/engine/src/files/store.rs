//! What the store keeps of files and registrations. Both are keyed by references.

use catchment_catalog::{fault, random_hex, save_all};
use catchment_model::{
    Error, Result,
    files::{Format, Outline, ReadOptions},
};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DatabaseTransaction, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select,
};
use serde::{Deserialize, Serialize};

use crate::tables::{Definition, Swap, TableId};

catchment_catalog::table!(
    file_version, "file_versions", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub file: String,
        #[sea_orm(primary_key, auto_increment = false)]
        pub number: i32,
        /// Its path in the object store.
        pub object: String,
        pub bytes: i64,
        pub format: String,
/// A script wrote it.
pub is_export: bool,
        /// A JSON list of the references of nodes that whoever reads it must reach too.
        pub guards: String,
        pub created_at: i64,
        pub created_by: String,
    }
);

catchment_catalog::table!(
    registration, "registrations", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub dataset: String,
        pub file: String,
        /// A `Registered` as JSON.
        pub state: String,
    }
);

pub type Version = file_version::Model;

/// A table over a file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Registered {
    pub id: String,
    pub file: String,
    pub table: TableId,
    pub options: ReadOptions,
    pub registered_by: String,
    /// The version that the table holds; 0 until it is first committed.
    pub version: i32,
    pub outline: Outline,
    pub problem: Option<String>,
}

impl Version {
    pub fn newest_first(file: &str) -> Select<file_version::Entity> {
        use file_version::Column::{File, Number};
        file_version::Entity::find().filter(File.eq(file)).order_by_desc(Number)
    }

    pub async fn newest(db: &impl ConnectionTrait, file: &str) -> Result<Option<Self>> {
        Self::newest_first(file).one(db).await.map_err(fault::store)
    }

    pub fn format(&self) -> Result<Format> {
        fault::from_name(&self.format)
    }

    pub fn guards(&self) -> Result<Vec<String>> {
        fault::from_json(&self.guards)
    }
}

impl Registered {
    pub fn new(file: &str, table: TableId) -> Self {
        Self {
            id: format!("reg_{}", random_hex::<16>()),
            file: file.to_owned(),
            table,
            options: ReadOptions::default(),
            registered_by: String::new(),
            version: 0,
            outline: Outline::default(),
            problem: None,
        }
    }

    /// By the table's reference.
    pub async fn over(db: &impl ConnectionTrait, file: &str) -> Result<Vec<Self>> {
        use registration::Column::{Dataset, File};
        let rows = registration::Entity::find().filter(File.eq(file)).order_by_asc(Dataset).all(db).await;
        rows.map_err(fault::store)?.iter().map(|row| fault::from_json(&row.state)).collect()
    }

    pub async fn of(db: &impl ConnectionTrait, table: &TableId) -> Result<Option<Self>> {
        let row = registration::Entity::find_by_id(table.dataset().reference().to_string()).one(db).await;
        row.map_err(fault::store)?.map(|row| fault::from_json(&row.state)).transpose()
    }

    /// Fails unless the tables over a file are still registered as they were when `known` was read.
    pub async fn expect(txn: &DatabaseTransaction, file: &str, known: &[Self]) -> Result<()> {
        let terms = |registered: &Self| (registered.id.clone(), registered.options.clone());
        let is_unchanged = Self::over(txn, file).await?.iter().map(terms).eq(known.iter().map(terms));
        if is_unchanged { Ok(()) } else { Err(overtaken()) }
    }

    pub fn reference(&self) -> String {
        self.table.dataset().reference().to_string()
    }

    /// Saves it, with what its table is now to be.
    pub async fn save(&self, txn: &DatabaseTransaction, definition: Definition) -> Result<()> {
        let standing = Self::of(txn, &self.table).await?.filter(|standing| standing.id == self.id);
        // Any other table of this name makes the swap fail.
        let from = self.table.stored(txn).await?.filter(|_| standing.is_some()).map(|table| table.version);
        Swap { id: self.table.clone(), from, to: Some(definition) }.apply(txn).await?;
        self.save_state(txn).await
    }

    /// Leaves the table as it stands within the commit, and notes why.
    pub async fn fall_behind(txn: &DatabaseTransaction, table: &TableId, problem: String) -> Result<()> {
        let standing = Self::of(txn, table).await?.ok_or_else(overtaken)?;
        Self { problem: Some(problem), ..standing }.save_state(txn).await
    }

    /// Drops its table too.
    pub async fn delete(&self, txn: &DatabaseTransaction) -> Result<()> {
        Self::of(txn, &self.table).await?.filter(|standing| standing.id == self.id).ok_or_else(overtaken)?;
        registration::Entity::delete_by_id(self.reference()).exec(txn).await.map_err(fault::store)?;
        let from = self.table.stored(txn).await?.map(|table| table.version);
        Swap { id: self.table.clone(), from, to: None }.apply(txn).await
    }

    async fn save_state(&self, txn: &DatabaseTransaction) -> Result<()> {
        let row =
            registration::Model { dataset: self.reference(), file: self.file.clone(), state: fault::to_json(self) };
        save_all(txn, vec![row]).await
    }
}

pub async fn objects_of_versions(db: &impl sea_orm::ConnectionTrait) -> Result<Vec<String>> {
    let objects = file_version::Entity::find().select_only().column(file_version::Column::Object).into_tuple();
    objects.all(db).await.map_err(fault::store)
}

pub fn overtaken() -> Error {
    Error::Conflict("the file or the tables over it were changed by someone else meanwhile; try again".into())
}
