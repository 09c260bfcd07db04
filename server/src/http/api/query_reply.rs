//! A result as programs get it: each row an object, and each number with all its digits.

use std::collections::HashMap;

use catchment_model::query::{Form, QueryResult, Report, ResultColumn, Rows, text_of_json};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use utoipa::ToSchema;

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

impl From<QueryResult> for QueryReply {
    fn from(QueryResult { rows: Rows { columns, values, truncated }, report }: QueryResult) -> Self {
        let rows = objects(&columns, values);
        let names = columns.iter().map(|column| column.name.clone()).collect();
        Self { columns: names, column_types: columns, rows, truncated, report }
    }
}

impl TryFrom<QueryReply> for QueryResult {
    type Error = serde_json::Error;

    fn try_from(
        QueryReply { column_types: columns, rows, truncated, report, .. }: QueryReply,
    ) -> serde_json::Result<Self> {
        let row = |object: &RawValue| {
            let members: HashMap<String, &RawValue> = serde_json::from_str(object.get())?;
            Ok(columns.iter().map(|column| text_of_json(members.get(&column.name)?.get())).collect())
        };
        let values = rows.iter().map(|object| row(object)).collect::<serde_json::Result<_>>()?;
        Ok(Self { rows: Rows { columns, values, truncated }, report })
    }
}

struct Object<'a>(&'a [ResultColumn], Vec<Option<String>>);

#[derive(Serialize)]
#[serde(untagged)]
enum Typed<'a> {
    Json(&'a RawValue),
    Text(&'a str),
}

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let members = self.0.iter().zip(&self.1);
        serializer.collect_map(
            members.map(|(column, value)| (&column.name, value.as_ref().map(|text| typed(text, column.form)))),
        )
    }
}

pub fn objects(columns: &[ResultColumn], values: Vec<Vec<Option<String>>>) -> Vec<Box<RawValue>> {
    values.into_iter().map(|row| to_raw_value(&Object(columns, row)).expect("every value is JSON")).collect()
}

/// What JSON has no way to write, such as NaN, becomes text.
fn typed(text: &str, form: Form) -> Typed<'_> {
    let as_it_is = Some(text).filter(|_| form != Form::Text).and_then(|json| serde_json::from_str(json).ok());
    as_it_is.map_or(Typed::Text(text), Typed::Json)
}
