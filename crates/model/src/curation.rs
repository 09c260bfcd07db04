//! What people say about datasets and columns, and how they change it.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use strum::{EnumIter, EnumString, IntoStaticStr};
use utoipa::ToSchema;

use crate::{Error, Result, limits, naming::check_label};

/// Every aspect of one node or column.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Notes {
    /// Markdown.
    pub description: Option<String>,
    pub tags: Vec<String>,
    pub glossary_terms: Vec<String>,
    pub owners: Vec<String>,
    pub domain: Option<String>,
    pub groups: Vec<String>,
    pub properties: BTreeMap<String, String>,
    pub links: Vec<Link>,
    /// Why it should no longer be used, and what to use instead.
    pub deprecation: Option<String>,
    pub documents: Vec<Document>,
}

/// A field of [`Notes`].
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    EnumIter,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Aspect {
    Description,
    Tags,
    GlossaryTerms,
    Owners,
    Domain,
    Groups,
    Properties,
    Links,
    Deprecation,
    Documents,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Link {
    #[serde(default)]
    pub title: String,
    pub url: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Document {
    pub title: String,
    #[serde(default)]
    pub category: String,
    /// Markdown.
    pub body: String,
}

/// Replaces one aspect of a node or column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    pub reference: String,
    pub aspect: Aspect,
    /// In the shape that `fetch` gives for the aspect. Null clears it.
    #[serde(deserialize_with = "Value::deserialize")]
    pub value: Value,
    /// The value that the editor last saw. If it has changed since, the edit is refused with 409.
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    pub expect: Option<Value>,
}

/// Changes the tags, terms, owners, groups or domain of many nodes or columns: all of them, or none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BulkEdit {
    pub references: Vec<String>,
    pub aspect: Aspect,
    #[serde(default)]
    pub add: Vec<String>,
    #[serde(default)]
    pub remove: Vec<String>,
}

/// Tells a null that was sent from a field that was not.
pub(crate) fn given<'de, D: Deserializer<'de>, T: Deserialize<'de>>(source: D) -> Result<Option<T>, D::Error> {
    T::deserialize(source).map(Some)
}

impl Aspect {
    pub fn all() -> impl Iterator<Item = Self> {
        <Self as strum::IntoEnumIterator>::iter()
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::GlossaryTerms => "glossary terms",
            Self::Documents => "context documents",
            other => other.into(),
        }
    }
}

impl Notes {
    pub fn get(&self, aspect: Aspect) -> Value {
        match aspect {
            Aspect::Description => serde_json::to_value(&self.description),
            Aspect::Tags => serde_json::to_value(&self.tags),
            Aspect::GlossaryTerms => serde_json::to_value(&self.glossary_terms),
            Aspect::Owners => serde_json::to_value(&self.owners),
            Aspect::Domain => serde_json::to_value(&self.domain),
            Aspect::Groups => serde_json::to_value(&self.groups),
            Aspect::Properties => serde_json::to_value(&self.properties),
            Aspect::Links => serde_json::to_value(&self.links),
            Aspect::Deprecation => serde_json::to_value(&self.deprecation),
            Aspect::Documents => serde_json::to_value(&self.documents),
        }
        .unwrap_or_default()
    }

    pub fn set(&mut self, aspect: Aspect, value: Value) -> Result<()> {
        match aspect {
            Aspect::Description => self.description = text(aspect, value)?,
            Aspect::Tags => self.tags = names(aspect, value)?,
            Aspect::GlossaryTerms => self.glossary_terms = names(aspect, value)?,
            Aspect::Owners => self.owners = names(aspect, value)?,
            Aspect::Domain => self.domain = text(aspect, value)?.map(|name| name.trim().to_owned()),
            Aspect::Groups => self.groups = names(aspect, value)?,
            Aspect::Properties => self.properties = read(aspect, value, "an object of texts")?,
            Aspect::Links => self.links = read(aspect, value, "a list of {title, url}")?,
            Aspect::Deprecation => self.deprecation = text(aspect, value)?,
            Aspect::Documents => self.documents = read(aspect, value, "a list of {title, category, body}")?,
        }
        Ok(())
    }

    /// The names under an aspect that holds names.
    pub fn names(&self, aspect: Aspect) -> Option<&[String]> {
        match aspect {
            Aspect::Tags => Some(&self.tags),
            Aspect::GlossaryTerms => Some(&self.glossary_terms),
            Aspect::Owners => Some(&self.owners),
            Aspect::Domain => Some(self.domain.as_slice()),
            Aspect::Groups => Some(&self.groups),
            _ => None,
        }
    }

    /// Refuses what a person may not write under an aspect.
    pub fn check(&self, aspect: Aspect) -> Result<()> {
        if self.get(aspect).to_string().len() > limits::CURATION_BYTES {
            let limit = limits::CURATION_BYTES >> 10;
            return Err(Error::Invalid(format!(
                "the {} would be larger than the limit of {limit} KiB",
                aspect.label()
            )));
        }
        match aspect {
            Aspect::Properties => self.properties.keys().try_for_each(|name| check_label("a property's name", name)),
            Aspect::Documents => {
                self.documents.iter().try_for_each(|document| check_label("a document's title", &document.title))
            }
            Aspect::Links => match self.links.iter().find(|link| !is_web_address(&link.url)) {
                Some(link) => Err(Error::Invalid(format!(
                    "a link must start with https:// or http://, and {:?} does not",
                    link.url
                ))),
                None => Ok(()),
            },
            _ => self.names(aspect).into_iter().flatten().try_for_each(|name| check_label("each name", name)),
        }
    }
}

pub fn is_web_address(url: &str) -> bool {
    url.split_once("://")
        .is_some_and(|(scheme, _)| ["https", "http"].iter().any(|known| scheme.eq_ignore_ascii_case(known)))
}

fn read<T: serde::de::DeserializeOwned + Default>(aspect: Aspect, value: Value, shape: &str) -> Result<T> {
    let read = serde_json::from_value::<Option<T>>(value).map(Option::unwrap_or_default);
    read.map_err(|error| Error::Invalid(format!("{} takes {shape}: {error}", <&str>::from(aspect))))
}

fn text(aspect: Aspect, value: Value) -> Result<Option<String>> {
    read::<String>(aspect, value, "text").map(|text| Some(text).filter(|text| !text.trim().is_empty()))
}

/// In the order given, once each whatever their case.
fn names(aspect: Aspect, value: Value) -> Result<Vec<String>> {
    let mut seen = std::collections::HashSet::new();
    let names = read::<Vec<String>>(aspect, value, "a list of names")?.into_iter().map(|name| name.trim().to_owned());
    Ok(names.filter(|name| !name.is_empty() && seen.insert(name.to_lowercase())).collect())
}
