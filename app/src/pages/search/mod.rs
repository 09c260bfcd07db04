//! Search, its filters, and editing many hits at once.

mod bulk;
mod filters;

use std::collections::BTreeSet;

use catchment_model::{
    access::Action,
    labels::LabelKind,
    search::{Hit, Hits, SearchQuery},
};
use icondata_lu::{LuColumns3, LuSearch, LuSearchX};
use leptos::prelude::*;

use self::{
    bulk::BulkBar,
    filters::{FILTERS, Filters},
};
use crate::{
    api,
    curation::LabelBadge,
    shell::may,
    ui::{Badge, Card, Empty, NodeName, Page, Pager, Tone, grouped, loaded, summary, watch},
    urls::{self, Here},
};

/// The references of the hits that are ticked.
type Selection = RwSignal<BTreeSet<String>>;

#[component]
pub fn SearchPage() -> impl IntoView {
    let here = Here::new();
    let (asked, offset, filters) = (here.text("q"), here.parsed("offset"), FILTERS.map(|name| here.text(name)));
    let query = move || {
        let [kind, connection, owner, tag, term, domain, upstream, downstream] =
            filters.map(|filter| Some(filter.get()));
        SearchQuery {
            as_of: None,
            q: asked.get(),
            kind,
            connection,
            owner,
            tag,
            term,
            domain,
            group: None,
            upstream,
            downstream,
            offset: offset.get(),
            limit: None,
        }
    };
    let (hits, selection) = (watch(query, api::search), Selection::default());
    // Nothing stays ticked that can no longer be seen.
    Effect::new(move || {
        query();
        selection.write().clear();
    });
    let is_blank = move || asked.read().trim().is_empty() && filters.iter().all(|filter| filter.read().is_empty());
    let title = Signal::derive(move || {
        if asked.read().trim().is_empty() { "Search".to_owned() } else { format!("Search for “{}”", asked.get()) }
    });
    view! {
        <Page title>
            <div class="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_15rem]">
                <div class="flex min-w-0 flex-col gap-4">
                    {loaded(hits, move |hits| view! { <Results hits selection is_blank=is_blank() /> })}
                    <Show when=move || !selection.read().is_empty()>
                        <BulkBar selection />
                    </Show>
                </div>
                <Filters />
            </div>
        </Page>
    }
}

#[component]
fn Results(hits: Hits, selection: Selection, is_blank: bool) -> impl IntoView {
    if hits.total == 0 {
        let (glyph, title, advice) = match is_blank {
            true => (
                LuSearch,
                "Type something to search for",
                "Names, columns and curation all count. Try a filter too, such as tag:pii or upstream:sales.",
            ),
            false => (
                LuSearchX,
                "Nothing that you can see matches",
                "Every word and filter has to match. Try fewer of them.",
            ),
        };
        return view! {
            <div class="card">
                <Empty glyph title>
                    {advice}
                </Empty>
            </div>
        }
        .into_any();
    }
    let may_curate = may(Action::Curate);
    let all: BTreeSet<String> = hits.hits.iter().map(|hit| hit.link.reference.to_string()).collect();
    let select_all = move || {
        let all = all.clone();
        may_curate.then(|| {
            view! {
                <button class="link" on:click=move |_| selection.set(all.clone())>
                    "Select this page"
                </button>
            }
        })
    };
    view! {
        <Card title="Results" count=grouped(hits.total) action=select_all>
            <ul class="divide-y">
                {hits
                    .hits
                    .into_iter()
                    .map(|hit| view! { <Row hit selection=may_curate.then_some(selection) /> })
                    .collect_view()}
            </ul>
            <Pager total=hits.total />
        </Card>
    }
    .into_any()
}

#[component]
fn Row(hit: Hit, selection: Option<Selection>) -> impl IntoView {
    let Hit { link, description, columns, retired, deprecated, owners, tags, upstream, downstream } = hit;
    let reference = StoredValue::new(link.reference.to_string());
    let tick = selection.map(|selection| {
        let toggle = move |_| {
            selection.update(|ticked| {
                if !ticked.remove(&*reference.read_value()) {
                    ticked.insert(reference.get_value());
                }
            })
        };
        view! {
            <input
                type="checkbox"
                class="mt-1 size-3.5 shrink-0 accent-accent"
                aria-label=format!("Select {}", link.name)
                prop:checked=move || selection.read().contains(&*reference.read_value())
                on:change=toggle
            />
        }
    });
    let labels = [(LabelKind::Owner, owners), (LabelKind::Tag, tags)].into_iter();
    let labels = labels.flat_map(|(kind, names)| names.into_iter().map(move |name| view! { <LabelBadge kind name /> }));
    view! {
        <li class="flex gap-3 px-4 py-2.5">
            {tick} <div class="flex min-w-0 flex-1 flex-col gap-1">
                <div class="flex items-center gap-2">
                    <NodeName link />
                    {retired.then(|| view! { <Badge tone=Tone::Warn>"No longer exists"</Badge> })}
                    {deprecated.then(|| view! { <Badge tone=Tone::Warn>"Deprecated"</Badge> })}
                    <a
                        class="ml-auto hidden shrink-0 gap-2 text-xs tabular-nums hover:underline sm:flex"
                        href=urls::node_tab(&reference.read_value(), "lineage")
                    >
                        <span class="text-upstream">{format!("{} upstream", grouped(upstream.into()))}</span>
                        <span class="text-downstream">{format!("{} downstream", grouped(downstream.into()))}</span>
                    </a>
                </div>
                {description.map(|text| view! { <p class="truncate pl-5 text-muted">{summary(&text)}</p> })}
                <div class="flex flex-wrap items-center gap-1 pl-5 empty:hidden">
                    {columns
                        .into_iter()
                        .map(|name| {
                            view! {
                                <Badge tone=Tone::Accent glyph=LuColumns3>
                                    {name}
                                </Badge>
                            }
                        })
                        .collect_view()} {labels.collect_view()}
                </div>
            </div>
        </li>
    }
}
