use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};
use utoipa::ToSchema;

use crate::{NodeKind, connection::SERVICES};

/// A node that Catchment itself holds, or a part of the service topology. People know it by its title; its reference is an id, which the catalog derives
/// from all three fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Titled {
    pub shelf: Shelf,
    pub connection: String,
    pub title: String,
}

/// Where on its connection such a node is kept. As text, it is the word in the node's reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, EnumString, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
pub enum Shelf {
    #[strum(serialize = "resource")]
    Uploads,
    #[strum(serialize = "asset")]
    Exports,
    #[strum(serialize = "script")]
    Scripts,
    #[strum(serialize = "flow")]
    Flows,
    #[strum(serialize = "service")]
    Services,
    #[strum(serialize = "endpoint")]
    Endpoints,
}

impl Shelf {
    /// What browsing lists it under, and personas' globs match: `scratch/uploads/*`.
    pub fn folder(self) -> &'static str {
        match self {
            Self::Uploads => "uploads",
            Self::Exports => "exports",
            Self::Scripts => "scripts",
            Self::Flows => "flows",
            Self::Services => "services",
            Self::Endpoints => "endpoints",
        }
    }

    pub fn kind(self) -> NodeKind {
        match self {
            Self::Uploads | Self::Exports => NodeKind::File,
            Self::Scripts => NodeKind::Script,
            Self::Flows => NodeKind::Flow,
            Self::Services => NodeKind::Service,
            Self::Endpoints => NodeKind::Endpoint,
        }
    }

    pub fn is_topology(self) -> bool {
        matches!(self, Self::Services | Self::Endpoints)
    }
}

impl Titled {
    pub fn new(shelf: Shelf, connection: impl Into<String>, title: impl Into<String>) -> Self {
        Self { shelf, connection: connection.into(), title: title.into() }
    }

    pub fn service(name: impl Into<String>) -> Self {
        Self::new(Shelf::Services, SERVICES, name)
    }

    /// `holder` is the service that answers it or, while that is unknown, the host.
    pub fn endpoint(holder: &str, operation: &str) -> Self {
        Self::new(Shelf::Endpoints, SERVICES, format!("{holder} {operation}"))
    }
}
