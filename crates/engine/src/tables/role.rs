//! What a table is to the layers that records are made in.

use catchment_model::{files::FileColumn, sql::TableName};
use serde::{Deserialize, Serialize};

use super::{Definition, TableId};

pub const ID: &str = "_id";
pub const SOURCE_KEY: &str = "_source_key";
/// The hidden columns of a landed table.
pub const RAW: &str = "_catchment_raw";
pub const LANDED_AT: &str = "_catchment_landed_at";
pub const VERSION: &str = "_catchment_version";
/// The hidden column of a cleaned table: the ids of the rows in each group.
pub const MEMBERS: &str = "_catchment_members";

#[derive(Clone, Serialize, Deserialize)]
pub enum Role {
    Landed {
        title: Option<String>,
        /// What the items call each column. The earliest tables did not note it.
        #[serde(default)]
        fields: Vec<FileColumn>,
    },
    Cleaned(Cleaning),
    MemberMap,
    Entity(Entity),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Cleaning {
    pub column: String,
    pub steps: Vec<CleaningStep>,
    pub keep: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum CleaningStep {
    Case,
    Punctuation,
    Plural,
    /// A column of other names for the value.
    Also(String),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Entity {
    /// As its author spelt it.
    pub name: String,
    pub kind: Option<String>,
    pub key: String,
    pub title: Option<String>,
    pub time: Vec<String>,
    pub description: Option<String>,
}

impl Cleaning {
    pub fn alias_columns(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| if let CleaningStep::Also(column) = step { Some(&**column) } else { None })
    }
}

impl Definition {
    pub fn entity(&self) -> Option<&Entity> {
        if let Some(Role::Entity(entity)) = &self.role { Some(entity) } else { None }
    }

    pub fn is_landed(&self) -> bool {
        matches!(self.role, Some(Role::Landed { .. }))
    }

    pub fn is_cleaned(&self) -> bool {
        matches!(self.role, Some(Role::Cleaned(_)))
    }

    /// None if its rows are known by their places.
    pub fn id_column(&self) -> Option<&str> {
        match self.role.as_ref()? {
            Role::Landed { .. } | Role::Cleaned(_) => Some(ID),
            Role::Entity(entity) => Some(&entity.key),
            Role::MemberMap => None,
        }
    }
}

impl TableId {
    /// The table of the same schema and name in another catalog.
    pub fn in_catalog(&self, catalog: &str) -> Self {
        let rest = self.name.segments().iter().skip(1).map(String::as_str);
        Self { connection: self.connection.clone(), name: TableName::new([catalog].into_iter().chain(rest)) }
    }

    /// `source:table:id`, for a row of a landed table.
    pub fn source_key(&self, id: &str) -> String {
        format!("{}:{id}", self.name.segments()[1..].join(":"))
    }
}
