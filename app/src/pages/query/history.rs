use std::time::Duration;

use catchment_model::calls::{Call, Calls, CallsQuery, Outcome};
use icondata_lu::{LuCornerLeftUp, LuHistory};
use leptos::prelude::*;

use super::Bench;
use crate::{
    api,
    ui::{CallLine, Card, Empty, IconButton, Time, load, loaded},
    urls,
};

const CALLS_A_PAGE: u32 = 15;
/// How soon to look again at a call that is still running.
const PATIENCE: Duration = Duration::from_secs(1);

#[component]
pub fn History(bench: Bench) -> impl IntoView {
    let (here, before) = (bench.here, bench.here.parsed("before"));
    let (is_running, looks) = (bench.call.pending(), RwSignal::new(0));
    let calls = load(
        move || (before.get(), is_running.get(), looks.get()),
        |(before, ..)| api::list_calls(CallsQuery { before, limit: Some(CALLS_A_PAGE) }),
    );
    Effect::new(move || {
        let is_open = |page: Calls| page.calls.iter().any(|call| call.outcome == Outcome::Running);
        if !is_running.get() && calls.get().and_then(Result::ok).is_some_and(is_open) {
            let waiting = set_timeout_with_handle(move || *looks.write() += 1, PATIENCE);
            on_cleanup(move || waiting.into_iter().for_each(|waiting| waiting.clear()));
        }
    });
    let row = move |call: Call| {
        let (connection, sql, at) = (call.connection.clone(), call.sql.clone().unwrap_or_default(), call.started_at);
        let reuse = move |_| {
            here.go(&here.but(&[("connection", &connection), ("sql", urls::linkable(&sql))]));
            bench.sql.set(sql.clone());
            bench.insert("");
        };
        view! {
            <li class="flex items-start gap-2 px-4 py-2">
                <CallLine call />
                <span class="text-xs leading-5 text-muted max-sm:hidden"><Time at /></span>
                <IconButton glyph=LuCornerLeftUp label="Put it in the editor" on_click=reuse />
            </li>
        }
    };
    let list = move |Calls { calls, next }| {
        match calls.is_empty() {
        true => view! { <Empty glyph=LuHistory title="You have run nothing yet">"What you run is listed here, and in the audit log."</Empty> }.into_any(),
        false => view! {
            <ul class="divide-y">
                <For each=move || calls.clone() key=|call| call.reference.clone() children=row />
            </ul>
            {next.map(|next| view! {
                <div class="border-t px-4 py-2">
                    <a class="link" data-noscroll href=move || here.but(&[("before", &next.to_string())])>"Older"</a>
                </div>
            })}
        }
        .into_any(),
    }
    };
    let newest = move || {
        view! {
            <Show when=move || before.read().is_some()>
                <a class="link" data-noscroll href=move || here.but(&[("before", "")])>"Newest"</a>
            </Show>
        }
    };
    view! { <Card title="Your history" action=newest>{loaded(calls, list)}</Card> }
}
