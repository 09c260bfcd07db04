//! Questions and answers of a search.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::NodeLink;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SearchQuery {
    /// Words from names, columns, descriptions, tags or owners. Each may be a prefix or hold a typo.
    pub q: String,
    pub offset: Option<u32>,
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Hits {
    /// Best first.
    pub hits: Vec<Hit>,
    pub total: u64,
    /// Why there are none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub empty_reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Hit {
    #[serde(flatten)]
    pub link: NodeLink,
    pub description: Option<String>,
    /// Its columns whose names hold a word of the search.
    pub columns: Vec<String>,
    /// It has been dropped or renamed.
    pub retired: bool,
}
