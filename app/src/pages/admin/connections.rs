use catchment_model::connection::{ConnectionSettings, ConnectionSummary};
use leptos::prelude::*;

use super::{Editing, dialog, list_cell, name_cell, new_button, trimmed};
use crate::{
    api,
    ui::{Card, Dialog, NamesField, Table, Task, TextField, grouped, loaded, watch},
};

#[component]
pub fn Connections() -> impl IntoView {
    let (connections, editing) = (watch(|| (), |()| api::list_connections()), Editing::<ConnectionSettings>::default());
    let row = move |ConnectionSummary { name, kind, addresses, datasets, jobs, .. }: ConnectionSummary| {
        view! {
            <tr>
                {name_cell(
                    name,
                    ConnectionSettings { sql: Default::default(), kind: kind.clone(),
                        addresses: Some(addresses.clone()),
                    },
                    editing,
                )} <td>{kind}</td> {list_cell(addresses)} <td class="tabular-nums">{grouped(datasets)}</td>
                <td class="tabular-nums">{grouped(jobs)}</td>
            </tr>
        }
    };
    let form = move |name: String, settings: ConnectionSettings| {
        let (task, is_new, addresses) =
            (Task::new(), name.is_empty(), RwSignal::new(settings.addresses.unwrap_or_default()));
        let [name, kind] = [name, settings.kind].map(RwSignal::new);
        let save = move || {
            let settings =
                ConnectionSettings { kind: trimmed(kind), addresses: Some(addresses.get()), ..Default::default() };
            task.submit("Saved the connection", api::put_connection(trimmed(name), settings), move |()| {
                editing.set(None)
            });
        };
        view! {
            <Dialog
                title=if is_new { "New connection" } else { "Edit connection" }
                task
                on_submit=save
                on_close=move || editing.set(None)
            >
                <TextField label="Name" value=name required=true fixed=!is_new />
                <TextField
                    label="Kind"
                    value=kind
                    required=true
                    fixed=!is_new
                    hint="Such as postgres, snowflake or s3."
                />
                <NamesField
                    label="Addresses"
                    value=addresses
                    hint="Such as postgres://db:5432. Adding one that sources have used joins their lineage to this connection's."
                />
            </Dialog>
        }
    };
    view! {
        <Card title="Connections" action=new_button("New connection", editing)>
            {loaded(
                connections,
                move |all| {
                    view! {
                        <Table headings=&[
                            "Name",
                            "Kind",
                            "Addresses",
                            "Datasets",
                            "Jobs",
                        ]>{all.into_iter().map(row).collect_view()}</Table>
                    }
                },
            )}
        </Card>
        {dialog(editing, form)}
    }
}
