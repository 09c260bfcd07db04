use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{Timestamp, counted};

/// A name for the catalog as one harvest left it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Version {
    pub source: String,
    pub version_id: String,
    /// Reads with this `as_of` answer for this version.
    pub as_of: Timestamp,
    /// The last change that it includes.
    pub change_number: i64,
    pub harvested_by: String,
    /// Whether the source said the same as in the version before.
    pub is_unchanged: bool,
    /// Null unless the reader reaches the whole of every connection in it.
    pub report: Option<Report>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = HarvestReport)]
pub struct Report {
    pub items: u64,
    pub columns: u64,
    pub edges: u64,
    pub column_edges: u64,
    /// Parts that could not be read. What was known of them stands.
    pub unread: Notes,
    /// Items whose lineage may be incomplete.
    pub problems: Notes,
    /// Sets of items that are made from one another.
    pub cycles: Notes,
}

/// The first few of a list that may be long.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = HarvestNotes)]
pub struct Notes {
    pub total: u64,
    pub first: Vec<String>,
}

impl FromIterator<String> for Notes {
    fn from_iter<I: IntoIterator<Item = String>>(notes: I) -> Self {
        let mut notes = notes.into_iter();
        let first = notes.by_ref().take(crate::limits::HARVEST_NOTES).map(|note| crate::shortened(&note, 500));
        let first: Vec<String> = first.collect();
        Self { total: (first.len() + notes.count()) as u64, first }
    }
}

impl Report {
    pub fn in_words(&self) -> String {
        let counts =
            [(self.items, "item"), (self.columns, "column"), (self.edges, "edge"), (self.column_edges, "column edge")];
        counts.map(|(count, noun)| counted(count, noun)).join(", ")
    }

    /// Each list that is not empty, under its heading.
    pub fn notes(&self) -> impl Iterator<Item = (String, &Notes)> {
        let all = [
            (format!("{} could not be read; what was known stands", counted(self.unread.total, "part")), &self.unread),
            (format!("{} not wholly understood", counted(self.problems.total, "item")), &self.problems),
            (format!("{} kept", counted(self.cycles.total, "cycle")), &self.cycles),
        ];
        all.into_iter().filter(|(_, notes)| notes.total > 0)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct VersionsQuery {
    /// Every source in reach, by default.
    pub source: Option<String>,
    pub offset: Option<u32>,
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Versions {
    /// Newest first.
    pub versions: Vec<Version>,
    pub total: u64,
}
