//! A result as programs get it: each row an object, and each number with all its digits.

use std::collections::HashMap;

use axum::response::Response;
use catchment_model::query::{Form, QueryResult, Report, ResultColumn, Rows, text_of_json};
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use crate::http::json::{self, Writer};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct QueryReply {
    pub columns: Vec<String>,
    /// The same columns, with their types.
    pub column_types: Vec<ResultColumn>,
    #[schema(value_type = Vec<Object>)]
    pub rows: Vec<Box<RawValue>>,
    /// There were more rows than the limit allows.
    pub truncated: bool,
    #[serde(flatten)]
    pub report: Report,
}

impl QueryReply {
    pub fn answer(result: QueryResult) -> Response {
        let rows = result.rows.values.len();
        json::answer(result, rows, write)
    }

    pub fn json(result: &QueryResult) -> Box<RawValue> {
        json::part(|json| write(json, result))
    }
}

impl TryFrom<QueryReply> for QueryResult {
    type Error = serde_json::Error;

    fn try_from(
        QueryReply { column_types: columns, rows, truncated, report, .. }: QueryReply,
    ) -> serde_json::Result<Self> {
        let row = |object: &RawValue| {
            let members: HashMap<String, &RawValue> = serde_json::from_str(object.get())?;
            Ok(Vec::from_iter(columns.iter().map(|column| text_of_json(members.get(&column.name)?.get()))))
        };
        let values = rows.iter().map(|object| row(object)).collect::<serde_json::Result<_>>()?;
        Ok(Self { rows: Rows { columns, values, truncated }, report })
    }
}

pub fn objects(rows: &Rows) -> impl Iterator<Item = Box<RawValue>> {
    let keys = keys(&rows.columns);
    rows.values.iter().map(move |row| json::part(|json| write_object(json, &keys, row)))
}

fn write(json: &mut Writer, QueryResult { rows: Rows { columns, values, truncated }, report }: &QueryResult) {
    let (keys, report) = (keys(columns), catchment_catalog::fault::to_json(report));
    json.raw(r#"{"columns":"#).value(&Vec::from_iter(columns.iter().map(|column| &column.name)));
    json.raw(r#","column_types":"#).value(columns);
    json.raw(r#","rows":"#).list(values.iter(), |json, row| write_object(json, &keys, row));
    json.raw(r#","truncated":"#).value(truncated).raw(",").raw(report.trim_start_matches('{'));
}

/// What goes before each column's value.
fn keys(columns: &[ResultColumn]) -> Vec<(String, Form)> {
    let key = |(place, column): (usize, &ResultColumn)| {
        (format!("{}{}:", if place > 0 { "," } else { "" }, json_escape_simd::escape(&column.name)), column.form)
    };
    columns.iter().enumerate().map(key).collect()
}

/// What JSON has no way to write, such as NaN, becomes text.
fn write_object(json: &mut Writer, keys: &[(String, Form)], row: Vec<Option<&str>>) {
    json.raw("{");
    for ((key, form), value) in keys.iter().zip(row) {
        match value {
            Some(text) if *form != Form::Text && serde_json::from_str::<IgnoredAny>(text).is_ok() => {
                json.raw(key).raw(text)
            }
            _ => json.raw(key).text_or_null(value),
        };
    }
    json.raw("}");
}
