use catchment_model::{
    diagram::Subject,
    query::{QueryRequest, QueryResult},
    records::ROW_ID,
};
use leptos::prelude::*;

use crate::{
    api,
    canvas::Canvas,
    ui::{Results, load, loaded},
    urls::{self, Here},
};

/// A dataset's first rows, and the trace of the one that is chosen.
#[component]
pub fn Sample(reference: Memo<String>) -> impl IntoView {
    let chosen = Here::new().text("row");
    let show = move |(request, mut result): (QueryRequest, QueryResult)| {
        let (href, rows) = (urls::query(&request.connection, &request.sql), &mut result.rows);
        let mut links = Vec::new();
        if rows.columns.first().is_some_and(|column| column.name == ROW_ID) {
            rows.columns.remove(0);
            links.extend(
                rows.values.take_column(0).into_iter().map(|id| urls::row(&reference.read(), &id.unwrap_or_default())),
            );
        }
        view! { <Results result links action=move || view! { <a class="button h-7" href=href.clone()>"Query"</a> } /> }
    };
    let trace = move || {
        let subject = Subject::Row { table: reference.get(), id: chosen.get() };
        (!chosen.read().is_empty()).then(|| view! { <section aria-label="Trace" class="card flex flex-col overflow-hidden"><Canvas subject /></section> })
    };
    view! { <div class="flex flex-col gap-4 p-4 md:p-6">{trace}{loaded(load(move || reference.get(), api::sample), show)}</div> }
}

/// The result of a statement that gives properties and their values.
#[component]
pub fn Properties(request: QueryRequest) -> impl IntoView {
    let property = |row: Vec<Option<&str>>| {
        let [name, value] = [0, 1].map(|place| row[place].unwrap_or_default().to_owned());
        view! { <dt class="text-xs text-muted">{name}</dt><dd class="mb-1 font-mono text-xs wrap-anywhere">{value}</dd> }
    };
    loaded(load(move || request.clone(), api::query), move |result: QueryResult| {
        view! { <dl>{result.rows.values.iter().map(property).collect_view()}</dl> }
    })
}
