//! The page of a dataset, and in the same frame of every other kind of node.

mod columns;
mod header;
mod health;
mod history;
mod lineage;
mod overview;
mod runs;
mod side;

use catchment_model::{Result, Timestamp, diagram::Subject, record::FetchQuery};
use leptos::prelude::*;

use self::{header::Header, overview::Overview};
use crate::{
    api::{self, Failure},
    canvas::Canvas,
    impact::NodeImpact,
    rows::{Sample, StampedRows},
    shell::OnlyReading,
    ui::{if_loaded, loaded, watch},
    urls::Here,
};

#[component]
pub fn NodePage() -> impl IntoView {
    let here = Here::new();
    let (reference, tab) = (here.text("ref"), here.text("tab"));
    let as_of = here.parsed::<Timestamp>("as_of");
    // The canvas and the impact choose their own moments, at which the node need not have been there.
    let query = move || FetchQuery {
        reference: reference.get(),
        as_of: as_of.get().filter(|_| tab.read().is_empty()),
        depth: None,
    };
    let checked_query = move || here.value::<Timestamp>("as_of").map(|_| query());
    let fetch = |query: Result<FetchQuery>| async { api::fetch(query.map_err(Failure)?).await };
    let content = move || match tab.read().as_str() {
        "lineage" => {
            let is_flow = Memo::new(move |_| reference.read().starts_with("mcp:flow:"));
            let rows = move || is_flow.get().then(|| view! { <StampedRows flow=reference /> });
            view! { {rows}<Canvas subject=Signal::derive(move || Subject::Node(reference.get())) /> }.into_any()
        }
        "impact" => view! { <NodeImpact reference /> }.into_any(),
        "rows" => view! { <Sample reference /> }.into_any(),
        _ => loaded(watch(checked_query, fetch), move |record| {
            let as_of = as_of.get();
            view! { <OnlyReading is_on=as_of.is_some()><Overview record as_of /></OnlyReading> }
        }),
    };
    view! {
        {if_loaded(watch(query, api::summarise), move |summary| view! { <Header summary tab /> })}
        {content}
    }
}
