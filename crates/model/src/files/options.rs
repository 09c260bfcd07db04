use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumString, IntoStaticStr};
use utoipa::{IntoParams, ToSchema};

use crate::{Error, Result};

/// How to read a file as a table. What is left out is worked out from the file, or asked for if the file does not tell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub struct ReadOptions {
    /// By default, what the file's name ends in.
    #[param(inline)]
    pub format: Option<Format>,
    /// Such as `windows-1252`. By default, what a byte order mark says, or else UTF-8.
    pub encoding: Option<String>,
    /// One character, or `tab`.
    pub delimiter: Option<String>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The line that holds the names of the columns, counted from 1; or 0 if none does.
    pub header_row: Option<u32>,
    /// How many rows to leave out at the end, not counting empty ones.
    pub footer_rows: Option<u32>,
    #[param(inline)]
    pub decimal_mark: Option<DecimalMark>,
    #[param(inline)]
    pub date_order: Option<DateOrder>,
    /// The columns to keep as text, with commas between them; or `*` for all.
    pub text_columns: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, EnumIter, EnumString, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Format {
    Csv,
    Tsv,
    Jsonl,
    Parquet,
    Xlsx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, EnumIter, EnumString, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DecimalMark {
    Point,
    Comma,
}

/// The order of day, month and year in a date written in digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, EnumIter, EnumString, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

impl ReadOptions {
    pub fn format_of(&self, file_name: &str) -> Result<Format> {
        self.format.or_else(|| Format::of(file_name)).ok_or_else(|| {
            Error::Invalid(format!(
                "the name {file_name:?} does not say what the file holds; set format to csv, tsv, jsonl, parquet or xlsx"
            ))
        })
    }
}

impl Format {
    pub fn of(file_name: &str) -> Option<Self> {
        match file_name.rsplit_once('.')?.1.to_lowercase().as_str() {
            "txt" => Some(Self::Csv),
            "tab" => Some(Self::Tsv),
            "ndjson" | "json" => Some(Self::Jsonl),
            "xlsm" => Some(Self::Xlsx),
            extension => extension.parse().ok(),
        }
    }

    pub fn extension(self) -> &'static str {
        self.into()
    }
}
