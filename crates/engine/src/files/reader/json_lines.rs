//! One JSON object a line. Each key is a column, and what is nested stays JSON.

use std::{borrow::Cow, collections::HashMap, fmt};

use catchment_model::{Error, Result};
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{
    lines::{Line, TextFile},
    rows::{Origin, Row, Source, Visit, not_utf8, quoted},
};

pub struct JsonLines<'a> {
    file: TextFile<'a>,
    /// For each key, its column and the last line that had it.
    keys: HashMap<String, (usize, u64)>,
}

impl<'a> JsonLines<'a> {
    pub fn new(file: TextFile<'a>) -> Self {
        Self { file, keys: HashMap::new() }
    }

    fn read(&mut self, line: &Line, row: &mut Row) -> Result<()> {
        let number = line.number;
        let malformed = |error: serde_json::Error| {
            let problem = error.to_string().replace(" at line 1 column ", " at character ");
            Error::Invalid(format!("line {number} is not one JSON object, as JSON Lines has on each line: {problem}"))
        };
        let Members(members) = serde_json::from_str(&line.text).map_err(malformed)?;
        row.start(number);
        for (Unescaped(key), value) in members {
            let value = value.get();
            if line.is_garbled && [&*key, value].iter().any(|text| text.contains(char::REPLACEMENT_CHARACTER)) {
                return Err(not_utf8(number, &key, value.trim_matches('"')));
            }
            let column = self.column(&key, number)?;
            match value.as_bytes()[0] {
                b'n' => row.push(column, Origin::Null, "")?,
                b'-' | b'0'..=b'9' => row.push(column, Origin::Number, value)?,
                b'"' => {
                    row.push(column, Origin::Text, &serde_json::from_str::<Unescaped>(value).map_err(malformed)?.0)?
                }
                _ => row.push(column, Origin::Written, value)?,
            }
        }
        Ok(())
    }

    fn column(&mut self, key: &str, line: u64) -> Result<usize> {
        let next = self.keys.len();
        let Some((column, last_line)) = self.keys.get_mut(key) else {
            self.keys.insert(key.to_owned(), (next, line));
            return Ok(next);
        };
        if std::mem::replace(last_line, line) == line {
            return Err(Error::Invalid(format!("line {line} has the key {} twice", quoted(key))));
        }
        Ok(*column)
    }
}

impl Source for JsonLines<'_> {
    fn scan(&mut self, visit: Visit) -> Result<()> {
        self.keys.clear();
        let (mut lines, mut row) = (self.file.lines()?, Row::default());
        while let Some(line) = lines.next()? {
            if !line.text.trim().is_empty() {
                self.read(&line, &mut row)?;
                if row.is_last_for(visit)? {
                    break;
                }
            }
        }
        Ok(())
    }

    fn keys(&self) -> Option<Vec<String>> {
        let mut keys: Vec<_> = self.keys.iter().collect();
        keys.sort_by_key(|(_, (column, _))| column);
        Some(keys.into_iter().map(|(key, _)| key.clone()).collect())
    }
}

#[derive(Deserialize)]
struct Unescaped<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's members in their order, each value as it was written, so that no number loses a digit.
struct Members<'a>(Vec<(Unescaped<'a>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
