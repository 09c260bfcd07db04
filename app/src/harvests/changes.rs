//! One item's change, with the old and the new side by side.

use catchment_model::{
    NodeLink, Timestamp,
    harvest::{Affected, ColumnChange, ColumnState, Downstream, Fate, ItemChange, TextChange},
};
use leptos::prelude::*;

use crate::{
    ui::{Badge, NodeName, Table, Tone, capitalised, counted, grouped},
    urls,
};

const COLUMNS_SHOWN: usize = 200;
const DOWNSTREAM_SHOWN: usize = 6;

#[component]
pub fn ChangeView(change: ItemChange, before: Timestamp, after: Timestamp) -> impl IntoView {
    let (link, [before, after]) = (change.link.clone(), [before, after].map(|moment| moment.to_string()));
    let (last_seen, compared) =
        if change.fate == Fate::Removed { (&before, "") } else { (&after, if before == after { "" } else { &before }) };
    let canvas = urls::with(
        "/node",
        &[("ref", &link.reference), ("tab", "lineage"), ("as_of", last_seen), ("compare", compared)],
    );
    let page = urls::with("/node", &[("ref", &link.reference), ("as_of", last_seen)]);
    view! {
        <div class="flex flex-col gap-2 px-4 py-3">
            <div class="flex flex-wrap items-center gap-x-3 gap-y-1">
                {badge(change.fate)}
                <NodeName link />
                <a class="link ml-auto text-xs" href=page>"Page then"</a>
                <a class="link text-xs" href=canvas>"Canvas"</a>
            </div>
            {details(change)}
        </div>
    }
}

pub fn badge(fate: Fate) -> AnyView {
    let tone = match fate {
        Fate::Removed => Tone::Bad,
        Fate::Changed => Tone::Warn,
        Fate::Added => Tone::Good,
    };
    view! { <Badge tone>{capitalised(fate.into())}</Badge> }.into_any()
}

/// What comes or goes whole is folded away.
pub fn details(change: ItemChange) -> AnyView {
    let ItemChange { fate, columns, edges_added, edges_removed, was, sql, description, downstream, .. } = change;
    let named = columns.iter().filter(|column| column.name.is_some()).count();
    let summary = format!("{}{}", counted(named, "column"), if sql.is_some() { " and its SQL" } else { "" });
    let more = (columns.len() > COLUMNS_SHOWN)
        .then(|| format!("And {} more, which catchment diff prints.", grouped((columns.len() - COLUMNS_SHOWN) as u64)));
    let table = (!columns.is_empty()).then(|| {
        let rows = columns.into_iter().take(COLUMNS_SHOWN).map(column).collect_view();
        view! { <div class="rounded-md border"><Table headings=&["Column", "Change", "Before", "After", "Downstream"]>{rows}</Table></div> }
    });
    let inner = view! { {table} {more} {description.map(|text| side_by_side("Description", text))} {sql.map(|text| side_by_side("SQL", text))} };
    let inner = match fate {
        Fate::Changed => inner.into_any(),
        _ => view! { <details><summary class="text-muted">{summary}</summary><div class="mt-2 flex flex-col gap-2">{inner}</div></details> }.into_any(),
    };
    view! {
        {was.map(|kind| view! { <p class="text-muted">{format!("It was a {}.", kind.label())}</p> })}
        {sources("No longer reads", edges_removed)}
        {sources("Now reads", edges_added)}
        {(downstream.total > 0).then(|| line("Downstream", affected(downstream)))}
        {inner}
    }
    .into_any()
}

fn line(label: &'static str, content: AnyView) -> AnyView {
    view! { <div class="flex items-baseline gap-3"><span class="w-28 shrink-0 text-muted">{label}</span>{content}</div> }.into_any()
}

fn sources(label: &'static str, links: Vec<NodeLink>) -> Option<AnyView> {
    let is_any = !links.is_empty();
    let names = links.into_iter().map(|link| view! { <NodeName link bare=true /> }).collect_view();
    is_any.then(|| line(label, view! { <span class="flex min-w-0 flex-wrap gap-x-3">{names}</span> }.into_any()))
}

fn affected(Downstream { total, nodes, owners, truncated }: Downstream) -> AnyView {
    let name = |node: Affected| {
        let effect = node.effect_in_words().map(|words| view! { <span class="text-xs text-muted">{words}</span> });
        view! { <span class="flex min-w-0 flex-wrap items-baseline gap-x-1"><NodeName link=node.link bare=true />{effect}</span> }
    };
    let more = total.checked_sub(DOWNSTREAM_SHOWN as u64).filter(|&more| more > 0);
    let more = more.map(|more| format!("and {}{} more", if truncated { "over " } else { "" }, grouped(more)));
    let owners = (!owners.is_empty())
        .then(|| format!("owned by {}", owners.iter().map(|owner| &**owner).collect::<Vec<_>>().join(", ")));
    let rest = [more, owners].into_iter().flatten().collect::<Vec<_>>().join(" · ");
    view! {
        <span class="flex min-w-0 flex-wrap items-baseline gap-x-3">
            {nodes.into_iter().take(DOWNSTREAM_SHOWN).map(name).collect_view()}
            {(!rest.is_empty()).then(|| view! { <span class="text-xs text-muted">{rest}</span> })}
        </span>
    }
    .into_any()
}

fn column(ColumnChange { name, fate, old, new, downstream }: ColumnChange) -> impl IntoView {
    let side = |state: Option<ColumnState>| {
        let state = state.unwrap_or_default();
        let expressions = state.expressions().into_iter().map(|text| view! { <p>{text}</p> }).collect_view();
        view! {
            <td class="w-1/3 min-w-40 wrap-anywhere">
                <div class="font-mono text-[13px]"><p class="text-muted">{state.data_type}</p>{expressions}</div>
                <p class="text-muted">{state.description}</p>
            </td>
        }
    };
    let name = match name {
        Some(name) => view! { <td class="name">{name}</td> }.into_any(),
        None => view! { <td class="whitespace-nowrap text-muted">"Its rows"</td> }.into_any(),
    };
    view! { <tr>{name}<td>{badge(fate)}</td>{side(old)}{side(new)}<td class="min-w-40">{affected(downstream)}</td></tr> }
}

/// A line that the other side lacks is marked.
fn side_by_side(what: &'static str, TextChange { old, new }: TextChange) -> AnyView {
    let side = |when: &str, own: &Option<String>, other: &Option<String>, mark: &'static str| {
        let is_shared = |line: &str| other.as_ref().is_none_or(|other| other.contains(line.trim()));
        let line = |line: &str| view! { <span class=format!("block min-h-5 px-3 {}", if is_shared(line) { "" } else { mark })>{line.to_owned()}</span> };
        let (label, lines) = (format!("{what} {when}"), own.as_ref()?.lines().map(line).collect_view());
        Some(view! {
            <figure class="min-w-0 flex-1 rounded-md border">
                <figcaption class="border-b px-3 py-1 text-xs font-medium text-muted">{label}</figcaption>
                <pre class="code max-h-80 px-0 py-2 whitespace-pre-wrap wrap-anywhere" tabindex="0">{lines}</pre>
            </figure>
        })
    };
    view! { <div class="flex gap-2 max-md:flex-col">{side("before", &old, &new, "bg-bad/10")}{side("after", &new, &old, "bg-good/10")}</div> }.into_any()
}
