//! Finds the row that names the columns, below whatever titles stand above it.

use std::mem::discriminant;

use catchment_model::{Error, Result, limits::FILE_MARGIN_ROWS};

use super::{
    rows::{Cell, Row, not_utf8, quoted},
    values::{Value, any_value},
};

/// The place of the header among the top rows of a file. None if the caller says that there is none.
pub fn find(top: &[Row], line: Option<u32>) -> Result<Option<usize>> {
    let place = match line {
        Some(0) => return Ok(None),
        Some(line) => top.iter().position(|row| row.line == u64::from(line)).ok_or_else(|| {
            Error::Invalid(format!(
                "header_row: line {line} is empty, or is not among the first {FILE_MARGIN_ROWS} rows"
            ))
        })?,
        None if top.is_empty() => return Ok(None),
        None => detect(top)?,
    };
    let header = &top[place];
    if let Some(cell) = header.garbled_cell() {
        return Err(not_utf8(header.line, cell.text, cell.text));
    }
    Ok(Some(place))
}

fn detect(top: &[Row]) -> Result<usize> {
    let first = first_across(top);
    let place = match after_gap(top, first) {
        Some(later) if top[first..later].iter().all(|row| row.filled() < top[later].filled()) => later,
        Some(later) if top[later].filled() >= top[first].filled() && top.get(later + 1).is_some_and(has_values) => {
            let (first, later) = (top[first].line, top[later].line);
            return Err(Error::Invalid(format!(
                "lines {first} and {later} both look like a header; set header_row to the one that is"
            )));
        }
        _ => first,
    };
    let (header, below) = (&top[place], &top[place + 1..]);
    // With nothing but words on either side, what looks like a title may as well be the header.
    let is_clear = place == 0 || follows_gap(top, place) || below.iter().any(has_values);
    if is_clear && !is_data(header, below) {
        return Ok(place);
    }
    Err(Error::Invalid(format!(
        "line {} starts with {}, and may or may not be the header; set header_row to the line that names the columns, \
         or to 0 if none does",
        header.line,
        quoted(header.cells().next().map_or("", |cell| cell.text))
    )))
}

/// The first row that reaches across the table, as titles and the names of groups of columns do not.
fn first_across(top: &[Row]) -> usize {
    let mut filled: Vec<usize> = top.iter().map(Row::filled).collect();
    filled.sort_unstable();
    // One ragged row does not make the table wider.
    let usual = filled[filled.len().saturating_sub(2)];
    let reaches_across = |row: &Row| {
        let lacks_only_corner = row.filled() + 1 == usual && row.cell(0).is_none() && row.extent() == usual;
        row.width.is_none_or(|width| width >= usual) && (row.filled() * 2 > usual || lacks_only_corner)
    };
    top.iter().position(reaches_across).unwrap_or(0)
}

/// The row after the first empty one, if it is nothing but names: then what came before may be details of the export.
fn after_gap(top: &[Row], first: usize) -> Option<usize> {
    let place = (first + 1..top.len()).find(|&place| follows_gap(top, place))?;
    (top[place].filled() > 1 && !has_values(&top[place])).then_some(place)
}

fn follows_gap(top: &[Row], place: usize) -> bool {
    let before = &top[place - 1];
    let breaks: usize = before.cells().map(|cell| cell.text.matches('\n').count()).sum();
    top[place].line > before.line + 1 + if before.width.is_some() { breaks as u64 } else { 0 }
}

pub fn has_values(row: &Row) -> bool {
    row.cells().any(|cell| any_value(cell).is_some())
}

/// Whether it has values like those below them. Years over amounts are names, and so are dates over amounts.
fn is_data(row: &Row, below: &[Row]) -> bool {
    let values: Vec<(Cell, Value)> = row.cells().filter_map(|cell| Some((cell, any_value(cell)?))).collect();
    let is_like_next = |(cell, value): &(Cell, Value)| {
        let next = below.iter().find_map(|row| row.cell(cell.column));
        next.is_none_or(|next| any_value(next).is_some_and(|next| discriminant(&next) == discriminant(value)))
    };
    let is_year = |(_, value): &(Cell, Value)| matches!(value, Value::Number(number) if number.is_year());
    values.iter().all(is_like_next) && !values.iter().all(is_year)
}
