//! The order of files' names, with numbers as numbers: `V2__a`, `V2_1__b`, `V10__c`.

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Piece<'p> {
    /// Between two marks, as in the `__` that ends a version.
    Gap,
    /// How many digits it has, and those.
    Number(usize, &'p str),
    Word(&'p str),
}

/// The pieces of each folder's name, and of the file's without its extension.
pub fn key(path: &str) -> (Vec<Vec<Piece<'_>>>, &str) {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    (stem.split('/').map(pieces).collect(), path)
}

fn pieces(name: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    for mut word in name.split(|letter: char| !letter.is_alphanumeric()) {
        pieces.extend(word.is_empty().then_some(Piece::Gap));
        while let Some(first) = word.chars().next() {
            let end = word.find(|letter: char| letter.is_ascii_digit() != first.is_ascii_digit());
            let run;
            (run, word) = word.split_at(end.unwrap_or(word.len()));
            let digits = run.trim_start_matches('0');
            pieces.push(if first.is_ascii_digit() { Piece::Number(digits.len(), digits) } else { Piece::Word(run) });
        }
    }
    pieces
}
