//! Settles the type of each column, or asks where the file leaves it open.

use catchment_model::{
    Error, Result,
    files::{DecimalMark, ReadOptions, sql_name},
};
use datafusion::arrow::datatypes::DataType;

use super::{
    evidence::{Candidate, Evidence, Tally},
    rows::quoted,
    values::Reading,
};

/// A column of the file, once all its cells are weighed.
pub struct Surveyed {
    pub place: usize,
    pub heading: String,
    pub name: String,
    pub evidence: Evidence,
}

/// A column of the table.
pub struct Typed {
    /// Its place in the file.
    pub place: usize,
    pub heading: String,
    pub name: String,
    /// None for text.
    pub reading: Option<Reading>,
    pub data_type: DataType,
    pub is_blank: bool,
}

/// Where `points_are_decimal`, 1.234 is what it is to a program unless the file shows otherwise.
pub fn settle(
    mut columns: Vec<Surveyed>,
    options: &ReadOptions,
    points_are_decimal: bool,
    notes: &mut Vec<String>,
) -> Result<Vec<Typed>> {
    keep_as_text(&mut columns, options.text_columns.as_deref().unwrap_or_default())?;
    let customs = customs(&columns)?;
    let typed = |column: &Surveyed| {
        let chosen = choose(column, &customs, points_are_decimal)?;
        notes.extend(remarks(column, chosen));
        Ok(Typed {
            place: column.place,
            heading: column.heading.clone(),
            name: column.name.clone(),
            reading: chosen.map(|candidate| candidate.reading),
            data_type: chosen.and_then(Candidate::data_type).unwrap_or(DataType::Utf8),
            is_blank: column.evidence.is_blank,
        })
    };
    columns.iter().map(typed).collect()
}

fn keep_as_text(columns: &mut [Surveyed], wanted: &str) -> Result<()> {
    for wanted in wanted.split(',').map(str::trim).filter(|name| !name.is_empty()) {
        let (name, is_heading) = (sql_name(wanted), columns.iter().any(|column| column.heading == wanted));
        let is_named = |column: &Surveyed| if is_heading { column.heading == wanted } else { column.name == name };
        let mut named = columns.iter_mut().filter(|column| wanted == "*" || is_named(column)).peekable();
        if named.peek().is_none() {
            return Err(Error::Invalid(format!("text_columns: the file has no column called {}", quoted(wanted))));
        }
        named.for_each(|column| column.evidence.candidates.clear());
    }
    Ok(())
}

/// The readings that some column leaves no choice about, and no other column contradicts.
fn customs(columns: &[Surveyed]) -> Result<Vec<Reading>> {
    let only_reading = |column: &Surveyed| match column.evidence.survivors()[..] {
        [only] => Some(only.reading),
        _ => None,
    };
    let first_with = |reading| columns.iter().find(|column| only_reading(column) == Some(reading));
    if let [Some(point), Some(comma)] = [DecimalMark::Point, DecimalMark::Comma].map(Reading::Number).map(first_with) {
        return Err(Error::Invalid(format!(
            "column {} has numbers with a decimal point, and column {} with a decimal comma; set decimal_mark to point \
             or comma, and the other column stays text",
            quoted(&point.heading),
            quoted(&comma.heading)
        )));
    }
    let shown: Vec<Reading> = Reading::ALL.into_iter().filter(|&reading| first_with(reading).is_some()).collect();
    Ok(shown.iter().copied().filter(|reading| !shown.iter().any(|other| other.rivals(*reading))).collect())
}

fn choose<'a>(column: &'a Surveyed, customs: &[Reading], points_are_decimal: bool) -> Result<Option<&'a Candidate>> {
    let (survivors, dispute) = (column.evidence.survivors(), &column.evidence.dispute);
    if survivors.len() < 2 || dispute.count == 0 {
        return Ok(survivors.first().copied());
    }
    let usual = (points_are_decimal && dispute.quoted.contains('.')).then_some(Reading::Number(DecimalMark::Point));
    let surviving = |reading: &Reading| survivors.iter().copied().find(|candidate| candidate.reading == *reading);
    customs.iter().chain(&usual).find_map(surviving).map(Some).ok_or_else(|| {
        let choices: Vec<_> = survivors.iter().map(|candidate| candidate.reading.option().1).collect();
        Error::Invalid(format!(
            "column {} holds {} such as {} on line {}, which can be read in more than one way; set {} to {}, or name \
             the column in text_columns",
            quoted(&column.heading),
            survivors[0].reading.plural(),
            dispute.quoted,
            dispute.line,
            survivors[0].reading.option().0,
            choices.join(" or ")
        ))
    })
}

fn remarks(column: &Surveyed, chosen: Option<&Candidate>) -> Vec<String> {
    let (name, evidence) = (quoted(&column.heading), &column.evidence);
    let Some(chosen) = chosen else {
        let nearest = evidence.candidates.iter().max_by_key(|candidate| candidate.fits);
        let nearest = nearest.filter(|candidate| (1..=candidate.fits).contains(&candidate.misfits.count));
        return Vec::from_iter(nearest.map(|Candidate { reading, misfits, .. }| {
            format!("Column {name} is text, not {}, because of {}.", reading.plural(), examples(misfits))
        }));
    };
    let placeholders = Some(&evidence.placeholders).filter(|tally| tally.count > 0);
    let emptied = placeholders.map(|tally| format!("Column {name} is empty in place of {}.", examples(tally)));
    let currency = chosen.numbers.currency.map(|sign| format!("Column {name} holds its amounts without the {sign}."));
    emptied.into_iter().chain(currency).collect()
}

fn examples(Tally { count, line, quoted }: &Tally) -> String {
    match count - 1 {
        0 => format!("{quoted} on line {line}"),
        more => format!("{quoted} on line {line} and {more} more"),
    }
}
