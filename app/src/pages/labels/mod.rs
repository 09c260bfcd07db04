//! The glossary, and the pages of tags, domains, groups and owners.

mod definition;
mod glossary;
mod label;

use catchment_model::labels::LabelKind;

pub use self::{glossary::GlossaryPage, label::LabelPage};
use crate::urls;

fn title(kind: LabelKind) -> &'static str {
    match kind {
        LabelKind::Term => "Glossary",
        LabelKind::Tag => "Tags",
        LabelKind::Domain => "Domains",
        LabelKind::Group => "Groups",
        LabelKind::Owner => "Owners",
    }
}

fn tab(kind: LabelKind) -> (&'static str, &'static str, String) {
    let parameter = if kind == LabelKind::Term { "" } else { kind.into() };
    (parameter, title(kind), urls::with("/glossary", &[("kind", parameter)]))
}
