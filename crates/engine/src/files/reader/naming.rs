//! The names that a file's columns have in its table.

use std::collections::{HashMap, HashSet};

use catchment_model::{
    Error, Result,
    files::{FileColumn, sql_name},
    naming::check_name,
};

use super::numbers::CURRENCIES;

/// For each heading, itself and its name in the table. Neither is empty or like another.
pub fn names(headings: impl IntoIterator<Item = String>) -> Result<Vec<(String, String)>> {
    let (mut headings_taken, mut names_taken) = (HashSet::new(), HashSet::new());
    let named = |(heading, number): (String, usize)| {
        if heading.contains('\0') {
            let advice = "if the file is UTF-16 without a byte order mark, set encoding to utf-16le";
            return Err(Error::Invalid(format!("the name of column {number} holds a NUL character; {advice}")));
        }
        let or_numbered = |text: String| if text.is_empty() { format!("column_{number}") } else { text };
        let heading = or_numbered(heading.split_whitespace().collect::<Vec<_>>().join(" "));
        check_name(&heading).map_err(|problem| Error::Invalid(format!("the name of column {number} {problem}")))?;
        let name = or_numbered(sql_name(&heading));
        Ok((distinct(heading, &mut headings_taken), distinct(name, &mut names_taken)))
    };
    headings.into_iter().zip(1..).map(named).collect()
}

/// What becomes of a table's column whose heading a new file lacks.
#[derive(Clone, Copy, PartialEq)]
pub enum Unmatched {
    Goes,
    Stays,
}

/// Gives each heading the name that it had, wherever it now stands: `Price ($)` and `Price (€)` differ only by a number.
pub fn keep(columns: &mut [FileColumn], earlier: &[FileColumn], unmatched: Unmatched) {
    let (mut left, mut names) = (Vec::from_iter(earlier), vec![None; columns.len()]);
    for spelling in [str::to_owned, essence] {
        let mut by_spelling: HashMap<_, _> = left.iter().rev().map(|old| (spelling(&old.heading), &old.name)).collect();
        for (column, name) in columns.iter().zip(&mut names).filter(|(_, name)| name.is_none()) {
            *name = by_spelling.remove(&spelling(&column.heading));
        }
        let claimed: HashSet<&String> = names.iter().flatten().copied().collect();
        left.retain(|old| !claimed.contains(&old.name));
    }
    let staying = left.into_iter().filter(|_| unmatched == Unmatched::Stays).map(|old| &old.name);
    let mut taken: HashSet<String> = names.iter().flatten().copied().chain(staying).cloned().collect();
    for (column, name) in columns.iter_mut().zip(names) {
        // Its name may be numbered already.
        let plain = Some(sql_name(&column.heading)).filter(|plain| !plain.is_empty() && taken.contains(&column.name));
        column.name = name.cloned().unwrap_or_else(|| distinct(plain.unwrap_or(column.name.clone()), &mut taken));
    }
}

/// A heading but for its case and punctuation.
fn essence(heading: &str) -> String {
    let signs = heading.chars().filter(|letter| CURRENCIES.contains(letter) || "<>+#".contains(*letter));
    sql_name(heading).chars().chain(signs).collect()
}

fn distinct(name: String, taken: &mut HashSet<String>) -> String {
    let (mut candidate, mut number) = (name.clone(), 1);
    while !taken.insert(candidate.to_lowercase()) {
        number += 1;
        candidate = format!("{name}_{number}");
    }
    candidate
}
