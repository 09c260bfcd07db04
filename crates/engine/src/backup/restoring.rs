use std::{fmt::Display, io::Read, sync::Arc};

use catchment_catalog::{Location, Restoration};
use catchment_model::{Error, Result};
use flate2::read::GzDecoder;
use object_store::{ObjectStore, buffered::BufWriter, path::Path};
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use tar::{Archive, Entries, Entry};
use tokio::io::AsyncWriteExt;

use super::{Contents, END, OBJECTS, OUTLINE, TABLES};
use crate::{ObjectsLocation, objects::Objects};

const CHUNK_BYTES: u64 = 1 << 20;

/// Judges by the first entry alone.
pub fn is_backup(file: impl Read) -> bool {
    Archive::new(file).entries().is_ok_and(|mut entries| outline(&mut entries).is_some())
}

/// Fills an empty store, whole or not at all.
pub async fn restore(location: &Location, objects: ObjectsLocation, from: impl Read) -> Result<Contents> {
    let mut archive = Archive::new(from);
    let mut entries = archive.entries().map_err(damaged)?;
    let outline = outline(&mut entries).ok_or_else(|| {
        Error::Invalid("this is not a backup that `catchment admin backup` made; if it is compressed, unpack it".into())
    })?;
    let outline = read(outline)?;
    let restoration = Restoration::begin(location, parse(&outline[..])?).await?;
    let objects = Objects::open(&objects.within(&restoration.store_id))?;
    match unpack(&outline, entries, &restoration, &objects.store).await {
        Ok(contents) => Ok(restoration.finish().await.map(|()| contents)?),
        Err(cause) => {
            // The folder is new, and no store will ever sweep it.
            for object in objects.list(&Path::default()).await.unwrap_or_default() {
                let _ = objects.delete(&object).await;
            }
            Err(cause)
        }
    }
}

fn outline<'a, R: Read>(entries: &mut Entries<'a, R>) -> Option<Entry<'a, R>> {
    entries.next()?.ok().filter(|first| *first.path_bytes() == *OUTLINE.as_bytes())
}

async fn unpack(
    outline: &[u8],
    entries: Entries<'_, impl Read>,
    restoration: &Restoration,
    objects: &Arc<dyn ObjectStore>,
) -> Result<Contents> {
    let (mut contents, mut of_objects, mut of_rows) =
        (Contents::default(), Sha256::new(), Sha256::new_with_prefix(outline));
    for entry in entries {
        let entry = entry.map_err(damaged)?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        if let Some(path) = name.strip_prefix(OBJECTS) {
            put(objects, Path::parse(path).map_err(damaged)?, entry, &mut of_objects).await?;
            contents.objects += 1;
        } else if let Some((table, _)) = name.strip_prefix(TABLES).and_then(|rest| rest.split_once('/')) {
            let packed = read(entry)?;
            of_rows.update(&packed);
            let rows: Vec<_> = parse(GzDecoder::new(&packed[..]))?;
            contents.rows += rows.len() as u64;
            restoration.add(table, rows).await?;
        } else if name == END {
            let (stated, of_objects) = (read(entry)?, of_objects.finalize());
            let is_intact = stated == of_objects[..] || stated == [of_objects, of_rows.finalize()].concat();
            return is_intact
                .then_some(contents)
                .ok_or_else(|| damaged("its files or rows do not match their checksum"));
        }
    }
    Err(damaged("it ends too soon"))
}

async fn put(objects: &Arc<dyn ObjectStore>, path: Path, mut bytes: impl Read, checksum: &mut Sha256) -> Result<()> {
    let unwritten = |cause: &dyn Display| Error::Invalid(format!("cannot write to the object store: {cause}"));
    let mut object = BufWriter::new(objects.clone(), path);
    loop {
        let chunk = read(bytes.by_ref().take(CHUNK_BYTES))?;
        if chunk.is_empty() {
            return object.shutdown().await.map_err(|cause| unwritten(&cause));
        }
        checksum.update(&chunk);
        object.put(chunk.into()).await.map_err(|cause| unwritten(&cause))?;
    }
}

fn parse<T: DeserializeOwned>(json: impl Read) -> Result<T> {
    serde_json::from_slice(&read(json)?).map_err(damaged)
}

fn read(mut from: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    from.read_to_end(&mut bytes).map(|_| bytes).map_err(damaged)
}

fn damaged(cause: impl Display) -> Error {
    Error::Invalid(format!("the backup is damaged, and nothing was restored: {cause}"))
}
