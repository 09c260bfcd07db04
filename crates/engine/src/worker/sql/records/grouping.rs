//! Which spellings of a value are one thing.

use std::collections::{BTreeMap, HashMap};

use unicode_normalization::UnicodeNormalization;

use crate::tables::CleaningStep;

/// What a row says of itself.
pub struct Spelling<'a> {
    pub value: &'a str,
    /// The texts of its ALSO columns.
    pub aliases: Vec<&'a str>,
}

/// The places of the rows in each group, by the group's smallest key. A row whose key is empty is in none.
pub fn groups(rows: &[Spelling], steps: &[CleaningStep]) -> BTreeMap<String, Vec<usize>> {
    let keys: Vec<String> = rows.iter().map(|row| key(row.value, steps)).collect();
    let mut leaders: HashMap<&str, &str> =
        keys.iter().filter(|key| !key.is_empty()).map(|key| (&**key, &**key)).collect();
    let mut givers: HashMap<&str, Vec<usize>> = HashMap::new();
    for (place, row) in rows.iter().enumerate().filter(|(place, _)| !keys[*place].is_empty()) {
        for alias in row.aliases.iter().flat_map(|text| aliases(text)) {
            if let Some((alias, _)) = leaders.get_key_value(&*key(&alias, steps)) {
                let givers = givers.entry(alias).or_default();
                givers.extend((givers.last() != Some(&place)).then_some(place));
            }
        }
    }
    // One row's word is not enough.
    for (alias, givers) in givers.into_iter().filter(|(_, givers)| givers.len() > 1) {
        for giver in givers {
            let (one, other) = (leader(&leaders, alias), leader(&leaders, &keys[giver]));
            leaders.insert(one.max(other), one.min(other));
        }
    }
    let mut groups: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (place, key) in keys.iter().enumerate().filter(|(_, key)| !key.is_empty()) {
        groups.entry(leader(&leaders, key).to_owned()).or_default().push(place);
    }
    groups
}

fn leader<'a>(leaders: &HashMap<&'a str, &'a str>, mut key: &'a str) -> &'a str {
    while leaders[key] != key {
        key = leaders[key];
    }
    key
}

fn key(value: &str, steps: &[CleaningStep]) -> String {
    let apply = |text: String, step: &CleaningStep| match step {
        CleaningStep::Case => text.to_lowercase(),
        CleaningStep::Punctuation => text.replace(|letter: char| !letter.is_alphanumeric(), " "),
        CleaningStep::Plural => Vec::from_iter(text.split_whitespace().map(singular)).join(" "),
        CleaningStep::Also(_) => text,
    };
    Vec::from_iter(steps.iter().fold(value.nfc().collect(), apply).split_whitespace()).join(" ")
}

fn singular(word: &str) -> &str {
    let stem = word.strip_suffix(['s', 'S']).filter(|stem| stem.chars().count() >= 3 && !stem.ends_with(['s', 'S']));
    stem.unwrap_or(word)
}

/// A JSON array, or names with `,`, `;` or `|` between them.
fn aliases(text: &str) -> Vec<String> {
    serde_json::from_str(text).unwrap_or_else(|_| text.split([',', ';', '|']).map(str::to_owned).collect())
}
