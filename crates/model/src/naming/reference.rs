use std::{borrow::Cow, fmt, str::FromStr};

use super::{
    Path, Shelf,
    path::{quote_if, split_unquoted, unquote},
};
use crate::Error;

/// Catchment's own name for a node or a column: what every interface takes and gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reference {
    /// `mcp:dataset:(kind,connection,dotted.path)`, or with a column `mcp:column:(kind,connection,dotted.path,column)`.
    Dataset { kind: String, connection: String, path: Path, column: Option<String> },
    /// `mcp:job:(namespace,name)`
    Job { namespace: String, name: String },
    /// `mcp:resource:<id>`, `mcp:asset:<id>` or `mcp:script:<id>`, or with a column `mcp:column:(resource,<id>,column)`.
    Titled { shelf: Shelf, id: String, column: Option<String> },
    /// `mcp:<kind>:<id>`
    Other { kind: String, id: String },
}

impl Reference {
    /// The reference of a column of the dataset whose reference is `dataset`.
    pub fn column_of(dataset: &str, column: &str) -> Option<String> {
        let parts = match dataset.strip_prefix("mcp:")?.split_once(':')? {
            ("dataset", rest) => rest.strip_circumfix('(', ')')?.to_owned(),
            (shelf, id) => shelf.parse::<Shelf>().ok().map(|_| format!("{shelf},{}", part(id)))?,
        };
        Some(format!("mcp:column:({parts},{})", part(column)))
    }

    pub fn column(&self) -> Option<&str> {
        match self {
            Self::Dataset { column, .. } | Self::Titled { column, .. } => column.as_deref(),
            Self::Job { .. } | Self::Other { .. } => None,
        }
    }

    /// The name that people know it by, and the rest of its path. A title is not part of a reference: the
    /// node's link has it.
    pub fn name_and_place(&self) -> (&str, String) {
        match self {
            Self::Dataset { path, column: Some(column), .. } => (column, path.plain()),
            Self::Dataset { path, .. } => match path.segments() {
                [file] => match file.rsplit_once('/') {
                    Some((folder, name)) if !name.is_empty() => (name, folder.to_owned()),
                    _ => (file, String::new()),
                },
                segments => (path.last(), segments[..segments.len() - 1].join(".")),
            },
            Self::Job { name, .. } => (name, String::new()),
            Self::Titled { shelf, id, column } => (column.as_ref().unwrap_or(id), shelf.folder().to_owned()),
            Self::Other { id, .. } => (id, String::new()),
        }
    }

    /// The connection or namespace that holds it.
    pub fn system(&self) -> &str {
        match self {
            Self::Dataset { connection, .. } => connection,
            Self::Job { namespace, .. } => namespace,
            Self::Titled { .. } | Self::Other { .. } => "",
        }
    }

    /// All that precedes its name, for people: `warehouse / dw.core`.
    pub fn whereabouts(&self) -> String {
        match self.name_and_place().1 {
            place if place.is_empty() || self.system().is_empty() => format!("{}{place}", self.system()),
            place => format!("{} / {}", self.system(), place.trim_start_matches('/')),
        }
    }

    /// The dataset, if this is a column; otherwise itself.
    pub fn without_column(mut self) -> Self {
        if let Self::Dataset { column, .. } | Self::Titled { column, .. } = &mut self {
            *column = None;
        }
        self
    }
}

impl FromStr for Reference {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let malformed = || {
            Error::Invalid(format!(
                "{text:?} is not a reference such as mcp:dataset:(kind,connection,dotted.path), \
                 mcp:column:(kind,connection,dotted.path,column) or mcp:job:(namespace,name)"
            ))
        };
        let (family, rest) = text.strip_prefix("mcp:").and_then(|rest| rest.split_once(':')).ok_or_else(malformed)?;
        let inner = rest.strip_circumfix('(', ')');
        let parts: Vec<&str> = inner.map_or_default(|inner| split_unquoted(inner, ',').collect());
        let owned = |part: &str| unquote(part).into_owned();
        let dataset = |column: Option<String>| Self::Dataset {
            kind: owned(parts[0]),
            connection: owned(parts[1]),
            path: Path::parse(parts[2]),
            column,
        };
        match (family, parts.as_slice()) {
            ("dataset", [_, _, _]) => Ok(dataset(None)),
            ("column", [_, _, _, column]) => Ok(dataset(Some(owned(column)))),
            ("column", [shelf, id, column]) => Ok(Self::Titled {
                shelf: shelf.parse().map_err(|_| malformed())?,
                id: owned(id),
                column: Some(owned(column)),
            }),
            ("job", [namespace, name]) => Ok(Self::Job { namespace: owned(namespace), name: owned(name) }),
            ("dataset" | "column" | "job" | "", _) => Err(malformed()),
            _ => Ok(match family.parse() {
                Ok(shelf) => Self::Titled { shelf, id: rest.to_owned(), column: None },
                Err(_) => Self::Other { kind: family.to_owned(), id: rest.to_owned() },
            }),
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dataset { kind, connection, path, column: None } => {
                write!(f, "mcp:dataset:({},{},{path})", part(kind), part(connection))
            }
            Self::Dataset { kind, connection, path, column: Some(column) } => {
                write!(f, "mcp:column:({},{},{path},{})", part(kind), part(connection), part(column))
            }
            Self::Job { namespace, name } => write!(f, "mcp:job:({},{})", part(namespace), part(name)),
            Self::Titled { shelf, id, column: None } => write!(f, "mcp:{}:{id}", <&str>::from(shelf)),
            Self::Titled { shelf, id, column: Some(column) } => {
                write!(f, "mcp:column:({},{},{})", <&str>::from(shelf), part(id), part(column))
            }
            Self::Other { kind, id } => write!(f, "mcp:{kind}:{id}"),
        }
    }
}

fn part(text: &str) -> Cow<'_, str> {
    quote_if(text, &[',', '(', ')', '"'])
}
