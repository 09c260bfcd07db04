//! The History card: who changed what, and when, in sentences.

use catchment_model::{
    NodeLink,
    facts::Column,
    history::{Change, History, HistoryEntry, HistoryQuery, Retyped},
};
use icondata_lu::{LuColumns3, LuLink, LuMerge, LuPencil, LuSparkles, LuTag, LuTrash2, LuUnlink, LuUsers};
use leptos::prelude::*;

use crate::{
    api,
    ui::{Card, Glyph, Icon, NodeName, Time, counted, loaded, shortened, summary},
    urls::Here,
};

const CHANGES_A_PAGE: u32 = 15;
const NAMES_LISTED: usize = 6;

#[component]
pub fn HistoryCard(subject: NodeLink) -> impl IntoView {
    let here = Here::new();
    let (reference, before) = (subject.reference.to_string(), here.parsed("before"));
    let query =
        move || HistoryQuery { reference: reference.clone(), before: before.get(), limit: Some(CHANGES_A_PAGE) };
    let history = Resource::new(query, api::read_history);
    let page = move |History { changes, next }: History| {
        let step = |label: &'static str, to: String| view! { <a class="button" data-noscroll href=here.but(&[("before", &to)])>{label}</a> };
        let (newest, older) =
            (before.get().map(|_| step("Newest", String::new())), next.map(|next| step("Older", next.to_string())));
        view! {
            <ol class="flex flex-col py-2">{changes.into_iter().map(|entry| view! { <Entry entry subject=subject.clone() /> }).collect_view()}</ol>
            {(newest.is_some() || older.is_some()).then(|| view! { <div class="flex justify-end gap-2 border-t px-4 py-2">{newest}{older}</div> })}
        }
    };
    view! { <Card title="History">{loaded(history, page)}</Card> }
}

#[component]
fn Entry(entry: HistoryEntry, subject: NodeLink) -> impl IntoView {
    let (glyph, deed) = deed(&entry, &subject);
    let actor = match (
        entry.writer.filter(|writer| writer.kind.is_process() && *writer != subject),
        entry.writer_kind,
        &entry.by,
    ) {
        (Some(link), ..) => name(link),
        (None, Some(kind), _) => view! { <span class="font-medium text-ink">{kind.label()}</span> }.into_any(),
        (None, None, user) => {
            view! { <span class="font-medium text-ink">{user.as_deref().unwrap_or("Someone").to_owned()}</span> }
                .into_any()
        }
    };
    view! {
        <li class="flex gap-2.5 px-4 py-1.5">
            <span class="flex size-6 shrink-0 items-center justify-center rounded-full bg-sunken text-muted"><Icon glyph class="size-3.5" /></span>
            <p class="min-w-0 flex-1 pt-0.5 text-muted wrap-anywhere">{actor}" "{deed}</p>
            <span class="shrink-0 pt-1 text-xs text-muted" title=entry.by.map(|user| format!("Recorded as {user}"))><Time at=entry.at /></span>
        </li>
    }
}

/// The rest of the sentence that starts with who did it.
fn deed(entry: &HistoryEntry, subject: &NodeLink) -> (Glyph, AnyView) {
    let this = format!("this {}", subject.kind.label());
    let called = |link: &NodeLink| {
        if link.reference == subject.reference { this.clone().into_any() } else { name(link.clone()) }
    };
    let node = called(&entry.node);
    let other = entry.other.as_ref().map(called);
    match entry.change.clone() {
        Change::Discovered => (LuSparkles, view! { "first reported "{node} }.into_any()),
        Change::Dropped => (LuTrash2, view! { "dropped "{node} }.into_any()),
        Change::Recreated => (LuSparkles, view! { "created "{node}" again" }.into_any()),
        Change::Renamed => (LuPencil, view! { "renamed "{other}" to "{node} }.into_any()),
        Change::Merged => (LuMerge, view! { "showed that "{other}" and "{node}" are one dataset" }.into_any()),
        Change::Parted => (LuUnlink, view! { "parted "{other}" from "{node} }.into_any()),
        Change::EdgeBegan => (LuLink, view! { "began feeding "{node}" from "{other} }.into_any()),
        Change::EdgeEnded => (LuUnlink, view! { "stopped feeding "{node}" from "{other} }.into_any()),
        Change::ColumnLineage { began, ended } => {
            let counts = [(began, "added"), (ended, "removed")].into_iter().filter(|&(count, _)| count > 0);
            let counts: Vec<String> =
                counts.map(|(count, verb)| format!("{verb} {}", counted(count, "column edge"))).collect();
            (LuColumns3, view! { {counts.join(" and ")}" from "{other}" to "{node} }.into_any())
        }
        Change::Columns { added, dropped, retyped } => (LuColumns3, column_deed(added, dropped, retyped)),
        Change::Description { old, new } => {
            (LuPencil, replaced("the description", old.as_deref().map(quoted), new.as_deref().map(quoted)))
        }
        Change::Owners { old, new } => (LuUsers, replaced("the owners", joined(old), joined(new))),
        Change::Tags { old, new } => (LuTag, replaced("the tags", joined(old), joined(new))),
        Change::ColumnNotes { columns } => {
            (LuPencil, view! { "changed the description or tags of "{listed(columns)} }.into_any())
        }
        Change::Administration { summary } => (LuPencil, summary.into_any()),
    }
}

fn column_deed(added: Vec<Column>, dropped: Vec<Column>, retyped: Vec<Retyped>) -> AnyView {
    let names = |columns: Vec<Column>| columns.into_iter().map(|column| column.name).collect::<Vec<_>>();
    let retyped = retyped.into_iter().map(|Retyped { name, old, new }| format!("{name} ({old} → {new})")).collect();
    let parts = [("added", names(added)), ("dropped", names(dropped)), ("retyped", retyped)]
        .into_iter()
        .filter(|(_, names)| !names.is_empty());
    let part = |(place, (verb, names)): (usize, (&str, Vec<String>))| {
        let noun = if names.len() == 1 { "column" } else { "columns" };
        view! { {format!("{}{verb} {noun} ", if place > 0 { "; " } else { "" })}{listed(names)} }
    };
    parts.enumerate().map(part).collect_view().into_any()
}

fn replaced(what: &'static str, old: Option<String>, new: Option<String>) -> AnyView {
    let value = |text: String| view! { <span class="text-ink">{text}</span> };
    match (old, new) {
        (Some(old), Some(new)) => view! { "changed "{what}" from "{value(old)}" to "{value(new)} }.into_any(),
        (None, new) => view! { "set "{what}" to "{new.map(value)} }.into_any(),
        (Some(old), None) => view! { "removed "{what}" "{value(old)} }.into_any(),
    }
}

fn name(link: NodeLink) -> AnyView {
    view! { <NodeName link bare=true /> }.into_any()
}

fn quoted(markdown: &str) -> String {
    format!("“{}”", shortened(&summary(markdown), 120))
}

fn joined(values: Vec<String>) -> Option<String> {
    (!values.is_empty()).then(|| values.join(", "))
}

fn listed(mut names: Vec<String>) -> impl IntoView {
    let more = names.len().saturating_sub(NAMES_LISTED);
    names.truncate(NAMES_LISTED);
    view! { <span class="name text-ink">{names.join(", ")}</span>{(more > 0).then(|| format!(" and {more} more"))} }
}
