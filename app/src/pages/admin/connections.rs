use catchment_model::{
    connection::{ConnectionSettings, ConnectionSummary, EMBEDDED, POSTGRES, SqlSettings, TRINO},
    harvest::Login,
    naming::Platform,
};
use leptos::prelude::*;

use super::{Editing, dialog, list_cell, name_cell, new_button};
use crate::{
    api,
    ui::{Card, Checkbox, Dialog, LoginFields, NamesField, Table, Task, TextField, grouped, loaded, trimmed, watch},
};

#[component]
pub fn Connections() -> impl IntoView {
    let (connections, editing) = (watch(|| (), |()| api::list_connections()), Editing::<ConnectionSettings>::default());
    let row = move |ConnectionSummary { name, kind, addresses, datasets, jobs, sql, .. }| {
        let runs = sql.as_ref().map(|sql| if sql.read_only { "Queries" } else { "Queries and writes" });
        let settings =
            ConnectionSettings { kind: kind.clone(), addresses: Some(addresses.clone()), sql: sql.unwrap_or_default() };
        view! {
            <tr>
                {name_cell(name, settings, editing)}
                <td>{kind}</td>
                {list_cell(addresses)}
                <td class="whitespace-nowrap">{runs}</td>
                <td class="tabular-nums">{grouped(datasets)}</td>
                <td class="tabular-nums">{grouped(jobs)}</td>
            </tr>
        }
    };
    let table = move |all: Vec<ConnectionSummary>| {
        let headings = &["Name", "Kind", "Addresses", "SQL", "Datasets", "Jobs"];
        view! { <Table headings>{all.into_iter().map(row).collect_view()}</Table> }
    };
    view! {
        <Card title="Connections" action=new_button("New connection", editing)>{loaded(connections, table)}</Card>
        {dialog(editing, move |name, settings| view! { <ConnectionForm name settings editing /> })}
    }
}

#[component]
fn ConnectionForm(name: String, settings: ConnectionSettings, editing: Editing<ConnectionSettings>) -> impl IntoView {
    let (task, is_new, sql) = (Task::new(), name.is_empty(), SqlFields::new(settings.sql));
    let addresses = RwSignal::new(settings.addresses.unwrap_or_default());
    let [name, kind] = [name, settings.kind].map(RwSignal::new);
    let engine = Memo::new(move |_| Platform::kind_of_scheme(&trimmed(kind)));
    let save = move || {
        let settings = ConnectionSettings {
            kind: trimmed(kind),
            addresses: Some(addresses.get()),
            sql: sql.settings(&engine.read()),
        };
        task.submit("Saved the connection", api::put_connection(trimmed(name), settings), move |()| editing.set(None));
    };
    view! {
        <Dialog title=if is_new { "New connection" } else { "Edit connection" } task on_submit=save on_close=move || editing.set(None)>
            <TextField label="Name" value=name required=true fixed=!is_new />
            <TextField label="Kind" value=kind required=true fixed=!is_new hint="Such as snowflake or s3. Those that can run SQL are embedded, postgres and trino." />
            {move || sql.view(&engine.read())}
            <Show when=move || *engine.read() != EMBEDDED>
                <NamesField label="Addresses" value=addresses hint="Such as postgres://db:5432. Adding one that sources have used joins their lineage to this connection's." />
            </Show>
        </Dialog>
    }
}

#[derive(Clone, Copy)]
struct SqlFields {
    login: LoginFields,
    schema: RwSignal<String>,
    catalogs: RwSignal<Vec<String>>,
    read_only: RwSignal<bool>,
}

impl SqlFields {
    fn new(SqlSettings { url, user, password, catalogs, schema, read_only }: SqlSettings) -> Self {
        let (login, schema) =
            (LoginFields::new(Login { url, user, password }), RwSignal::new(schema.unwrap_or_default()));
        Self { login, schema, catalogs: RwSignal::new(catalogs), read_only: RwSignal::new(read_only) }
    }

    fn settings(self, kind: &str) -> SqlSettings {
        let Login { url, user, password } = self.login.value();
        let local = SqlSettings {
            catalogs: self.catalogs.get(),
            schema: Some(trimmed(self.schema)),
            read_only: self.read_only.get(),
            ..SqlSettings::default()
        };
        match kind {
            EMBEDDED => local,
            // An empty URL stops the connection from running SQL.
            POSTGRES | TRINO => SqlSettings { url: Some(url.unwrap_or_default()), user, password, ..local },
            _ => SqlSettings::default(),
        }
    }

    fn view(self, kind: &str) -> Option<impl IntoView + use<>> {
        let (url_hint, catalogs_hint) = match kind {
            EMBEDDED => (None, Some("The first is the default. With none, it gets one named after it.")),
            POSTGRES => (Some("Such as postgres://db:5432/shop. Without one, it runs no SQL."), None),
            TRINO => (
                Some("Such as https://trino:8443. Without one, it runs no SQL."),
                Some("SQL may use only these. The first is the default."),
            ),
            _ => return None,
        };
        Some(view! {
            {url_hint.map(|hint| self.login.view(hint, None))}
            {catalogs_hint.map(|hint| view! { <NamesField label="Catalogs" value=self.catalogs hint /> })}
            <TextField label="Default schema" value=self.schema />
            <Checkbox label="Read-only: refuse every write" value=self.read_only />
        })
    }
}
