//! One sheet of an xlsx workbook.

use std::{
    fmt::Display,
    fs::File,
    io::{self, BufReader, Read},
    path::Path,
};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Style, Xlsx};
use catchment_catalog::fault;
use catchment_model::{Error, Result, limits::WORKBOOK_BYTES};
use chrono::NaiveTime;
use zip::ZipArchive;

use super::rows::{Origin, Row, Source, Visit, quoted, top_rows};

pub struct Sheet {
    workbook: Xlsx<BufReader<File>>,
    name: String,
}

impl Sheet {
    /// Without a name, the only sheet that shows a table. One with a single column gives way, as it is likely to be notes.
    pub fn open(path: &Path, name: Option<&str>) -> Result<Self> {
        let open = || File::open(path).map(BufReader::new).map_err(fault::internal);
        check_unpacked_size(open()?)?;
        let mut sheet = Self { workbook: Xlsx::new(open()?).map_err(damaged)?, name: String::new() };
        let mut all = sheet.workbook.sheets_metadata().to_vec();
        all.retain(|listed| listed.typ == SheetType::WorkSheet);
        let fitness = |listed: &calamine::Sheet| match name {
            Some(name) => usize::from(listed.name.trim().to_lowercase() == name.trim().to_lowercase()),
            None if listed.visible != SheetVisible::Visible => 0,
            None => {
                sheet.name.clone_from(&listed.name);
                top_rows(&mut sheet).iter().map(|row| row.filled().min(2)).max().unwrap_or(0)
            }
        };
        let fitnesses: Vec<usize> = all.iter().map(fitness).collect();
        let best = fitnesses.iter().max().filter(|&&best| best > 0);
        let chosen: Vec<_> = all.iter().zip(&fitnesses).filter(|(_, own)| Some(*own) == best).collect();
        let problem = match (chosen.as_slice(), name) {
            ([(only, _)], _) => return Ok(Self { name: only.name.clone(), ..sheet }),
            ([], Some(name)) => format!("has no sheet called {}", quoted(name)),
            ([], None) => "shows no sheet with anything on it".to_owned(),
            _ => "has several sheets".to_owned(),
        };
        let names: Vec<String> = all.iter().map(|listed| quoted(&listed.name)).collect();
        Err(Error::Invalid(format!("the workbook {problem}; set sheet to one of {}", names.join(", "))))
    }

    /// Tells which sheet it is, if there are others.
    pub fn note(&self) -> Option<String> {
        (self.workbook.sheets_metadata().len() > 1).then(|| format!("Only the sheet {} is read.", quoted(&self.name)))
    }
}

impl Source for Sheet {
    fn scan(&mut self, visit: Visit) -> Result<()> {
        let mut cells = self.workbook.worksheet_cells_reader(&self.name).map_err(damaged)?;
        let paddings: Vec<usize> = cells.styles().iter().map(padding).collect();
        let mut row = Row::default();
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
            let (line, column) = (u64::from(cell.get_position().0) + 1, cell.get_position().1 as usize);
            if line != row.line {
                if row.is_last_for(visit)? {
                    return Ok(());
                }
                row.start(line);
            }
            if column < row.extent() {
                return Err(damaged(format_args!("the cells of row {line} are out of order")));
            }
            let (origin, text) = spelt(cell.get_value(), paddings.get(style).copied().unwrap_or(0));
            row.push(column, origin, text.trim())?;
        }
        row.is_last_for(visit).map(drop)
    }
}

fn spelt(value: &DataRef, padding: usize) -> (Origin, String) {
    let written = match value {
        DataRef::Int(number) => return (Origin::Number, number.to_string()),
        DataRef::Float(number) if padding > 1 && number.fract() == 0.0 => format!("{number:0padding$}"),
        DataRef::Float(number) => return (Origin::Number, number.to_string()),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::DateTime(time) => spelt_time(time).unwrap_or_else(|| time.as_f64().to_string()),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    };
    (Origin::Written, written)
}

fn spelt_time(time: &ExcelDateTime) -> Option<String> {
    // Past the year 9999, which is the last that Excel shows.
    if !(0.0..2_958_466.0).contains(&time.as_f64()) {
        return None;
    }
    if time.is_duration() || time.as_f64() < 1.0 {
        let seconds = time.as_duration()?.num_seconds();
        return Some(format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60));
    }
    let moment = time.as_datetime()?;
    Some(if moment.time() == NaiveTime::MIN { moment.date().to_string() } else { moment.to_string() })
}

/// The digits that a format such as `00000` fills up with zeros, as for postal codes.
fn padding(style: &Style) -> usize {
    let code = style.number_format.as_ref().map_or("", |format| &format.format_code);
    if code.len() < 40 && code.bytes().all(|byte| byte == b'0') { code.len() } else { 0 }
}

/// The sizes that the archive states refuse an honest bomb at once. Unpacking finds one that understates them.
fn check_unpacked_size(file: BufReader<File>) -> Result<()> {
    let mut archive = ZipArchive::new(file).map_err(damaged)?;
    let too_large = || {
        let limit = WORKBOOK_BYTES >> 30;
        Error::TooLarge(format!(
            "the workbook is larger than the limit of {limit} GiB, unpacked; save the sheet as CSV"
        ))
    };
    if archive.decompressed_size().is_some_and(|stated| stated > WORKBOOK_BYTES.into()) {
        return Err(too_large());
    }
    let mut room = WORKBOOK_BYTES;
    for place in 0..archive.len() {
        let part = archive.by_index(place).map_err(damaged)?;
        let size = io::copy(&mut part.take(room + 1), &mut io::sink()).map_err(damaged)?;
        room = room.checked_sub(size).ok_or_else(too_large)?;
    }
    Ok(())
}

fn damaged(cause: impl Display) -> Error {
    Error::Invalid(format!("the file is not an xlsx workbook, or is damaged or has a password: {cause}"))
}
