//! Running SQL: what is asked, and the rows that come back.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use crate::{Cells, NodeLink, Text, record::Lender, sql::TableName};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct QueryRequest {
    pub connection: String,
    /// One statement.
    pub sql: String,
    /// The most rows to return: 1,000 by default.
    pub limit: Option<u32>,
    /// A list of values for `$1` or `?`, or an object of values for `:name`.
    #[serde(default)]
    #[schema(value_type = serde_json::Value)]
    pub params: Option<Params>,
}

/// JSON as it was written, so that a number keeps every digit.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Params(pub Box<RawValue>);

impl PartialEq for Params {
    fn eq(&self, other: &Self) -> bool {
        self.0.get() == other.0.get()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueryResult {
    pub rows: Rows,
    pub report: Report,
}

/// All that is told of a statement besides its rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = QueryReport)]
pub struct Report {
    /// The reference of the audited call.
    pub call: String,
    /// The curation of each column that is a table's column passed through, by its name in the result.
    pub column_context: BTreeMap<String, ColumnContext>,
    /// The datasets from which any of that is borrowed.
    pub inheritance_sources: BTreeSet<Text>,
    /// How many rows a write added, changed or removed.
    pub rows_affected: Option<u64>,
    /// The tables and views that it created, filled, renamed or dropped.
    pub written: Vec<NodeLink>,
    /// What was not understood, and so is missing from the lineage.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ColumnContext {
    /// Markdown.
    pub description: Option<String>,
    pub glossary_terms: Vec<String>,
    pub tags: Vec<String>,
    pub inherited_from: Option<Lender>,
}

/// Values are held as text, so that no number loses a digit on its way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    /// No two have the same name.
    pub columns: Vec<ResultColumn>,
    pub values: Cells,
    /// There were more rows than the limit allows.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ResultColumn {
    pub name: String,
    /// In the words of the connection.
    #[serde(rename = "type")]
    pub data_type: String,
    pub form: Form,
}

/// How the text of a column's values is to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = ValueForm)]
pub enum Form {
    Text,
    /// As JSON writes one, or `NaN` or an infinity.
    Number,
    /// `true` or `false`
    Boolean,
    /// A list, a map or a document.
    Json,
}

/// A value of [`Rows`], from JSON. Only a string changes: it loses its quotes.
pub fn text_of_json(json: &str) -> Option<String> {
    serde_json::from_str(json).unwrap_or_else(|_| Some(json.to_owned()))
}

/// The tables of a connection that the reader may query, by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tables {
    pub tables: Vec<TableName>,
    pub truncated: bool,
}
