//! The page of a dataset, and in the same frame of every other kind of node.

mod columns;
mod header;
mod health;
mod history;
mod lineage;
mod overview;
mod rows;
mod runs;
mod side;

use catchment_model::{diagram::Subject, record::FetchQuery};
use leptos::prelude::*;

use self::{header::Header, overview::Overview};
use crate::{
    api,
    canvas::Canvas,
    impact::NodeImpact,
    ui::{if_loaded, loaded, watch},
    urls::Here,
};

#[component]
pub fn NodePage() -> impl IntoView {
    let here = Here::new();
    let (reference, tab) = (here.text("ref"), here.text("tab"));
    let query = move || FetchQuery { reference: reference.get(), ..FetchQuery::default() };
    let content = move || match tab.read().as_str() {
        "lineage" => view! { <Canvas subject=Signal::derive(move || Subject::Node(reference.get())) /> }.into_any(),
        "impact" => view! { <NodeImpact reference /> }.into_any(),
        "rows" => view! { <rows::Sample reference /> }.into_any(),
        _ => loaded(watch(query, api::fetch), |record| view! { <Overview record /> }),
    };
    view! {
        {if_loaded(watch(query, api::summarise), move |summary| view! { <Header summary tab /> })}
        {content}
    }
}
