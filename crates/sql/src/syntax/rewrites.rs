//! The respellings that take more than swapping one phrase for another. Each starts at token `at`.

use std::ops::Range;

use sqlparser::{
    parser::Parser,
    tokenizer::{Token, TokenWithSpan},
};

use super::look::{Look, depth_change, is_any, text_of, tokens_of, touches_previous};

/// What to put in place of the tokens from where a rule matched up to `end`.
pub struct Edit {
    pub end: usize,
    pub tokens: Vec<TokenWithSpan>,
}

impl Edit {
    pub fn until(end: usize) -> Self {
        Self { end, tokens: Vec::new() }
    }

    /// Adds new tokens, which take the position of the token at `at`.
    pub fn say(mut self, parser: &Parser, at: usize, phrase: &str) -> Self {
        let span = parser.token_at(at).span;
        self.tokens.extend(tokens_of(phrase).map(|token| TokenWithSpan { token, span }));
        self
    }

    fn keep(mut self, parser: &Parser, range: Range<usize>) -> Self {
        self.tokens.extend(range.map(|at| parser.token_at(at).clone()));
        self
    }

    /// Adds the names at these places, in brackets.
    fn list(self, parser: &Parser, at: usize, names: &[usize]) -> Self {
        let mut edit = self.say(parser, at, "(");
        for (i, &name) in names.iter().enumerate() {
            edit = edit.say(parser, at, if i == 0 { "" } else { "," }).keep(parser, name..name + 1);
        }
        edit.say(parser, at, ")")
    }
}

/// Where each item starts in the comma-separated group that opens at `open`.
pub fn item_starts(parser: &Parser, open: usize) -> Vec<usize> {
    let (mut starts, mut angles) = (vec![open + 1], 0_isize);
    let mut at = open + 1;
    while !matches!(parser.token_at(at).token, Token::RParen | Token::EOF) {
        match parser.token_at(at).token {
            // `MAP<STRING, INT>` holds a comma but is one type.
            Token::Lt if is_any(&parser.token_at(at - 1).token, "ARRAY|MAP|STRUCT|RANGE") => angles += 1,
            Token::Gt => angles = (angles - 1).max(0),
            Token::ShiftRight => angles = (angles - 2).max(0),
            Token::Comma if angles == 0 => starts.push(at + 1),
            _ => {}
        }
        at = parser.item_end(at);
    }
    starts.retain(|&start| matches!(parser.token_at(start).token, Token::Word(_) | Token::DoubleQuotedString(_)));
    starts
}

/// Teradata's `LOCKING ROW FOR ACCESS`.
pub fn locking(parser: &Parser, at: usize) -> Option<Edit> {
    (at..at + 8).find_map(|at| parser.phrase_end(at, "FOR|IN ACCESS|READ|WRITE|SHARE|EXCLUSIVE")).map(Edit::until)
}

/// Trino's `WITH FUNCTION ...` and `WITH SESSION ...`, neither of which can read a table.
pub fn query_preamble(parser: &Parser, at: usize) -> Option<Edit> {
    parser.phrase_end(at + 2, "AS|(").is_none().then(|| Edit::until(parser.find(at + 1, "SELECT|WITH|VALUES")))
}

/// `INSERT OVERWRITE DIRECTORY` writes no table.
pub fn directory(parser: &Parser, at: usize) -> Option<Edit> {
    parser.phrase_end(at + 3, "'|DIRECTORY|USING").and_then(|_| until_query(parser, at))
}

pub fn until_query(parser: &Parser, at: usize) -> Option<Edit> {
    Some(Edit::until(parser.find(at, "SELECT|VALUES")))
}

/// Snowflake's `IDENTIFIER('sales.orders')`. The parser takes a string for a name.
pub fn name_in_string(parser: &Parser, at: usize) -> Option<Edit> {
    Some(Edit::until(at + 4).keep(parser, at + 2..at + 3))
}

/// Exasol's skyline clause chooses rows, so its terms become one more condition.
pub fn preferring(parser: &Parser, at: usize) -> Option<Edit> {
    let end = parser.find(at, "GROUP|HAVING|QUALIFY|ORDER|LIMIT|UNION|MINUS|EXCEPT|INTERSECT|WITH|COMMENT");
    let mut edit = Edit::until(end).say(parser, at, if follows_condition(parser, at) { "AND (" } else { "WHERE (" });
    let mut next = at + 1;
    while next < end {
        let separator = ["PLUS", "PRIOR TO", "PARTITION BY"].iter().find_map(|phrase| parser.phrase_end(next, phrase));
        edit = match separator {
            Some(_) => edit.say(parser, next, ","),
            None if parser.phrase_end(next, "HIGH|LOW|INVERSE").is_some() => edit,
            None => edit.keep(parser, next..next + 1),
        };
        next = separator.unwrap_or(next + 1);
    }
    Some(edit.say(parser, at, ")"))
}

fn follows_condition(parser: &Parser, at: usize) -> bool {
    let mut depth = 0;
    let outside_brackets = (0..at).rev().map(|at| &parser.token_at(at).token).filter(|token| {
        depth += depth_change(token);
        depth >= 0
    });
    let mut clauses = outside_brackets.filter(|token| is_any(token, "FROM|WHERE|CONNECT|PREFERRING|("));
    clauses.find(|token| **token != Token::LParen).is_some_and(|clause| !is_any(clause, "FROM"))
}

/// Exasol's `script(a) EMITS (x INT, y INT)` names several columns.
pub fn emits(parser: &Parser, at: usize) -> Option<Edit> {
    Some(Edit::until(parser.item_end(at + 1)).say(parser, at, "AS").list(parser, at, &item_starts(parser, at + 1)))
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

/// Hive's `TRANSFORM (a, b) USING 'script' AS x, y`.
pub fn transform(parser: &Parser, at: usize) -> Option<Edit> {
    let (call_end, end) = (parser.item_end(at + 1), parser.find(at, "FROM"));
    let edit = Edit::until(end).keep(parser, at..call_end).say(parser, at, "AS");
    let alias = parser.find(call_end, "AS|FROM") + 1;
    Some(match parser.token_at(alias).token {
        _ if alias > end => edit.say(parser, at, "( key , value )"),
        Token::LParen => edit.list(parser, at, &item_starts(parser, alias)),
        _ => {
            let names: Vec<_> = (alias..end).filter(|&at| is_any(&parser.token_at(at - 1).token, "AS|,")).collect();
            edit.list(parser, at, &names)
        }
    })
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
