//! Works out what `--from` holds, and reads it.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use catchment_model::{
    harvest::{File, Files, Patterns, SourceKind},
    limits::HARVEST_BYTES,
};
use rayon::prelude::*;

use crate::cli::{
    disk::{has_extension, text_of, unwalkable, walk},
    import::{TARGET_FILES, target_folder},
};

const LOGS: [&str; 5] = ["csv", "tsv", "jsonl", "ndjson", "json"];

#[derive(clap::Args)]
pub struct FileArgs {
    /// The connection that the files describe. Its kind gives their dialect
    #[arg(long, value_name = "NAME", requires = "from")]
    connection: Option<String>,
    /// The catalog of names that give none [default: the connection's]
    #[arg(long, value_name = "NAME", requires = "from")]
    catalog: Option<String>,
    /// The schema of names that give none [default: the connection's]
    #[arg(long, value_name = "NAME", requires = "from")]
    schema: Option<String>,
    /// Only tables that match this glob, such as 'sales.*'. It can be repeated
    #[arg(long, value_name = "GLOB", requires = "from")]
    include: Vec<String>,
    /// No table that matches this glob. It can be repeated
    #[arg(long, value_name = "GLOB", requires = "from")]
    exclude: Vec<String>,
}

impl FileArgs {
    pub fn read(self, from: &Path) -> anyhow::Result<Files> {
        let (kind, root, paths) = find(from)?;
        let bytes: u64 = paths.iter().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum();
        ensure!(
            bytes <= HARVEST_BYTES as u64,
            "{} holds more than the limit of {} MiB",
            from.display(),
            HARVEST_BYTES >> 20
        );
        let files = paths.par_iter().map(|path| file(&root, path)).collect::<anyhow::Result<_>>()?;
        let Self { connection, catalog, schema, include, exclude } = self;
        Ok(Files {
            kind,
            files,
            connection,
            default_catalog: catalog,
            default_schema: schema,
            patterns: Patterns { include, exclude },
        })
    }
}

/// The kind, the folder that the files are named within, and the files.
fn find(from: &Path) -> anyhow::Result<(SourceKind, PathBuf, Vec<PathBuf>)> {
    if let Some(folder) = target_folder(from) {
        let paths = TARGET_FILES.iter().map(|name| folder.join(name)).filter(|path| path.is_file()).collect();
        return Ok((SourceKind::Dbt, folder, paths));
    }
    ensure!(
        !from.join("dbt_project.yml").exists(),
        "{} is a dbt project with no target/manifest.json; run dbt compile",
        from.display()
    );
    let mut all = Vec::new();
    for entry in walk(from) {
        let entry = entry.map_err(unwalkable)?;
        all.extend((!entry.file_type().is_dir()).then(|| entry.into_path()));
    }
    let root = if from.is_dir() { from } else { from.parent().unwrap_or(from) };
    let of_kind = |(kind, extensions): (SourceKind, &[&str])| {
        let paths: Vec<PathBuf> = all.iter().filter(|path| has_extension(path, extensions)).cloned().collect();
        (!paths.is_empty()).then(|| (kind, root.to_owned(), paths))
    };
    let found =
        [(SourceKind::SqlFiles, &["sql", "ddl"][..]), (SourceKind::QueryLog, &LOGS)].into_iter().find_map(of_kind);
    found.with_context(|| {
        format!("{} holds no .sql file, dbt manifest or query log ({})", from.display(), LOGS.join(", "))
    })
}

fn file(root: &Path, path: &Path) -> anyhow::Result<File> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| text_of(file).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    let within = path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_string_lossy());
    Ok(File { path: Vec::from_iter(within).join("/"), text: String::from_utf8(bytes).ok() })
}
