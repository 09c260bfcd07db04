//! CSV and TSV. The `csv` crate lets a stray quote swallow the rows after it, and takes `a, "b, c"` for three fields;
//! so fields are split here.

use std::cmp::Reverse;

use catchment_model::{Error, Result, formats::before_as_text, limits::FILE_ROW_BYTES};

use super::{
    lines::TextFile,
    rows::{Origin, Row, Source, Visit, quoted, top_rows},
};

const USUAL_DELIMITERS: [u8; 4] = *b"\t,;|";

pub struct Delimited<'a> {
    file: TextFile<'a>,
    pub delimiter: u8,
    /// The first line is one such as `sep=;`, which Excel understands.
    is_announced: bool,
    /// Catchment wrote it, with an apostrophe before whatever looks like a formula, and needless quotes only around text.
    pub is_export: bool,
}

impl<'a> Delimited<'a> {
    /// `usual` is the delimiter if nothing speaks for another.
    pub fn open(file: TextFile<'a>, given: Option<&str>, usual: u8) -> Result<Self> {
        let announced = file.lines()?.next()?.and_then(|line| announcement(&line.text));
        let delimiter = match given.map(parse_delimiter).transpose()?.or(announced) {
            Some(known) => known,
            None => likeliest_delimiter(file)?.unwrap_or(usual),
        };
        Ok(Self { file, delimiter, is_announced: announced.is_some(), is_export: false })
    }
}

impl Source for Delimited<'_> {
    fn scan(&mut self, visit: Visit) -> Result<()> {
        let mut lines = self.file.lines()?;
        if self.is_announced {
            lines.next()?;
        }
        let mut splitter = Splitter { delimiter: self.delimiter, is_export: self.is_export, ..Splitter::default() };
        while let Some(line) = lines.next()? {
            if !splitter.is_in_quotes {
                splitter.row.start(line.number);
            }
            splitter.row.is_garbled |= line.is_garbled;
            splitter.split(&line.text)?;
            if !splitter.is_in_quotes && splitter.row.is_last_for(visit)? {
                return Ok(());
            }
        }
        if splitter.is_in_quotes { Err(splitter.unclosed()) } else { Ok(()) }
    }
}

#[derive(Default)]
struct Splitter {
    delimiter: u8,
    is_export: bool,
    row: Row,
    /// A line ended within a quoted field, so the row goes on.
    is_in_quotes: bool,
    /// The quoted field that is being read.
    field: String,
}

impl Splitter {
    fn split(&mut self, line: &str) -> Result<()> {
        let mut rest = Some(line);
        if self.is_in_quotes {
            self.field.push('\n');
            let Some(after) = self.read_quoted(line)? else { return Ok(()) };
            rest = self.end_quoted(after)?.ok_or_else(|| self.unclosed())?;
        }
        while let Some(text) = rest {
            let (plain, after_plain) = self.until_delimiter(text);
            if plain.starts_with('"') {
                self.field.clear();
                let Some(after) = self.read_quoted(&text.trim_start()[1..])? else { return Ok(()) };
                if let Some(after_field) = self.end_quoted(after)? {
                    rest = after_field;
                    continue;
                }
            }
            // Quotes that do not enclose the whole field, as in `"Big" Joe`, are part of it.
            push(&mut self.row, plain, self.is_export.then_some(Origin::Written))?;
            rest = after_plain;
        }
        Ok(())
    }

    /// What comes before the next delimiter, trimmed, and what comes after it if there is one.
    fn until_delimiter<'t>(&self, text: &'t str) -> (&'t str, Option<&'t str>) {
        match text.bytes().position(|byte| byte == self.delimiter) {
            Some(end) => (text[..end].trim(), Some(&text[end + 1..])),
            None => (text.trim(), None),
        }
    }

    /// Reads up to the closing quote, and gives what follows it. None if the line ends first.
    fn read_quoted<'t>(&mut self, mut text: &'t str) -> Result<Option<&'t str>> {
        while let Some((before, after)) = text.split_once('"') {
            self.field.push_str(before);
            let Some(after_doubled) = after.strip_prefix('"') else {
                self.is_in_quotes = false;
                return Ok(Some(after));
            };
            self.field.push('"');
            text = after_doubled;
        }
        self.field.push_str(text);
        self.is_in_quotes = true;
        if self.field.len() > FILE_ROW_BYTES { Err(self.unclosed()) } else { Ok(None) }
    }

    /// Adds the quoted field and gives the rest of the line, provided that the field ends with its closing quote.
    fn end_quoted<'t>(&mut self, after: &'t str) -> Result<Option<Option<&'t str>>> {
        let ("", rest) = self.until_delimiter(after) else { return Ok(None) };
        let origin = if self.field.as_bytes().contains(&self.delimiter) { Origin::Written } else { Origin::Text };
        push(&mut self.row, &self.field, self.is_export.then_some(origin))?;
        Ok(Some(rest))
    }

    fn unclosed(&self) -> Error {
        Error::Invalid(format!(
            "the quote before {} on line {} is not closed where a field ends; close it, or write a quote within quotes twice",
            quoted(self.field.lines().next().unwrap_or_default()),
            self.row.line
        ))
    }
}

/// `exported` is what the field is, if Catchment wrote it.
fn push(row: &mut Row, field: &str, exported: Option<Origin>) -> Result<()> {
    let width = row.width.get_or_insert(0);
    let column = std::mem::replace(width, *width + 1);
    match exported {
        Some(_) if field.is_empty() => row.push(column, Origin::Null, field),
        Some(_) if let Some(text) = before_as_text(field) => row.push(column, Origin::Text, text),
        Some(origin) => row.push(column, origin, field),
        None => row.push(column, Origin::Written, field),
    }
}

fn announcement(line: &str) -> Option<u8> {
    let (word, rest) = line.trim_start_matches('"').split_at_checked(4)?;
    rest.bytes().next().filter(|byte| word.eq_ignore_ascii_case("sep=") && byte.is_ascii())
}

fn parse_delimiter(text: &str) -> Result<u8> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err(Error::Invalid(format!("delimiter: {} is not one character such as ; or the word tab", quoted(text)))),
    }
}

/// The one that splits the top rows most evenly.
fn likeliest_delimiter(file: TextFile) -> Result<Option<u8>> {
    let mut ranked = USUAL_DELIMITERS.map(|delimiter| {
        (evenness(&top_rows(&mut Delimited { file, delimiter, is_announced: false, is_export: false })), delimiter)
    });
    ranked.sort_by_key(|&(evenness, _)| Reverse(evenness));
    match ranked {
        [(0, _), ..] => Ok(None),
        // Nobody types a tab into a value.
        [(best, first), (next, second), ..] if best == next && first != b'\t' => Err(Error::Invalid(format!(
            "the fields could be separated by {:?} or by {:?}; set delimiter to one of them",
            char::from(first),
            char::from(second)
        ))),
        [(_, best), ..] => Ok(Some(best)),
    }
}

/// The most rows that share one width. It is nothing if the rows, their titles aside, are mostly left whole.
fn evenness(rows: &[Row]) -> usize {
    let widths: Vec<_> = rows.iter().filter_map(|row| row.width).skip_while(|&width| width == 1).collect();
    let count = |wanted: usize| widths.iter().filter(|&&width| width == wanted).count();
    let most = widths.iter().filter(|&&width| width > 1).map(|&width| count(width)).max().unwrap_or(0);
    let split = widths.len() - count(1);
    if split > rows.len() - split || most > count(1).max(1) { most } else { 0 }
}
