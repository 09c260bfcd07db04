//! A change to a run of tokens.

use std::ops::Range;

use sqlparser::{
    parser::Parser,
    tokenizer::{Token, TokenWithSpan},
};

use crate::syntax::look::tokens_of;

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
    pub fn say(self, parser: &Parser, at: usize, phrase: &str) -> Self {
        tokens_of(phrase).fold(self, |edit, token| edit.add(parser, at, token))
    }

    pub fn add(mut self, parser: &Parser, at: usize, token: Token) -> Self {
        self.tokens.push(TokenWithSpan { token, span: parser.token_at(at).span });
        self
    }

    pub fn keep(mut self, parser: &Parser, range: Range<usize>) -> Self {
        self.tokens.extend(range.map(|at| parser.token_at(at).clone()));
        self
    }

    /// Adds the names at these places, in brackets.
    pub fn list(self, parser: &Parser, at: usize, names: &[usize]) -> Self {
        let mut edit = self.say(parser, at, "(");
        for (i, &name) in names.iter().enumerate() {
            edit = edit.say(parser, at, if i == 0 { "" } else { "," }).keep(parser, name..name + 1);
        }
        edit.say(parser, at, ")")
    }
}
