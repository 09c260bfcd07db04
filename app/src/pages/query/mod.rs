//! Writing and running SQL. An address can fill the editor, but never runs anything.

mod history;
mod tables;

use catchment_model::{
    access::Action as Right,
    calls::Mode,
    connection::Queryable,
    limits::{DEFAULT_RESULT_ROWS, RESULT_ROWS},
    query::{QueryRequest, QueryResult},
};
use icondata_lu::{LuPlay, LuTerminal};
use leptos::{ev::KeyboardEvent, html, prelude::*, reactive::actions::ActionAbortHandle};

use self::{history::History, tables::TableBrowser};
use crate::{
    api::{self, Answer},
    shell::may,
    ui::{Empty, Icon, Notice, Page, Picker, Results, SqlEditor, Tone, describe, grouped, load, loaded},
    urls::{self, Here},
};

/// The editor, and the call that it has made.
#[derive(Clone, Copy)]
struct Bench {
    here: Here,
    connection: Memo<Queryable>,
    sql: RwSignal<String>,
    area: NodeRef<html::Textarea>,
    call: Action<(Mode, QueryRequest), Answer<QueryResult>>,
    running: StoredValue<Option<ActionAbortHandle>>,
    /// Counts the statements that may have changed which tables there are.
    writes: RwSignal<u32>,
}

#[component]
pub fn QueryPage() -> impl IntoView {
    let show = |connections: Vec<Queryable>| match connections.is_empty() {
        true => view! { <NoConnections /> }.into_any(),
        false => view! { <Workbench connections /> }.into_any(),
    };
    view! { <Page title="Query">{loaded(load(|| (), |()| api::list_queryable()), show)}</Page> }
}

#[component]
fn NoConnections() -> impl IntoView {
    let advice = match may(Right::Admin) {
        true => view! { <a class="link" href="/admin?tab=connections">"Add a connection"</a> " of kind embedded, postgres or trino." }.into_any(),
        false => "None that your persona reaches runs SQL. Ask an admin for one.".into_any(),
    };
    view! {
        <div class="card">
            <Empty glyph=LuTerminal title="There is no connection to query">{advice}</Empty>
        </div>
    }
}

#[component]
fn Workbench(connections: Vec<Queryable>) -> impl IntoView {
    let bench = Bench::new(connections.clone());
    let key = move |key: KeyboardEvent| {
        if key.key() == "Enter" && (key.ctrl_key() || key.meta_key()) {
            key.prevent_default();
            bench.run(Mode::Query);
        }
    };
    let outcome = move || {
        bench.call.value().get().map(|answer| match answer {
            Ok(result) => view! { <Results result /> }.into_any(),
            Err(failure) => view! { <Notice tone=Tone::Bad>{describe(&failure)}</Notice> }.into_any(),
        })
    };
    view! {
        <div class="grid items-start gap-4 lg:grid-cols-[16rem_minmax(0,1fr)]">
            <div class="flex min-w-0 flex-col gap-4 lg:order-2">
                <section class="card overflow-hidden" aria-label="Editor" on:keydown=key>
                    <SqlEditor text=bench.sql area=bench.area />
                    <Controls bench connections />
                </section>
                {outcome}
                <History bench />
            </div>
            <TableBrowser bench />
        </div>
    }
}

#[component]
fn Controls(bench: Bench, connections: Vec<Queryable>) -> impl IntoView {
    let unset = connections[0].name.clone();
    let names = connections.into_iter().map(|connection| (connection.name.clone(), connection.name)).collect();
    let limits = [100, DEFAULT_RESULT_ROWS, 10_000, RESULT_ROWS].map(|rows| (rows.to_string(), grouped(rows.into())));
    let is_running = bench.call.pending();
    let cannot_run = move || is_running.get() || bench.sql.read().trim().is_empty();
    view! {
        <div class="flex flex-wrap items-center gap-2 border-t p-2">
            <Picker label="Connection" parameter="connection" options=names unset />
            <Picker label="Rows" parameter="limit" options=limits.into() unset=DEFAULT_RESULT_ROWS.to_string() />
            <div class="ml-auto flex items-center gap-2">
                <Show when=move || is_running.get()>
                    <span role="status" class="animate-pulse text-muted">"Running…"</span>
                    <button class="button" on:click=move |_| bench.cancel()>"Cancel"</button>
                </Show>
                <Show when=move || bench.connection.read().may_write>
                    <button class="button" title="Let the statement write, and record its lineage" disabled=cannot_run on:click=move |_| bench.run(Mode::Execute)>
                        "Execute"
                    </button>
                </Show>
                <button class="button button-primary" title="Run it read-only (Ctrl-Enter)" disabled=cannot_run on:click=move |_| bench.run(Mode::Query)>
                    <Icon glyph=LuPlay class="size-3.5" />
                    "Run"
                </button>
            </div>
        </div>
    }
}

impl Bench {
    fn new(connections: Vec<Queryable>) -> Self {
        let (here, writes) = (Here::new(), RwSignal::new(0));
        let (wanted, linked) = (here.text("connection"), here.text("sql"));
        let connection = Memo::new(move |_| {
            // The server says what is wrong with a name that is not on offer. No other connection may stand in for it.
            let unknown = || Queryable { name: wanted.get(), kind: String::new(), may_write: false };
            let offered =
                connections.iter().find(|offered| wanted.with(|name| name.is_empty() || *name == offered.name));
            offered.cloned().unwrap_or_else(unknown)
        });
        let sql = RwSignal::new(linked.get_untracked());
        Effect::watch(
            move || linked.get(),
            move |linked, _, _| {
                if !linked.is_empty() {
                    sql.set(linked.clone())
                }
            },
            false,
        );
        let call = Action::new(move |(mode, request): &(Mode, QueryRequest)| {
            let (mode, request) = (*mode, request.clone());
            async move {
                match mode {
                    Mode::Query => api::query(request).await,
                    Mode::Execute => api::execute(request)
                        .await
                        .inspect(|_| writes.try_update(|count| *count += 1).unwrap_or_default()),
                }
            }
        });
        Self { here, connection, sql, area: NodeRef::new(), call, running: StoredValue::new(None), writes }
    }

    fn run(self, mode: Mode) {
        let (connection, sql) = (self.connection.get_untracked().name, self.sql.get_untracked());
        if self.call.pending().get_untracked() || sql.trim().is_empty() {
            return;
        }
        self.here.replace(&[("sql", urls::linkable(&sql))]);
        let request =
            QueryRequest { connection, sql, limit: self.here.get("limit").parse().ok(), ..QueryRequest::default() };
        self.call.clear();
        self.running.set_value(Some(self.call.dispatch((mode, request))));
    }

    /// Hangs up, which the server takes as the order to stop.
    fn cancel(self) {
        self.running.write_value().take().into_iter().for_each(ActionAbortHandle::abort);
    }

    /// Puts a name where the caret is.
    fn insert(self, name: &str) {
        if let Some(area) = self.area.get_untracked() {
            let _ = area.set_range_text(name);
            let end = area.selection_start().ok().flatten().unwrap_or(0) + name.encode_utf16().count() as u32;
            let _ = (area.set_selection_range(end, end), area.focus());
            self.sql.set(area.value());
        }
    }
}
