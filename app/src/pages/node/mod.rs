//! The page of a dataset, and in the same frame of every other kind of node.

mod columns;
mod header;
mod history;
mod lineage;
mod overview;
mod runs;
mod side;

use catchment_model::record::{FetchQuery, Record};
use leptos::prelude::*;
use leptos_meta::Title;

pub use self::lineage::Writer;
use self::{header::Header, overview::Overview};
use crate::{
    api,
    canvas::LineageCanvas,
    ui::{loaded, watch},
    urls::Here,
};

#[component]
pub fn NodePage() -> impl IntoView {
    let here = Here::new();
    let (reference, tab) = (here.text("ref"), here.text("tab"));
    let record = watch(move || FetchQuery { reference: reference.get(), ..FetchQuery::default() }, api::fetch);
    loaded(record, move |record: Record| {
        let record = StoredValue::new(record);
        let content = move || match tab.read().as_str() {
            "lineage" => view! { <LineageCanvas root=record.read_value().link.clone() /> }.into_any(),
            _ => view! { <Overview record=record.get_value() /> }.into_any(),
        };
        view! {
            <Title text=record.read_value().link.name.to_string() />
            <Header record=record.get_value() tab />
            {content}
        }
    })
}
