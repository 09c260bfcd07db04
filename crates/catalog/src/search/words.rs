//! Splits names and text into the words that people search for.

/// Lower-case words, split at punctuation and at the humps of `camelCase`.
pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty()) {
        let (mut start, mut previous) = (0, ' ');
        for (place, letter) in run.char_indices() {
            if letter.is_uppercase() && previous.is_lowercase() {
                words.push(run[start..place].to_lowercase());
                start = place;
            }
            previous = letter;
        }
        words.push(run[start..].to_lowercase());
    }
    words
}

/// A name's words and all of them run together, separated by spaces, so that `orderitems` finds `order_items`.
pub fn of_name(name: &str) -> String {
    let words = words(name);
    if words.len() > 1 { format!("{} {}", words.join(" "), words.concat()) } else { words.concat() }
}
