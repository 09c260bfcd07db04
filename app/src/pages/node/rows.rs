use catchment_model::query::{QueryRequest, QueryResult};
use leptos::prelude::*;

use crate::{
    api,
    ui::{Results, loaded},
    urls,
};

#[component]
pub fn Sample(reference: Memo<String>) -> impl IntoView {
    let show = |(request, result): (QueryRequest, QueryResult)| {
        let href = urls::query(&request.connection, &request.sql);
        view! { <Results result action=move || view! { <a class="button h-7" href=href.clone()>"Query"</a> } /> }
    };
    view! { <div class="flex flex-col gap-4 p-4 md:p-6">{loaded(Resource::new(move || reference.get(), api::sample), show)}</div> }
}
