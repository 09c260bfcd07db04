//! Users' text in other programs' formats, where it has to stay text.

use crate::query::{Form, Rows};

/// Tells spreadsheets that a file is UTF-8.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The start of a CSV file.
pub fn csv_heading<const N: usize>(names: [&str; N]) -> Vec<u8> {
    [BYTE_ORDER_MARK.into(), csv_rows([names.map(String::from)])].concat()
}

pub fn csv_rows<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Vec<u8> {
    csv(rows.into_iter().map(|row| row.map(as_text)))
}

/// A whole CSV file, in which a negative number is still a number.
pub fn csv_of_result(rows: &Rows) -> Vec<u8> {
    let cells = |row: Vec<Option<&str>>| {
        let cells = row.iter().map(|value| value.unwrap_or_default().to_owned()).zip(&rows.columns);
        cells.map(|(cell, column)| if column.form == Form::Number { cell } else { as_text(cell) }).collect()
    };
    let heading: Vec<String> = rows.columns.iter().map(|column| as_text(column.name.clone())).collect();
    [BYTE_ORDER_MARK.into(), csv([heading].into_iter().chain(rows.values.iter().map(cells)))].concat()
}

fn csv(rows: impl Iterator<Item = impl IntoIterator<Item = String>>) -> Vec<u8> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    for row in rows {
        csv.write_record(row).expect("rows are equally long, and memory takes any write");
    }
    csv.into_inner().expect("memory takes any write")
}

/// A spreadsheet would run a cell that starts like a formula.
pub fn as_text(cell: String) -> String {
    if is_formula(&cell) { format!("'{cell}") } else { cell }
}

/// What [`as_text`] was given, if it changed it.
pub fn before_as_text(cell: &str) -> Option<&str> {
    cell.strip_prefix('\'').filter(|rest| is_formula(rest))
}

/// Apostrophes of its own do not count, so that adding one can be undone.
fn is_formula(cell: &str) -> bool {
    let cell = cell.trim_start_matches('\'');
    cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@'])
}

/// PostgreSQL's text cannot hold a NUL, whether to store it or to compare with it.
pub fn without_nul(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

/// Mermaid reads markup in labels, so all but plain characters are written as entities.
pub fn mermaid_label(text: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.' | ' ' | '-');
    let write = |letter: char| if is_plain(letter) { letter.to_string() } else { format!("#{};", u32::from(letter)) };
    text.chars().map(write).collect()
}
