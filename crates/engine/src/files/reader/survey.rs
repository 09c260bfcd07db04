//! The first pass over a file: where its table lies, and what each column holds.

use std::{collections::VecDeque, ops::ControlFlow};

use catchment_model::{
    Error, Result,
    files::ReadOptions,
    limits::{FILE_CELLS, FILE_MARGIN_ROWS},
};

use super::{
    evidence::Evidence,
    footer::Footer,
    header, naming,
    rows::{Row, Source, not_utf8, quoted, top_rows},
    typing::{self, Surveyed, Typed},
};

/// How to turn a file's rows into a table's.
pub struct Plan {
    /// The table's rows are the first `rows` after this line.
    pub header_line: u64,
    pub rows: u64,
    pub columns: Vec<Typed>,
    pub notes: Vec<String>,
}

struct Survey<'a> {
    options: &'a ReadOptions,
    header: Option<&'a Row>,
    columns: Vec<Evidence>,
    rows: u64,
    /// The first line with fewer fields than the header, and how many there are.
    short_rows: Option<(u64, u64)>,
    footer: Footer,
}

pub fn plan(source: &mut dyn Source, options: &ReadOptions, points_are_decimal: bool) -> Result<Plan> {
    let footer_rows = options.footer_rows.unwrap_or(0) as usize;
    if footer_rows > FILE_MARGIN_ROWS {
        return Err(Error::Invalid(format!("footer_rows is past the limit of {FILE_MARGIN_ROWS}")));
    }
    let top = if source.keys().is_some() { Vec::new() } else { top_rows(source) };
    let place = header::find(&top, options.header_row.filter(|_| !top.is_empty()))?;
    let header = place.map(|place| &top[place]);
    let header_line = header.map_or(0, |header| header.line);
    let mut survey =
        Survey { options, header, columns: Vec::new(), rows: 0, short_rows: None, footer: Footer::default() };
    let mut held_back = VecDeque::new();
    source.scan(&mut |row| {
        if row.line > header_line && footer_rows == 0 {
            survey.weigh(row)?;
        } else if row.line > header_line {
            held_back.push_back(row.clone());
            held_back.drain(..held_back.len().saturating_sub(footer_rows)).try_for_each(|row| survey.weigh(&row))?;
        }
        Ok(ControlFlow::Continue(()))
    })?;
    survey.footer.refuse_any(survey.rows)?;

    let mut notes = Vec::new();
    if place > Some(0) {
        notes.push(format!("The header is on line {header_line}, and what stands above it is left out."));
    }
    if let Some((line, count)) = survey.short_rows {
        notes.push(format!(
            "Rows that end before the header does are filled up with empty values: {count}, the first on line {line}."
        ));
    }
    let rows = survey.rows;
    let columns = survey.into_columns(source.keys())?;
    check_size(rows, columns.len())?;
    let columns = typing::settle(columns, options, points_are_decimal, &mut notes)?;
    Ok(Plan { header_line, rows, columns, notes })
}

pub fn check_size(rows: u64, columns: usize) -> Result<()> {
    if columns == 0 {
        Err(Error::Invalid("the file is empty".into()))
    } else if rows.saturating_mul(columns as u64) > FILE_CELLS {
        Err(Error::TooLarge(format!("{rows} rows of {columns} columns are past the limit of {FILE_CELLS} cells")))
    } else {
        Ok(())
    }
}

impl Survey<'_> {
    fn weigh(&mut self, row: &Row) -> Result<()> {
        if let Some(cell) = row.garbled_cell() {
            let number = (cell.column + 1).to_string();
            let heading = self.header.and_then(|header| header.cell(cell.column));
            return Err(not_utf8(row.line, heading.map_or(&number, |heading| heading.text), cell.text));
        }
        if let Some(header) = self.header {
            self.compare_widths(row, header)?;
            if self.options.footer_rows.is_none() {
                self.footer.watch(row, header);
            }
        }
        for cell in row.cells() {
            self.widen(cell.column + 1);
            self.columns[cell.column].weigh(cell, row.line);
        }
        self.rows += 1;
        Ok(())
    }

    fn compare_widths(&mut self, row: &Row, header: &Row) -> Result<()> {
        let Some((width, header_width)) = row.width.zip(header.width) else { return Ok(()) };
        // A delimiter within a value pushes the last one into the empty field that a trailing delimiter makes.
        if width > header_width && row.extent() > header.extent() {
            return Err(Error::Invalid(format!(
                "line {} has {width} fields, ending in {}, but the header on line {} has {header_width}; put quotes \
                 around values that hold the delimiter, or set delimiter or header_row",
                row.line,
                quoted(row.cells().next_back().map_or("", |cell| cell.text)),
                header.line,
            )));
        }
        if width < header.extent() {
            self.short_rows.get_or_insert((row.line, 0)).1 += 1;
        }
        Ok(())
    }

    fn widen(&mut self, columns: usize) {
        if self.columns.len() < columns {
            self.columns.resize(columns, Evidence::new(self.options));
        }
    }

    /// Those with a heading or a value.
    fn into_columns(mut self, keys: Option<Vec<String>>) -> Result<Vec<Surveyed>> {
        let header = self.header;
        self.widen(header.map_or(0, Row::extent));
        let heading = |place| header.and_then(|header| header.cell(place)).map_or("", |cell| cell.text).to_owned();
        let headings = keys.unwrap_or_else(|| (0..self.columns.len()).map(heading).collect());
        let all = self.columns.into_iter().zip(headings).enumerate();
        let (columns, headings): (Vec<_>, Vec<_>) = all
            .filter(|(_, (evidence, heading))| !evidence.is_blank || !heading.is_empty())
            .map(|(place, (evidence, heading))| ((place, evidence), heading))
            .unzip();
        let named = columns.into_iter().zip(naming::names(headings)?);
        Ok(named.map(|((place, evidence), (heading, name))| Surveyed { place, heading, name, evidence }).collect())
    }
}
