//! How each aspect's value looks.

use catchment_model::{
    curation::{Aspect, Document, Link, Notes, is_web_address},
    labels::LabelKind,
};
use icondata_lu::{LuBookOpen, LuBoxes, LuChevronRight, LuExternalLink, LuShapes, LuTag, LuUsers};
use leptos::prelude::*;
use serde_json::Value;

use crate::{
    ui::{Badge, Glyph, Icon, Markdown, Tone, capitalised, shortened, summary},
    urls,
};

#[component]
pub fn Shown(aspect: Aspect, notes: Notes, nothing: &'static str) -> impl IntoView {
    if notes.get(aspect) == Notes::default().get(aspect) {
        return (!nothing.is_empty()).then(|| view! { <p class="text-muted">{nothing}</p> }).into_any();
    }
    if let Some(kind) = LabelKind::ALL.into_iter().find(|kind| kind.aspect() == aspect) {
        let badges =
            notes.names(aspect).into_iter().flatten().map(|name| view! { <LabelBadge kind name=name.clone() /> });
        return view! { <div class="flex flex-wrap gap-1">{badges.collect_view()}</div> }.into_any();
    }
    let property = |(name, value): (String, String)| {
        view! {
            <dt class="text-muted wrap-anywhere">{capitalised(&name)}</dt>
            <dd class="text-right wrap-anywhere">{value}</dd>
        }
    };
    match aspect {
        Aspect::Properties => view! { <dl class="grid grid-cols-2 gap-x-4 gap-y-1">{notes.properties.into_iter().map(property).collect_view()}</dl> }.into_any(),
        Aspect::Links => notes.links.into_iter().map(link).collect_view().into_any(),
        Aspect::Documents => view! { <div class="flex flex-col gap-2">{notes.documents.into_iter().map(document).collect_view()}</div> }.into_any(),
        Aspect::Deprecation => view! { <Markdown text=notes.deprecation.unwrap_or_default() /> }.into_any(),
        _ => view! { <Markdown text=notes.description.unwrap_or_default() /> }.into_any(),
    }
}

fn link(Link { title, url }: Link) -> impl IntoView {
    let text = if title.is_empty() { shortened(&url, 40) } else { title };
    view! {
        <a
            class="link flex items-center gap-1.5 wrap-anywhere"
            href=is_web_address(&url).then_some(url)
            target="_blank"
            rel="noopener noreferrer"
        >
            <Icon glyph=LuExternalLink class="size-3.5" />
            {text}
        </a>
    }
}

fn document(Document { title, category, body }: Document) -> impl IntoView {
    view! {
        <details class="group/document">
            <summary class="flex items-center gap-1.5 font-medium">
                <Icon glyph=LuChevronRight class="size-3.5 text-muted group-open/document:rotate-90" />
                <span class="wrap-anywhere">{title}</span>
                {(!category.is_empty()).then(|| view! { <Badge>{category}</Badge> })}
            </summary>
            <div class="mt-1 pl-5">
                <Markdown text=body />
            </div>
        </details>
    }
}

pub fn label_glyph(kind: LabelKind) -> Glyph {
    match kind {
        LabelKind::Term => LuBookOpen,
        LabelKind::Tag => LuTag,
        LabelKind::Domain => LuShapes,
        LabelKind::Group => LuBoxes,
        LabelKind::Owner => LuUsers,
    }
}

/// Leads to everything that carries the label.
#[component]
pub fn LabelBadge(kind: LabelKind, name: String) -> impl IntoView {
    let tone = if kind == LabelKind::Tag { Tone::Accent } else { Tone::Neutral };
    let page = urls::label(kind, &name);
    view! {
        <a href=page class="inline-flex h-6 max-w-full items-center hover:brightness-75">
            <Badge tone glyph=label_glyph(kind)>
                {name}
            </Badge>
        </a>
    }
}

/// A value in a few words, for a sentence. None if it is empty.
pub fn plain(aspect: Aspect, value: Value) -> Option<String> {
    let mut notes = Notes::default();
    notes.set(aspect, value).ok()?;
    let quoted = |text: String| format!("“{}”", shortened(&summary(&text), 120));
    let parts: Vec<String> = match aspect {
        Aspect::Description | Aspect::Deprecation => {
            notes.description.or(notes.deprecation).map(quoted).into_iter().collect()
        }
        Aspect::Properties => notes.properties.into_iter().map(|(name, value)| format!("{name}: {value}")).collect(),
        Aspect::Links => notes.links.into_iter().map(|link| link.url).collect(),
        Aspect::Documents => notes
            .documents
            .into_iter()
            .map(|document| format!("{} ({})", document.title, quoted(document.body)))
            .collect(),
        _ => notes.names(aspect)?.to_vec(),
    };
    (!parts.is_empty()).then(|| shortened(&parts.join(", "), 240))
}
