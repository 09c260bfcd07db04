//! Puts values in the place of `$1`, `?` and `:name`, as literals that mean the same on every connection.

use std::ops::Range;

use catchment_model::{Error, Result};
use serde_json::Value;
use sqlparser::tokenizer::Token;

use super::statement::{Lexeme, check_size};

pub fn bind(sql: &str, tokens: &[Lexeme], params: &Value) -> Result<String> {
    let uses = match params {
        Value::Array(values) => by_position(sql, tokens, values)?,
        Value::Object(values) => tokens.windows(2).filter_map(|pair| by_name(pair, values)).collect(),
        _ => return Err(Error::Invalid("params: give a list or an object".into())),
    };
    let (mut bound, mut copied) = (String::new(), 0);
    for (place, value) in uses {
        // The spaces keep a literal from becoming part of its neighbour, as in E'…' or --1.
        bound.extend([&sql[copied..place.start], " ", &literal(value)?, " "]);
        copied = place.end;
        check_size(&bound)?;
    }
    Ok(bound + &sql[copied..])
}

type Use<'a> = (Range<usize>, &'a Value);

fn by_position<'a>(sql: &str, tokens: &[Lexeme], values: &'a [Value]) -> Result<Vec<Use<'a>>> {
    let number = |place: &Range<usize>| sql[place.clone()].strip_prefix('$')?.parse::<usize>().ok();
    let places = || tokens.iter().map(|(_, place)| place.clone());
    let mut marks: Vec<_> = places().filter_map(|place| Some((number(&place)?, place))).collect();
    // Beside numbered parameters, and without any values, a question mark is PostgreSQL's operator.
    if marks.is_empty() && !values.is_empty() {
        // PostgreSQL would read the `=?` of `id=?` as one operator.
        let questions = places().filter(|place| sql[place.clone()].ends_with('?'));
        marks = (1..).zip(questions.map(|place| place.end - 1..place.end)).collect();
    }
    let with_value = |(number, place): (usize, _)| match values.get(number.wrapping_sub(1)) {
        Some(value) => Ok((place, value)),
        None => Err(Error::Invalid(format!("params: there is no value for parameter {number}"))),
    };
    marks.into_iter().map(with_value).collect()
}

fn by_name<'a>(pair: &[Lexeme], values: &'a serde_json::Map<String, Value>) -> Option<Use<'a>> {
    let [(Token::Colon, colon), (Token::Word(name), word)] = pair else { return None };
    Some((colon.start..word.end, values.get(&name.value).filter(|_| colon.end == word.start)?))
}

fn literal(value: &Value) -> Result<String> {
    Ok(match value {
        Value::String(text) => text_literal(text),
        Value::Number(number) if number.to_string().starts_with('-') => format!("({number})"),
        Value::Null | Value::Bool(_) | Value::Number(_) => value.to_string(),
        // No literal is right for both IN and NOT IN.
        Value::Array(values) if values.is_empty() => {
            return Err(Error::Invalid("params: a list must not be empty".into()));
        }
        Value::Array(values) => format!("({})", values.iter().map(literal).collect::<Result<Vec<_>>>()?.join(", ")),
        Value::Object(_) => {
            return Err(Error::Invalid("params: a value is text, a number, a boolean, null or a list".into()));
        }
    })
}

pub fn text_literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
