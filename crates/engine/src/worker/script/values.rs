//! Between a result's values, Rhai's and JSON's.

use catchment_model::query::{Form, ResultColumn, Rows};
use rhai::{Array, Dynamic, Map};
use serde_json::Value;

use super::Outcome;

/// A float holds any decimal of this many digits.
const FLOAT_DIGITS: usize = 15;

/// A map for each row.
pub fn from_rows(Rows { columns, values, .. }: Rows) -> Array {
    let row = |row: Vec<Option<&str>>| {
        let cells = columns.iter().zip(row);
        Dynamic::from_map(Map::from_iter(cells.map(|(column, text)| {
            (
                column.name.as_str().into(),
                text.map_or(Dynamic::UNIT, |text| value(text.to_owned(), column.form, is_float(column))),
            )
        })))
    };
    values.iter().map(row).collect()
}

pub fn is_float(column: &ResultColumn) -> bool {
    ["float", "double", "real"].iter().any(|name| column.data_type.to_lowercase().contains(name))
}

/// A number that Rhai could hold only by rounding it stays text.
fn value(text: String, form: Form, is_float: bool) -> Dynamic {
    let digits = || text.replace(['-', '.'], "").trim_matches('0').len();
    let typed = match form {
        Form::Text => None,
        Form::Boolean => text.parse().ok().map(Dynamic::from_bool),
        Form::Number => {
            let float = || text.parse().ok().filter(|_| is_float || text.contains('.') && digits() <= FLOAT_DIGITS);
            text.parse().ok().filter(|_| !is_float).map(Dynamic::from_int).or_else(|| float().map(Dynamic::from_float))
        }
        Form::Json => serde_json::from_str::<Value>(&text).ok().and_then(|json| rhai::serde::to_dynamic(json).ok()),
    };
    typed.unwrap_or_else(|| text.into())
}

pub fn to_json(value: &Dynamic) -> Outcome<Value> {
    rhai::serde::from_dynamic(value)
}

pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}
