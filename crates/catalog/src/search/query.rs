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

use super::contents::Contents;

const WHOLE_NAME: Score = 40.0;
const NAME: Score = 10.0;
const PREFIX_SHARE: Score = 0.7;
const TYPO_SHARE: Score = 0.4;
/// Longer words are identifiers, and their automata are costly.
const LONGEST_LOOSE_WORD: usize = 40;

/// Matches the nodes that hold every word somewhere, or whose name is the words run together.
pub fn query(contents: &Contents, words: &[String], forgive_typos: bool) -> tantivy::Result<Box<dyn Query>> {
    let fields = contents.fields;
    // Every name is a word of its own in `exact`, so a common beginning has very many endings to read there.
    let places = [
        (fields.name, NAME, true),
        (fields.place, 4.0, true),
        (fields.columns, 3.0, true),
        (fields.text, 2.0, true),
        (fields.exact, NAME, words.len() == 1 || forgive_typos),
    ];
    let mut every_word: Vec<(Occur, Box<dyn Query>)> = Vec::new();
    for word in words {
        let mut anywhere = Vec::new();
        for (field, weight, as_prefix) in places {
            anywhere.extend(ways(field, weight, word, forgive_typos));
            if as_prefix {
                anywhere
                    .extend(beginning_with(contents, field, word)?.map(|query| scored(query, weight * PREFIX_SHARE)));
            }
        }
        every_word.push((Occur::Must, Box::new(DisjunctionMaxQuery::new(anywhere))));
    }
    let whole_name = TermQuery::new(Term::from_field_text(fields.exact, &words.concat()), IndexRecordOption::Basic);
    Ok(Box::new(BooleanQuery::union(vec![Box::new(BooleanQuery::new(every_word)), scored(whole_name, WHOLE_NAME)])))
}

/// None if no longer word does, since even a range that matches nothing costs a bit for each node.
fn beginning_with(contents: &Contents, field: Field, word: &str) -> tantivy::Result<Option<InvertedIndexRangeQuery>> {
    let last = format!("{word}{}", char::MAX);
    let bound = |text| Excluded(Term::from_field_text(field, text));
    Ok(contents.has_word_between(field, word, &last)?.then(|| InvertedIndexRangeQuery::new(bound(word), bound(&last))))
}

fn ways(field: Field, weight: Score, word: &str, forgive_typos: bool) -> Vec<Box<dyn Query>> {
    let term = || Term::from_field_text(field, word);
    let mut ways = vec![scored(TermQuery::new(term(), IndexRecordOption::Basic), weight)];
    let length = word.chars().count();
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
