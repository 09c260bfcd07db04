//! The facets that jobs and datasets both have: documentation, ownership and tags.

use std::collections::{BTreeMap, BTreeSet};

use catchment_model::{Result, facts::Fact};
use serde::Deserialize;
use serde_json::Value;

use super::facets::{Facets, non_empty};
use crate::json::or_empty;

#[derive(Default, Deserialize)]
struct Documentation {
    description: Option<String>,
}

#[derive(Default, Deserialize)]
struct Ownership {
    #[serde(default, deserialize_with = "or_empty")]
    owners: Vec<Owner>,
}

#[derive(Deserialize)]
struct Owner {
    name: String,
}

#[derive(Default, Deserialize)]
struct Tags {
    #[serde(default, deserialize_with = "or_empty")]
    tags: Vec<Tag>,
}

#[derive(Deserialize)]
struct Tag {
    key: String,
    value: Option<Value>,
    field: Option<String>,
}

pub fn take(facets: &mut Facets) -> Result<Vec<Fact>> {
    let mut facts = Vec::new();
    if let Some(Documentation { description }) = facets.take("documentation")? {
        facts.push(Fact::Description(description.unwrap_or_default()));
    }
    if let Some(Ownership { owners }) = facets.take("ownership")? {
        let names: BTreeSet<String> = owners.into_iter().filter_map(|owner| non_empty(Some(owner.name))).collect();
        facts.push(Fact::Owners(names.into_iter().collect()));
    }
    if let Some(Tags { tags }) = facets.take("tags")? {
        let mut by_column: BTreeMap<Option<String>, BTreeSet<String>> = BTreeMap::new();
        for Tag { key, value, field } in tags {
            by_column.entry(non_empty(field)).or_default().insert(label(key, value));
        }
        facts.push(Fact::Tags(by_column.remove(&None).into_iter().flatten().collect()));
        let columns = by_column.into_iter().filter_map(|(column, tags)| Some((column?, tags.into_iter().collect())));
        facts.push(Fact::ColumnTags(columns.collect()));
    }
    Ok(facts)
}

/// `pii` for a flag that is set, and otherwise `tier:gold`.
fn label(key: String, value: Option<Value>) -> String {
    match plain(value) {
        Some(value) if !value.eq_ignore_ascii_case("true") && value != key => format!("{key}:{value}"),
        _ => key,
    }
}

/// A value of any type as text.
pub fn plain(value: Option<Value>) -> Option<String> {
    non_empty(value.map(|value| match value {
        Value::String(text) => text,
        other => other.to_string(),
    }))
}
