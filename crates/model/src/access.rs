//! Users, personas and tokens.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use utoipa::ToSchema;

use crate::Timestamp;

/// Something that a persona may do within its reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    /// See metadata.
    Read,
    /// See rows, downloads and run logs.
    Query,
    Curate,
    Write,
    /// Record lineage and metadata.
    Ingest,
    /// Manage users, personas and connections. It includes every other action.
    Admin,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Persona {
    /// Globs over `connection` or `connection/path`. One that starts with `!` excludes.
    #[serde(default)]
    pub connections: Vec<String>,
    #[serde(default)]
    pub can: Vec<Action>,
}

impl Persona {
    pub fn allows(&self, action: Action) -> bool {
        self.can.contains(&action) || self.can.contains(&Action::Admin)
    }
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct UserSettings {
    pub persona: String,
    /// The owners, people or teams, whose objects count as this user's. Left out, they stay as they are.
    pub owners: Option<Vec<String>>,
    /// Binds them to any owner with this address. Left out, it stays as it is; empty removes it.
    pub email: Option<String>,
    /// Left out, it stays as it is. A user without one can only use tokens.
    pub password: Option<String>,
}

/// Leaves the password out.
impl std::fmt::Debug for UserSettings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("UserSettings").field("persona", &self.persona).finish_non_exhaustive()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct User {
    pub name: String,
    pub persona: String,
    pub owners: Vec<String>,
    pub email: Option<String>,
    /// The issuer that they sign in through, if they do.
    pub issuer: Option<String>,
}

impl User {
    /// The address that binds them to owners. A name that is one counts, unless a provider let them choose it.
    pub fn address(&self) -> Option<&String> {
        self.email.as_ref().or(Some(&self.name).filter(|name| name.contains('@') && self.issuer.is_none()))
    }
}

/// The caller, and what the caller may do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Identity {
    pub user: User,
    pub rights: Persona,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Token {
    pub id: String,
    pub name: String,
    pub created_at: Timestamp,
}

/// The only time that a token's secret is shown.
#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NewToken {
    pub id: String,
    pub token: String,
}

/// Sign-in through an OpenID Connect provider.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SingleSignOn {
    pub issuer: String,
    pub client_id: String,
    /// Where the secret is: `env:NAME` or `file:PATH`. Empty for a public client.
    #[serde(default)]
    pub client_secret: String,
    /// Asked for besides `openid`, such as `profile`, `email` and `groups`.
    #[serde(default)]
    pub scopes: Vec<String>,
    /// The claim that lists a person's groups; `groups` if empty.
    #[serde(default)]
    pub groups_claim: String,
    /// The first that matches and has a persona gives the persona; all that match give their owners.
    pub groups: Vec<GroupMapping>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct GroupMapping {
    /// `*` matches everyone.
    pub group: String,
    pub persona: Option<String>,
    #[serde(default)]
    pub owners: Vec<String>,
}
