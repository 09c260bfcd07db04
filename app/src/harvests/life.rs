use catchment_model::harvest::{Fate, Life, LifeEvent, LifeQuery};
use leptos::prelude::*;

use super::changes::{badge, details};
use crate::{
    api,
    ui::{Card, Pager, Time, if_loaded, load},
    urls::{self, Here},
};

const EVENTS_A_PAGE: u32 = 5;

/// What each harvest found new in a node. There is no card for a node that none has seen.
#[component]
pub fn LifeCard(reference: String) -> impl IntoView {
    let offset = Here::new().parsed("life");
    let query = move || LifeQuery { reference: reference.clone(), offset: offset.get(), limit: Some(EVENTS_A_PAGE) };
    if_loaded(load(query, api::read_life), |Life { events, total }| {
        (total > 0).then(|| {
            view! {
                <Card title="Life">
                    <ul class="divide-y">{events.into_iter().map(event).collect_view()}</ul>
                    <Pager total parameter="life" size=EVENTS_A_PAGE />
                </Card>
            }
        })
    })
}

fn event(LifeEvent { source, version_id, as_of, change }: LifeEvent) -> impl IntoView {
    let version = urls::with("/sources", &[("name", &source), ("to", &version_id)]);
    let page = urls::with("/node", &[("ref", &change.link.reference), ("as_of", &as_of.to_string())]);
    view! {
        <li class="flex flex-col gap-2 px-4 py-3">
            <div class="flex flex-wrap items-center gap-x-2 text-muted">
                {badge(change.fate)}
                <span>{if change.fate == Fate::Added { "First seen in " } else { "In " }}<a class="link name" href=version>{version_id}</a>" of "{source}", "<Time at=as_of /></span>
                {(change.fate != Fate::Removed).then(|| view! { <a class="link ml-auto text-xs" href=page>"Page then"</a> })}
            </div>
            {details(change)}
        </li>
    }
}
