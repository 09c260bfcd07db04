//! The measures of a card, in pixels. Layout and drawing both go by them.

use serde::{Deserialize, Serialize};

use super::{Card, Shape};
use crate::{letters_wide, lineage::Effect};

pub const TITLE_HEIGHT: i32 = 36;
/// A line of small text under the title.
pub const LINE_HEIGHT: i32 = 18;
/// The bar that folds out the columns.
pub const BAR_HEIGHT: i32 = 26;
pub const ROW_HEIGHT: i32 = 24;
/// Under the last line or row.
const FOOT: i32 = 4;
/// From a card's left edge to its name.
pub const NAME_INDENT: i32 = 32;
pub const PADDING: i32 = 10;
/// Of the monospace face in which names are set.
pub const LETTER_WIDTH: f64 = 7.8;
/// Of the expression on a wire.
pub const CAPTION_LETTERS: usize = 30;
pub const CAPTION_LETTER_WIDTH: f64 = 6.6;
pub const NARROWEST: i32 = 140;
pub const WIDEST: i32 = 330;
pub const FULL_WIDTH: i32 = 240;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "[i32; 2]", into = "[i32; 2]")]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    pub width: i32,
    pub height: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl From<[i32; 2]> for Point {
    fn from([x, y]: [i32; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Point> for [i32; 2] {
    fn from(point: Point) -> Self {
        [point.x, point.y]
    }
}

impl Card {
    /// The width at which its name and rows fit.
    pub fn wanted_width(&self) -> i32 {
        let names = self.rows.iter().map(|row| &row.name).chain([&self.name]);
        let letters = names.map(|name| letters_wide(name)).max().unwrap_or(0);
        // A folder's count stands beside its name.
        let count = if matches!(self.shape, Shape::Folder { .. } | Shape::Bundle(_)) { 56 } else { 0 };
        let width = NAME_INDENT + (letters as f64 * LETTER_WIDTH).ceil() as i32 + PADDING + 4 + count;
        width.clamp(if self.details.is_some() { FULL_WIDTH } else { NARROWEST }, WIDEST)
    }

    /// Whether a line says how it is related to the traced column, since no row does.
    pub fn has_remark(&self) -> bool {
        self.rows.is_empty() && self.effect != Effect::Direct
    }

    /// From its top to the bar over its columns, or to where that would be.
    pub fn bar_top(&self) -> i32 {
        let lines = if self.details.is_some() { 2 } else { 0 } + i32::from(self.has_remark());
        TITLE_HEIGHT + if lines > 0 { lines * LINE_HEIGHT + FOOT } else { 0 }
    }

    pub fn row_top(&self, row: usize) -> i32 {
        let has_bar = self.details.as_ref().is_some_and(|details| details.columns.is_some());
        self.bar_top() + if has_bar { BAR_HEIGHT } else { 0 } + row as i32 * ROW_HEIGHT
    }

    /// The columns that its open fold-out has no room for.
    pub fn columns_beyond(&self) -> u32 {
        let all = self.details.as_ref().and_then(|details| details.columns).filter(|_| !self.rows.is_empty());
        all.map_or(0, |all| all.saturating_sub(self.rows.len() as u32))
    }

    pub fn height(&self) -> i32 {
        match self.rows.len() + usize::from(self.columns_beyond() > 0) {
            0 => self.row_top(0),
            rows => self.row_top(rows) + FOOT,
        }
    }

    /// From its top to where a wire meets a row, or the card as a whole.
    pub fn port(&self, row: Option<usize>) -> i32 {
        row.map_or(TITLE_HEIGHT / 2, |row| self.row_top(row) + ROW_HEIGHT / 2)
    }
}
