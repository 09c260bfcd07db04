//! Numbers and names as people read them.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// `12,345`
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `1 column`, `2 columns`
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// How many letters wide it is in a monospace face.
pub fn letters_wide(text: &str) -> usize {
    text.width()
}

/// At most as wide as `most` letters. It cuts from the middle, since names tend to differ at their ends.
pub fn shortened(name: &str, most: usize) -> String {
    if name.width() <= most {
        return name.to_owned();
    }
    let fitting = |letters: &mut dyn Iterator<Item = char>, mut room: usize| -> usize {
        let fits = |letter: &char| room.checked_sub(letter.width().unwrap_or(1)).map(|left| room = left).is_some();
        letters.take_while(fits).map(char::len_utf8).sum()
    };
    let (head, tail) =
        (fitting(&mut name.chars(), most.saturating_sub(1) / 2), fitting(&mut name.chars().rev(), most / 2));
    format!("{}…{}", &name[..head], &name[name.len() - tail..])
}
