//! What writers claim about a node, besides its edges.

use std::{borrow::Cow, collections::BTreeMap};

use serde::{Deserialize, Serialize};
use strum::{FromRepr, IntoStaticStr};
use utoipa::ToSchema;

use crate::{curation::Aspect, harvest::Item, naming::column_key};

/// Whose claim wins when writers disagree: the greatest. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, FromRepr, Serialize)]
#[repr(i32)]
pub enum Authority {
    /// Seen by a reader, or announced by a run that has not succeeded.
    Glimpse = 10,
    Event = 20,
    /// Parsed SQL, and the project files around it.
    Sql = 30,
    /// The system's own account of itself.
    Scan = 40,
    Steward = 50,
}

/// One aspect of a node, stated whole. An empty value states that there is none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Fact {
    Columns(Vec<Column>),
    Description(String),
    Owners(Vec<String>),
    Tags(Vec<String>),
    /// By column name. Documentation never creates a column.
    ColumnDescriptions(BTreeMap<String, String>),
    /// By column name.
    ColumnTags(BTreeMap<String, Vec<String>>),
    /// What defines a view, or what a job runs.
    Sql(SqlText),
    /// That a harvested source has it.
    Item(Item),
    Checks(Vec<Check>),
    Statistics(Statistics),
    Properties(BTreeMap<String, String>),
    /// What a steward set, on the node or on one of its columns. It outranks whatever sources say of that aspect.
    Curated {
        column: Option<String>,
        aspect: Aspect,
        value: serde_json::Value,
        /// The catalog's numbers for the node's names at the time. It replaces their older values, and adds to those of
        /// names merged in later.
        names: Vec<i32>,
    },
    /// An OpenLineage facet that Catchment keeps without reading. Null once deleted.
    Facet {
        name: String,
        value: serde_json::Value,
    },
}

impl Fact {
    /// Facts of one aspect replace each other.
    pub fn aspect(&self) -> Cow<'static, str> {
        match self {
            Self::Facet { name, .. } => format!("facet:{name}").into(),
            Self::Curated { column, aspect, .. } => {
                format!("curated:{}:{}", <&str>::from(aspect), column.as_deref().map_or_default(column_key)).into()
            }
            other => <&str>::from(other).into(),
        }
    }

    /// Whether earlier values are kept. The rest differ from run to run, and only the latest matters.
    pub fn has_history(&self) -> bool {
        match self {
            Self::Sql(sql) => sql.expression_id.is_some(),
            Self::Checks(_) | Self::Statistics(_) | Self::Properties(_) | Self::Facet { .. } => false,
            _ => true,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Column {
    /// A nested field is `parent.child`.
    pub name: String,
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub data_type: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

impl Column {
    pub fn untyped(name: &str) -> Self {
        Self { name: name.to_owned(), data_type: None, description: None }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SqlText {
    pub text: String,
    /// What the analyser did not understand in it.
    #[serde(default)]
    pub problems: Vec<String>,
    /// The catalog's numbers for the datasets that were reported with it. They decide who may read it, and are never shown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(ignore)]
    pub reported_with: Vec<i32>,
    /// Of harvested SQL: a hash that ignores layout and comments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expression_id: Option<String>,
    /// In the store, harvested SQL has this key among the expressions in place of its text. It is never shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(ignore)]
    pub stored_as: Option<String>,
}

/// The latest outcome of a quality assertion.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Check {
    pub name: String,
    pub column: Option<String>,
    pub passed: bool,
    pub severity: Option<String>,
    pub expected: Option<String>,
    pub actual: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Statistics {
    pub rows: Option<u64>,
    pub bytes: Option<u64>,
    pub files: Option<u64>,
}
