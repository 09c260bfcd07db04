use std::io::Write;

use catchment_catalog::{Location, Snapshot, fault};
use catchment_model::{Error, Result};
use flate2::{Compression, write::GzEncoder};
use futures_util::TryStreamExt;
use object_store::ObjectStoreExt;
use sha2::{Digest, Sha256};
use tar::{Builder, Header};

use super::{Contents, END, OBJECTS, OUTLINE, TABLES};
use crate::{ObjectsLocation, tables::objects_in_use};

/// A server may be running on the store meanwhile.
pub async fn back_up(location: &Location, objects: ObjectsLocation, to: impl Write) -> Result<Contents> {
    let snapshot = Snapshot::take(location).await?;
    let (mut archive, mut contents) = (Builder::new(to), Contents::default());
    let outline = fault::to_json(&snapshot.outline);
    append(&mut archive, OUTLINE, outline.as_bytes())?;

    // These go first, since the server may delete what it no longer needs.
    let objects = objects.within(&snapshot.store_id).open()?;
    let (mut of_objects, mut of_rows) = (Sha256::new(), Sha256::new_with_prefix(outline));
    for path in objects_in_use(&snapshot.txn).await? {
        let unread = |cause| {
            Error::Invalid(format!("cannot read a file; check --objects, or try again if it was just deleted: {cause}"))
        };
        let object = objects.get(&path).await.map_err(unread)?;
        let (size, mut chunks) = (object.meta.size, object.into_stream());
        // An object may be larger than memory, and the builder takes only what can be read without waiting.
        archive.append_data(&mut header(size), format!("{OBJECTS}{path}"), std::io::empty()).map_err(unwritten)?;
        while let Some(chunk) = chunks.try_next().await.map_err(unread)? {
            of_objects.update(&chunk);
            archive.get_mut().write_all(&chunk).map_err(unwritten)?;
        }
        archive.get_mut().write_all(&vec![0; (size.next_multiple_of(512) - size) as usize]).map_err(unwritten)?;
        contents.objects += 1;
    }
    for table in snapshot.outline.tables.keys() {
        let page = |rows: Vec<_>| {
            let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
            let packed =
                packed.write_all(fault::to_json(&rows).as_bytes()).and_then(|()| packed.finish()).map_err(unwritten)?;
            contents.rows += rows.len() as u64;
            of_rows.update(&packed);
            append(&mut archive, &format!("{TABLES}{table}/{}.json.gz", contents.rows), &packed)
        };
        snapshot.each_page(table, page).await?;
    }
    append(&mut archive, END, &[of_objects.finalize(), of_rows.finalize()].concat())?;
    archive.into_inner().and_then(|mut to| to.flush()).map(|()| contents).map_err(unwritten)
}

fn append(archive: &mut Builder<impl Write>, name: &str, bytes: &[u8]) -> Result<()> {
    archive.append_data(&mut header(bytes.len() as u64), name, bytes).map_err(unwritten)
}

fn header(size: u64) -> Header {
    let mut header = Header::new_gnu();
    header.set_size(size);
    header.set_mode(0o600);
    header
}

fn unwritten(cause: std::io::Error) -> Error {
    Error::Invalid(format!("cannot write the backup: {cause}"))
}
