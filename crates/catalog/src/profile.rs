//! What readers see of a node, out of all that writers claim about it.

use std::{
    cmp::Ordering,
    collections::{BTreeMap, BTreeSet},
};

use catchment_model::{
    Result,
    curation::{Aspect, Notes},
    facts::{Authority, Check, Column, Fact, SqlText, Statistics},
    history::{Change, Retyped},
    naming::column_key,
};
use foldhash::{HashMap, HashSet};

use crate::{fault, store::tables::claim};

#[derive(Clone, Default)]
pub struct Profile {
    /// With their best descriptions.
    pub columns: Vec<Column>,
    pub notes: Notes,
    /// By column key. They outlast their columns, and return with them.
    pub column_notes: BTreeMap<String, Notes>,
    /// What stewards have set, by column key; the empty key is the node's own.
    curated: BTreeSet<(String, Aspect)>,
    pub sql: Option<SqlText>,
    pub checks: Vec<Check>,
    pub statistics: Option<Statistics>,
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

pub fn may_tell_of_trouble(claim: &claim::Model) -> bool {
    claim.aspect == "curated:deprecation:" || claim.aspect == "checks" && claim.value.contains(r#""passed":false"#)
}

impl Profile {
    pub fn new<'a>(claims: impl IntoIterator<Item = &'a claim::Model>) -> Result<Self> {
        let mut claims: Vec<&claim::Model> = claims.into_iter().collect();
        claims.sort_by(|a, b| precedence(a, b));
        let (mut profile, mut curated) = (Self::default(), Vec::new());
        let (mut decided, mut heard, mut replaced) = (HashSet::default(), HashSet::default(), HashSet::default());
        for claim in claims {
            if heard.insert((&claim.aspect, claim.authority))
                || is_cumulative(&claim.aspect)
                || claim.authority == Authority::Steward as i32
            {
                match fault::from_json(&claim.value)? {
                    Fact::Curated { .. } if replaced.contains(&(&claim.aspect, claim.node)) => {}
                    Fact::Curated { column, aspect, value, names } => {
                        replaced.extend(names.into_iter().map(|name| (&claim.aspect, name)));
                        curated.push((column, aspect, value));
                    }
                    fact => profile.take(fact, decided.insert(&claim.aspect))?,
                }
            }
        }
        for (column, aspect, value) in curated {
            profile.curate(column.as_deref(), aspect, value)?;
        }
        for column in &mut profile.columns {
            column.description =
                profile.column_notes.get(&column_key(&column.name)).and_then(|notes| notes.description.clone());
        }
        Ok(profile)
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        let key = column_key(name);
        self.columns.iter().find(|column| column_key(&column.name) == key)
    }

    pub fn notes_on(&self, column: Option<&str>) -> Notes {
        column.map_or(Some(&self.notes), |name| self.column_notes.get(&column_key(name))).cloned().unwrap_or_default()
    }

    pub fn is_curated(&self, column: Option<&str>, aspect: Aspect) -> bool {
        self.curated.contains(&(column.map_or_default(column_key), aspect))
    }

    /// The first value for an aspect replaces what sources say. Any more come from merged names, and add to it.
    fn curate(&mut self, column: Option<&str>, aspect: Aspect, value: serde_json::Value) -> Result<()> {
        let is_first = self.curated.insert((column.map_or_default(column_key), aspect));
        let notes = match column {
            Some(name) => self.column_notes(name),
            None => &mut self.notes,
        };
        notes.set(aspect, if is_first { value } else { combined(notes.get(aspect), value) })
    }

    /// A claim that is not the best on its aspect can still describe columns that better ones leave bare.
    fn take(&mut self, fact: Fact, is_best: bool) -> Result<()> {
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
            Fact::ColumnTags(by_column) => {
                for (column, tags) in by_column {
                    if self.column_notes(&column).tags.is_empty() {
                        self.column_notes(&column).set(Aspect::Tags, tags.into())?;
                    }
                }
            }
            Fact::Checks(mut checks) => {
                checks.retain(|new| {
                    self.checks.iter().all(|known| (&known.name, &known.column) != (&new.name, &new.column))
                });
                self.checks.append(&mut checks);
            }
            _ if !is_best => {}
            Fact::Description(text) => self.notes.set(Aspect::Description, text.into())?,
            Fact::Owners(owners) => self.notes.set(Aspect::Owners, owners.into())?,
            Fact::Tags(tags) => self.notes.set(Aspect::Tags, tags.into())?,
            Fact::Properties(properties) => self.notes.properties = properties,
            Fact::Sql(sql) => self.sql = Some(sql).filter(|sql| !sql.text.is_empty() || sql.stored_as.is_some()),
            Fact::Statistics(counts) => {
                self.statistics = Some(counts).filter(|counts| *counts != Statistics::default())
            }
            Fact::Facet { value: serde_json::Value::Null, .. } | Fact::Curated { .. } | Fact::Item(_) => {}
            Fact::Facet { name, value } => drop(self.facets.insert(name, value)),
        }
        Ok(())
    }

    fn column_notes(&mut self, column: &str) -> &mut Notes {
        self.column_notes.entry(column_key(column)).or_default()
    }

    fn describe(&mut self, descriptions: impl IntoIterator<Item = (String, String)>) {
        for (column, text) in descriptions.into_iter().filter(|(_, text)| !text.trim().is_empty()) {
            self.column_notes(&column).description.get_or_insert(text);
        }
    }

    /// What History should tell of the step that sources made from this profile to `new`.
    pub fn changes_to(&self, new: &Self) -> Vec<Change> {
        let mut changes = Vec::from_iter(column_changes(&self.columns, &new.columns));
        // Sources' properties have no history.
        for aspect in Aspect::all().filter(|&aspect| aspect != Aspect::Properties) {
            let (old, new) = (self.notes.get(aspect), new.notes.get(aspect));
            if old != new {
                changes.push(Change::Curation { column: None, aspect, old, new, was_curated: false, rolls_back: None });
            }
        }
        let keys = |profile: &Self| -> HashSet<String> {
            profile.columns.iter().map(|column| column_key(&column.name)).collect()
        };
        let (had, has) = (keys(self), keys(new));
        let noted: BTreeSet<&String> = self.column_notes.keys().chain(new.column_notes.keys()).collect();
        // A column that came or went is told of already.
        let differs = |key: &&String| {
            had.contains(*key) == has.contains(*key) && self.notes_on(Some(key)) != new.notes_on(Some(key))
        };
        let columns: Vec<String> = noted.into_iter().filter(differs).cloned().collect();
        if !columns.is_empty() {
            changes.push(Change::ColumnNotes { columns });
        }
        let failing = |profile: &Self| -> BTreeSet<String> {
            let name = |check: &Check| {
                check.column.iter().fold(check.name.clone(), |name, column| format!("{name} ({column})"))
            };
            profile.checks.iter().filter(|check| !check.passed).map(name).collect()
        };
        let checks: Vec<String> = failing(new).difference(&failing(self)).cloned().collect();
        changes.extend((!checks.is_empty()).then_some(Change::ChecksFailed { checks }));
        changes
    }
}

fn combined(newer: serde_json::Value, older: serde_json::Value) -> serde_json::Value {
    use serde_json::Value::{Array, Null, Object};
    match (newer, older) {
        (Array(newer), Array(older)) => {
            newer.iter().chain(older.iter().filter(|item| !newer.contains(item))).cloned().collect()
        }
        (Object(newer), Object(older)) => Object(older.into_iter().chain(newer).collect()),
        (Null, older) => older,
        (newer, _) => newer,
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
