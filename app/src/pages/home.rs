use catchment_model::access::Action;
use icondata_lu::{LuLock, LuSearch};
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::components::Form;

use super::{
    catalog::ConnectionTiles,
    my_objects::{LISTS, MyCard},
};
use crate::{
    api,
    changes::ChangeList,
    shell::{Visit, visit},
    ui::{Card, CopyButton, Empty, Icon, load, loaded},
};

#[component]
pub fn HomePage() -> impl IntoView {
    let connections = load(|| (), |()| api::list_connections());
    view! {
        <Title text="Home" />
        <div class="mx-auto flex w-full max-w-6xl flex-col gap-6 p-4 md:p-6">
            <div class="flex flex-col items-center gap-4 py-4 text-center md:py-6">
                <h1 class="text-2xl font-semibold tracking-tight">"Where did this number come from?"</h1>
                <Form action="/search" attr:class="relative w-full max-w-xl">
                    <Icon glyph=LuSearch class="pointer-events-none absolute top-3.5 left-3.5 text-muted" />
                    <input
                        type="search"
                        name="q"
                        aria-label="Find a table, column or job"
                        placeholder="Find a table, column or job"
                        autocomplete="off"
                        class="field h-11 rounded-lg pl-10 text-[15px] shadow-xs"
                    />
                </Form>
            </div>
            {loaded(
                connections,
                |connections| {
                    if connections.iter().all(|connection| connection.datasets + connection.jobs + connection.others == 0) {
                        return view! { <EmptyCatalog /> }.into_any();
                    }
                    view! {
                        <div class="grid grid-cols-1 gap-4 lg:grid-cols-3">
                            {LISTS.map(|list| view! { <MyCard list /> })}
                        </div>
                        <RecentChanges />
                        <section aria-label="Connections" class="flex flex-col gap-2">
                            <h2 class="font-semibold">"Connections"</h2>
                            <ConnectionTiles connections />
                        </section>
                    }
                        .into_any()
                },
            )}
        </div>
    }
}

#[component]
fn RecentChanges() -> impl IntoView {
    loaded(load(|| (), |()| api::my_changes()), |entries| {
        (!entries.is_empty()).then(|| {
            view! {
                <Card title="Recent changes to what you own or depend on">
                    <ChangeList entries subject=None />
                </Card>
            }
        })
    })
}

/// How to connect a first source, for those who may.
#[component]
pub fn EmptyCatalog() -> impl IntoView {
    let Visit { identity, server_url } = visit();
    if !identity.rights.allows(Action::Ingest) {
        return view! {
            <div class="card">
                <Empty glyph=LuLock title="There is nothing that you can see yet">
                    "No source within your persona's reach has reported anything. Ask an admin to connect one, or to widen your persona."
                </Empty>
            </div>
        }
            .into_any();
    }
    let client = format!(
        "export OPENLINEAGE__TRANSPORT__TYPE=http\nexport OPENLINEAGE__TRANSPORT__URL={server_url}\n\
             export OPENLINEAGE__TRANSPORT__AUTH__TYPE=api_key\nexport OPENLINEAGE__TRANSPORT__AUTH__APIKEY=<token>"
    );
    let import = format!("CATCHMENT_URL={server_url} CATCHMENT_TOKEN=<token> catchment import events/");
    view! {
        <Card title="Connect a first source">
            <ol class="flex list-decimal flex-col gap-4 p-4 pl-8">
                <li>
                    "The catalog is empty. "<a class="link" href="/account">
                        "Create an API token"
                    </a>" for your pipelines."
                </li>
                <li>
                    "Point Airflow, Spark, dbt, Flink or any other OpenLineage client at this server:"
                    <Command text=client />
                </li>
                <li>"Or import saved events, or a dbt project's target folder:"<Command text=import /></li>
            </ol>
        </Card>
    }
    .into_any()
}

#[component]
fn Command(text: String) -> impl IntoView {
    view! {
        <div class="mt-2 flex items-start rounded-md border bg-page pr-1">
            <pre class="code flex-1 p-3" tabindex="0">
                {text.clone()}
            </pre>
            <div class="pt-2">
                <CopyButton what="command" text />
            </div>
        </div>
    }
}
