//! Respellings of what stands in `FROM`. Each starts at token `at`.

use sqlparser::{
    parser::Parser,
    tokenizer::{Token, TokenWithSpan},
};

use super::edit::Edit;
use crate::syntax::look::{Look, item_starts, text_of, touches_previous};

/// Snowflake's `IDENTIFIER('sales.orders')`. The parser takes a string for a name.
pub fn name_in_string(parser: &Parser, at: usize) -> Option<Edit> {
    Some(Edit::until(at + 4).keep(parser, at + 2..at + 3))
}

/// Snowflake's `SEMANTIC_VIEW(v METRICS ...)` gives columns of `v`, and any expressions that it names.
pub fn semantic_view(parser: &Parser, at: usize) -> Option<Edit> {
    let name = at + 2..parser.find(at + 2, "METRICS|DIMENSIONS|FACTS|WHERE");
    let (mut edit, mut separator) = (Edit::until(parser.item_end(at + 1)).say(parser, at, "( SELECT *"), name.end);
    while parser.phrase_end(separator, ",|METRICS|DIMENSIONS|FACTS").is_some() {
        let item = separator + 1..parser.find(separator + 1, ",|METRICS|DIMENSIONS|FACTS|WHERE");
        separator = item.end;
        if parser.phrase_end(item.end - 2, "AS").is_some() {
            edit = edit.say(parser, at, ",").keep(parser, item);
        }
    }
    Some(edit.say(parser, at, "FROM").keep(parser, name).say(parser, at, ")"))
}

/// Exasol's `(IMPORT INTO (x INT) FROM JDBC ...)` is a table function.
pub fn import(parser: &Parser, at: usize) -> Option<Edit> {
    let edit = Edit::until(parser.find(at, ")")).say(parser, at, "SELECT * FROM IMPORT ( )");
    Some(match parser.phrase_end(at, "IMPORT INTO (") {
        Some(_) => edit.say(parser, at, "AS IMPORTED").list(parser, at, &item_starts(parser, at + 2)),
        None => edit,
    })
}

/// Every column of `JSON_TABLE(doc, path COLUMNS (...))` comes from the document, whatever its clauses say.
pub fn json_table(parser: &Parser, at: usize) -> Option<Edit> {
    let document = at + 2..parser.find(at + 2, ",|FORMAT|COLUMNS");
    let (mut names, mut lists) = (Vec::new(), vec![document.end]);
    while let Some(from) = lists.pop() {
        let Some(first) = parser.phrase_end(parser.find(from, "COLUMNS ("), "COLUMNS (") else { continue };
        for start in item_starts(parser, first - 1) {
            if parser.phrase_end(start, "NESTED PATH|'").is_some() { lists.push(start) } else { names.push(start) }
        }
    }
    names.sort_unstable();
    let edit = Edit::until(parser.item_end(at + 1)).say(parser, at, "LATERAL ( SELECT JSON_TABLE (");
    Some(edit.keep(parser, document).say(parser, at, ") AS").list(parser, at, &names).say(parser, at, ")"))
}

/// BigQuery's `my-project.sales.events_*`, which needs no quotes where a table is expected.
pub fn hyphenated_name(parser: &Parser, at: usize) -> Option<Edit> {
    let is_part = |at| match &parser.token_at(at).token {
        Token::Word(word) => word.quote_style.is_none(),
        token => matches!(token, Token::Number(..) | Token::Minus | Token::Period | Token::Mul),
    };
    let end = (at + 1..).find(|&at| !is_part(at) || !touches_previous(parser, at))?;
    let name = text_of(parser, at..end);
    let (project, rest) = name.split_once('.')?;
    // After a comma this could as well be a subtraction.
    let is_table = rest.contains('.') || parser.token_at(at - 1).token != Token::Comma;
    let needs_quotes = project.contains('-') || name.ends_with("_*");
    let token = TokenWithSpan { token: Token::make_word(&name, Some('`')), span: parser.token_at(at).span };
    (is_table && needs_quotes && !name.ends_with('.')).then(|| Edit { end, tokens: vec![token] })
}

/// Hive's `LATERAL VIEW explode(items) i AS item` is a lateral join.
pub fn lateral_view(parser: &Parser, at: usize) -> Option<Edit> {
    let function = parser.phrase_end(at + 2, "OUTER").unwrap_or(at + 2);
    let alias = parser.phrase_end(function, "_ (..)").or(parser.phrase_end(function, "_ . _ (..)"))?;
    let is_name = |at| {
        let clauses = "AS|WHERE|LATERAL|GROUP|ORDER|LIMIT|JOIN|LEFT|INNER|CROSS|UNION|INSERT|SELECT";
        matches!(parser.token_at(at).token, Token::Word(_)) && parser.phrase_end(at, clauses).is_none()
    };
    let after_alias = alias + usize::from(is_name(alias));
    let first = parser.phrase_end(after_alias, "AS").unwrap_or(after_alias);
    let next = |&name: &usize| parser.phrase_end(name + 1, ",");
    let names: Vec<_> = std::iter::successors(Some(first), next).take_while(|&at| is_name(at)).collect();
    let edit = Edit::until(names.last().map_or(after_alias, |last| last + 1)).say(parser, at, "CROSS JOIN LATERAL");
    let edit = edit.keep(parser, function..alias).say(parser, at, if is_name(alias) { "AS" } else { "AS exploded" });
    let edit = edit.keep(parser, alias..after_alias);
    Some(if names.is_empty() { edit } else { edit.list(parser, at, &names) })
}

/// BigQuery's `TABLE sales.orders` or `MODEL sales.churn` as an argument.
pub fn table_argument(parser: &Parser, at: usize) -> Option<Edit> {
    matches!(parser.token_at(at + 1).token, Token::Word(_)).then_some(())?;
    let end = parser.find(at, ",");
    let is_name = (at + 2..end).step_by(2).all(|at| parser.phrase_end(at, ".").is_some());
    is_name.then(|| Edit::until(end).say(parser, at, "( SELECT * FROM").keep(parser, at + 1..end).say(parser, at, ")"))
}

/// Exasol's `VALUES BETWEEN 1 AND 9 WITH STEP 2`.
pub fn value_range(parser: &Parser, at: usize) -> Option<Edit> {
    let end = parser.phrase_end(at, "VALUES BETWEEN _ AND _")?;
    let end = parser.phrase_end(end, "WITH STEP _").unwrap_or(end);
    Some(Edit::until(end).say(parser, at, "( SELECT NULL AS RANGE_VALUE )"))
}
