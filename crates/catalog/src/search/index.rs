//! The search index on disk. It records the change that it has reached, and is rebuilt whenever it cannot be trusted.

use std::{hash::BuildHasher, path::Path};

use catchment_graph::NodeId;
use catchment_model::{
    Text,
    curation::{Aspect, Notes},
};
use tantivy::{
    DocSet, IndexReader, IndexWriter, ReloadPolicy, Score, TERMINATED, TantivyDocument, TantivyError, Term,
    query::{EnableScoring, Query},
    schema::{FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions},
};

use super::{
    folder::Folder,
    words::{of_name, words},
};
use crate::profile::Profile;

/// The least that tantivy accepts.
const WRITER_MEMORY: usize = 15_000_000;
/// Raised whenever nodes are indexed differently, which rebuilds the index.
const FORMAT: u32 = 2;

#[derive(Clone, Copy)]
pub struct Fields {
    id: Field,
    /// The whole name as one word, so that `orderitems` finds `order_items`.
    pub exact: Field,
    pub name: Field,
    pub place: Field,
    pub columns: Field,
    pub text: Field,
}

/// A node's name, and all that precedes it.
pub struct Called {
    pub own_name: Text,
    pub whereabouts: String,
}

pub struct Index {
    pub fields: Fields,
    reader: IndexReader,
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
        let usable = |index: tantivy::Index| {
            let reached: i64 = index.load_metas().ok()?.payload?.strip_prefix(&origin)?.parse().ok()?;
            let is_whole =
                || index.validate_checksum().is_ok_and(|damaged| damaged.is_empty()) && index.reader().is_ok();
            (reached <= last_change && index.schema() == schema && is_whole()).then(|| (index.clone(), reached))
        };
        let (index, reached) = match Folder::open(directory).and_then(tantivy::Index::open).ok().and_then(usable) {
            Some(found) => found,
            None => {
                if directory.exists() {
                    std::fs::remove_dir_all(directory)?;
                }
                std::fs::create_dir_all(directory)?;
                (tantivy::Index::open_or_create(Folder::open(directory)?, schema)?, 0)
            }
        };
        let reader: IndexReader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        let mut nodes = 0;
        for segment in reader.searcher().segment_readers() {
            nodes = nodes.max(segment.fast_fields().u64("id")?.max_value() as usize + 1);
        }
        let writing = Writing { writer: index.writer_with_num_threads(1, WRITER_MEMORY)?, put: vec![0; nodes] }.into();
        Ok((Self { fields, reader, writing, origin }, reached))
    }

    pub fn put(&self, id: NodeId, Called { own_name, whereabouts }: &Called, profile: &Profile) -> tantivy::Result<()> {
        let Fields { id: id_field, exact, name, place, columns, text } = self.fields;

        let mut texts =
            vec![(exact, words(own_name).concat()), (name, of_name(own_name)), (place, words(whereabouts).join(" "))];
        for column in &profile.columns {
            texts.push((columns, format!("{} {}", of_name(&column.name), words(&column.name).concat())));
        }
        for passage in [&profile.notes].into_iter().chain(profile.column_notes.values()).flat_map(passages) {
            texts.push((text, words(passage).join(" ")));
        }
        let hash = foldhash::quality::FixedState::default().hash_one(&texts);
        let Writing { writer, put } = &mut *self.writing.lock();
        match put.get(id.0 as usize) {
            Some(&before) if before == hash => return Ok(()),
            Some(_) => drop(writer.delete_term(Term::from_field_u64(id_field, id.0.into()))),
            None => put.resize(id.0 as usize + 1, 0),
        }
        put[id.0 as usize] = hash;
        let mut document = TantivyDocument::new();
        document.add_u64(id_field, id.0.into());
        texts.iter().for_each(|(field, text)| document.add_text(*field, text));
        writer.add_document(document).map(drop)
    }

    /// Makes what was put searchable.
    pub fn commit(&self, reached: i64) -> tantivy::Result<()> {
        let mut writing = self.writing.lock();
        let mut commit = writing.writer.prepare_commit()?;
        commit.set_payload(&format!("{}{reached}", self.origin));
        commit.commit()?;
        self.reader.reload()
    }

    /// Every match, whoever may see it.
    pub fn matches(&self, query: &dyn Query) -> tantivy::Result<Vec<(NodeId, Score)>> {
        let searcher = self.reader.searcher();
        let weight = query.weight(EnableScoring::enabled_from_searcher(&searcher))?;
        let mut matches = Vec::new();
        for segment in searcher.segment_readers() {
            let ids = segment.fast_fields().u64("id")?;
            let mut scorer = weight.scorer(segment, 1.0)?;
            while scorer.doc() != TERMINATED {
                if !segment.is_deleted(scorer.doc()) {
                    let id =
                        ids.first(scorer.doc()).ok_or_else(|| TantivyError::InternalError("a hit has no id".into()))?;
                    matches.push((NodeId(id as u32), scorer.score()));
                }
                scorer.advance();
            }
        }
        Ok(matches)
    }
}

fn schema() -> (Schema, Fields) {
    let indexing = TextFieldIndexing::default().set_tokenizer("whitespace").set_index_option(IndexRecordOption::Basic);
    let options = TextOptions::default().set_indexing_options(indexing.set_fieldnorms(false));
    let mut schema = Schema::builder();
    let id = schema.add_u64_field("id", INDEXED | FAST);
    let [exact, name, place, columns, text] =
        ["exact", "name", "place", "columns", "text"].map(|field| schema.add_text_field(field, options.clone()));
    (schema.build(), Fields { id, exact, name, place, columns, text })
}

/// All that people wrote.
fn passages(notes: &Notes) -> impl Iterator<Item = &String> {
    let names = Aspect::all().filter_map(|aspect| notes.names(aspect)).flatten();
    let properties = notes.properties.iter().flat_map(|(name, value)| [name, value]);
    let documents = notes.documents.iter().flat_map(|document| [&document.title, &document.category, &document.body]);
    let links = notes.links.iter().map(|link| &link.title);
    notes.description.iter().chain(&notes.deprecation).chain(names).chain(properties).chain(documents).chain(links)
}
