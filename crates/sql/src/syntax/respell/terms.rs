//! Respellings inside expressions and select lists. Each starts at token `at`.

use sqlparser::{parser::Parser, tokenizer::Token};

use super::edit::Edit;
use crate::syntax::look::{Look, text_of, touches_previous};

/// `${day}` and `{{ params.day }}`, which a tool fills in. With whatever touches them they become one name.
pub fn template(parser: &Parser, at: usize) -> Option<Edit> {
    let brace = parser.phrase_end(at, "${").unwrap_or(at);
    parser.phrase_end(brace, "{")?;
    let mut end = parser.item_end(brace);
    end += usize::from(matches!(parser.token_at(end).token, Token::Word(_)) && touches_previous(parser, end));
    Some(Edit::until(end).add(parser, at, Token::make_word(&text_of(parser, at..end), None)))
}

/// A driver's `?`, `%s` or `%(name)s`.
pub fn driver_parameter(parser: &Parser, at: usize) -> Option<Edit> {
    let end = ["?", "% s", "% ( _ ) s"].iter().find_map(|phrase| parser.phrase_end(at, phrase))?;
    Some(Edit::until(end).add(parser, at, Token::Placeholder(text_of(parser, at..end))))
}

/// `TRIM(LEADING FROM a)` trims spaces.
pub fn trim_spaces(parser: &Parser, at: usize) -> Option<Edit> {
    Some(Edit::until(at + 1).keep(parser, at..at + 1).add(parser, at, Token::SingleQuotedString(" ".into())))
}

/// T-SQL's `SET a += 1`.
pub fn compound_assignment(parser: &Parser, at: usize) -> Option<Edit> {
    let column = if parser.phrase_end(at.checked_sub(2)?, ".").is_some() { at.checked_sub(3)? } else { at - 1 };
    Some(Edit::until(at + 2).say(parser, at, "=").keep(parser, column..at + 1))
}

/// T-SQL's `SELECT 'label' = a`.
pub fn string_alias(parser: &Parser, at: usize) -> Option<Edit> {
    let Token::SingleQuotedString(label) = &parser.token_at(at).token else { return None };
    Some(Edit::until(at + 1).add(parser, at, Token::make_word(label, Some('['))))
}

/// DuckDB's `SELECT total: a + b`. The same tokens in a struct literal are left alone.
pub fn prefix_alias(parser: &Parser, at: usize) -> Option<Edit> {
    let end = parser.find(at + 2, ",|FROM|WHERE|UNION|}|]");
    let is_in_braces = || parser.phrase_end(parser.find(end, "FROM|}|]"), "}|]").is_some();
    let is_name = matches!(parser.token_at(at).token, Token::Word(_));
    (is_name && !is_in_braces())
        .then(|| Edit::until(end).keep(parser, at + 2..end).say(parser, at, "AS").keep(parser, at..at + 1))
}

/// MySQL's `VALUES(a)` after `ON DUPLICATE KEY UPDATE`.
pub fn refused_value(parser: &Parser, at: usize) -> Option<Edit> {
    let is_name = matches!(parser.token_at(at + 2).token, Token::Word(_));
    is_name.then(|| Edit::until(at + 4).say(parser, at, "excluded .").keep(parser, at + 2..at + 3))
}

/// BigQuery's `ARRAY<INT64>[1, 2]`.
pub fn typed_array(parser: &Parser, at: usize) -> Option<Edit> {
    let is_type =
        |token: &Token| matches!(token, Token::Word(_) | Token::Lt | Token::Gt | Token::ShiftRight | Token::Comma);
    let end = (at..at + 256).find(|&at| !is_type(&parser.token_at(at).token))?;
    let is_closed = matches!(parser.token_at(end - 1).token, Token::Gt | Token::ShiftRight);
    (is_closed && parser.token_at(end).token == Token::LBracket).then(|| Edit::until(end))
}
