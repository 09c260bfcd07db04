//! The tables of the chosen connection. They load after the page, since a remote system may be slow to list them.

use catchment_model::{
    facts::Column,
    query::Tables,
    sql::{TableName, identifier},
};
use icondata_lu::{LuChevronDown, LuChevronRight, LuTable};
use leptos::{prelude::*, task::spawn_local_scoped_with_cancellation};

use super::Bench;
use crate::{
    api::{self, Answer},
    ui::{Card, Empty, Icon, describe, grouped},
};

const SHOWN_TABLES: usize = 200;

#[component]
pub fn TableBrowser(bench: Bench) -> impl IntoView {
    let wanted = RwSignal::new(String::new());
    let tables = fetched(move || {
        bench.writes.track();
        api::list_tables(bench.connection.get().name)
    });
    view! {
        <Card title="Tables">
            <div class="border-b p-2">
                <input class="field" type="search" aria-label="Find a table" placeholder="Find a table" bind:value=wanted />
            </div>
            <div class="max-h-[70dvh] overflow-y-auto p-2">
                {once_loaded(tables, move |tables| list(bench, tables, &wanted.read().to_lowercase()))}
            </div>
        </Card>
    }
}

fn list(bench: Bench, Tables { mut tables, truncated }: Tables, wanted: &str) -> AnyView {
    if tables.is_empty() {
        return view! { <Empty glyph=LuTable title="No tables">"There are none here that you may query."</Empty> }
            .into_any();
    }
    let listed = tables.len() as u64;
    tables.retain(|table| table.to_string().to_lowercase().contains(wanted));
    let remark = match tables.len() {
        _ if truncated => Some(format!("Only the first {} tables are listed.", grouped(listed))),
        0 => Some("No table has such a name.".to_owned()),
        found => (found > SHOWN_TABLES)
            .then(|| format!("{} more; type to find one.", grouped((found - SHOWN_TABLES) as u64))),
    };
    tables.truncate(SHOWN_TABLES);
    let schema = |table: &TableName| table.segments().split_last().map_or_default(|(_, schema)| schema.join("."));
    let group = |tables: &[TableName]| {
        view! {
            <h3 class="truncate px-1 pt-1 font-mono text-xs text-muted">{schema(&tables[0])}</h3>
            <ul class="mb-1">{tables.iter().cloned().map(|table| view! { <Entry bench table /> }).collect::<Vec<_>>()}</ul>
        }
    };
    let groups: Vec<_> = tables.chunk_by(|a, b| schema(a) == schema(b)).map(group).collect();
    view! { {groups} <p class="p-1 text-xs text-muted empty:hidden">{remark}</p> }.into_any()
}

#[component]
fn Entry(bench: Bench, table: TableName) -> impl IntoView {
    let (is_open, name, in_sql) = (RwSignal::new(false), table.path().last().to_owned(), table.to_sql());
    let pick = move || match bench.sql.read_untracked().trim().is_empty() {
        true => format!("SELECT * FROM {in_sql}"),
        false => in_sql.clone(),
    };
    let columns = move || is_open.get().then(|| view! { <Columns bench table=table.clone() /> });
    view! {
        <li>
            <div class="flex items-center">
                <button class="button-quiet size-6" aria-label=format!("Columns of {name}") aria-expanded=move || is_open.get().to_string() on:click=move |_| is_open.set(!is_open.get())>
                    {move || view! { <Icon glyph=if is_open.get() { LuChevronDown } else { LuChevronRight } class="size-3.5" /> }}
                </button>
                <button class="name h-6 min-w-0 truncate hover:text-accent" title=name.clone() on:click=move |_| bench.insert(&pick())>
                    {name.clone()}
                </button>
            </div>
            {columns}
        </li>
    }
}

#[component]
fn Columns(bench: Bench, table: TableName) -> impl IntoView {
    let columns = fetched(move || api::list_columns(bench.connection.get_untracked().name, table.clone()));
    let column = move |Column { name, data_type, .. }| {
        let in_sql = identifier(&name);
        view! {
            <button class="flex h-6 w-full items-center justify-between gap-2 font-mono text-xs hover:text-accent" on:click=move |_| bench.insert(&in_sql)>
                <span class="max-w-2/3 shrink-0 truncate">{name}</span>
                <span class="truncate text-muted">{data_type}</span>
            </button>
        }
    };
    view! { <div class="pr-1 pl-6">{once_loaded(columns, move |all: Vec<Column>| all.into_iter().map(column).collect_view().into_any())}</div> }
}

/// An answer that only the browser asks for, again whenever what `ask` reads has changed.
fn fetched<T, F>(ask: impl Fn() -> F + 'static) -> RwSignal<Option<Answer<T>>>
where
    T: Send + Sync + 'static,
    F: Future<Output = Answer<T>> + 'static,
{
    let answer = RwSignal::new(None);
    Effect::new(move || {
        let asked = ask();
        spawn_local_scoped_with_cancellation(async move { answer.set(Some(asked.await)) });
    });
    answer
}

fn once_loaded<T: Clone + Send + Sync + 'static>(
    answer: RwSignal<Option<Answer<T>>>,
    show: impl Fn(T) -> AnyView + Send + 'static,
) -> impl IntoView {
    move || match answer.get() {
        None => view! { <p class="p-1 text-muted">"Loading…"</p> }.into_any(),
        Some(Err(failure)) => {
            view! { <p role="alert" class="p-1 text-bad wrap-anywhere">{describe(&failure)}</p> }.into_any()
        }
        Some(Ok(value)) => show(value),
    }
}
