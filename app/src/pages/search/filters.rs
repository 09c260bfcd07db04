use catchment_model::{NodeKind, labels::LabelKind};
use leptos::prelude::*;
use leptos_router::components::Form;

use crate::{
    api,
    ui::{Choice, Field, Suggestions, capitalised, list_id, load, loaded},
    urls::{self, Here},
};

pub const FILTERS: [&str; 8] = ["kind", "connection", "owner", "tag", "term", "domain", "upstream", "downstream"];
const KINDS: [NodeKind; 11] = [
    NodeKind::Table,
    NodeKind::View,
    NodeKind::File,
    NodeKind::Topic,
    NodeKind::Job,
    NodeKind::Dashboard,
    NodeKind::MlModel,
    NodeKind::Service,
    NodeKind::Endpoint,
    NodeKind::QualityTest,
    NodeKind::Group,
];

#[component]
pub fn Filters() -> impl IntoView {
    let here = Here::new();
    let asked = here.text("q");
    let choice = move |label: &'static str, name: &'static str, options: Vec<(String, String)>| {
        let (current, options) = (here.text(name), [vec![(String::new(), "Any".to_owned())], options].concat());
        move || view! { <Choice label name value=RwSignal::new(current.get()) options=options.clone() /> }
    };
    let text = move |label: &'static str, name: &'static str| {
        let (value, kind) = (here.text(name), name.parse::<LabelKind>().ok());
        view! {
            <Field label>
                <input class="field" name=name value=value prop:value=value list=kind.map(list_id) autocomplete="off" />
            </Field>
            {kind.map(|kind| view! { <Suggestions kind /> })}
        }
    };
    let connections = load(|| (), |()| api::list_connection_names());
    view! {
        <Form action="/search" attr:aria-label="Filters" attr:class="card flex flex-col gap-2.5 p-4 text-xs">
            <input type="hidden" name="q" value=asked />
            {choice(
                "Kind",
                "kind",
                KINDS.map(|kind| (<&str>::from(kind).to_owned(), capitalised(&kind.label()))).into(),
            )}
            {loaded(
                connections,
                move |all| choice(
                    "Connection",
                    "connection",
                    all.into_iter().map(|name| (name.clone(), name)).collect(),
                ),
            )}
            {text("Owner", "owner")}
            {text("Tag", "tag")}
            {text("Glossary term", "term")}
            {text("Domain", "domain")}
            {text("Upstream of", "upstream")}
            {text("Downstream of", "downstream")}
            <div class="mt-1 flex gap-2 text-sm">
                <button class="button button-primary flex-1">"Filter"</button>
                <a class="button" href=move || urls::with("/search", &[("q", &asked.read())])>
                    "Clear"
                </a>
            </div>
        </Form>
    }
}
