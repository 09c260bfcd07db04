//! Each file has to be analysed to learn what it reads, and its lineage is right only once those tables' columns are known.
//! So the first pass takes the files in an order guessed from their words, and most then need no second. A wrong guess costs
//! only time.

use std::{cell::RefCell, sync::Arc};

use catchment_model::{
    facts::Column,
    harvest::File,
    sql::{Analysis, TableName},
};
use catchment_sql::{Analyser, Schemas};

use super::scripts::{Script, in_waves};
use crate::harvest::{Setting, on_every_core, shapes::Shapes};

/// A table's key, and the columns that it had.
type Lookup = (String, Option<Arc<[Column]>>);

/// An analysis, and what it took for granted.
pub struct Attempt<'f> {
    pub text: &'f str,
    pub analysis: Analysis,
    /// If it is one statement that creates one table, the columns of that.
    pub columns: Option<Vec<Column>>,
    lookups: Vec<Lookup>,
}

struct Watched<'s>(&'s Shapes, RefCell<Vec<Lookup>>);

/// One for each file, unless it is not text.
pub fn analyse<'f>(files: &[&'f File], mut shapes: Shapes, setting: &Setting) -> Vec<Option<Attempt<'f>>> {
    let texts = Vec::from_iter(
        files
            .iter()
            .enumerate()
            .filter_map(|(place, file)| Some((place, file.text.as_deref()?.trim_start_matches('\u{feff}')))),
    );
    let guesses = on_every_core(&texts, |&(place, text)| guess(place, text));
    let mut attempts = Vec::from_iter(files.iter().map(|_| None));
    for wave in in_waves(&guesses) {
        for (script, attempt) in
            wave.iter().zip(on_every_core(&wave, |script| Attempt::new(script.text, &shapes, setting)))
        {
            let outputs = attempt.analysis.statements.iter().flat_map(|statement| &statement.outputs);
            for (output, table) in outputs
                .filter(|output| output.kind.creates())
                .filter_map(|output| Some((output, output.table.as_ref()?)))
            {
                shapes.set(&table.path(), attempt.columns.clone().unwrap_or_else(|| shapes.columns_of(output)));
            }
            attempts[script.file] = Some(attempt);
        }
    }
    attempts
}

/// Takes the last part of the name after TABLE or VIEW to be defined, and of the name after FROM or JOIN to be read.
fn guess(file: usize, text: &str) -> Script<'_> {
    let words = text
        .split(|letter: char| letter.is_ascii_whitespace() || "(),;".contains(letter))
        .filter(|word| !word.is_empty());
    let is_any = |word: &str, wanted: &[&str]| wanted.iter().any(|wanted| word.eq_ignore_ascii_case(wanted));
    let (mut reads, mut defines, mut before) = (Vec::new(), Vec::new(), "");
    for word in words.filter(|word| !is_any(word, &["if", "not", "exists"])) {
        let name = || word.rsplit('.').next().unwrap_or(word).trim_matches(['"', '`', '[', ']']).to_lowercase();
        if is_any(before, &["table", "view"]) {
            defines.push(name());
        } else if is_any(before, &["from", "join"]) {
            reads.push(name());
        }
        before = word;
    }
    Script { file, text, reads, defines, drops: Vec::new(), only_defines: true }
}

impl<'f> Attempt<'f> {
    pub fn new(text: &'f str, shapes: &Shapes, setting: &Setting) -> Self {
        let watched = Watched(shapes, RefCell::default());
        let analysis = Analyser { schemas: &watched, ..shapes.analyser(setting) }.analyse(text);
        let created = match &analysis.statements[..] {
            [only]
                if let [output] = &only.outputs[..]
                    && output.kind.creates()
                    && !output.temporary =>
            {
                Some(output)
            }
            _ => None,
        };
        // Columns take their types from their sources.
        created.iter().flat_map(|output| &output.sources).for_each(|source| watched.note(source));
        Self {
            text,
            columns: created.map(|output| shapes.columns_of(output)),
            lookups: watched.1.into_inner(),
            analysis,
        }
    }

    /// Whether it is of one statement, and would come out the same with these tables.
    pub fn stands(&self, shapes: &Shapes) -> bool {
        self.columns.is_some() && self.lookups.iter().all(|(key, columns)| shapes.shared(key) == columns.as_ref())
    }

    /// The first reason why the text was not read whole.
    pub fn fault(&self) -> Option<String> {
        self.analysis.unread().next().map(ToString::to_string)
    }
}

impl Watched<'_> {
    fn note(&self, table: &TableName) {
        let key = self.0.key(&table.path());
        let columns = self.0.shared(&key).cloned();
        self.1.borrow_mut().push((key, columns));
    }
}

impl Schemas for Watched<'_> {
    fn columns(&self, table: &TableName) -> Option<Vec<String>> {
        self.note(table);
        self.0.columns(table)
    }

    fn are_from_before(&self) -> bool {
        self.0.are_from_before()
    }
}
