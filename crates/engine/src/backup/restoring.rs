use std::{fmt::Display, io::Read, sync::Arc};

use catchment_catalog::{Location, Restoration};
use catchment_model::{Error, Result};
use flate2::read::GzDecoder;
use object_store::{ObjectStore, buffered::BufWriter, path::Path};
use serde::de::DeserializeOwned;
use tar::Archive;
use tokio::io::AsyncWriteExt;

use super::{Contents, END, OBJECTS, OUTLINE, TABLES};
use crate::ObjectsLocation;

const CHUNK_BYTES: u64 = 1 << 20;

/// Fills an empty store, whole or not at all.
pub async fn restore(location: &Location, objects: ObjectsLocation, from: impl Read) -> Result<Contents> {
    let mut archive = Archive::new(from);
    let mut entries = archive.entries().map_err(damaged)?;
    let outline = entries.next().and_then(Result::ok).filter(|first| *first.path_bytes() == *OUTLINE.as_bytes());
    let outline =
        outline.ok_or_else(|| Error::Invalid("this is not a backup that `catchment admin backup` made".into()))?;
    let restoration = Restoration::begin(location, parse(outline)?).await?;
    let (objects, mut contents) = (objects.within(&restoration.store_id).open()?, Contents::default());
    for entry in entries {
        let entry = entry.map_err(damaged)?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        if let Some(path) = name.strip_prefix(OBJECTS) {
            put(&objects, Path::parse(path).map_err(damaged)?, entry).await?;
            contents.objects += 1;
        } else if let Some((table, _)) = name.strip_prefix(TABLES).and_then(|rest| rest.split_once('/')) {
            let rows: Vec<_> = parse(GzDecoder::new(entry))?;
            contents.rows += rows.len() as u64;
            restoration.add(table, rows).await?;
        } else if name == END {
            return Ok(restoration.finish().await.map(|()| contents)?);
        }
    }
    Err(damaged("it ends too soon"))
}

async fn put(objects: &Arc<dyn ObjectStore>, path: Path, mut bytes: impl Read) -> Result<()> {
    let unwritten = |cause: &dyn Display| Error::Invalid(format!("cannot write to the object store: {cause}"));
    let mut object = BufWriter::new(objects.clone(), path);
    loop {
        let mut chunk = Vec::new();
        if bytes.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk).map_err(damaged)? == 0 {
            return object.shutdown().await.map_err(|cause| unwritten(&cause));
        }
        object.put(chunk.into()).await.map_err(|cause| unwritten(&cause))?;
    }
}

fn parse<T: DeserializeOwned>(mut json: impl Read) -> Result<T> {
    let mut bytes = Vec::new();
    json.read_to_end(&mut bytes).map_err(damaged)?;
    serde_json::from_slice(&bytes).map_err(damaged)
}

fn damaged(cause: impl Display) -> Error {
    Error::Invalid(format!("the backup is damaged, and nothing was restored: {cause}"))
}
