//! Takes facets out of an event one by one, and keeps the rest as they are.

use catchment_model::{Error, Result, facts::Fact, naming::check_name};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::event::RawFacets;
use crate::{credentials, json::read};

pub struct Facets {
    /// Where they stand in the event, for error messages.
    path: String,
    unread: Map<String, Value>,
}

impl Facets {
    pub fn new(raw: RawFacets, path: impl FnOnce() -> String) -> Self {
        let mut unread = raw.unwrap_or_default();
        unread.retain(|_, facet| !facet.is_null());
        unread.values_mut().for_each(credentials::strip_within);
        Self { path: if unread.is_empty() { String::new() } else { path() }, unread }
    }

    /// Reads a facet. One marked `_deleted` reads as its default, which states that there is nothing.
    pub fn take<T: DeserializeOwned + Default>(&mut self, name: &str) -> Result<Option<T>> {
        let Some(facet) = self.unread.remove(name) else { return Ok(None) };
        if is_deleted(&facet) {
            return Ok(Some(T::default()));
        }
        read(&format!("{}.{name}", self.path), facet).map(Some)
    }

    pub fn is_deleted(&self, name: &str) -> bool {
        self.unread.get(name).is_some_and(is_deleted)
    }

    /// The facets that nobody took.
    pub fn rest(self) -> impl Iterator<Item = (String, Value)> {
        self.unread.into_iter()
    }

    /// The facets that nobody took, as facts about their job or dataset.
    pub fn into_facts(self) -> Result<Vec<Fact>> {
        let Self { path, unread } = self;
        let fact = |(name, value): (String, Value)| {
            check_name(&name).map_err(|error| Error::Invalid(format!("{path}: a facet's name {error}")))?;
            Ok(Fact::Facet { name, value: if is_deleted(&value) { Value::Null } else { value } })
        };
        unread.into_iter().map(fact).collect()
    }
}

fn is_deleted(facet: &Value) -> bool {
    facet["_deleted"] == true
}

/// Producers write an empty string where they know nothing.
pub fn non_empty(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}
