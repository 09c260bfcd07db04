use catchment_model::search::{Hit, Hits, SearchQuery};
use icondata_lu::{LuColumns3, LuSearch, LuSearchX};
use leptos::prelude::*;

use crate::{
    api,
    ui::{Badge, Card, Empty, NodeName, Page, Pager, Tone, grouped, loaded, summary},
    urls::Here,
};

#[component]
pub fn SearchPage() -> impl IntoView {
    let here = Here::new();
    let (asked, offset) = (here.text("q"), here.parsed("offset"));
    let hits = Resource::new(move || SearchQuery { q: asked.get(), offset: offset.get(), limit: None }, api::search);
    let title = Signal::derive(move || {
        if asked.read().trim().is_empty() { "Search".to_owned() } else { format!("Search for “{}”", asked.get()) }
    });
    view! { <Page title>{loaded(hits, move |hits| view! { <Results hits is_blank=asked.read().trim().is_empty() /> })}</Page> }
}

#[component]
fn Results(hits: Hits, is_blank: bool) -> impl IntoView {
    if hits.total == 0 {
        let (glyph, title, advice) = match is_blank {
            true => {
                (LuSearch, "Type something to search for", "Names, columns, descriptions, tags and owners all count.")
            }
            false => {
                (LuSearchX, "Nothing that you can see matches", "Every word has to match. Try fewer or shorter words.")
            }
        };
        return view! { <div class="card"><Empty glyph title>{advice}</Empty></div> }.into_any();
    }
    let hit = |Hit { link, description, columns, retired }: Hit| {
        let kind = link.kind.label();
        view! {
            <li class="flex flex-col gap-1 px-4 py-2.5">
                <div class="flex items-center gap-2">
                    <NodeName link />
                    {retired.then(|| view! { <Badge tone=Tone::Warn>"No longer exists"</Badge> })}
                    <span class="ml-auto hidden shrink-0 text-xs text-muted sm:block">{kind}</span>
                </div>
                {description.map(|text| view! { <p class="truncate pl-5 text-muted">{summary(&text)}</p> })}
                {(!columns.is_empty()).then(|| {
                    let column = |name: String| view! { <Badge tone=Tone::Accent glyph=LuColumns3>{name}</Badge> };
                    view! { <div class="flex flex-wrap gap-1 pl-5">{columns.into_iter().map(column).collect_view()}</div> }
                })}
            </li>
        }
    };
    view! {
        <Card title="Results" count=grouped(hits.total)>
            <ul class="divide-y">{hits.hits.into_iter().map(hit).collect_view()}</ul>
            <Pager total=hits.total />
        </Card>
    }
    .into_any()
}
