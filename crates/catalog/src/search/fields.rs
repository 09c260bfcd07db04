//! What the search index holds of a node.

use catchment_model::{
    Text,
    curation::{Aspect, Notes},
};
use tantivy::schema::{FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};

use super::words::{of_name, words};
use crate::profile::Profile;

#[derive(Clone, Copy)]
pub struct Fields {
    pub id: Field,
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

impl Fields {
    /// The words that find a node, each run of them with its field.
    pub fn texts(self, Called { own_name, whereabouts }: &Called, profile: &Profile) -> Vec<(Field, String)> {
        let Self { exact, name, place, columns, text, .. } = self;
        let mut texts =
            vec![(exact, words(own_name).concat()), (name, of_name(own_name)), (place, words(whereabouts).join(" "))];
        for column in &profile.columns {
            texts.push((columns, format!("{} {}", of_name(&column.name), words(&column.name).concat())));
        }
        for passage in [&profile.notes].into_iter().chain(profile.column_notes.values()).flat_map(passages) {
            texts.push((text, words(passage).join(" ")));
        }
        texts
    }
}

pub fn schema() -> (Schema, Fields) {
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
