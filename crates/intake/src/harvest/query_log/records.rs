//! The statements in an export of a warehouse's query history.

use catchment_model::{Error, Result};
use serde_json::{Map, Value};

/// The names that Snowflake, BigQuery and PostgreSQL give to each field.
const TEXT: [&str; 5] = ["query_text", "query", "sql", "message", "statement"];
const CATALOG: [&str; 6] = ["database_name", "project_id", "datname", "dbname", "database", "catalog"];
const SCHEMA: [&str; 3] = ["schema_name", "default_dataset", "schema"];
const SESSION: [&str; 1] = ["session_id"];
const START: [&str; 4] = ["start_time", "creation_time", "timestamp", "log_time"];
const STATUS: [&str; 3] = ["execution_status", "status", "error_severity"];
const ERROR: [&str; 3] = ["error_code", "error_message", "error_result"];

type Fields = Map<String, Value>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record {
    pub catalog: Option<String>,
    pub schema: Option<String>,
    pub session: Option<String>,
    pub started: Option<String>,
    pub sql: String,
    /// Where BigQuery stored the result of a query.
    pub destination: Option<Vec<String>>,
}

/// The statements that succeeded, and what was wrong with the first record that could not be read.
pub fn read(path: &str, text: &str) -> Result<(Vec<Record>, Option<String>)> {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let rows: Vec<Result<Fields, String>> = match text.chars().next() {
        None => Vec::new(),
        Some('[') => {
            let all: Vec<Fields> =
                serde_json::from_str(text).map_err(|cause| Error::Invalid(format!("{path}: {cause}")))?;
            all.into_iter().map(Ok).collect()
        }
        Some('{') => {
            let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
            lines
                .map(|(number, line)| {
                    serde_json::from_str(line).map_err(|_| format!("line {number} is not a JSON object"))
                })
                .collect()
        }
        Some(_) => delimited(text).ok_or_else(|| no_statements(path))?,
    };
    let (mut records, mut fault, mut has_text) = (Vec::new(), None, rows.is_empty());
    for row in rows {
        match row {
            Ok(fields) => {
                let fields: Fields = fields.into_iter().map(|(name, value)| (field_name(&name), value)).collect();
                has_text |= TEXT.iter().any(|name| fields.contains_key(*name));
                records.extend(record(&fields));
            }
            Err(cause) => drop(fault.get_or_insert(cause)),
        }
    }
    if has_text { Ok((records, fault)) } else { Err(no_statements(path)) }
}

fn no_statements(path: &str) -> Error {
    Error::Invalid(format!("{path}: no column holds the statements; its heading must be one of {}", TEXT.join(", ")))
}

fn field_name(heading: &str) -> String {
    heading.trim().to_lowercase().replace(' ', "_")
}

/// The delimiter is the one that gives a heading for the statements.
fn delimited(text: &str) -> Option<Vec<Result<Fields, String>>> {
    b",;\t".iter().find_map(|&delimiter| {
        let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).from_reader(text.as_bytes());
        let headings = reader.headers().ok()?.clone();
        headings.iter().find(|heading| TEXT.contains(&&*field_name(heading)))?;
        let fields =
            |row: csv::StringRecord| headings.iter().map(String::from).zip(row.iter().map(Value::from)).collect();
        Some(reader.records().map(|row| row.map(fields).map_err(|cause| cause.to_string())).collect())
    })
}

fn record(fields: &Fields) -> Option<Record> {
    let field = |names: &[&str]| names.iter().find_map(|name| plain(fields.get(*name)?));
    let is_failure = |status: String| {
        ["fail", "incident", "error", "fatal", "cancel"].iter().any(|word| status.to_lowercase().contains(word))
    };
    if field(&STATUS).is_some_and(is_failure) || field(&ERROR).is_some() {
        return None;
    }
    let sql =
        field(&TEXT[..3]).or_else(|| logged_statement(&field(&["message"])?)).or_else(|| field(&["statement"]))?;
    let (catalog, schema, session, started) = (field(&CATALOG), field(&SCHEMA), field(&SESSION), field(&START));
    // Only a time that starts with its year sorts as text. Otherwise the order of the file is the better guide.
    let started = started.filter(|time| time.bytes().take(4).all(|byte| byte.is_ascii_digit()));
    Some(Record { catalog, schema, session, started, sql, destination: destination(fields) })
}

fn plain(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Null => return None,
        Value::Object(inner) if inner.values().all(Value::is_null) => return None,
        Value::Object(inner) if inner.contains_key("dataset_id") => return plain(&inner["dataset_id"]),
        other => other.to_string(),
    };
    Some(text).filter(|text| !["", "null", "NULL", "\\N"].contains(&text.trim()))
}

/// PostgreSQL logs `statement: …` or `execute <name>: …`, perhaps after a duration.
fn logged_statement(message: &str) -> Option<String> {
    let message = message
        .strip_prefix("duration: ")
        .and_then(|rest| rest.split_once(" ms"))
        .map_or(message, |(_, rest)| rest.trim_start());
    let (label, sql) = message.split_once(": ")?;
    (label == "statement" || label.starts_with("execute ")).then(|| sql.to_owned())
}

/// The results of plain queries go to datasets whose names start with an underscore.
fn destination(fields: &Fields) -> Option<Vec<String>> {
    let part = |name: &str| {
        let nested = fields.get("destination_table").and_then(|table| table.get(name));
        plain(nested.or_else(|| fields.get(&format!("destination_table.{name}")))?)
    };
    Some(vec![part("project_id")?, part("dataset_id")?, part("table_id")?]).filter(|name| !name[1].starts_with('_'))
}
