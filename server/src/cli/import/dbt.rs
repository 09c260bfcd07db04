//! Sends a dbt target folder.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use catchment_intake::dbt::Summary;
use catchment_model::limits::DBT_FILE_BYTES;
use serde_json::value::RawValue;

use super::counted;
use crate::{
    cli::{client::Client, disk::text_of, printable},
    http::DbtProject,
};

const MANIFEST: &str = "manifest.json";
pub const TARGET_FILES: [&str; 4] = [MANIFEST, "catalog.json", "run_results.json", "sources.json"];

/// The target folder that a path stands for: the folder itself, its manifest, or the project above it.
pub fn target_folder(path: &Path) -> Option<PathBuf> {
    let beside = path.parent().filter(|_| path.ends_with(MANIFEST)).map(Path::to_owned);
    [path.to_owned(), path.join("target")].into_iter().chain(beside).find(|folder| folder.join(MANIFEST).is_file())
}

pub fn send(client: &Client, folder: &Path, connection: Option<String>) -> anyhow::Result<Summary> {
    let [manifest, catalog, run_results, sources] = TARGET_FILES.map(|name| read(&folder.join(name)));
    let (manifest, catalog, run_results, sources) =
        (manifest?.context("the manifest has gone")?, catalog?, run_results?, sources?);
    let project = DbtProject {
        connection,
        manifest: &manifest,
        catalog: catalog.as_deref(),
        run_results: run_results.as_deref(),
        sources: sources.as_deref(),
    };
    let summary: Summary =
        client.post("/api/v1/dbt", &serde_json::to_vec(&project)?).with_context(|| folder.display().to_string())?;
    for (model, problems) in &summary.diagnostics {
        problems.iter().for_each(|problem| eprintln!("{}", printable(&format!("{model}: {problem}"))));
    }
    Ok(summary)
}

pub fn describe(summary: &Summary) -> String {
    let parts = [
        (summary.models, "model"),
        (summary.sources, "source"),
        (summary.edges, "edge"),
        (summary.column_edges, "column edge"),
    ];
    let parts = parts.map(|(count, noun)| counted(count, noun)).join(", ");
    let unclear = Some(summary.diagnostics.len())
        .filter(|&count| count > 0)
        .map(|count| format!(" {} not wholly understood.", counted(count, "model")));
    printable(&format!("Imported the dbt project {}: {parts}.{}", summary.project, unclear.unwrap_or_default()))
}

fn read(path: &Path) -> anyhow::Result<Option<Box<RawValue>>> {
    let Ok(metadata) = path.metadata() else { return Ok(None) };
    ensure!(
        metadata.len() <= DBT_FILE_BYTES as u64,
        "{} is larger than the limit of {} MiB",
        path.display(),
        DBT_FILE_BYTES >> 20
    );
    let mut json = String::new();
    std::fs::File::open(path)
        .and_then(|file| text_of(file).read_to_string(&mut json))
        .with_context(|| format!("cannot read {}", path.display()))?;
    RawValue::from_string(json).map(Some).with_context(|| format!("{} is not valid JSON", path.display()))
}
