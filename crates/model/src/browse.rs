//! Looking through the catalog by connection and schema.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{NodeLink, Timestamp};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct BrowseQuery {
    pub connection: String,
    /// A schema or folder. Without it, the answer lists them.
    pub folder: Option<String>,
    pub offset: Option<u32>,
    pub limit: Option<u32>,
}

/// One page of a connection or a folder: its folders, then its nodes, each by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Listing {
    pub kind: String,
    pub folders: Vec<Folder>,
    pub nodes: Vec<Listed>,
    /// Folders and nodes on all pages.
    pub total: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Folder {
    pub name: String,
    pub nodes: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Listed {
    #[serde(flatten)]
    pub link: NodeLink,
    pub description: Option<String>,
    pub owners: Vec<String>,
    pub last_written_at: Option<Timestamp>,
}
