use std::{borrow::Cow, fmt};

/// A dataset's name within its system, such as database, schema and table. It has at least one segment.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path(Vec<String>);

impl Path {
    pub fn new(segments: impl IntoIterator<Item = impl Into<String>>) -> Option<Self> {
        let segments: Vec<String> = segments.into_iter().map(Into::into).collect();
        (!segments.is_empty()).then_some(Self(segments))
    }

    pub fn single(segment: impl Into<String>) -> Self {
        Self(vec![segment.into()])
    }

    /// Reads `a.b."c.d"`.
    pub fn parse(dotted: &str) -> Self {
        Self(split_unquoted(dotted, '.').map(|segment| unquote(segment).into_owned()).collect())
    }

    pub fn segments(&self) -> &[String] {
        &self.0
    }

    pub fn last(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    /// The segments joined by dots, without quotes: for people, not for parsing.
    pub fn plain(&self) -> String {
        self.0.join(".")
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (i, segment) in self.0.iter().enumerate() {
            if i > 0 {
                f.write_str(".")?;
            }
            f.write_str(&quote_if(segment, &['.', ',', '(', ')', '"']))?;
        }
        Ok(())
    }
}

pub(super) fn quote_if<'a>(text: &'a str, special: &[char]) -> Cow<'a, str> {
    if text.contains(special) { format!("\"{}\"", text.replace('"', "\"\"")).into() } else { text.into() }
}

pub(super) fn unquote(text: &str) -> Cow<'_, str> {
    match text.strip_circumfix('"', '"') {
        Some(inner) => inner.replace("\"\"", "\"").into(),
        None => text.into(),
    }
}

pub(super) fn split_unquoted(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    text.split(move |c| {
        quoted ^= c == '"';
        c == separator && !quoted
    })
}
