//! How things are named: by the systems that hold them, and by Catchment's references.

mod address;
mod oddrn;
mod path;
mod platform;
mod reference;
mod titled;

use std::fmt;

pub use address::Address;
pub use oddrn::Oddrn;
pub use path::Path;
pub use platform::{Layout, Platform};
pub use reference::Reference;
pub use titled::{Shelf, Titled};

use crate::{Error, Result, limits};

/// A node as a source names it, before the catalog resolves it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    Dataset { system: System, path: Path },
    Job { namespace: String, name: String },
    Titled(Titled),
}

/// The system that holds a dataset.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum System {
    /// Whichever connection is known by this address; one is created if there is none.
    At(Address),
    /// The connection of this name; one of this kind is created if there is none.
    Connection { name: String, kind: String },
}

impl Name {
    /// The dataset called `name` in a namespace such as `postgres://db:5432` or `s3://bucket/folder`.
    pub fn dataset(namespace: &str, name: &str) -> Self {
        let (address, prefix) = Address::split(namespace);
        let path = address.platform().path(prefix, name);
        Self::Dataset { system: System::At(address), path }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dataset { system: System::At(address), path } => write!(f, "dataset {} in {address}", path.plain()),
            Self::Dataset { system: System::Connection { name, .. }, path } => {
                write!(f, "dataset {} on {name}", path.plain())
            }
            Self::Job { namespace, name } => write!(f, "job {name} in {namespace}"),
            Self::Titled(Titled { shelf, connection, title }) => {
                write!(f, "{}/{title} on {connection}", shelf.folder())
            }
        }
    }
}

/// Refuses text that cannot serve as a name.
pub fn check_name(text: &str) -> Result<()> {
    if text.trim().is_empty() {
        Err(Error::Invalid("must not be empty".into()))
    } else if text.len() > limits::NAME_BYTES {
        Err(Error::Invalid(format!("is longer than the limit of {} bytes", limits::NAME_BYTES)))
    } else if text.contains('\0') {
        Err(Error::Invalid("must not hold a NUL character".into()))
    } else {
        Ok(())
    }
}

/// Refuses text that cannot name a user, persona, token, connection, tag or owner.
pub fn check_label(field: &str, text: &str) -> Result<()> {
    if text.is_empty() || text.trim() != text || text.contains(char::is_control) {
        Err(Error::Invalid(format!("{field} must be printable text, not empty and without spaces around it")))
    } else if text.chars().count() > limits::LABEL_CHARS {
        Err(Error::Invalid(format!("{field} is longer than the limit of {} characters", limits::LABEL_CHARS)))
    } else {
        Ok(())
    }
}

/// What identifies a column within its dataset. Tools disagree about the case of column names on every platform.
pub fn column_key(name: &str) -> String {
    name.to_lowercase()
}
