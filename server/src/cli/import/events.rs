//! Finds the events in a file, and the line on which each starts.

use std::{
    io::{BufRead, BufReader, Read},
    path::Path,
};

use anyhow::Context;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::cli::disk::{has_extension, text_of};

pub fn is_event_file(path: &Path) -> bool {
    has_extension(path, &["json", "jsonl", "ndjson"])
}

/// Calls `visit` with the line and the JSON of each event, or with why there is no JSON there.
pub fn for_each(
    path: &Path,
    bytes: impl Read,
    mut visit: impl FnMut(usize, Result<&str, String>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let unreadable = || format!("cannot read {}", path.display());
    let mut text = BufReader::new(text_of(bytes));
    if has_extension(path, &["jsonl", "ndjson"]) {
        // A line at a time: these files can be huge, and one bad line spoils no other.
        for (place, line) in text.split(b'\n').enumerate() {
            visit_values(&line.with_context(unreadable)?, place + 1, &mut visit)?;
        }
        return Ok(());
    }
    let mut whole = Vec::new();
    text.read_to_end(&mut whole).with_context(unreadable)?;
    visit_values(&whole, 1, &mut visit)
}

/// Visits any number of events and lists of events, one after another.
fn visit_values(
    json: &[u8],
    first_line: usize,
    visit: &mut impl FnMut(usize, Result<&str, String>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let (mut line, mut counted_to) = (first_line, 0);
    let mut line_of = |rest: &[u8]| {
        let start = rest.as_ptr().addr() - json.as_ptr().addr();
        line += json[counted_to..start].iter().filter(|&&byte| byte == b'\n').count();
        counted_to = start;
        line
    };
    let mut rest = json.trim_ascii_start();
    while !rest.is_empty() {
        match <&RawValue>::deserialize(&mut serde_json::Deserializer::from_slice(rest)) {
            Ok(value) => {
                let events =
                    if value.get().starts_with('[') { serde_json::from_str(value.get())? } else { vec![value] };
                events.iter().try_for_each(|event| visit(line_of(event.get().as_bytes()), Ok(event.get())))?;
                rest = rest[value.get().len()..].trim_ascii_start();
            }
            Err(error) => {
                let (broken, after) = rest.split_at(broken_length(json, rest));
                let lines = broken.trim_ascii_end().split(|&byte| byte == b'\n').count();
                visit(line_of(rest) + error.line().clamp(1, lines) - 1, Err(reason(&error, lines, json, rest)))?;
                rest = after;
            }
        }
    }
    Ok(())
}

/// Up to the line that opens another value as far in as the one at the start of `rest`. A list's items may be no further in.
fn broken_length(json: &[u8], rest: &[u8]) -> usize {
    let indent = json[..json.len() - rest.len()].iter().rev().take_while(|byte| b" \t".contains(byte)).count();
    let opens = |line: &[u8]| {
        line[0] == b'\n' && line[1..indent + 1].trim_ascii().is_empty() && b"{[".contains(&line[indent + 1])
    };
    let next = rest.windows(indent + 2).position(opens).filter(|_| !rest.starts_with(b"["));
    next.map_or(rest.len(), |place| place + indent + 1)
}

/// Why the `rest` of `json` is not read, for so many lines.
fn reason(error: &serde_json::Error, lines: usize, json: &[u8], rest: &[u8]) -> String {
    let before = json[..json.len() - rest.len()].iter().rev().take_while(|&&byte| byte != b'\n' && error.line() == 1);
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let fault = match error.line() > lines {
        true => "not valid UTF-8 JSON: it is cut short".to_owned(),
        false => format!("not valid UTF-8 JSON from column {} on: {cause}", before.count() + error.column()),
    };
    match rest.starts_with(b"[") {
        true => fault + "; nothing in its list, or after that, is imported",
        false => fault,
    }
}
