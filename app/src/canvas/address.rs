//! The canvas's state, which is all in the page's address.

use catchment_model::{
    Result,
    diagram::{DiagramQuery, Filter, Handle, Subject},
    lineage::Side,
};
use leptos::prelude::*;

use crate::urls::{self, Here};

#[derive(Clone, Copy)]
pub struct Address {
    pub here: Here,
    pub subject: Signal<Subject>,
    pub query: Memo<Result<DiagramQuery>>,
    /// The key of a card or wire.
    pub selected: Memo<String>,
}

/// The Lineage tab of a dataset, tracing one of its columns.
pub fn trace_url(dataset: &str, column: &str) -> String {
    urls::with("/node", &[("ref", dataset), ("tab", "lineage"), ("trace", dataset), ("column", column)])
}

impl Address {
    pub fn new(subject: Signal<Subject>) -> Self {
        let here = Here::new();
        Self { here, subject, query: Memo::new(move |_| read(here, subject.get())), selected: here.text("selected") }
    }

    /// Part of the query, or its default while the address is faulty.
    pub fn asked<T: Default>(self, part: impl FnOnce(&DiagramQuery) -> T) -> T {
        self.query.read().as_ref().map_or_default(part)
    }

    pub fn select(self, key: &str) {
        self.here.replace(&[("selected", key)]);
    }

    pub fn use_handle(self, key: &str, side: Side, handle: Handle) {
        let (expanded, folded) = (side.into(), folded_parameter(side));
        let (undone, otherwise) = if handle == Handle::Fold { (expanded, folded) } else { (folded, expanded) };
        // Undoing the reader's last word on this card is enough, if there was one.
        let parameter = if self.here.has(undone, key) { undone } else { otherwise };
        self.here.go(&self.here.toggled(parameter, key));
    }

    /// Adds a card to one of the lists in the address, or takes it off.
    pub fn toggle(self, parameter: &str, key: &str) {
        self.here.go(&self.here.toggled(parameter, key));
    }

    /// Traces a column, or stops if it is the one being traced.
    pub fn trace(self, key: &str, column: &str) {
        let is_traced = self.here.has("trace", key) && self.here.has("column", column);
        let (key, column) = if is_traced { ("", "") } else { (key, column) };
        self.here.go(&self.here.but(&[("trace", key), ("column", column), ("selected", "")]));
    }

    /// The same kind of view, around another node. None for what has no page.
    pub fn rerooted(self, reference: &str) -> Option<String> {
        urls::page_of(reference)?;
        let kept = ["cards", "depth", "direction", "as_of", "compare", "fold"].map(|name| (name, self.here.get(name)));
        let kept = kept.iter().map(|(name, value)| (*name, value.as_str()));
        Some(urls::with("/node", &Vec::from_iter([("ref", reference), ("tab", "lineage")].into_iter().chain(kept))))
    }
}

fn read(here: Here, subject: Subject) -> Result<DiagramQuery> {
    let faces = |parameter: fn(Side) -> &'static str| {
        Side::BOTH
            .into_iter()
            .flat_map(|side| here.all(parameter(side)).into_iter().map(move |key| (side, key)))
            .collect()
    };
    Ok(DiagramQuery {
        subject,
        direction: here.value("direction")?.unwrap_or_default(),
        depth: here.number("depth")?,
        as_of: here.value("as_of")?,
        compare: here.value("compare")?,
        is_full: here.has("cards", "full"),
        traced: here.value("trace")?.zip(here.value("column")?),
        values_only: here.has("follow", "values"),
        expanded: faces(Into::into),
        folded: faces(folded_parameter),
        picked: here.all("pick"),
        with_columns: here.all("columns"),
        opened: here.all("open"),
        bundling: here.value("fold")?,
        filter: Filter {
            kind: here.value("only_kind")?,
            connection: here.value("only_connection")?,
            owner: here.value("only_owner")?,
        },
    })
}

fn folded_parameter(side: Side) -> &'static str {
    side.far_end("no_upstream", "no_downstream")
}
