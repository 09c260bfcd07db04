//! Rows of cells as a file spells them, before any has a type.

use std::ops::{ControlFlow, Range};

use catchment_model::{
    Error, Result,
    limits::{FILE_COLUMNS, FILE_MARGIN_ROWS, FILE_ROW_BYTES},
    shortened,
};

/// A file that can be gone through any number of times.
pub trait Source {
    /// Visits each row that is not empty.
    fn scan(&mut self, visit: Visit) -> Result<()>;

    /// The names of the columns met so far, if each row carries its own.
    fn keys(&self) -> Option<Vec<String>> {
        None
    }
}

pub type Visit<'a> = &'a mut dyn FnMut(&Row) -> Result<ControlFlow<()>>;

/// It holds only the cells that have something in them.
#[derive(Clone, Default)]
pub struct Row {
    /// Where it starts, counted from 1.
    pub line: u64,
    /// How many fields it has, the empty ones included. None where empty ones leave no trace.
    pub width: Option<usize>,
    /// It held bytes that are not UTF-8, which are now replacement characters.
    pub is_garbled: bool,
    text: String,
    cells: Vec<(usize, Origin, Range<usize>)>,
}

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub column: usize,
    pub origin: Origin,
    pub text: &'a str,
}

/// What the file itself says of a cell.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// Nothing: it may be anything, spelt by the customs of whoever wrote it.
    Written,
    /// A number, in the notation of programs.
    Number,
    /// A string of JSON or of an export, which may be a date but is no number.
    Text,
    /// A null of JSON or of an export. A row of nothing else is still a row.
    Null,
}

impl Row {
    pub fn start(&mut self, line: u64) {
        (self.line, self.width, self.is_garbled) = (line, None, false);
        self.text.clear();
        self.cells.clear();
    }

    pub fn push(&mut self, column: usize, origin: Origin, text: &str) -> Result<()> {
        if text.is_empty() && origin == Origin::Written {
            return Ok(());
        }
        if column >= FILE_COLUMNS {
            return Err(Error::TooLarge(format!("line {} goes past the limit of {FILE_COLUMNS} columns", self.line)));
        }
        let start = self.text.len();
        if start + text.len() > FILE_ROW_BYTES {
            return Err(too_long(self.line));
        }
        self.text.push_str(text);
        self.cells.push((column, origin, start..self.text.len()));
        Ok(())
    }

    pub fn cells(&self) -> impl DoubleEndedIterator<Item = Cell<'_>> {
        self.cells.iter().map(|(column, origin, place)| Cell {
            column: *column,
            origin: *origin,
            text: &self.text[place.clone()],
        })
    }

    pub fn cell(&self, column: usize) -> Option<Cell<'_>> {
        self.cells().find(|cell| cell.column == column)
    }

    /// How many cells have something in them.
    pub fn filled(&self) -> usize {
        self.cells.len()
    }

    /// How many columns it takes to reach its last value.
    pub fn extent(&self) -> usize {
        self.cells.last().map_or(0, |(column, ..)| column + 1)
    }

    /// Hands the row over, unless it is empty, and says whether the visitor has had enough.
    pub fn is_last_for(&self, visit: Visit) -> Result<bool> {
        Ok(!self.cells.is_empty() && visit(self)?.is_break())
    }

    pub fn garbled_cell(&self) -> Option<Cell<'_>> {
        self.is_garbled.then(|| self.cells().find(|cell| cell.text.contains(char::REPLACEMENT_CHARACTER)))?
    }
}

/// The rows at the top of a file, as far as they can be read. What stops them is met again when all are read.
pub fn top_rows(source: &mut dyn Source) -> Vec<Row> {
    let (mut rows, mut bytes) = (Vec::new(), 0);
    let _ = source.scan(&mut |row| {
        bytes += row.text.len();
        rows.push(row.clone());
        let has_room = rows.len() < FILE_MARGIN_ROWS && bytes < FILE_ROW_BYTES;
        Ok(if has_room { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    });
    rows
}

pub fn too_long(line: u64) -> Error {
    Error::TooLarge(format!("the row on line {line} is longer than the limit of {} MiB", FILE_ROW_BYTES >> 20))
}

pub fn not_utf8(line: u64, column: &str, text: &str) -> Error {
    Error::Invalid(format!(
        "column {} holds {} on line {line}, which is not UTF-8; set encoding to the one that the file was saved in, \
         such as windows-1252",
        quoted(column),
        quoted(text)
    ))
}

/// A value, short enough for a message.
pub fn quoted(text: &str) -> String {
    format!("{:?}", shortened(text, 40))
}
