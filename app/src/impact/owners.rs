use catchment_model::impact::OwnerToTell;
use leptos::prelude::*;

use crate::{
    ui::{Card, CopyButton, grouped},
    urls::Here,
};

#[component]
pub fn OwnersToTell(owners: Vec<OwnerToTell>, unowned: u64) -> impl IntoView {
    let here = Here::new();
    let names = Vec::from_iter(owners.iter().map(|owner| &*owner.name)).join(", ");
    let row = |OwnerToTell { name, nodes }| {
        let only = here.but(&[("only_owner", &name), ("offset", "")]);
        view! {
            <li class="flex justify-between gap-2">
                <a class="truncate hover:text-accent hover:underline" href=only>{name.to_string()}</a>
                <span class="text-muted tabular-nums">{grouped(nodes)}</span>
            </li>
        }
    };
    let nobody = (unowned > 0).then(|| {
        view! { <li class="flex justify-between gap-2 text-muted">"Nobody owns"<span class="tabular-nums">{grouped(unowned)}</span></li> }
    });
    let rows = owners.into_iter().map(row).collect_view();
    view! {
        <Card title="Owners to tell" action=move || (!names.is_empty()).then(|| view! { <CopyButton what="owners" text=names.clone() /> })>
            <ul class="flex max-h-96 flex-col gap-1.5 overflow-y-auto px-4 py-3">{rows}{nobody}</ul>
        </Card>
    }
}
