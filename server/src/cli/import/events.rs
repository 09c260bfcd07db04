//! Finds the events in a file, and the line on which each starts.

use std::{
    io::{BufRead, BufReader, Read},
    path::Path,
};

use anyhow::Context;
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
    for value in serde_json::Deserializer::from_slice(json).into_iter::<&RawValue>() {
        let value = match value {
            Ok(value) => value,
            Err(error) => {
                let message = error.to_string();
                let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
                let reason = format!("not valid UTF-8 JSON from column {} on: {cause}", error.column());
                return visit(first_line + error.line().saturating_sub(1), Err(reason));
            }
        };
        let events = if value.get().starts_with('[') { serde_json::from_str(value.get())? } else { vec![value] };
        for event in events {
            let start = event.get().as_ptr().addr() - json.as_ptr().addr();
            line += json[counted_to..start].iter().filter(|&&byte| byte == b'\n').count();
            counted_to = start;
            visit(line, Ok(event.get()))?;
        }
    }
    Ok(())
}
