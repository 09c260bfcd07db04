//! The portal's addresses. All view state lives in them.

mod here;

use catchment_model::{Error, calls::CALL_PREFIX, labels::LabelKind, limits::PASSWORD_CHARS};

pub use self::here::Here;

/// A path with a query. Empty values are left out.
pub fn with(path: &str, query: &[(&str, &str)]) -> String {
    let pairs = query.iter().filter(|(_, value)| !value.is_empty());
    match form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish() {
        query if query.is_empty() => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}

pub fn sign_in(next: &str) -> String {
    with("/sign-in", &[("next", if next == "/" { "" } else { next })])
}

pub fn node(reference: &str) -> String {
    node_tab(reference, "")
}

/// None for a call, and for what is only on a drawing, such as a table in pasted SQL that the catalog does not have.
pub fn page_of(reference: &str) -> Option<String> {
    [CALL_PREFIX, "mcp:table:", "mcp:result:"].iter().all(|kind| !reference.starts_with(kind)).then(|| node(reference))
}

pub fn node_tab(reference: &str, tab: &str) -> String {
    with("/node", &[("ref", reference), ("tab", tab)])
}

pub fn catalog(connection: &str, folder: &str) -> String {
    with("/catalog", &[("connection", connection), ("folder", folder)])
}

/// Opens the editor on a statement, without running it.
pub fn query(connection: &str, sql: &str) -> String {
    with("/query", &[("connection", connection), ("sql", linkable(sql))])
}

/// Nothing, if it is too long for an address.
pub fn linkable(sql: &str) -> &str {
    const LONGEST_BYTES: usize = 2_500;
    if sql.len() > LONGEST_BYTES { "" } else { sql }
}

/// The trace of one row.
pub fn row(reference: &str, id: &str) -> String {
    with("/node", &[("ref", reference), ("tab", "rows"), ("row", id)])
}

pub fn source(name: &str) -> String {
    with("/sources", &[("name", name)])
}

pub fn label(kind: LabelKind, name: &str) -> String {
    with("/label", &[("kind", kind.into()), ("name", name)])
}

/// The address by which a request reached this server.
#[cfg(feature = "ssr")]
pub fn server_url(headers: &axum::http::HeaderMap) -> String {
    let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
    format!("{}://{}", header("x-forwarded-proto").unwrap_or("http"), header("host").unwrap_or("localhost"))
}

/// Why a sign-in form came back. Addresses carry only its code, so that no link can put words on the page.
#[derive(Clone, Copy, PartialEq)]
pub enum Refusal {
    Wrong,
    Invalid,
    Expired,
    /// The sign-in provider could not be reached, or did not vouch for the person.
    Provider,
    /// None of the person's groups has a persona.
    Unmapped,
    Slowed(u64),
}

impl Refusal {
    pub fn of(error: &Error) -> Option<Self> {
        match error {
            Error::Unauthenticated(_) => Some(Self::Wrong),
            Error::Invalid(_) => Some(Self::Invalid),
            Error::Forbidden(_) => Some(Self::Expired),
            Error::Slowed { seconds } => Some(Self::Slowed(*seconds)),
            _ => None,
        }
    }

    pub fn code(self) -> String {
        match self {
            Self::Wrong => "wrong".into(),
            Self::Invalid => "invalid".into(),
            Self::Expired => "expired".into(),
            Self::Provider => "provider".into(),
            Self::Unmapped => "unmapped".into(),
            Self::Slowed(seconds) => seconds.to_string(),
        }
    }

    pub fn message(self) -> String {
        match self {
            Self::Wrong => "That name and password do not match. Check them and try again.".into(),
            Self::Invalid => {
                format!("Give a short name, and a password of at least {} characters.", PASSWORD_CHARS.start())
            }
            Self::Expired => {
                "This link has been used or has expired. Sign in, or restart the server for a new link.".into()
            }
            Self::Provider => "Single sign-on did not go through. Try again; the server's log has the cause.".into(),
            Self::Unmapped => "None of your groups has access to this catalog. Ask an admin to map one.".into(),
            Self::Slowed(seconds) => format!("Too many failed attempts. Try again in {seconds} seconds."),
        }
    }
}

impl std::str::FromStr for Refusal {
    type Err = std::num::ParseIntError;

    fn from_str(code: &str) -> Result<Self, Self::Err> {
        let named = [Self::Wrong, Self::Invalid, Self::Expired, Self::Provider, Self::Unmapped]
            .into_iter()
            .find(|refusal| refusal.code() == code);
        named.map_or_else(|| code.parse().map(Self::Slowed), Ok)
    }
}
