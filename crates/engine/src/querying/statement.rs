//! The text of a call, as far as it can be understood without parsing it.

use std::ops::Range;

use catchment_model::{Error, Result, limits::STATEMENT_BYTES, query::Params, sql::Dialect};
use sqlparser::{
    dialect::{GenericDialect, PostgreSqlDialect},
    tokenizer::{Location, Token, Tokenizer},
};

use super::parameters;

const READING: &[&str] = &["select", "with", "values", "table", "from", "show", "describe", "desc"];
const WRITING: &[&str] =
    &["insert", "update", "delete", "merge", "create", "drop", "alter", "execute", "refresh", "declare"];

/// One statement, with its parameters in place and no semicolon.
pub struct Statement {
    pub text: String,
    pub dialect: Dialect,
    /// Without spaces and comments.
    pub tokens: Vec<Lexeme>,
}

/// A token and its place in the text.
pub type Lexeme = (Token, Range<usize>);

impl Statement {
    pub fn read(sql: &str, params: Option<Params>, dialect: Dialect) -> Result<Self> {
        let mut text = match params {
            Some(Params(params)) => parameters::bind(sql, &lex(sql, dialect)?, &params)?,
            None => sql.to_owned(),
        };
        let mut tokens = lex(&text, dialect)?;
        while let Some((_, place)) = tokens.pop_if(|(token, _)| *token == Token::SemiColon) {
            text.truncate(place.start);
        }
        if tokens.is_empty() {
            return Err(Error::Invalid("sql: there is no statement".into()));
        }
        if tokens.iter().any(|(token, _)| *token == Token::SemiColon) {
            return Err(Error::Invalid("sql: a call runs one statement, and this is several".into()));
        }
        Ok(Self { text, dialect, tokens })
    }

    /// The words that are not in quotes, in lower case, each with where it starts.
    pub fn words(&self) -> impl Iterator<Item = (String, usize)> {
        self.tokens.iter().filter_map(|(token, place)| match token {
            Token::Word(word) if word.quote_style.is_none() => Some((word.value.to_lowercase(), place.start)),
            _ => None,
        })
    }

    /// Its first word.
    pub fn verb(&self) -> String {
        self.words().next().unwrap_or_default().0
    }

    /// The verb of the statement itself or of the one that it explains, and the text from there on.
    pub fn subject(&self) -> (String, &str) {
        let is_verb = |(word, _): &(String, usize)| READING.contains(&&**word) || WRITING.contains(&&**word);
        match self.verb() {
            verb if verb != "explain" => (verb, &self.text),
            _ => self.words().find(is_verb).map_or_default(|(verb, start)| (verb, &self.text[start..])),
        }
    }

    /// The query of a `CREATE TABLE … AS`, with blanks for what precedes it, so that it keeps its lines and columns.
    pub fn query_of_new_table(&self) -> Option<String> {
        let mut depth = 0;
        let outermost = self.tokens.iter().filter_map(|(token, place)| {
            depth += i32::from(*token == Token::LParen) - i32::from(*token == Token::RParen);
            (depth == 0).then(|| (self.text[place.clone()].to_lowercase(), place))
        });
        let (words, places): (Vec<String>, Vec<_>) = outermost.unzip();
        let words = Vec::from_iter(words.iter().map(String::as_str));
        let (["create", "table", ..] | ["create", "or", "replace", "table", ..]) = words[..] else { return None };
        let start = places[words.iter().position(|&word| word == "as")?].end;
        let end = match words[..] {
            [.., "with", "data"] => places[words.len() - 2].start,
            [.., "with", "no", "data"] => places[words.len() - 3].start,
            _ => self.text.len(),
        };
        let blanks = self.text[..start].chars().map(|letter| if letter == '\n' { letter } else { ' ' });
        Some(String::from_iter(blanks) + &self.text[start..end])
    }

    /// Whether it starts as a query does. The connection still has to see to it that it only reads.
    pub fn looks_like_a_query(&self) -> bool {
        READING.contains(&&*self.subject().0)
    }

    /// The same for every run of it, whatever its values and layout, and however many values a list holds.
    pub fn shape(&self) -> String {
        let mut shape: Vec<String> = Vec::new();
        for (token, place) in &self.tokens {
            let text = &self.text[place.clone()];
            let is_literal = matches!(token, Token::Number(..) | Token::DollarQuotedString(_)) || text.ends_with('\'');
            match token {
                Token::Word(word) if word.quote_style.is_none() => shape.push(text.to_lowercase()),
                _ if !is_literal => shape.push(text.to_owned()),
                _ => {
                    shape.pop_if(|sign| sign == "-");
                    if matches!(&shape[..], [.., value, comma] if value == "?" && comma == ",") {
                        shape.pop();
                    } else {
                        shape.push("?".to_owned());
                    }
                }
            }
        }
        shape.join(" ")
    }
}

fn lex(sql: &str, dialect: Dialect) -> Result<Vec<Lexeme>> {
    check_size(sql)?;
    if sql.contains('\0') {
        return Err(Error::Invalid("sql: it must not hold a NUL character".into()));
    }
    let tokens = match dialect {
        Dialect::Postgres => Tokenizer::new(&PostgreSqlDialect {}, sql).tokenize_with_location(),
        _ => Tokenizer::new(&GenericDialect, sql).tokenize_with_location(),
    };
    let tokens = tokens.map_err(|cause| Error::Invalid(format!("sql: {cause}")))?;
    // Tokens come in order, so one pass turns their lines and columns into offsets.
    let (mut letters, mut at, mut offset) = (sql.chars(), Location::new(1, 1), 0);
    let mut advance_to = |wanted: Location| {
        while at < wanted
            && let Some(letter) = letters.next()
        {
            at = if letter == '\n' { Location::new(at.line + 1, 1) } else { Location::new(at.line, at.column + 1) };
            offset += letter.len_utf8();
        }
        offset
    };
    let tokens = tokens.into_iter().filter(|token| !matches!(token.token, Token::Whitespace(_)));
    Ok(tokens.map(|token| (token.token, advance_to(token.span.start)..advance_to(token.span.end))).collect())
}

pub fn check_size(sql: &str) -> Result<()> {
    if sql.len() > STATEMENT_BYTES {
        return Err(Error::TooLarge(format!(
            "the statement is longer than the limit of {} MiB",
            STATEMENT_BYTES >> 20
        )));
    }
    Ok(())
}
