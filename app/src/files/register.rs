//! Previews a stored file, and registers a table over it.

use catchment_model::{
    files::{FileRecord, Format, Register, Registration, VersionQuery, sql_name},
    limits::QUICK_PREVIEW_BYTES,
    naming::Reference,
};
use leptos::{ev::SubmitEvent, prelude::*};

use super::{options::OptionFields, preview::previewed};
use crate::{
    api,
    ui::{Card, Choice, Task, TextField},
};

/// It starts from the options and the name of the table that is being `edited`, if there is one.
/// Without `connections` to register on, it only previews.
#[component]
pub fn RegisterCard(file: FileRecord, edited: Option<Registration>, connections: Vec<String>) -> impl IntoView {
    let (task, reference) = (Task::new(), StoredValue::new(file.link.reference.to_string()));
    let place = edited.as_ref().and_then(|edited| edited.table.reference.parse().ok());
    let (connection, table) = match place {
        Some(Reference::Dataset { connection, path, .. }) => (connection, path.to_string()),
        _ => (file.connection, table_name_for(&file.link.name)),
    };
    let connection = connections.iter().find(|&offered| *offered == connection).or(connections.first()).cloned();
    let is_offered = connection.is_some();
    let (connection, table) = (RwSignal::new(connection.unwrap_or_default()), RwSignal::new(table));
    let options = RwSignal::new(edited.map_or_default(|edited| edited.options));
    let is_wanted = RwSignal::new(file.newest.bytes <= QUICK_PREVIEW_BYTES);
    let preview = move || {
        if !is_wanted.get() {
            return view! { <button type="button" class="button self-start" on:click=move |_| is_wanted.set(true)>"Read the whole file"</button> }.into_any();
        }
        let query = move || VersionQuery { reference: reference.get_value(), version: None };
        previewed(move || api::preview_file(query(), options.get())).into_any()
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let (table, connection) = (table.get().trim().to_owned(), Some(connection.get()));
        let request = Register { reference: reference.get_value(), table, connection, options: options.get() };
        task.submit("Registered", api::register_table(request), drop);
    };
    let connections = connections.into_iter().map(|name| (name.clone(), name)).collect();
    let registering = is_offered.then(|| {
        view! {
        <form class="grid grid-cols-1 items-end gap-3 md:grid-cols-[1fr_2fr_auto]" on:submit=submit>
                        <Choice label="Connection" value=connection options=connections />
                        <TextField label="Table" value=table required=true />
                        <button class="button button-primary" disabled=task.is_pending>"Register"</button>
                    </form>
        }
    });
    view! {
        <Card title="Preview">
            <div class="flex flex-col gap-4 p-4">
                <OptionFields options usual=Some(file.newest.format) />
                {preview}
                {registering}
                {task.notice()}
            </div>
        </Card>
    }
}

/// `Price sheet.xlsx` gives `price_sheet`.
pub fn table_name_for(file_name: &str) -> String {
    let stem = Format::of(file_name).and(file_name.rsplit_once('.')).map(|(stem, _)| stem);
    sql_name(stem.unwrap_or(file_name))
}
