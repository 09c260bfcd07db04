use catchment_model::{
    NodeKind,
    labels::{LabelKind, LabelsQuery},
    limits::PAGE_ITEMS,
};
use icondata_lu::LuListFilter;
use leptos::prelude::*;

use crate::{
    api::{self, Answer},
    ui::{Picker, Popover, Segments, any_of, capitalised, load, loaded},
    urls::Here,
};

const PARAMETERS: [&str; 4] = ["only_kind", "only_connection", "only_owner", "fold"];
const KINDS: [NodeKind; 8] = {
    use NodeKind::*;
    [Table, View, File, Topic, Job, Dashboard, Report, MlModel]
};

#[component]
pub fn FilterMenu() -> impl IntoView {
    let here = Here::new();
    let count = Memo::new(move |_| PARAMETERS.iter().filter(|name| !here.get(name).is_empty()).count());
    let title =
        Signal::derive(
            move || if count.get() == 0 { "Filter".to_owned() } else { format!("Filter ({})", count.get()) },
        );
    let form = move |_| {
        let choices = load(|| (), |()| connections_and_owners());
        let kinds = KINDS.map(|kind| (<&str>::from(kind).to_owned(), capitalised(&kind.label())));
        let kinds = any_of([""; 0]).into_iter().chain(kinds).collect();
        let named = |(connections, owners): (Vec<String>, Vec<String>)| {
            view! {
                <Picker label="Connection" parameter="only_connection" options=any_of(connections) />
                <Picker label="Owner" parameter="only_owner" options=any_of(owners) />
            }
        };
        view! {
            <div class="flex flex-col gap-2 p-3">
                <p class="text-xs text-muted">"Draw only these, and what lies on the way to them."</p>
                <Picker label="Kind" parameter="only_kind" options=kinds />
                {loaded(choices, named)}
                <p class="mt-1 text-xs text-muted">"Fold four or more in a layer into one card."</p>
                <Segments label="Fold" parameter="fold" choices=&[("", "Never"), ("group", "By group"), ("schema", "By schema")] />
                <a class="link mt-1 self-start" data-noscroll href=move || here.but(&PARAMETERS.map(|name| (name, "")))>"Clear all"</a>
            </div>
        }
        .into_any()
    };
    view! { <Popover glyph=LuListFilter title is_set=Signal::derive(move || count.get() > 0) content=form /> }
}

async fn connections_and_owners() -> Answer<(Vec<String>, Vec<String>)> {
    let owners =
        api::list_labels(LabelsQuery { kind: LabelKind::Owner, offset: None, limit: Some(PAGE_ITEMS) }).await?;
    Ok((api::list_connection_names().await?, owners.labels.into_iter().map(|owner| owner.name).collect()))
}
