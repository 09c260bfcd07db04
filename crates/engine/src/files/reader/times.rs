//! Dates and times as people write them: `2026-03-14`, `14.03.2026 9:30`, `Mar 14, 2026 9:30 PM`.

use catchment_model::files::DateOrder;
use chrono::{FixedOffset, Month, NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use datafusion::arrow::datatypes::{DataType, TimeUnit};

#[derive(Clone, Copy, PartialEq)]
pub struct Moment {
    /// In UTC, if it has a zone.
    pub at: NaiveDateTime,
    has_time: bool,
    has_zone: bool,
}

impl Moment {
    /// The order matters only where the date does not show it.
    pub fn written(text: &str, order: DateOrder) -> Option<Self> {
        let (date, rest) = date(text, order)?;
        if rest.is_empty() {
            return Some(Self { at: date.into(), has_time: false, has_zone: false });
        }
        let (time, zone) = time(rest.strip_prefix(['T', ' ', ','])?.trim_start())?;
        let offset = offset(zone)?;
        Some(Self { at: date.and_time(time).checked_sub_offset(offset)?, has_time: true, has_zone: !zone.is_empty() })
    }
}

/// What it takes to hold all the moments of a column.
#[derive(Clone, Default)]
pub struct MomentRange {
    has_time: bool,
    has_zone: Option<bool>,
    needs_nanoseconds: bool,
    passes_nanoseconds: bool,
}

impl MomentRange {
    /// Says whether the moment belongs with the others.
    pub fn admit(&mut self, moment: Moment) -> bool {
        self.has_time |= moment.has_time;
        self.needs_nanoseconds |= !moment.at.nanosecond().is_multiple_of(1_000);
        self.passes_nanoseconds |= moment.at.and_utc().timestamp_nanos_opt().is_none();
        *self.has_zone.get_or_insert(moment.has_zone) == moment.has_zone
            && !(self.needs_nanoseconds && self.passes_nanoseconds)
    }

    pub fn data_type(&self) -> DataType {
        let unit = if self.needs_nanoseconds { TimeUnit::Nanosecond } else { TimeUnit::Microsecond };
        let zone = (self.has_zone == Some(true)).then(|| "+00:00".into());
        if self.has_time { DataType::Timestamp(unit, zone) } else { DataType::Date32 }
    }
}

#[derive(Clone, Copy)]
enum Part {
    Digits { value: u32, count: usize },
    Month(u32),
}

fn date(text: &str, order: DateOrder) -> Option<(NaiveDate, &str)> {
    use Part::{Digits, Month};
    let (first, rest) = part(text)?;
    let (separator, rest) = take_while(rest, |byte| b"-/., ".contains(byte));
    let (second, rest) = part(rest)?;
    let (second_separator, rest) = take_while(rest, |byte| b"-/., ".contains(byte));
    let (third, rest) = part(rest)?;
    let is_in_digits = separator == second_separator && matches!(separator, "-" | "/" | "." | ". ");
    let is_padded = [first, second].iter().all(|part| matches!(part, Digits { count: 2, .. }));
    let (year, month, day) = match (first, second, third, order) {
        (Digits { count: 4, .. }, Month(month), _, _) => (first, month, third),
        (_, Month(month), _, _) => (third, month, first),
        (Month(month), _, _, _) => (third, month, second),
        _ if !is_in_digits => return None,
        (Digits { count: 4, .. }, ..) => (first, second.short()?, third),
        // 1.2.10 is a version.
        (_, _, Digits { count: 2, .. }, _) if separator != "/" && !is_padded => return None,
        (.., DateOrder::Dmy) => (third, second.short()?, first),
        (.., DateOrder::Mdy) => (third, first.short()?, second),
        (.., DateOrder::Ymd) => (first, second.short()?, third),
    };
    Some((NaiveDate::from_ymd_opt(year.year()?, month, day.short()?)?, rest))
}

impl Part {
    fn short(self) -> Option<u32> {
        match self {
            Self::Digits { value, count: 1..=2 } => Some(value),
            _ => None,
        }
    }

    /// Two digits are a year from 1969 to 2068, as in POSIX.
    fn year(self) -> Option<i32> {
        match self {
            Self::Digits { value, count: 4 } => Some(value as i32),
            Self::Digits { value, count: 2 } => Some(value as i32 + if value < 69 { 2000 } else { 1900 }),
            _ => None,
        }
    }
}

fn part(text: &str) -> Option<(Part, &str)> {
    if let Some((value, count, rest)) = digits(text) {
        return Some((Part::Digits { value, count }, rest));
    }
    let (name, rest) = take_while(text, u8::is_ascii_alphabetic);
    let month: Month = if name.eq_ignore_ascii_case("sept") { Month::September } else { name.parse().ok()? };
    Some((Part::Month(month.number_from_month()), rest))
}

/// The time, and what follows it.
fn time(text: &str) -> Option<(NaiveTime, &str)> {
    let (hour, _, rest) = digits(text)?;
    let (minute, _, mut rest) = digits(rest.strip_prefix(':')?)?;
    let (mut second, mut nanosecond) = (0, 0);
    if let Some(seconds) = rest.strip_prefix(':') {
        (second, _, rest) = digits(seconds)?;
    }
    if let Some(fraction) = rest.strip_prefix(['.', ',']) {
        let (value, count);
        (value, count, rest) = digits(fraction)?;
        nanosecond = value * 10u32.pow(9 - count as u32);
    }
    let rest = rest.trim_start();
    let (hour, rest) = match rest.split_at_checked(2) {
        Some(("AM" | "am", rest)) if hour <= 12 => (hour % 12, rest),
        Some(("PM" | "pm", rest)) if hour <= 12 => (hour % 12 + 12, rest),
        _ => (hour, rest),
    };
    Some((NaiveTime::from_hms_nano_opt(hour, minute, second, nanosecond)?, rest.trim_start()))
}

fn offset(zone: &str) -> Option<FixedOffset> {
    match (zone, zone.len()) {
        ("" | "Z" | "UTC" | "GMT", _) => FixedOffset::east_opt(0),
        // PostgreSQL leaves out the minutes.
        (_, 3) => format!("{zone}:00").parse().ok(),
        (_, 5..=6) => zone.parse().ok(),
        _ => None,
    }
}

/// The value and count of up to nine leading digits, and what follows them.
fn digits(text: &str) -> Option<(u32, usize, &str)> {
    let (digits, rest) = take_while(text, u8::is_ascii_digit);
    (digits.len() <= 9).then_some((digits.parse().ok()?, digits.len(), rest))
}

/// `is_wanted` must hold only of ASCII.
fn take_while(text: &str, is_wanted: impl Fn(&u8) -> bool) -> (&str, &str) {
    text.split_at(text.bytes().take_while(is_wanted).count())
}
