//! Notices totals and remarks below a table. Kept, they would spoil every sum; dropped, they might have been data.

use catchment_model::{Error, Result};

use super::{
    header::has_values,
    rows::{Row, quoted},
};

const TOTALS: [&str; 10] =
    ["total", "totals", "grand total", "sum", "summe", "gesamt", "gesamtergebnis", "totaal", "totale", "total général"];

/// The run of rows, up to the latest, that do not look like data.
#[derive(Default)]
pub struct Footer {
    rows: u64,
    line: u64,
    quoted: String,
    last_line: u64,
}

impl Footer {
    pub fn watch(&mut self, row: &Row, header: &Row) {
        let is_apart = row.line > std::mem::replace(&mut self.last_line, row.line) + 1;
        let Some(first) = row.cells().next() else { return };
        let label = first.text.trim_end_matches(':');
        let is_total = TOTALS.iter().any(|word| word.eq_ignore_ascii_case(label)) && has_values(row);
        let is_remark = row.filled() == 1 && header.filled() > 1 && (row.width == Some(1) || is_apart || self.rows > 0);
        if !is_total && !is_remark {
            self.rows = 0;
            return;
        }
        if self.rows == 0 {
            (self.line, self.quoted) = (row.line, quoted(first.text));
        }
        self.rows += 1;
    }

    /// `table_rows` counts the footer's too.
    pub fn refuse_any(&self, table_rows: u64) -> Result<()> {
        let Self { rows, line, quoted, .. } = self;
        if [0, table_rows].contains(rows) {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "line {line} starts with {quoted}, and looks like a total or a remark below the table; set footer_rows to \
             {rows} to leave out the rest of the file, or to 0 to keep it"
        )))
    }
}
