use catchment_model::{
    NodeLink,
    history::{History, HistoryQuery},
};
use leptos::prelude::*;

use crate::{
    api,
    changes::{ChangeList, Older},
    ui::{Card, load, loaded},
    urls::Here,
};

const CHANGES_A_PAGE: u32 = 15;

#[component]
pub fn HistoryCard(subject: NodeLink) -> impl IntoView {
    let (reference, before) = (subject.reference.to_string(), Here::new().parsed("before"));
    let query =
        move || HistoryQuery { reference: reference.clone(), before: before.get(), limit: Some(CHANGES_A_PAGE) };
    let page = move |History { changes, next }| {
        view! {
            <ChangeList entries=changes subject=Some(subject.clone()) />
            <Older next />
        }
    };
    view! { <Card title="History">{loaded(load(query, api::read_history), page)}</Card> }
}
