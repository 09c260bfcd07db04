//! Puts values in the place of `$1`, `?` and `:name`, as literals that mean the same on every connection.

use std::{collections::HashMap, ops::Range};

use catchment_model::{Error, Result};
use serde::Deserialize;
use serde_json::value::RawValue;
use sqlparser::tokenizer::Token;

use super::statement::{Lexeme, check_size};

/// As in `(a, b) IN ((1, 2), (3, 4))`.
const LIST_DEPTH: usize = 2;

pub fn bind(sql: &str, tokens: &[Lexeme], params: &RawValue) -> Result<String> {
    let uses = match params.get().as_bytes()[0] {
        b'[' => by_position(sql, tokens, &parse::<Vec<_>>(params)?)?,
        b'{' => {
            let values = parse(params)?;
            tokens.windows(2).filter_map(|pair| by_name(pair, &values)).collect()
        }
        _ => return Err(Error::Invalid("params: give a list or an object".into())),
    };
    let (mut bound, mut copied) = (String::new(), 0);
    for (place, value) in uses {
        // The spaces keep a literal from becoming part of its neighbour, as in E'…' or --1.
        bound.extend([&sql[copied..place.start], " ", &literal(value, 0)?, " "]);
        copied = place.end;
        check_size(&bound)?;
    }
    Ok(bound + &sql[copied..])
}

type Use<'a> = (Range<usize>, &'a RawValue);

fn by_position<'a>(sql: &str, tokens: &[Lexeme], values: &[&'a RawValue]) -> Result<Vec<Use<'a>>> {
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
        Some(&value) => Ok((place, value)),
        None => Err(Error::Invalid(format!("params: there is no value for parameter {number}"))),
    };
    marks.into_iter().map(with_value).collect()
}

fn by_name<'a>(pair: &[Lexeme], values: &HashMap<String, &'a RawValue>) -> Option<Use<'a>> {
    let [(Token::Colon, colon), (Token::Word(name), word)] = pair else { return None };
    Some((colon.start..word.end, *values.get(&name.value).filter(|_| colon.end == word.start)?))
}

/// `depth` is how many lists it is within.
fn literal(value: &RawValue, depth: usize) -> Result<String> {
    let json = value.get();
    Ok(match json.as_bytes()[0] {
        b'"' => text_literal(&parse::<String>(value)?),
        b'-' => format!("({json})"),
        b'[' if depth < LIST_DEPTH => {
            let items = parse::<Vec<&RawValue>>(value)?.into_iter().map(|item| literal(item, depth + 1));
            let items = items.collect::<Result<Vec<_>>>()?;
            // No literal is right for both IN and NOT IN.
            if items.is_empty() {
                return Err(Error::Invalid("params: a list must not be empty".into()));
            }
            format!("({})", items.join(", "))
        }
        b'[' | b'{' => {
            let kinds = "text, a number, a boolean, null, or a list of those or of such lists";
            return Err(Error::Invalid(format!("params: a value is {kinds}")));
        }
        _ => json.to_owned(),
    })
}

fn parse<'a, T: Deserialize<'a>>(json: &'a RawValue) -> Result<T> {
    serde_json::from_str(json.get()).map_err(|cause| Error::Invalid(format!("params: {cause}")))
}

pub fn text_literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
