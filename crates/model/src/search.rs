//! Questions and answers of a search.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{NodeLink, Timestamp};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct SearchQuery {
    /// Words from names, columns or curation. Each may be a prefix or hold a typo. Filters may be written among them,
    /// as in `tag:pii` or `owner:"Data platform"`.
    #[serde(default)]
    pub q: String,
    /// Such as `table` or `job`.
    pub kind: Option<String>,
    pub connection: Option<String>,
    pub owner: Option<String>,
    pub tag: Option<String>,
    pub term: Option<String>,
    pub domain: Option<String>,
    pub group: Option<String>,
    /// Only what is upstream of this dataset, given by reference or by name.
    pub upstream: Option<String>,
    pub downstream: Option<String>,
    /// Only what the catalog had at this time, described as it was then. Words and filters match what is known today.
    #[param(inline)]
    pub as_of: Option<Timestamp>,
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
    pub deprecated: bool,
    pub owners: Vec<String>,
    pub tags: Vec<String>,
    /// How many nodes are one hop upstream of it.
    pub upstream: u32,
    pub downstream: u32,
}
