//! Bounds the depth of a statement's tree from its tokens, before the tree is built.
//!
//! The parser builds `a + b + c` and `A UNION B UNION C` in a loop, but printing and dropping them recurse.

use catchment_model::{
    limits::{NAME_BYTES, SQL_CHAIN, SQL_NESTING},
    sql::{Diagnostic, DiagnosticKind},
};
use sqlparser::{
    keywords::Keyword,
    tokenizer::{Location, Token, TokenWithSpan},
};

use super::look::depth_change;
use crate::problem;

/// Measured in an unoptimised build, with room to spare. Pages that are never touched cost nothing.
const STACK_PER_NESTING: usize = 256 << 10;
const STACK_PER_LINK: usize = 12 << 10;
/// Joins with no `ON` between them nest, in large frames that the parser does not count.
const LINKS_PER_JOIN: usize = 10;

/// The stack on which these tokens can be parsed, analysed and dropped.
pub fn stack_needed(tokens: &[TokenWithSpan]) -> Result<usize, Diagnostic> {
    check_words(tokens)?;
    let mut level = Level::default();
    let mut enclosing = Vec::new();
    for TokenWithSpan { token, span } in tokens {
        match depth_change(token) {
            1 if enclosing.len() == SQL_NESTING => return Err(too_deep(span.start)),
            1 => {
                level.count(token);
                enclosing.push(std::mem::take(&mut level));
            }
            -1 => level = enclosing.pop().map_or(level, |outer| level.close(outer)),
            _ => level.count(token),
        }
    }
    let links = enclosing.into_iter().rfold(level, Level::close).links();
    if links > SQL_CHAIN {
        let message = format!("the statement chains more than the limit of {SQL_CHAIN} operators and keywords");
        return Err(problem(DiagnosticKind::Limit, tokens[0].span.start, message));
    }
    Ok((links.min(SQL_NESTING) + 4) * STACK_PER_NESTING + links * STACK_PER_LINK)
}

/// Refuses long names, and deep `CASE` and `NOT`, which the parser would stop but call a syntax error.
fn check_words(tokens: &[TokenWithSpan]) -> Result<(), Diagnostic> {
    let (mut cases, mut nots) = (0_usize, 0);
    for TokenWithSpan { token, span } in tokens {
        let keyword = if let Token::Word(word) = token { word.keyword } else { Keyword::NoKeyword };
        nots = if keyword == Keyword::NOT { nots + 1 } else { 0 };
        cases = (cases + usize::from(keyword == Keyword::CASE)).saturating_sub(usize::from(keyword == Keyword::END));
        if matches!(token, Token::Word(word) if word.value.len() > NAME_BYTES) {
            return Err(problem(
                DiagnosticKind::Limit,
                span.start,
                format!("the name is longer than the limit of {NAME_BYTES} bytes"),
            ));
        }
        if cases + nots > SQL_NESTING {
            return Err(too_deep(span.start));
        }
    }
    Ok(())
}

pub fn too_deep(at: Location) -> Diagnostic {
    problem(DiagnosticKind::Limit, at, format!("the statement nests deeper than the limit of {SQL_NESTING} levels"))
}

/// What lies between one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// Links that commas do not interrupt.
    clauses: usize,
    /// Links since the last comma.
    run: usize,
    longest_run: usize,
    deepest_child: usize,
}

impl Level {
    fn count(&mut self, token: &Token) {
        match token {
            Token::Comma => self.run = 0,
            Token::Number(..) | Token::SingleQuotedString(_) => {}
            Token::Word(word) => match word.keyword {
                Keyword::NoKeyword => {}
                Keyword::UNION | Keyword::EXCEPT | Keyword::INTERSECT | Keyword::MINUS => self.clauses += 1,
                Keyword::PIVOT | Keyword::UNPIVOT => self.clauses += 1,
                Keyword::JOIN => self.clauses += LINKS_PER_JOIN,
                _ => self.run += 1,
            },
            _ => self.run += 1,
        }
        self.longest_run = self.longest_run.max(self.run);
    }

    fn close(self, outer: Self) -> Self {
        Self { deepest_child: outer.deepest_child.max(self.links()), ..outer }
    }

    fn links(self) -> usize {
        self.clauses + self.longest_run + self.deepest_child
    }
}
