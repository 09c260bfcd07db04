//! Everything the catalog knows about one node.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    NodeLink, Text, Timestamp,
    corrections::Corrected,
    curation::{Aspect, Notes},
    facts::{Check, Column, SqlText, Statistics},
    health::Trouble,
    lineage::{Derivation, Edge},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct FetchQuery {
    pub reference: String,
    /// Hops of lineage each way: any positive number, 3 by default.
    pub depth: Option<u64>,
    /// Answer as the catalog would have at this time.
    #[param(inline)]
    pub as_of: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Record {
    #[serde(flatten)]
    pub link: NodeLink,
    pub connection: Text,
    #[serde(flatten)]
    pub notes: Notes,
    pub columns: Vec<RecordColumn>,
    pub upstream: Vec<Edge>,
    pub downstream: Vec<Edge>,
    /// The nodes at the ends of those edges.
    pub neighbours: Vec<NodeLink>,
    /// Whether either side was cut short.
    pub truncated: bool,
    pub left_out: LeftOut,
    pub query_availability: QueryAvailability,
    /// The latest successful write.
    pub last_written: Option<LastWrite>,
    /// Set once it has been dropped or renamed, until its name is used again.
    pub retired: Option<Retired>,
    /// Its other names.
    pub also_known_as: Vec<NodeLink>,
    /// The jobs that it runs under.
    pub parents: Vec<NodeLink>,
    pub children: Vec<NodeLink>,
    /// What a group holds, a quality test checks or a relationship joins.
    pub members: Vec<NodeLink>,
    /// The groups, tests and relationships that have it among theirs.
    pub member_of: Vec<NodeLink>,
    pub sql: Option<SqlText>,
    /// It has SQL that the reader may not see.
    pub sql_withheld: bool,
    pub checks: Vec<Check>,
    pub statistics: Option<Statistics>,
    /// The edges into and out of it that stewards have added or hidden.
    pub corrections: Vec<Corrected>,
    /// Facets that Catchment keeps without reading. They may name anything, so only readers who reach everything get them.
    #[schema(value_type = Object)]
    pub facets: BTreeMap<String, serde_json::Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RecordColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub data_type: Option<String>,
    /// With what it borrows filled in.
    #[serde(flatten)]
    pub notes: Notes,
    pub inherited_from: Option<Lender>,
    /// The columns that its value is made from.
    pub sources: Vec<ColumnOrigin>,
}

impl RecordColumn {
    /// Without what it borrows.
    pub fn own_notes(&self) -> Notes {
        let mut notes = self.notes.clone();
        for &aspect in self.inherited_from.iter().flat_map(|lender| &lender.aspects) {
            let _ = notes.set(aspect, serde_json::Value::Null);
        }
        notes
    }
}

/// Where borrowed curation came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Lender {
    pub source_dataset: Text,
    /// What people call that dataset.
    pub source_name: Text,
    pub source_column: String,
    pub hops: u32,
    /// `name_exact` or `column_lineage`
    pub match_method: String,
    /// What was borrowed: the description, the glossary terms, or both.
    pub aspects: Vec<Aspect>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ColumnOrigin {
    pub dataset: NodeLink,
    pub column: String,
    pub how: Derivation,
    pub expression: Option<Text>,
}

/// How many neighbours did not fit on each side.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LeftOut {
    pub upstream: u32,
    pub downstream: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct QueryAvailability {
    pub available: bool,
    /// The connection to query.
    pub connection: Option<String>,
    /// Its name in SQL there.
    pub query_table: Option<String>,
    /// Why it cannot be queried.
    pub reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LastWrite {
    pub at: Timestamp,
    /// Null when the writer is out of the reader's reach.
    pub by: Option<NodeLink>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Retired {
    pub at: Timestamp,
    pub renamed_to: Option<NodeLink>,
}

/// What heads a node's page. It costs the same for a hub or a wide table as for any other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub link: NodeLink,
    pub connection: Text,
    pub description: Option<String>,
    pub owners: Vec<String>,
    pub tags: Vec<String>,
    pub last_written: Option<LastWrite>,
    pub troubles: Vec<Trouble>,
    pub query_availability: QueryAvailability,
}

/// What is inside a node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    pub columns: Vec<Column>,
    pub sql: Option<SqlText>,
    /// It has SQL that the reader may not see.
    pub sql_withheld: bool,
}
