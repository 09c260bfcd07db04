//! Users' text in other programs' formats, where it has to stay text.

/// The start of a CSV file. Its byte order mark tells spreadsheets that it is UTF-8.
pub fn csv_heading<const N: usize>(names: [&str; N]) -> Vec<u8> {
    ["\u{feff}".into(), csv_rows([names.map(String::from)])].concat()
}

pub fn csv_rows<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Vec<u8> {
    // A spreadsheet would run a cell that starts like a formula.
    let is_formula = |cell: &str| cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    let as_text = |cell: String| if is_formula(&cell) { format!("'{cell}") } else { cell };
    let mut csv = csv::Writer::from_writer(Vec::new());
    for row in rows {
        csv.write_record(row.map(as_text)).expect("rows are equally long, and memory takes any write");
    }
    csv.into_inner().expect("memory takes any write")
}

/// Mermaid reads markup in labels, so all but plain characters are written as entities.
pub fn mermaid_label(text: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.' | ' ' | '-');
    let write = |letter: char| if is_plain(letter) { letter.to_string() } else { format!("#{};", u32::from(letter)) };
    text.chars().map(write).collect()
}
