use std::fmt;

use super::{Layout, Platform};

/// Where a system is found, in the one spelling that all its spellings share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub kind: String,
    pub authority: String,
}

impl Address {
    pub fn parse(namespace: &str) -> Self {
        Self::split(namespace).0
    }

    pub fn platform(&self) -> Platform {
        Platform::of(&self.kind)
    }

    /// The address, and the database or folder that follows it in the namespace.
    pub(super) fn split(namespace: &str) -> (Self, &str) {
        let namespace = namespace.strip_prefix("jdbc:").filter(|rest| !rest.is_empty()).unwrap_or(namespace);
        let Some((scheme, rest)) = namespace.split_once("://").filter(|(scheme, _)| !scheme.is_empty()) else {
            return (Self::bare(namespace), "");
        };
        let kind = Platform::kind_of_scheme(scheme);
        let platform = Platform::of(&kind);
        let rest = rest.split(['?', ';']).next().unwrap_or(rest).trim_end_matches('/');
        let (host, prefix) = rest.split_once('/').unwrap_or((rest, ""));
        let host = host.to_lowercase();
        if host.is_empty() || (kind == "file" && host == "localhost") {
            return (Self { authority: kind.clone(), kind }, prefix);
        }
        let has_port = host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        let authority = match platform.default_port {
            Some(port) if !has_port => format!("{host}:{port}"),
            _ => host,
        };
        match platform.layout {
            // Nothing says what the path means here, so it stays part of the system's identity.
            Layout::Unknown | Layout::Topics if !prefix.is_empty() => {
                (Self { kind, authority: format!("{authority}/{prefix}") }, "")
            }
            _ => (Self { kind, authority }, prefix),
        }
    }

    fn bare(namespace: &str) -> Self {
        let kind = match namespace {
            arn if arn.starts_with("arn:aws:glue:") => "glue",
            // Spark's name for the tables in a local warehouse folder.
            folder if folder.starts_with("file:") => "spark",
            other => other,
        };
        Self { kind: kind.to_owned(), authority: namespace.to_owned() }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if Self::bare(&self.authority) == *self {
            f.write_str(&self.authority)
        } else {
            write!(f, "{}://{}", self.kind, self.authority)
        }
    }
}
