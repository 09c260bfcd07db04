//! Gives an export's columns their types, for Parquet.

use std::sync::Arc;

use catchment_model::query::{Form, ResultColumn};
use datafusion::arrow::{
    array::{ArrayRef, AsArray, BooleanArray, Float64Array, Int64Array, StringArray},
    compute::cast,
    datatypes::{DataType, TimeUnit},
};
use serde_json::Value;

use super::values::{is_float, text};

/// Of the type that a query gave the column, if that still holds every value. Otherwise of the narrowest that does.
pub fn array<'a>(values: impl Iterator<Item = &'a Value> + Clone, queried: Option<&ResultColumn>) -> ArrayRef {
    let texts = StringArray::from_iter(values.clone().map(text));
    let is_of_form = |column: &&ResultColumn| {
        values.clone().all(|value| value.is_null() || column.form != Form::Text || value.is_string())
    };
    if let Some(typed) = queried.filter(is_of_form).and_then(data_type).and_then(|to| exactly(&texts, &to)) {
        return typed;
    }
    let are = |test: fn(&Value) -> bool| {
        values.clone().any(test) && values.clone().all(|value| value.is_null() || test(value))
    };
    if are(Value::is_i64) {
        Arc::new(Int64Array::from_iter(values.map(Value::as_i64)))
    } else if are(Value::is_number) {
        Arc::new(Float64Array::from_iter(values.map(Value::as_f64)))
    } else if are(Value::is_boolean) {
        Arc::new(BooleanArray::from_iter(values.map(Value::as_bool)))
    } else {
        Arc::new(texts)
    }
}

fn data_type(column: &ResultColumn) -> Option<DataType> {
    let name = column.data_type.to_lowercase();
    let (base, size) = name.split_once('(').unwrap_or((&name, ""));
    Some(match (column.form, base) {
        (Form::Boolean, _) => DataType::Boolean,
        (Form::Number, "decimal" | "numeric") => {
            let (precision, scale) = size.trim_end_matches(')').split_once(',')?;
            DataType::Decimal128(precision.parse().ok()?, scale.trim().parse().ok().filter(|&scale| scale >= 0)?)
        }
        (Form::Number, _) if is_float(column) => DataType::Float64,
        (Form::Number, _) => DataType::Int64,
        (Form::Text, "date") => DataType::Date32,
        (Form::Text, "timestamp") if !name.contains("zone") => DataType::Timestamp(TimeUnit::Microsecond, None),
        _ => return None,
    })
}

/// None unless every value comes back as it was.
fn exactly(texts: &StringArray, to: &DataType) -> Option<ArrayRef> {
    let typed = cast(texts, to).ok()?;
    let back = cast(&typed, &DataType::Utf8).ok()?;
    let plain = |text: &str| {
        let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text };
        text.replace(' ', "T")
    };
    let is_kept = |(was, is): (Option<&str>, Option<&str>)| was.map(plain) == is.map(plain);
    texts.iter().zip(back.as_string::<i32>()).all(is_kept).then_some(typed)
}
