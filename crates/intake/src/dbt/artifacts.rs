//! The parts of dbt's files that Catchment reads. dbt writes `null` for much that is absent, so most fields are optional.

use std::{collections::BTreeMap, ops::RangeInclusive};

use catchment_model::{Error, Result, limits};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::json::or_empty;

const MANIFEST_VERSIONS: RangeInclusive<u32> = 6..=12;

#[derive(Deserialize)]
pub struct Manifest {
    pub metadata: Metadata,
    pub nodes: BTreeMap<String, Resource>,
    #[serde(default, deserialize_with = "or_empty")]
    pub sources: BTreeMap<String, Resource>,
    #[serde(default, deserialize_with = "or_empty")]
    pub exposures: BTreeMap<String, Resource>,
    #[serde(default, deserialize_with = "or_empty")]
    pub metrics: BTreeMap<String, Resource>,
    #[serde(default, deserialize_with = "or_empty")]
    pub semantic_models: BTreeMap<String, Resource>,
    #[serde(default, deserialize_with = "or_empty")]
    pub groups: BTreeMap<String, Resource>,
}

#[derive(Deserialize)]
pub struct Metadata {
    pub dbt_schema_version: String,
    pub generated_at: Option<String>,
    pub adapter_type: Option<String>,
    pub project_name: Option<String>,
    pub project_id: Option<String>,
}

/// A model, seed, snapshot, test, source, exposure or group. They share most of their fields.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Resource {
    pub resource_type: String,
    pub name: String,
    pub package_name: String,
    pub original_file_path: Option<String>,
    pub database: Option<String>,
    pub schema: Option<String>,
    #[serde(alias = "identifier")]
    pub alias: Option<String>,
    pub relation_name: Option<String>,
    pub description: Option<String>,
    pub language: Option<String>,
    #[serde(alias = "compiled_sql")]
    pub compiled_code: Option<String>,
    #[serde(deserialize_with = "or_empty")]
    pub config: Config,
    #[serde(deserialize_with = "or_empty")]
    pub depends_on: Dependencies,
    #[serde(deserialize_with = "or_empty")]
    pub columns: BTreeMap<String, DocumentedColumn>,
    pub tags: Value,
    pub meta: Value,
    pub source_meta: Value,
    pub group: Option<String>,
    pub owner: Value,
    pub attached_node: Option<String>,
    pub file_key_name: Option<String>,
    pub column_name: Option<String>,
    #[serde(rename = "type")]
    pub exposure_type: Option<String>,
    pub url: Option<String>,
    pub maturity: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Config {
    pub materialized: Option<String>,
    pub severity: Option<String>,
    pub meta: Value,
    pub snapshot_meta_column_names: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Dependencies {
    #[serde(deserialize_with = "or_empty")]
    pub nodes: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DocumentedColumn {
    pub description: Option<String>,
    pub tags: Value,
}

#[derive(Default, Deserialize)]
pub struct Catalog {
    pub nodes: BTreeMap<String, CatalogTable>,
    #[serde(default, deserialize_with = "or_empty")]
    pub sources: BTreeMap<String, CatalogTable>,
}

#[derive(Deserialize)]
pub struct CatalogTable {
    #[serde(default)]
    pub metadata: Value,
    pub columns: BTreeMap<String, CatalogColumn>,
    #[serde(default)]
    pub stats: Value,
}

#[derive(Deserialize)]
pub struct CatalogColumn {
    pub name: String,
    pub index: i64,
    #[serde(rename = "type")]
    pub data_type: Option<String>,
    pub comment: Option<String>,
}

/// run_results.json or sources.json.
#[derive(Default, Deserialize)]
pub struct Outcomes {
    pub results: Vec<Outcome>,
}

#[derive(Deserialize)]
pub struct Outcome {
    pub unique_id: String,
    pub status: String,
    pub failures: Option<i64>,
    #[serde(alias = "error")]
    pub message: Option<String>,
    pub max_loaded_at: Option<String>,
    #[serde(default)]
    pub criteria: Value,
}

impl Manifest {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        const FILE: &str = "manifest.json";
        #[derive(Deserialize)]
        struct Head {
            metadata: Metadata,
        }
        // A version that is not supported explains more than whichever field it fails on.
        match parse::<Self>(FILE, bytes) {
            Ok(manifest) => manifest.metadata.check_version().map(|()| manifest),
            Err(error) => parse::<Head>(FILE, bytes)?.metadata.check_version().and(Err(error)),
        }
    }

    pub fn resource(&self, id: &str) -> Option<&Resource> {
        [&self.nodes, &self.sources, &self.metrics, &self.semantic_models]
            .into_iter()
            .find_map(|resources| resources.get(id))
    }
}

impl Metadata {
    fn check_version(&self) -> Result<()> {
        let schema = &self.dbt_schema_version;
        let version =
            schema.split_once("/manifest/v").and_then(|(_, rest)| rest.split(['.', '/']).next()?.parse().ok());
        if version.is_some_and(|version| MANIFEST_VERSIONS.contains(&version)) {
            return Ok(());
        }
        let (first, last) = MANIFEST_VERSIONS.into_inner();
        Err(Error::Invalid(format!(
            "manifest.json: its schema is {schema:?}, but only manifests v{first} to v{last} can be read"
        )))
    }
}

impl Resource {
    pub fn is_ephemeral(&self) -> bool {
        self.config.materialized.as_deref() == Some("ephemeral")
    }

    /// Whether dbt builds it from a query.
    pub fn is_built(&self) -> bool {
        matches!(&*self.resource_type, "model" | "snapshot")
    }

    /// Whether it is a table or view in the warehouse.
    pub fn is_relation(&self) -> bool {
        (self.is_built() && !self.is_ephemeral()) || matches!(&*self.resource_type, "seed" | "source")
    }
}

impl Catalog {
    pub fn table(&self, id: &str) -> Option<&CatalogTable> {
        self.nodes.get(id).or_else(|| self.sources.get(id))
    }
}

pub fn parse<T: DeserializeOwned>(file: &str, bytes: &[u8]) -> Result<T> {
    if bytes.len() > limits::DBT_FILE_BYTES {
        return Err(Error::Invalid(format!("{file}: it is larger than the limit of {} bytes", limits::DBT_FILE_BYTES)));
    }
    let mut json = serde_json::Deserializer::from_slice(bytes.trim_prefix(b"\xef\xbb\xbf"));
    let parsed =
        serde_path_to_error::deserialize(&mut json).map_err(|error| Error::Invalid(format!("{file}: {error}")))?;
    json.end().map_err(|error| Error::Invalid(format!("{file}: {error}")))?;
    Ok(parsed)
}
