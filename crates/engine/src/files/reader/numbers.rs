//! Numbers as people write them: `1,234.50`, `1 234,5`, `(12)`, `$3`, `1.5E+3`.

use catchment_model::files::DecimalMark;
use datafusion::arrow::datatypes::{DECIMAL128_MAX_PRECISION, DataType};

pub const CURRENCIES: [char; 6] = ['$', '€', '£', '¥', '₹', '₩'];
/// A column with more decimal places was measured or computed, not counted, and is of more use as floating point.
const COUNTED_PLACES: i32 = 9;
/// A whole number of this many digits after a plus sign is a telephone number.
const TELEPHONE_DIGITS: i32 = 7;

/// `digits` × 10^-`scale`, exactly.
#[derive(Clone, Copy, PartialEq)]
pub struct Number {
    digits: i128,
    scale: i32,
    pub currency: Option<char>,
}

impl Number {
    /// As programs write it, where `1e5` cannot be a product code.
    pub fn of_program(text: &str) -> Option<Self> {
        let (is_negative, text) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
        let text = if text.contains('.') { text } else { &text.replacen(['e', 'E'], ".0e", 1) };
        let (digits, scale) = unsigned(text, DecimalMark::Point)?;
        Some(Self { digits: if is_negative { -digits } else { digits }, scale, currency: None })
    }

    pub fn written(text: &str, mark: DecimalMark) -> Option<Self> {
        if let Some((digits, scale)) = unsigned(text, mark) {
            return Some(Self { digits, scale, currency: None });
        }
        // The sign may be on either side of the currency: -$3 and $-3.
        let (rest, outer_minus) = without_minus(text);
        let currency = rest.chars().next().into_iter().chain(rest.chars().next_back()).find(|c| CURRENCIES.contains(c));
        let rest =
            currency.map_or(rest, |sign| rest.strip_prefix(sign).or(rest.strip_suffix(sign)).unwrap_or(rest).trim());
        let (rest, is_negative) = if outer_minus { (rest, true) } else { without_minus(rest) };
        let after_plus = rest.strip_prefix('+').filter(|_| !is_negative);
        let (digits, scale) = unsigned(after_plus.unwrap_or(rest), mark)?;
        let number = Self { digits: if is_negative { -digits } else { digits }, scale, currency };
        let is_telephone = after_plus.is_some() && scale == 0 && number.whole_digits() >= TELEPHONE_DIGITS;
        (!is_telephone).then_some(number)
    }

    /// Its digits when it has this many decimal places, which must be enough for it.
    pub fn at_scale(self, scale: i32) -> Option<i128> {
        match scale - self.scale {
            0 => Some(self.digits),
            more @ 1.. => self.digits.checked_mul(10i128.checked_pow(more.unsigned_abs())?),
            fewer => Some(self.digits / 10i128.checked_pow(fewer.unsigned_abs())?),
        }
    }

    pub fn to_float(self) -> f64 {
        format!("{}e{}", self.digits, -self.scale).parse().unwrap_or(f64::NAN)
    }

    pub fn is_year(self) -> bool {
        self.scale == 0 && (1900..=2100).contains(&self.digits)
    }

    fn precision(self) -> i32 {
        self.digits.unsigned_abs().checked_ilog10().map_or(0, |log| log as i32 + 1)
    }

    fn whole_digits(self) -> i32 {
        self.precision() - self.scale
    }

    /// Whether floating point gives its digits back.
    fn survives_float(self) -> bool {
        let is_safe = self.precision() <= f64::DIGITS as i32 && self.whole_digits().abs() < f64::MAX_10_EXP;
        is_safe
            || Self::of_program(&format!("{:e}", self.to_float())).is_some_and(|back| back.trimmed() == self.trimmed())
    }

    fn trimmed(self) -> (i128, i32) {
        without_trailing_zeros(self.digits, self.scale)
    }
}

/// What it takes to hold all the numbers of a column.
#[derive(Clone, Default)]
pub struct NumberRange {
    whole_digits: i32,
    scale: i32,
    /// Some number is other than `12` or `12.0`, which is how programs write whole numbers in a column with gaps.
    is_decimal: bool,
    passes_integers: bool,
    passes_floats: bool,
    pub currency: Option<char>,
}

impl NumberRange {
    /// Says whether the number belongs with the others.
    pub fn admit(&mut self, number: Number) -> bool {
        self.whole_digits = self.whole_digits.max(number.whole_digits());
        self.scale = self.scale.max(number.scale);
        self.is_decimal = self.is_decimal || number.scale > 1 || number.scale == 1 && number.digits % 10 != 0;
        self.passes_integers = self.passes_integers
            || number.whole_digits() > 18 && number.at_scale(0).is_none_or(|whole| i64::try_from(whole).is_err());
        self.passes_floats = self.passes_floats || !number.survives_float();
        self.currency = self.currency.or(number.currency);
        number.currency.is_none_or(|currency| self.currency == Some(currency)) && self.data_type().is_some()
    }

    /// None if no type holds them all exactly.
    pub fn data_type(&self) -> Option<DataType> {
        let scale = if self.is_decimal { self.scale } else { 0 };
        let precision =
            [18, DECIMAL128_MAX_PRECISION].into_iter().find(|&room| self.whole_digits + scale <= room.into());
        match precision {
            _ if !self.is_decimal && !self.passes_integers => Some(DataType::Int64),
            Some(precision) if scale <= COUNTED_PLACES || self.passes_floats => {
                Some(DataType::Decimal128(precision, scale as i8))
            }
            _ => (!self.passes_floats).then_some(DataType::Float64),
        }
    }
}

fn without_minus(text: &str) -> (&str, bool) {
    let bracketed = || text.strip_circumfix('(', ')');
    let rest = text.strip_prefix(['-', '−']).or_else(|| text.strip_suffix('-')).or_else(bracketed);
    (rest.unwrap_or(text), rest.is_some())
}

/// The digits and the scale.
fn unsigned(text: &str, mark: DecimalMark) -> Option<(i128, i32)> {
    let (point, thousands) = match mark {
        DecimalMark::Point => ('.', ','),
        DecimalMark::Comma => (',', '.'),
    };
    let mut digits = 0;
    let (first, mut rest) = take_digits(text, &mut digits)?;
    let grouping = rest.chars().next().filter(|c| [thousands, ' ', '\u{a0}', '\u{202f}', '\'', '’'].contains(c));
    // 00123 is a code.
    if text.starts_with('0') && (first > 1 || grouping.is_some()) {
        return None;
    }
    if let Some(grouping) = grouping {
        rest = take_groups(rest, grouping, first, &mut digits)?;
    }
    let mut scale = 0;
    if let Some(fraction) = rest.strip_prefix(point) {
        (scale, rest) = take_digits(fraction, &mut digits).filter(|&(count, _)| count > 0)?;
    }
    if rest.is_empty() {
        return (first + scale > 0).then_some((digits, scale));
    }
    // So is 12E3.
    let exponent =
        rest.strip_prefix(['e', 'E']).filter(|rest| scale > 0 || first == 1 && rest.starts_with(['+', '-']))?;
    Some(without_trailing_zeros(digits, scale - i32::from(exponent.parse::<i16>().ok()?)))
}

/// Appends the leading digits of `text` to `digits`, and gives their count and what follows them.
fn take_digits<'a>(text: &'a str, digits: &mut i128) -> Option<(i32, &'a str)> {
    let mut count = 0;
    for digit in text.bytes().take_while(u8::is_ascii_digit) {
        if *digits >= 10i128.pow(u32::from(DECIMAL128_MAX_PRECISION) - 1) {
            return None;
        }
        *digits = *digits * 10 + i128::from(digit - b'0');
        count += 1;
    }
    Some((count as i32, &text[count..]))
}

/// Groups of three digits, or of two before the last as in India: 12,34,567.
fn take_groups<'a>(mut rest: &'a str, mark: char, first: i32, digits: &mut i128) -> Option<&'a str> {
    let (mut usual, mut last) = (None, None);
    while let Some(group) = rest.strip_prefix(mark) {
        if last.is_some_and(|size| *usual.get_or_insert(size) != size) {
            return None;
        }
        let size;
        (size, rest) = take_digits(group, digits)?;
        last = Some(size);
    }
    let usual = usual.unwrap_or(3);
    (last == Some(3) && (usual == 3 || usual == 2 && mark == ',') && (1..=usual).contains(&first)).then_some(rest)
}

fn without_trailing_zeros(mut digits: i128, mut scale: i32) -> (i128, i32) {
    while digits != 0 && digits % 10 == 0 {
        (digits, scale) = (digits / 10, scale - 1);
    }
    (digits, if digits == 0 { 0 } else { scale })
}
