//! The search index on disk. It records the change that it has reached, and is rebuilt whenever it cannot be trusted.

use std::{hash::BuildHasher, path::Path, sync::Arc};

use catchment_graph::NodeId;
use tantivy::{IndexReader, IndexWriter, ReloadPolicy, TantivyDocument, Term};

use super::{
    contents::Contents,
    fields::{Called, schema},
    folder::Folder,
};
use crate::profile::Profile;

/// The least that tantivy accepts.
const WRITER_MEMORY: usize = 15_000_000;
/// Raised whenever nodes are indexed differently, which rebuilds the index.
const FORMAT: u32 = 2;

pub struct Index {
    reader: IndexReader,
    contents: parking_lot::RwLock<Arc<Contents>>,
    writing: parking_lot::Mutex<Writing>,
    origin: String,
}

struct Writing {
    writer: IndexWriter,
    /// A hash of what each node was last put as, if that is known. Nodes past its end are not in the index.
    /// Most changes alter no word, and a deletion is looked for in every segment.
    put: Vec<u64>,
}

impl Index {
    /// Opens the index of a store whose log ends at `last_change`, and gives the change that it has reached.
    pub fn open(directory: &Path, store: &str, last_change: i64) -> tantivy::Result<(Self, i64)> {
        let (schema, fields) = schema();
        let origin = format!("{FORMAT}/{store}/");
        let with_reader = |index: tantivy::Index, reached: i64| {
            let reader: IndexReader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
            tantivy::Result::Ok((index, reader, reached))
        };
        let usable = |index: tantivy::Index| {
            let reached: i64 = index.load_metas().ok()?.payload?.strip_prefix(&origin)?.parse().ok()?;
            let is_whole = || index.validate_checksum().is_ok_and(|damaged| damaged.is_empty());
            (reached <= last_change && index.schema() == schema && is_whole())
                .then(|| with_reader(index, reached))?
                .ok()
        };
        let found = Folder::open(directory).and_then(tantivy::Index::open).ok().and_then(usable);
        let (index, reader, reached) = match found {
            Some(found) => found,
            None => {
                if directory.exists() {
                    std::fs::remove_dir_all(directory)?;
                }
                std::fs::create_dir_all(directory)?;
                with_reader(tantivy::Index::open_or_create(Folder::open(directory)?, schema)?, 0)?
            }
        };
        let contents = Contents::new(reader.searcher(), fields)?;
        let nodes = contents.last_node().map_or(0, |last| last.0 as usize + 1);
        let writing = Writing { writer: index.writer_with_num_threads(1, WRITER_MEMORY)?, put: vec![0; nodes] }.into();
        Ok((Self { reader, contents: Arc::new(contents).into(), writing, origin }, reached))
    }

    pub fn put(&self, id: NodeId, called: &Called, profile: &Profile) -> tantivy::Result<()> {
        let fields = self.contents().fields;
        let texts = fields.texts(called, profile);
        let hash = foldhash::quality::FixedState::default().hash_one(&texts);
        let Writing { writer, put } = &mut *self.writing.lock();
        match put.get(id.0 as usize) {
            Some(&before) if before == hash => return Ok(()),
            Some(_) => drop(writer.delete_term(Term::from_field_u64(fields.id, id.0.into()))),
            None => put.resize(id.0 as usize + 1, 0),
        }
        put[id.0 as usize] = hash;
        let mut document = TantivyDocument::new();
        document.add_u64(fields.id, id.0.into());
        texts.iter().for_each(|(field, text)| document.add_text(*field, text));
        writer.add_document(document).map(drop)
    }

    /// Makes what was put searchable.
    pub fn commit(&self, reached: i64) -> tantivy::Result<()> {
        let mut writing = self.writing.lock();
        let mut commit = writing.writer.prepare_commit()?;
        commit.set_payload(&format!("{}{reached}", self.origin));
        commit.commit()?;
        self.reader.reload()?;
        let contents = Contents::new(self.reader.searcher(), self.contents().fields)?;
        *self.contents.write() = Arc::new(contents);
        Ok(())
    }

    /// What the last commit left.
    pub fn contents(&self) -> Arc<Contents> {
        self.contents.read().clone()
    }
}
