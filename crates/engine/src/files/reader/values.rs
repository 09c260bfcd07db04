//! The ways in which a cell can be read as something other than text.

use catchment_model::files::{DateOrder, DecimalMark};

use super::{
    numbers::Number,
    rows::{Cell, Origin},
    times::Moment,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Truth,
    Number(DecimalMark),
    Moment(DateOrder),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Truth(bool),
    Number(Number),
    Moment(Moment),
}

impl Reading {
    pub const ALL: [Self; 6] = [
        Self::Truth,
        Self::Number(DecimalMark::Point),
        Self::Number(DecimalMark::Comma),
        Self::Moment(DateOrder::Dmy),
        Self::Moment(DateOrder::Mdy),
        Self::Moment(DateOrder::Ymd),
    ];

    pub fn read(self, cell: Cell) -> Option<Value> {
        let text = cell.text.trim_ascii();
        match (self, cell.origin) {
            (Self::Truth, Origin::Written) if text.eq_ignore_ascii_case("true") => Some(Value::Truth(true)),
            (Self::Truth, Origin::Written) if text.eq_ignore_ascii_case("false") => Some(Value::Truth(false)),
            (Self::Number(mark), Origin::Written) => Number::written(text, mark).map(Value::Number),
            (Self::Number(_), Origin::Number) => Number::of_program(text).map(Value::Number),
            (Self::Moment(order), Origin::Written | Origin::Text) => Moment::written(text, order).map(Value::Moment),
            _ => None,
        }
    }

    /// Whether the two are ways to read the same sort of value.
    pub fn rivals(self, other: Self) -> bool {
        self != other && self.plural() == other.plural()
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::Truth => "truth values",
            Self::Number(_) => "numbers",
            Self::Moment(_) => "dates",
        }
    }

    /// The option that asks for this reading, and its value.
    pub fn option(self) -> (&'static str, &'static str) {
        match self {
            Self::Truth => ("", ""),
            Self::Number(mark) => ("decimal_mark", mark.into()),
            Self::Moment(order) => ("date_order", order.into()),
        }
    }
}

/// What the cell is by any reading.
pub fn any_value(cell: Cell) -> Option<Value> {
    Reading::ALL.into_iter().find_map(|reading| reading.read(cell))
}

/// Whether a bare field of this text would be taken for a number or a truth value.
pub fn is_more_than_text(text: &str) -> bool {
    any_value(Cell { column: 0, origin: Origin::Written, text }).is_some_and(|value| !matches!(value, Value::Moment(_)))
}

/// Whether the text stands for no value, should its column turn out not to be text. In text, NA is Namibia.
pub fn is_placeholder(text: &str) -> bool {
    const WORDS: [&str; 9] = ["", "-", "–", "\\N", "NA", "N/A", "NaN", "NULL", "None"];
    const SPREADSHEET_ERRORS: [&str; 7] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"];
    let text = text.trim_ascii();
    !text.starts_with(|c: char| c.is_ascii_digit())
        && WORDS.iter().chain(&SPREADSHEET_ERRORS).any(|placeholder| placeholder.eq_ignore_ascii_case(text))
}
