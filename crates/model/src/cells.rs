//! The values of a result.

use serde::{Deserialize, Serialize};

const NULL: char = '-';

/// Rows of equal length. All their values stand in one text, since a string for each would take most of a large
/// result's time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cells {
    rows: usize,
    width: usize,
    /// Each value after its length, as in `2:ab`, or [`NULL`].
    text: String,
}

impl Cells {
    pub fn len(&self) -> usize {
        self.rows
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = Option<impl AsRef<str>>>) {
        (self.rows, self.width) = (self.rows + 1, 0);
        for value in row {
            self.width += 1;
            let Some(value) = value.as_ref().map(AsRef::as_ref) else {
                self.text.push(NULL);
                continue;
            };
            self.text.push_str(value.len().format_into(&mut core::fmt::NumBuffer::new()));
            self.text.push(':');
            self.text.push_str(value);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Vec<Option<&str>>> {
        let mut rest = self.text.as_str();
        (0..self.rows).map(move |_| (0..self.width).map(|_| take_value(&mut rest)).collect())
    }

    pub fn take_column(&mut self, place: usize) -> Vec<Option<String>> {
        let (mut others, mut taken) = (Self::default(), Vec::new());
        for mut row in self.iter() {
            taken.push(row.remove(place).map(str::to_owned));
            others.push(row);
        }
        *self = others;
        taken
    }
}

impl<T: AsRef<str>, Row: IntoIterator<Item = Option<T>>> FromIterator<Row> for Cells {
    fn from_iter<Rows: IntoIterator<Item = Row>>(rows: Rows) -> Self {
        let mut cells = Self::default();
        rows.into_iter().for_each(|row| cells.push(row));
        cells
    }
}

fn take_value<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let (length, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    *rest = after.get(1..)?;
    let value;
    (value, *rest) = rest.split_at_checked(length.parse().ok()?)?;
    Some(value)
}
