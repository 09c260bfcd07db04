//! Uploads and exports, their versions, and the tables registered over them.

mod options;

pub use options::{DateOrder, DecimalMark, Format, ReadOptions};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{Error, NodeLink, Result, Timestamp, counted, limits::FILE_BYTES};

/// Where an upload goes. A file of the same name on that connection gets a new version.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Upload {
    pub connection: String,
    /// Such as `prices.csv`.
    pub name: String,
    /// A table to register over it on the same connection. If that fails, the file is not kept either.
    pub table: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Uploaded {
    #[serde(flatten)]
    pub link: NodeLink,
    pub version: u32,
    /// The tables over it. One that could not follow has a `problem`.
    pub tables: Vec<Registration>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FileQuery {
    pub reference: String,
    /// Versions to skip.
    pub offset: Option<u32>,
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct VersionQuery {
    pub reference: String,
    /// By default, the newest.
    pub version: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FileRecord {
    #[serde(flatten)]
    pub link: NodeLink,
    pub connection: String,
    pub newest: FileVersion,
    /// A page of them, newest first.
    pub versions: Vec<FileVersion>,
    pub tables: Vec<Registration>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FileVersion {
    /// They count up from 1.
    pub number: u32,
    pub format: Format,
    pub bytes: u64,
    pub created_at: Timestamp,
    pub created_by: String,
    /// Whether the reader may download and preview it.
    pub is_readable: bool,
}

/// Asks for a table over a file, or gives one that is there new options.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Register {
    /// The file's reference.
    pub reference: String,
    /// `name`, `schema.name` or `catalog.schema.name`.
    pub table: String,
    /// An embedded connection. By default, the file's.
    pub connection: Option<String>,
    #[serde(flatten)]
    pub options: ReadOptions,
}

/// A table over a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Registration {
    /// `reg_…`, which is the `writer_ref` of its edge.
    pub id: String,
    pub table: NodeLink,
    /// Null if it is out of the reader's reach.
    pub file: Option<NodeLink>,
    pub options: ReadOptions,
    /// The version of the file that the table holds.
    pub version: u32,
    #[serde(flatten)]
    pub outline: Outline,
    /// Why it does not hold the newest.
    pub problem: Option<String>,
}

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

pub fn check_file_size(bytes: u64) -> Result<()> {
    if bytes > FILE_BYTES {
        return Err(Error::TooLarge(format!("the file is larger than the limit of {} GiB", FILE_BYTES >> 30)));
    }
    Ok(())
}

/// `512 bytes`, `1.5 MiB`
pub fn size_in_words(bytes: u64) -> String {
    let mut units = [("GiB", 1u64 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)].into_iter();
    let unit = units.find(|&(_, size)| bytes >= size);
    unit.map_or_else(|| counted(bytes, "byte"), |(name, size)| format!("{:.1} {name}", bytes as f64 / size as f64))
}

/// A name that SQL can use without quotes: `Unit Price (%)` gives `unit_price_pct`.
pub fn sql_name(text: &str) -> String {
    let text = text.to_lowercase().replace('%', " pct ");
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}
