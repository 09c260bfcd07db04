use std::collections::HashSet;

use catchment_model::{
    limits::RESULT_BYTES,
    query::{ResultColumn, Rows},
};

/// Counted besides its text, so that nulls too take room.
const BYTES_A_VALUE: usize = 24;

/// Keeps the rows of a result, up to its limits. A limit of `usize::MAX`, for a system's dictionary, lifts them all.
pub struct Collector {
    rows: Rows,
    limit: usize,
    bytes: usize,
}

impl Collector {
    /// A name that is taken gets a number, so that no value hides another when a row becomes an object.
    pub fn new(mut columns: Vec<ResultColumn>, limit: usize) -> Self {
        let mut taken: HashSet<String> = columns.iter().map(|column| column.name.clone()).collect();
        let mut seen = HashSet::new();
        for column in columns.iter_mut().filter(|column| !seen.insert(column.name.clone())) {
            let mut numbered = (2..).map(|number| format!("{}_{number}", column.name));
            column.name = numbered.find(|name| taken.insert(name.clone())).unwrap_or_default();
        }
        Self { rows: Rows { columns, ..Rows::default() }, limit, bytes: 0 }
    }

    pub fn push(&mut self, row: &[Option<impl AsRef<str>>]) {
        self.bytes += row.len() * BYTES_A_VALUE + row.iter().flatten().map(|text| text.as_ref().len()).sum::<usize>();
        self.rows.truncated |=
            self.rows.values.len() == self.limit || self.limit != usize::MAX && self.bytes > RESULT_BYTES;
        if !self.rows.truncated {
            self.rows.values.push(row.iter().map(Option::as_ref));
        }
    }

    /// Whether a row has been turned away.
    pub fn is_full(&self) -> bool {
        self.rows.truncated
    }

    pub fn finish(self) -> Rows {
        self.rows
    }
}
