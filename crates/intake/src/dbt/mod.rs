//! Reads a dbt project's target folder into one observation.

mod artifacts;
mod checks;
mod dependencies;
mod documentation;
mod models;
mod warehouse;

use std::collections::BTreeMap;

use catchment_model::{
    NodeKind, Result, Timestamp,
    lineage::WriterKind,
    naming::{Address, Name, Path, System},
    observation::{Lineage, Observation, Scope, Slot, Sources, Writer, WriterIdentity},
};
use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::{
    artifacts::{Catalog, Manifest, Outcomes, parse},
    dependencies::Dependencies,
    warehouse::Warehouse,
};

/// The property that holds a resource's unique id.
pub(crate) const ID_PROPERTY: &str = "dbt id";

/// The contents of the files in a target folder.
#[derive(Clone, Copy, Debug, Default)]
pub struct Target<'a> {
    pub manifest: &'a [u8],
    pub catalog: Option<&'a [u8]>,
    pub run_results: Option<&'a [u8]>,
    pub sources: Option<&'a [u8]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = DbtSummary)]
pub struct Summary {
    pub project: String,
    /// Ephemeral ones included.
    pub models: usize,
    pub ephemeral_models: usize,
    pub sources: usize,
    pub seeds: usize,
    pub snapshots: usize,
    pub exposures: usize,
    pub tests: usize,
    /// Outcomes of tests and of freshness checks.
    pub checks: usize,
    pub edges: usize,
    pub column_edges: usize,
    /// What was not understood, by the unique id of its model or snapshot.
    pub diagnostics: BTreeMap<String, Vec<String>>,
}

/// `connection` names the warehouse. Without it, that is the connection named after the project's adapter.
pub fn read(target: Target, connection: Option<&str>) -> Result<(Observation, Summary)> {
    let manifest = Manifest::parse(target.manifest)?;
    let catalog: Catalog = optional("catalog.json", target.catalog)?;
    let runs: Outcomes = optional("run_results.json", target.run_results)?;
    let freshness: Outcomes = optional("sources.json", target.sources)?;

    let mut summary = count(&manifest);
    let mut warehouse = Warehouse::new(&manifest, connection)?;
    let dependencies = Dependencies::new(&manifest, &warehouse);
    documentation::describe_relations(&manifest, &catalog, &mut warehouse);
    let mut edges = models::trace(&manifest, &catalog, &dependencies, &mut warehouse, &mut summary.diagnostics);
    add_exposures(&manifest, &summary.project, &dependencies, &mut warehouse, &mut edges);
    summary.checks = checks::record(&manifest, &runs, &freshness, &mut warehouse);

    edges.retain(|_, sources| !sources.nodes.is_empty());
    summary.edges = edges.values().map(|sources| sources.nodes.len()).sum();
    summary.column_edges = edges.values().map(|sources| sources.columns.len()).sum();
    let observation = Observation {
        writer: writer(&summary.project, &warehouse.system),
        at: manifest.metadata.generated_at.as_deref().and_then(|time| time.parse().ok()).unwrap_or_else(Timestamp::now),
        nodes: warehouse.nodes,
        lineage: Lineage::Edges { into: edges, replaces: Scope::Everything },
    };
    Ok((observation, summary))
}

fn optional<T: serde::de::DeserializeOwned + Default>(file: &str, bytes: Option<&[u8]>) -> Result<T> {
    bytes.map_or_else(|| Ok(T::default()), |bytes| parse(file, bytes))
}

fn count(manifest: &Manifest) -> Summary {
    let of_type = |name: &str| manifest.nodes.values().filter(|node| node.resource_type == name).count();
    Summary {
        project: project_name(manifest),
        models: of_type("model"),
        ephemeral_models: manifest.nodes.values().filter(|node| node.is_built() && node.is_ephemeral()).count(),
        sources: manifest.sources.len(),
        seeds: of_type("seed"),
        snapshots: of_type("snapshot"),
        exposures: manifest.exposures.len(),
        tests: of_type("test"),
        ..Summary::default()
    }
}

/// Before v10 a manifest gives only the MD5 of the name, which tells the project from the packages that it uses.
fn project_name(manifest: &Manifest) -> String {
    let metadata = &manifest.metadata;
    let packages = || manifest.nodes.values().chain(manifest.sources.values()).map(|resource| &resource.package_name);
    let md5 = |name: &str| hex::encode(Md5::digest(name));
    let name =
        metadata.project_name.as_ref().or_else(|| packages().find(|name| Some(md5(name)) == metadata.project_id));
    name.or(metadata.project_id.as_ref()).or_else(|| packages().next()).map_or("dbt", String::as_str).to_owned()
}

fn writer(project: &str, system: &System) -> Writer {
    // A connection that is made for a bare address takes that address as its name, so both ways of naming it agree.
    let key = match system {
        System::At(address) => format!("{project}@{}", address.authority),
        System::Connection { name, .. } => format!("{project}@{name}"),
    };
    Writer { kind: WriterKind::Dbt, identity: WriterIdentity::Named { key, reference: project.to_owned() } }
}

fn add_exposures(
    manifest: &Manifest,
    project: &str,
    dependencies: &Dependencies,
    warehouse: &mut Warehouse,
    edges: &mut BTreeMap<Slot, Sources<Slot>>,
) {
    for (id, exposure) in &manifest.exposures {
        let path = Path::new([project, &exposure.name]).unwrap_or_else(|| Path::single(id));
        let slot = warehouse.nodes.slot(Name::Dataset { system: System::At(Address::parse("dbt")), path });
        warehouse.nodes[slot].kind = Some(match exposure.exposure_type.as_deref() {
            Some("dashboard") => NodeKind::Dashboard,
            Some("ml") => NodeKind::MlModel,
            Some("application") => NodeKind::Service,
            _ => NodeKind::Report,
        });
        documentation::describe(id, exposure, manifest, slot, warehouse);
        edges.entry(slot).or_default().nodes.extend(dependencies.upstream(exposure));
    }
}
