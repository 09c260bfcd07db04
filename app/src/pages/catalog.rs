//! Browsing by connection and schema.

use catchment_model::{
    browse::{BrowseQuery, Folder, Listed, Listing},
    connection::ConnectionSummary,
};
use icondata_lu::{LuDatabase, LuFolder, LuWorkflow};
use leptos::prelude::*;

use super::home::EmptyCatalog;
use crate::{
    api,
    ui::{Empty, Icon, NodeName, Page, Pager, Table, Time, counted, load, loaded, shortened, summary},
    urls::{self, Here},
};

#[component]
pub fn CatalogPage() -> impl IntoView {
    let connection = Here::new().text("connection");
    move || {
        if connection.read().is_empty() {
            view! { <Connections /> }.into_any()
        } else {
            view! { <Contents connection=connection.get() /> }.into_any()
        }
    }
}

#[component]
fn Connections() -> impl IntoView {
    let connections = load(|| (), |()| api::list_connections());
    view! {
        <Page title="Catalog" lead="Every system that you can see.">
            {loaded(
                connections,
                |connections| {
                    if connections.is_empty() {
                        view! { <EmptyCatalog /> }.into_any()
                    } else {
                        view! { <ConnectionTiles connections /> }.into_any()
                    }
                },
            )}
        </Page>
    }
}

#[component]
pub fn ConnectionTiles(mut connections: Vec<ConnectionSummary>) -> impl IntoView {
    const TILES: u32 = 48;
    connections.sort_by_key(|connection| connection.datasets == 0);
    let (total, offset) = (connections.len() as u64, Here::new().parsed::<usize>("offset"));
    let tile = |connection: &ConnectionSummary| {
        let ConnectionSummary { name, kind, datasets, jobs, others, .. } = connection.clone();
        let glyph = if datasets == 0 && jobs > 0 { LuWorkflow } else { LuDatabase };
        let mut facts = Vec::from_iter((kind != name).then_some(kind));
        facts.extend((datasets > 0 || jobs + others == 0).then(|| counted(datasets, "dataset")));
        facts.extend((jobs > 0).then(|| counted(jobs, "job")));
        facts.extend((others > 0).then(|| counted(others, if datasets + jobs > 0 { "other item" } else { "item" })));
        view! {
            <li>
                <a
                    href=urls::catalog(&name, "")
                    title=name.clone()
                    class="card flex items-center gap-3 p-3 hover:border-line-strong"
                >
                    <span class="rounded-md bg-accent/8 p-2 text-accent">
                        <Icon glyph />
                    </span>
                    <span class="flex min-w-0 flex-col">
                        <span class="name truncate">{shortened(&name, 34)}</span>
                        <span class="truncate text-xs text-muted">{facts.join(" · ")}</span>
                    </span>
                </a>
            </li>
        }
    };
    view! {
        <ul class="grid grid-cols-1 gap-2 sm:grid-cols-2 lg:grid-cols-3">
            {move || connections.iter().skip(offset.get().unwrap_or(0)).take(TILES as usize).map(tile).collect_view()}
        </ul>
        <Pager total size=TILES />
    }
}

#[component]
fn Contents(connection: String) -> impl IntoView {
    let here = Here::new();
    let (folder, offset) = (here.text("folder"), here.parsed("offset"));
    let connection = StoredValue::new(connection);
    let query = move || BrowseQuery {
        connection: connection.get_value(),
        folder: Some(folder.get()),
        offset: offset.get(),
        limit: None,
    };
    let listing = load(query, api::browse);
    let title = Signal::derive(move || {
        Some(folder.get()).filter(|folder| !folder.is_empty()).unwrap_or_else(|| connection.get_value())
    });
    let trail = Signal::derive(move || {
        let parent =
            (!folder.read().is_empty()).then(|| (connection.get_value(), urls::catalog(&connection.read_value(), "")));
        [("Catalog".to_owned(), "/catalog".to_owned())].into_iter().chain(parent).collect::<Vec<_>>()
    });
    view! {
        <Page title trail>
            <div class="card">
                {loaded(listing, move |listing| view! { <Rows connection=connection.get_value() listing /> })}
            </div>
        </Page>
    }
}

#[component]
fn Rows(connection: String, listing: Listing) -> impl IntoView {
    if listing.total == 0 {
        return view! {
            <Empty glyph=LuFolder title="Nothing is listed here">
                "No source has reported a dataset here, or all of them have been dropped."
            </Empty>
        }
        .into_any();
    }
    let folder = move |Folder { name, nodes }: Folder| {
        view! {
            <tr>
                <td>
                    <a
                        href=urls::catalog(&connection, &name)
                        class="name inline-flex items-baseline gap-1.5 whitespace-nowrap hover:text-accent hover:underline"
                    >
                        <Icon glyph=LuFolder class="size-3.5 translate-y-0.5 text-muted" />
                        {shortened(&name, 64)}
                    </a>
                </td>
                <td colspan="3" class="whitespace-nowrap text-muted">
                    {counted(nodes, "dataset")}
                </td>
            </tr>
        }
    };
    let node = |Listed { link, description, owners, last_written_at }: Listed| {
        view! {
            <tr>
                <td class="whitespace-nowrap">
                    <NodeName link bare=true />
                </td>
                <td class="w-full max-w-0 min-w-40 truncate text-muted">{description.as_deref().map(summary)}</td>
                <td class="whitespace-nowrap text-muted">{owners.join(", ")}</td>
                <td class="text-muted">{last_written_at.map(|at| view! { <Time at /> })}</td>
            </tr>
        }
    };
    let headings: &[&str] =
        if listing.nodes.is_empty() { &["Name", "Holds"] } else { &["Name", "Description", "Owners", "Last written"] };
    view! {
        <Table headings>
            {listing.folders.into_iter().map(folder).collect_view()}
            {listing.nodes.into_iter().map(node).collect_view()}
        </Table>
        <Pager total=listing.total />
    }
    .into_any()
}
