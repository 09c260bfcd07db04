//! Splits names and text into the words that people search for.

use std::collections::BTreeSet;

/// Lower-case words, split at punctuation and at the humps of `camelCase`.
pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty()) {
        let (mut start, mut previous) = (0, ' ');
        for (place, letter) in run.char_indices() {
            if place > 0
                && (letter.is_uppercase() && previous.is_lowercase() || is_unspaced(letter) || is_unspaced(previous))
            {
                words.push(run[start..place].to_lowercase());
                start = place;
            }
            previous = letter;
        }
        words.push(run[start..].to_lowercase());
    }
    words
}

/// Chinese and Japanese have no spaces, so each of their characters is a word.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// What finds a name, separated by spaces: its words and the numbers that end them, so that `2024` finds `sales2024`.
pub fn of_name(name: &str) -> String {
    let words = words(name);
    let numbers = words.iter().map(|word| word.trim_start_matches(char::is_alphabetic));
    let all: BTreeSet<&str> = words.iter().map(String::as_str).chain(numbers).collect();
    Vec::from_iter(all).join(" ")
}
