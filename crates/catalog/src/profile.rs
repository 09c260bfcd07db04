//! What readers see of a node, out of all that writers claim about it.

use std::{cmp::Ordering, collections::BTreeMap};

use catchment_model::{
    Result,
    facts::{Check, Column, Fact, SqlText, Statistics},
    history::{Change, Retyped},
    naming::column_key,
};
use foldhash::{HashMap, HashSet};

use crate::{fault, store::tables::claim};

#[derive(Default)]
pub struct Profile {
    /// With their best descriptions.
    pub columns: Vec<Column>,
    pub description: Option<String>,
    pub owners: Vec<String>,
    pub tags: Vec<String>,
    /// By column key.
    pub column_descriptions: HashMap<String, String>,
    /// By column key.
    pub column_tags: HashMap<String, Vec<String>>,
    pub sql: Option<SqlText>,
    pub checks: Vec<Check>,
    pub statistics: Option<Statistics>,
    pub properties: BTreeMap<String, String>,
    pub facets: BTreeMap<String, serde_json::Value>,
}

/// Orders claims best first: by authority, then by who last had something new to say. Repeating a value gains a writer
/// nothing, so two that disagree every night do not take turns.
pub fn precedence(a: &claim::Model, b: &claim::Model) -> Ordering {
    (b.authority, b.since, &b.value, b.writer).cmp(&(a.authority, a.since, &a.value, a.writer))
}

/// Whether readers see every writer's claim on this aspect, instead of the best.
pub fn is_cumulative(aspect: &str) -> bool {
    aspect == "checks"
}

impl Profile {
    pub fn new<'a>(claims: impl IntoIterator<Item = &'a claim::Model>) -> Result<Self> {
        let mut claims: Vec<&claim::Model> = claims.into_iter().collect();
        claims.sort_by(|a, b| precedence(a, b));
        let mut profile = Self::default();
        let (mut decided, mut heard) = (HashSet::default(), HashSet::default());
        for claim in claims {
            if heard.insert((&claim.aspect, claim.authority)) || is_cumulative(&claim.aspect) {
                profile.take(fault::from_json(&claim.value)?, decided.insert(&claim.aspect));
            }
        }
        for column in &mut profile.columns {
            column.description = profile.column_descriptions.get(&column_key(&column.name)).cloned();
        }
        Ok(profile)
    }

    /// A claim that is not the best on its aspect can still describe columns that better ones leave bare.
    fn take(&mut self, fact: Fact, is_best: bool) {
        match fact {
            Fact::Columns(columns) => {
                self.describe(
                    columns.iter().filter_map(|column| Some((column.name.clone(), column.description.clone()?))),
                );
                if is_best {
                    self.columns = columns;
                }
            }
            Fact::ColumnDescriptions(descriptions) => self.describe(descriptions),
            Fact::ColumnTags(tags) => tags.into_iter().for_each(|(column, tags)| {
                self.column_tags.entry(column_key(&column)).or_insert(tags);
            }),
            Fact::Checks(mut checks) => {
                checks.retain(|new| {
                    self.checks.iter().all(|known| (&known.name, &known.column) != (&new.name, &new.column))
                });
                self.checks.append(&mut checks);
            }
            _ if !is_best => {}
            Fact::Description(text) => self.description = Some(text).filter(|text| !text.trim().is_empty()),
            Fact::Owners(owners) => self.owners = owners,
            Fact::Tags(tags) => self.tags = tags,
            Fact::Sql(sql) => self.sql = Some(sql).filter(|sql| !sql.text.is_empty()),
            Fact::Statistics(counts) => {
                self.statistics = Some(counts).filter(|counts| *counts != Statistics::default())
            }
            Fact::Properties(properties) => self.properties = properties,
            Fact::Facet { value: serde_json::Value::Null, .. } => {}
            Fact::Facet { name, value } => drop(self.facets.insert(name, value)),
        }
    }

    fn describe(&mut self, descriptions: impl IntoIterator<Item = (String, String)>) {
        for (column, text) in descriptions {
            self.column_descriptions.entry(column_key(&column)).or_insert(text);
        }
    }

    /// What History should tell of the step from this profile to `new`.
    pub fn changes_to(&self, new: &Self) -> Vec<Change> {
        let mut changes = Vec::from_iter(column_changes(&self.columns, &new.columns));
        if self.description != new.description {
            changes.push(Change::Description { old: self.description.clone(), new: new.description.clone() });
        }
        if self.owners != new.owners {
            changes.push(Change::Owners { old: self.owners.clone(), new: new.owners.clone() });
        }
        if self.tags != new.tags {
            changes.push(Change::Tags { old: self.tags.clone(), new: new.tags.clone() });
        }
        let had: HashSet<String> = self.columns.iter().map(|column| column_key(&column.name)).collect();
        let notes_differ = |key: String| {
            let descriptions = (self.column_descriptions.get(&key), new.column_descriptions.get(&key));
            had.contains(&key)
                && (descriptions.0 != descriptions.1 || self.column_tags.get(&key) != new.column_tags.get(&key))
        };
        let names = new.columns.iter().map(|column| &column.name);
        let columns: Vec<String> = names.filter(|name| notes_differ(column_key(name))).cloned().collect();
        if !columns.is_empty() {
            changes.push(Change::ColumnNotes { columns });
        }
        changes
    }
}

fn column_changes(old: &[Column], new: &[Column]) -> Option<Change> {
    let by_key = |columns: &[Column]| -> HashMap<String, Option<String>> {
        columns.iter().map(|column| (column_key(&column.name), column.data_type.clone())).collect()
    };
    let (old_types, new_types) = (by_key(old), by_key(new));
    let missing_from = |columns: &[Column], others: &HashMap<String, Option<String>>| -> Vec<Column> {
        let missing = columns.iter().filter(|column| !others.contains_key(&column_key(&column.name)));
        missing.map(|column| Column { description: None, ..column.clone() }).collect()
    };
    let retype = |column: &Column| {
        let (old, new) = (old_types.get(&column_key(&column.name))?.clone()?, column.data_type.clone()?);
        (!old.eq_ignore_ascii_case(&new)).then(|| Retyped { name: column.name.clone(), old, new })
    };
    let (added, dropped) = (missing_from(new, &old_types), missing_from(old, &new_types));
    let retyped: Vec<Retyped> = new.iter().filter_map(retype).collect();
    (added.len() + dropped.len() + retyped.len() > 0).then_some(Change::Columns { added, dropped, retyped })
}
