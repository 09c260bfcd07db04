//! Turns words into a query. Scores are fixed by where and how well a word matches, and owe nothing to the rest of the
//! catalog, so they cannot tell of what is hidden.

use std::ops::Bound::Excluded;

use tantivy::{
    Score, Term,
    query::{
        BooleanQuery, ConstScoreQuery, DisjunctionMaxQuery, FuzzyTermQuery, InvertedIndexRangeQuery, Occur, Query,
        TermQuery,
    },
    schema::{Field, IndexRecordOption},
};

use super::index::Fields;

const WHOLE_NAME: Score = 40.0;
const PREFIX_SHARE: Score = 0.7;
const TYPO_SHARE: Score = 0.4;
/// Longer words are identifiers, and their automata are costly.
const LONGEST_LOOSE_WORD: usize = 40;

/// Matches the nodes that hold every word somewhere, or whose name is the words run together.
pub fn query(fields: Fields, words: &[String], forgive_typos: bool) -> Box<dyn Query> {
    let weighted = [(fields.name, 10.0), (fields.place, 4.0), (fields.columns, 3.0), (fields.text, 2.0)];
    let anywhere = |word: &String| -> (Occur, Box<dyn Query>) {
        let ways = weighted.iter().flat_map(|&(field, weight)| ways(field, weight, word, true, forgive_typos));
        // Every name is a word of its own there, so a common beginning has very many endings to read.
        let ways =
            ways.chain(self::ways(fields.exact, weighted[0].1, word, words.len() == 1 || forgive_typos, forgive_typos));
        (Occur::Must, Box::new(DisjunctionMaxQuery::new(ways.collect())))
    };
    let every_word = BooleanQuery::new(words.iter().map(anywhere).collect());
    let whole_name = TermQuery::new(Term::from_field_text(fields.exact, &words.concat()), IndexRecordOption::Basic);
    Box::new(BooleanQuery::union(vec![Box::new(every_word), scored(whole_name, WHOLE_NAME)]))
}

fn ways(field: Field, weight: Score, word: &str, as_prefix: bool, forgive_typos: bool) -> Vec<Box<dyn Query>> {
    let term = || Term::from_field_text(field, word);
    let mut ways = vec![scored(TermQuery::new(term(), IndexRecordOption::Basic), weight)];
    let length = word.chars().count();
    if as_prefix {
        let last = Term::from_field_text(field, &format!("{word}{}", char::MAX));
        ways.push(scored(InvertedIndexRangeQuery::new(Excluded(term()), Excluded(last)), weight * PREFIX_SHARE));
    }
    // A number that is nearly right is another number.
    if forgive_typos && (4..=LONGEST_LOOSE_WORD).contains(&length) && !word.chars().all(char::is_numeric) {
        ways.push(scored(FuzzyTermQuery::new(term(), if length < 8 { 1 } else { 2 }, true), weight * TYPO_SHARE));
        ways.push(scored(FuzzyTermQuery::new_prefix(term(), 1, true), weight * TYPO_SHARE * PREFIX_SHARE));
    }
    ways
}

fn scored(query: impl Query, score: Score) -> Box<dyn Query> {
    Box::new(ConstScoreQuery::new(Box::new(query), score))
}
