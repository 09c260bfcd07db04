//! The side column: what a node belongs to, and its properties.

use catchment_model::{NodeLink, record::Record};
use leptos::prelude::*;

use crate::{
    ui::{NodeName, Pager, capitalised, grouped},
    urls::{self, Here},
};

const LINKS_A_PAGE: u32 = 20;

#[component]
pub fn Side(record: Record) -> impl IntoView {
    let counts = record.statistics.unwrap_or_default();
    let counts = [("rows", counts.rows), ("bytes", counts.bytes), ("files", counts.files)].into_iter();
    let counts = counts.filter_map(|(name, count)| Some((name.to_owned(), grouped(count?))));
    let properties: Vec<(String, String)> = counts.chain(record.properties).collect();
    let property = |(name, value): (String, String)| {
        view! { <dt class="text-muted wrap-anywhere">{capitalised(&name)}</dt><dd class="text-right wrap-anywhere">{value}</dd> }
    };
    let owners = match record.owners.is_empty() {
        true => view! { <p class="text-muted">"No source has named an owner."</p> }.into_any(),
        false => record
            .owners
            .into_iter()
            .map(|owner| view! { <p class="wrap-anywhere">{owner}</p> })
            .collect_view()
            .into_any(),
    };
    view! {
        <aside aria-label="Details" class="card divide-y">
            <Section title="Owners">{owners}</Section>
            <Section title="Connection"><a class="name wrap-anywhere hover:text-accent hover:underline" href=urls::catalog(&record.connection, "")>{record.connection.to_string()}</a></Section>
            <Links title="Also known as" parameter="names" links=record.also_known_as />
            <Links title="Runs under" parameter="parents" links=record.parents />
            <Links title="Jobs under it" parameter="children" links=record.children />
            {(!properties.is_empty()).then(|| view! {
                <Section title="Properties"><dl class="grid grid-cols-2 gap-x-4 gap-y-1">{properties.into_iter().map(property).collect_view()}</dl></Section>
            })}
        </aside>
    }
}

#[component]
fn Section(title: &'static str, children: Children) -> impl IntoView {
    view! { <div class="flex flex-col gap-1 px-4 py-3"><h2 class="text-xs font-medium text-muted">{title}</h2>{children()}</div> }
}

#[component]
fn Links(title: &'static str, parameter: &'static str, links: Vec<NodeLink>) -> impl IntoView {
    let (total, offset) = (links.len() as u64, Here::new().parsed::<usize>(parameter));
    let page = move || {
        let page = links.iter().skip(offset.get().unwrap_or(0)).take(LINKS_A_PAGE as usize);
        page.map(|link| view! { <NodeName link=link.clone() bare=link.kind.is_process() /> }).collect_view()
    };
    (total > 0).then(|| view! { <div><Section title>{page}</Section><Pager total parameter size=LINKS_A_PAGE /></div> })
}
