//! Respells clauses for which `sqlparser` has no hook as tokens that it knows and that have the same lineage.

mod clauses;
mod edit;
mod rule;
mod sources;
mod table;
mod terms;

use std::ops::Range;

use catchment_model::sql::Dialect;
use sqlparser::{parser::Parser, tokenizer::TokenWithSpan};

use self::{rule::Rule, table::RULES};
use super::{grammar::Grammar, look::spelling};
use crate::budget::Budget;

/// The column list that stands for `INSERT INTO t BY NAME`.
pub const BY_NAME: &str = "*by_name*";
/// The column list of a CTE that stands for ClickHouse's `WITH expression AS name`.
pub const SCALAR: &str = "*scalar*";

/// A rewrite keeps some tokens as they are, so those get their turn in the next pass.
const PASSES: usize = 3;
const LONGEST_START: usize = 16;

/// The rules of one dialect, each under the tokens that it can start with.
pub struct Respeller<'b> {
    dialect: Dialect,
    /// By the length of that token. Those that start with any token are under none.
    rules: [Vec<(&'static str, &'static Rule)>; LONGEST_START + 1],
    budget: &'b Budget,
}

impl<'b> Respeller<'b> {
    pub fn new(dialect: Dialect, budget: &'b Budget) -> Self {
        let mut rules = [const { Vec::new() }; LONGEST_START + 1];
        for rule in RULES.iter().filter(|rule| rule.dialects.contains(&dialect)) {
            let first = rule.phrase.split_once(' ').map_or(rule.phrase, |(first, _)| first);
            first.split('|').for_each(|token| rules[if token == "_" { 0 } else { token.len() }].push((token, rule)));
        }
        Self { dialect, rules, budget }
    }

    /// Gives whether anything changed.
    pub fn respell(&self, tokens: &mut Vec<TokenWithSpan>) -> bool {
        let grammar = Grammar::new(self.dialect, 0);
        for pass in 0..PASSES {
            let count = tokens.len();
            let parser = Parser::new(&grammar).with_tokens_with_locations(std::mem::take(tokens));
            let edits = self.edits(&parser, count);
            *tokens = parser.into_tokens();
            if edits.is_empty() {
                return pass > 0;
            }
            *tokens = apply(std::mem::take(tokens), edits);
        }
        true
    }

    fn edits(&self, parser: &Parser, count: usize) -> Vec<(Range<usize>, Vec<TokenWithSpan>)> {
        let (mut edits, mut at) = (Vec::new(), 0);
        while at < count {
            let edit = spelling(&parser.token_at(at).token).and_then(|text| {
                let alike = self.rules.get(text.len()).into_iter().flatten();
                let mut candidates = alike.filter(|(first, _)| first.eq_ignore_ascii_case(text)).chain(&self.rules[0]);
                candidates.find_map(|(_, rule)| rule.edit_at(parser, at, || self.budget.spend(count / 4)))
            });
            let next = edit.as_ref().map_or(at, |edit| edit.end).max(at + 1);
            edits.extend(edit.map(|edit| (at..next, edit.tokens)));
            at = next;
        }
        edits
    }
}

fn apply(tokens: Vec<TokenWithSpan>, edits: Vec<(Range<usize>, Vec<TokenWithSpan>)>) -> Vec<TokenWithSpan> {
    let (mut edited, mut done) = (Vec::with_capacity(tokens.len()), 0);
    let mut tokens = tokens.into_iter();
    for (range, replacement) in edits {
        edited.extend(tokens.by_ref().take(range.start - done));
        tokens.by_ref().take(range.len()).for_each(drop);
        edited.extend(replacement);
        done = range.end;
    }
    edited.extend(tokens);
    edited
}
