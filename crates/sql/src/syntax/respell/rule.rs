//! When a respelling applies, and what it does.

use catchment_model::sql::Dialect;
use sqlparser::{parser::Parser, tokenizer::Token};

use super::edit::Edit;
use crate::syntax::look::{Look, is_any};

pub struct Rule {
    pub phrase: &'static str,
    action: Action,
    /// It may look through the whole statement and still change nothing.
    searches: bool,
    pub dialects: &'static [Dialect],
    /// The token before the phrase, and whether it is required or forbidden. `^` is the start.
    previous: Option<(&'static str, bool)>,
    /// Likewise the phrase after it.
    next: Option<(&'static str, bool)>,
}

enum Action {
    Swap(&'static str),
    Rewrite(fn(&Parser, usize) -> Option<Edit>),
}

pub const fn omit(phrase: &'static str) -> Rule {
    swap(phrase, "")
}

pub const fn swap(phrase: &'static str, replacement: &'static str) -> Rule {
    Rule {
        phrase,
        action: Action::Swap(replacement),
        searches: false,
        dialects: Dialect::ALL,
        previous: None,
        next: None,
    }
}

pub const fn rewrite(phrase: &'static str, rewrite: fn(&Parser, usize) -> Option<Edit>) -> Rule {
    Rule { action: Action::Rewrite(rewrite), ..omit(phrase) }
}

pub const fn search(phrase: &'static str, search: fn(&Parser, usize) -> Option<Edit>) -> Rule {
    Rule { searches: true, ..rewrite(phrase, search) }
}

/// An infix operator that the parser does not know. It keeps its spelling.
pub const fn operator(phrase: &'static str) -> Rule {
    let rewrite = rewrite(phrase, |parser, at| {
        Some(Edit::until(at + 1).add(parser, at, Token::CustomBinaryOperator(parser.token_at(at).to_string())))
    });
    rewrite.unless_after("SELECT|,|.|(|AS|BY|FROM|JOIN|WHERE|AND|OR|ON|=").unless_before(",|)|.|=|FROM|AS|$")
}

impl Rule {
    pub const fn only(self, dialects: &'static [Dialect]) -> Self {
        Self { dialects, ..self }
    }

    pub const fn after(self, tokens: &'static str) -> Self {
        Self { previous: Some((tokens, true)), ..self }
    }

    pub const fn unless_after(self, tokens: &'static str) -> Self {
        Self { previous: Some((tokens, false)), ..self }
    }

    pub const fn before(self, phrase: &'static str) -> Self {
        Self { next: Some((phrase, true)), ..self }
    }

    pub const fn unless_before(self, phrase: &'static str) -> Self {
        Self { next: Some((phrase, false)), ..self }
    }

    pub fn edit_at(&self, parser: &Parser, at: usize, may_search: impl Fn() -> bool) -> Option<Edit> {
        let follows = |tokens: &str| match at {
            0 => tokens.starts_with('^'),
            _ => is_any(&parser.token_at(at - 1).token, tokens),
        };
        self.previous.is_none_or(|(tokens, wanted)| follows(tokens) == wanted).then_some(())?;
        let end = parser.phrase_end(at, self.phrase)?;
        self.next.is_none_or(|(phrase, wanted)| parser.phrase_end(end, phrase).is_some() == wanted).then_some(())?;
        match self.action {
            Action::Swap(replacement) => Some(Edit::until(end).say(parser, at, replacement)),
            Action::Rewrite(_) if self.searches && !may_search() => None,
            Action::Rewrite(rewrite) => rewrite(parser, at),
        }
    }
}
