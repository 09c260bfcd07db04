//! Uploads and exports, their versions, and the tables registered over them.

mod options;

pub use options::{DateOrder, DecimalMark, Format, ReadOptions};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What came of reading a whole file as a table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Outline {
    pub columns: Vec<FileColumn>,
    pub rows: u64,
    /// What was left out, or read otherwise than one might expect.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FileColumn {
    /// In the table.
    pub name: String,
    /// In the file.
    pub heading: String,
    #[serde(rename = "type")]
    pub data_type: String,
}

/// The table that a file would give.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Preview {
    #[serde(flatten)]
    pub outline: Outline,
    pub first_rows: Vec<Vec<Option<String>>>,
}

/// A name that SQL can use without quotes: `Unit Price (%)` gives `unit_price_pct`.
pub fn sql_name(text: &str) -> String {
    let text = text.to_lowercase().replace('%', " pct ");
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}
