//! What differs between two versions of a source.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use utoipa::{IntoParams, ToSchema};

use super::Version;
use crate::{NodeKind, NodeLink, Text, Timestamp, counted, lineage::Effect, record::ColumnOrigin};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DiffQuery {
    pub source: String,
    /// By default, the version before `to`.
    pub from: Option<String>,
    /// By default, the latest.
    pub to: Option<String>,
    pub offset: Option<u32>,
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Diff {
    /// Null when `to` is the first version.
    pub from: Option<Version>,
    pub to: Version,
    pub tally: DiffTally,
    /// The removed, the changed and then the added, each by name.
    pub changes: Vec<ItemChange>,
}

/// Counts over all pages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DiffTally {
    pub nodes: Fates,
    pub columns: Fates,
    pub edges: Fates,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Fates {
    pub added: u64,
    pub removed: u64,
    pub changed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Fate {
    Removed,
    Changed,
    Added,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ItemChange {
    #[serde(flatten)]
    pub link: NodeLink,
    pub fate: Fate,
    pub columns: Vec<ColumnChange>,
    /// Its new sources.
    pub edges_added: Vec<NodeLink>,
    pub edges_removed: Vec<NodeLink>,
    /// Set if it was another kind of thing before.
    pub was: Option<NodeKind>,
    /// Set if it differs in more than layout and comments.
    pub sql: Option<TextChange>,
    pub description: Option<TextChange>,
    pub downstream: Downstream,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TextChange {
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ColumnChange {
    /// Null for the joins, filters and groupings that choose the item's rows.
    pub name: Option<String>,
    pub fate: Fate,
    pub old: Option<ColumnState>,
    pub new: Option<ColumnState>,
    /// Of a column that was removed from, or changed in, an item that stays.
    pub downstream: Downstream,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ColumnState {
    #[serde(rename = "type")]
    pub data_type: Option<String>,
    pub description: Option<String>,
    pub sources: Vec<ColumnOrigin>,
}

/// What a change reaches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Downstream {
    pub total: u64,
    /// The first of them: dashboards and reports, and then the nearest.
    pub nodes: Vec<Affected>,
    /// Of all of them.
    pub owners: Vec<Text>,
    /// Whether the walk reached its limit, so that there are more than `total`.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Affected {
    #[serde(flatten)]
    pub link: NodeLink,
    pub hops: u32,
    pub effect: Effect,
    pub owners: Vec<Text>,
}

/// One step in the life of a node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LifeEvent {
    pub source: String,
    pub version_id: String,
    pub as_of: Timestamp,
    pub change: ItemChange,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LifeQuery {
    pub reference: String,
    pub offset: Option<u32>,
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Life {
    /// Newest first.
    pub events: Vec<LifeEvent>,
    pub total: u64,
}

impl Fates {
    pub fn count(&mut self, fate: Fate, number: usize) {
        *match fate {
            Fate::Added => &mut self.added,
            Fate::Removed => &mut self.removed,
            Fate::Changed => &mut self.changed,
        } += number as u64;
    }

    pub fn total(self) -> u64 {
        self.added + self.removed + self.changed
    }
}

impl DiffTally {
    pub fn of(changes: &[ItemChange]) -> Self {
        let mut tally = Self::default();
        for change in changes {
            tally.nodes.count(change.fate, 1);
            let named = change.columns.iter().filter(|column| column.name.is_some());
            named.for_each(|column| tally.columns.count(column.fate, 1));
            tally.edges.count(Fate::Added, change.edges_added.len());
            tally.edges.count(Fate::Removed, change.edges_removed.len());
        }
        tally
    }

    /// `1 node added, 2 changed; 3 columns removed`
    pub fn in_words(self) -> String {
        let of = |(noun, fates): (&str, Fates)| {
            let counts = [(fates.added, "added"), (fates.removed, "removed"), (fates.changed, "changed")];
            let mut counts = counts.into_iter().filter(|&(count, _)| count > 0);
            let first = counts.next().map(|(count, fate)| format!("{} {fate}", counted(count, noun)))?;
            Some(counts.fold(first, |words, (count, fate)| format!("{words}, {} {fate}", crate::grouped(count))))
        };
        let parts = [("node", self.nodes), ("column", self.columns), ("edge", self.edges)].into_iter().filter_map(of);
        Some(Vec::from_iter(parts).join("; ")).filter(|words| !words.is_empty()).unwrap_or("nothing changed".to_owned())
    }
}

impl ColumnState {
    /// Each expression once, and each column that is merely copied.
    pub fn expressions(&self) -> Vec<String> {
        let mut texts = Vec::new();
        for origin in &self.sources {
            let copied = || origin.dataset.name_with(Some(&origin.column));
            let text = origin.expression.as_ref().map_or_else(copied, Text::to_string);
            let text = if origin.how.is_direct() { text } else { format!("{} {text}", <&str>::from(origin.how)) };
            if !texts.contains(&text) {
                texts.push(text);
            }
        }
        texts
    }
}

impl Affected {
    pub fn is_presented(&self) -> bool {
        matches!(self.link.kind, NodeKind::Dashboard | NodeKind::Report)
    }

    pub fn effect_in_words(&self) -> Option<&'static str> {
        match self.effect {
            Effect::Direct => None,
            Effect::Indirect => Some("through a join or filter"),
            Effect::Possible => Some("may be affected"),
        }
    }
}
