//! Cuts a script into runs of tokens at its semicolons, by each dialect's own rules for quotes and comments.

use std::fmt::Write;

use catchment_model::{
    limits,
    sql::{Diagnostic, DiagnosticKind, Dialect},
};
use sqlparser::{
    dialect as native,
    keywords::Keyword,
    tokenizer::{Location, Span, Token, TokenWithSpan, Tokenizer},
};

use super::{grammar::Grammar, look::is_any};
use crate::problem;

/// The tokens between two semicolons, or why they could not be read.
pub type Run = Result<Vec<TokenWithSpan>, Diagnostic>;

pub fn runs(sql: &str, dialect: Dialect) -> Vec<Run> {
    let mut lexer = Lexer { dialect, runs: Vec::new(), current: Vec::new(), errors: 0, in_body: false };
    lexer.read(sql.trim_start_matches('\u{feff}'), Location::new(1, 1));
    lexer.runs
}

/// The same for any two texts that differ only in layout, comments and the case of keywords.
pub fn essence(sql: &str, dialect: Dialect) -> String {
    let Ok(mut tokens) = Tokenizer::new(&*lexicon(dialect), sql).tokenize() else { return sql.to_owned() };
    tokens.retain(|token| !matches!(token, Token::Whitespace(_)));
    while tokens.pop_if(|token| *token == Token::SemiColon).is_some() {}
    let mut essence = String::with_capacity(sql.len());
    for token in tokens {
        let _ = match token {
            Token::Word(word) if word.keyword != Keyword::NoKeyword => {
                write!(essence, "{}\0", word.value.to_uppercase())
            }
            other => write!(essence, "{other}\0"),
        };
    }
    essence
}

struct Lexer {
    dialect: Dialect,
    runs: Vec<Run>,
    current: Vec<TokenWithSpan>,
    errors: usize,
    in_body: bool,
}

impl Lexer {
    /// Reads `text`, which starts at `origin` in the script. After an error it goes on from the next semicolon.
    fn read(&mut self, mut text: &str, mut origin: Location) {
        loop {
            let mut tokens = Vec::with_capacity(text.len().min(1 << 14));
            let outcome = Tokenizer::new(&*lexicon(self.dialect), text).tokenize_with_location_into_buf(&mut tokens);
            let reached = tokens.last().map_or(Location::new(1, 1), |token| token.span.end);
            tokens.retain(|token| !matches!(token.token, Token::Whitespace(_)));
            self.current.reserve(tokens.len().min(1 << 12));
            for TokenWithSpan { token, span } in tokens {
                self.push(token, Span::new(shift(span.start, origin), shift(span.end, origin)));
            }
            let Err(error) = outcome else { return self.end_run() };
            self.current.clear();
            self.errors += 1;
            let at = shift(reached, origin);
            self.runs.push(Err(problem(DiagnosticKind::Syntax, at, error.message)));
            if self.errors >= limits::SQL_LEXICAL_ERRORS {
                let message = format!("the rest was not read: the limit is {} unclosed quotes", self.errors);
                return self.runs.push(Err(problem(DiagnosticKind::Limit, at, message)));
            }
            let Some((offset, next)) = after_semicolon(text, reached) else { return };
            (text, origin) = (&text[offset..], shift(next, origin));
        }
    }

    fn push(&mut self, token: Token, span: Span) {
        match token {
            Token::SemiColon => self.end_run(),
            Token::DollarQuotedString(body) if self.awaits_body() => {
                let opening = body.tag.map_or(0, |tag| tag.chars().count()) as u64 + 2;
                self.end_run();
                self.read_body(&body.value, span.start, opening);
            }
            Token::SingleQuotedString(query)
                if !self.in_body && self.current.len() == 2 && is_any(&self.current[0].token, "UNLOAD") =>
            {
                let head = std::mem::take(&mut self.current);
                self.read_body(&query, span.start, 1);
                self.current = head;
            }
            token => self.current.push(TokenWithSpan { token, span }),
        }
    }

    /// Reads SQL that stands in a string, whose opening quote is so many characters wide.
    fn read_body(&mut self, sql: &str, start: Location, opening: u64) {
        self.in_body = true;
        self.read(sql, Location::new(start.line, start.column + opening));
        self.in_body = false;
    }

    /// Whether a dollar-quoted string here is the SQL of a procedure or an anonymous block.
    fn awaits_body(&self) -> bool {
        let among_first = |count, words| self.current.iter().take(count).any(|first| is_any(&first.token, words));
        let is_introduced = self.current.last().is_some_and(|last| is_any(&last.token, "AS|DO|IMMEDIATE"));
        let is_foreign =
            || self.current.iter().rev().take(64).any(|word| is_any(&word.token, "JAVASCRIPT|PYTHON|JAVA|SCALA"));
        !self.in_body && is_introduced && (among_first(1, "DO|EXECUTE") || among_first(4, "PROCEDURE")) && !is_foreign()
    }

    fn end_run(&mut self) {
        if !self.current.is_empty() {
            self.current.shrink_to_fit();
            self.runs.push(Ok(std::mem::take(&mut self.current)));
        }
    }
}

fn lexicon(dialect: Dialect) -> Box<dyn native::Dialect> {
    match dialect {
        Dialect::BigQuery => Box::new(native::BigQueryDialect),
        Dialect::ClickHouse => Box::new(native::ClickHouseDialect {}),
        Dialect::MySql => Box::new(native::MySqlDialect {}),
        Dialect::Redshift => Box::new(native::RedshiftSqlDialect {}),
        Dialect::Snowflake => Box::new(native::SnowflakeDialect),
        Dialect::Sqlite => Box::new(native::SQLiteDialect {}),
        Dialect::TSql => Box::new(native::MsSqlDialect {}),
        _ => Box::new(Grammar::new(dialect, 0)),
    }
}

/// A place in a piece of text that itself starts at `origin`.
fn shift(place: Location, origin: Location) -> Location {
    let column = if place.line == 1 { place.column + origin.column - 1 } else { place.column };
    Location::new(place.line + origin.line - 1, column)
}

/// The byte offset and place just past the first semicolon at or after `from`.
fn after_semicolon(text: &str, from: Location) -> Option<(usize, Location)> {
    let mut place = Location::new(1, 1);
    text.char_indices().find_map(|(offset, character)| {
        let is_end = character == ';' && place >= from;
        place = match character {
            '\n' => Location::new(place.line + 1, 1),
            _ => Location::new(place.line, place.column + 1),
        };
        is_end.then_some((offset + 1, place))
    })
}
