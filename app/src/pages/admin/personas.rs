use catchment_model::{
    access::{Action, Persona},
    connection::ConnectionSummary,
};
use leptos::prelude::*;

use super::{Editing, dialog, list_cell, name_cell, new_button};
use crate::{
    api,
    ui::{
        Card, Checkbox, DeleteButton, Dialog, NamesField, Table, Task, TextField, counted, load, loaded, trimmed, watch,
    },
};

const ACTIONS: [(Action, &str); 6] = [
    (Action::Read, "Read metadata"),
    (Action::Query, "Query, and read run logs"),
    (Action::Curate, "Curate"),
    (Action::Write, "Write"),
    (Action::Ingest, "Ingest"),
    (Action::Admin, "Administer"),
];

#[component]
pub fn Personas() -> impl IntoView {
    let (personas, editing) = (watch(|| (), |()| api::list_personas()), Editing::<Persona>::default());
    let row = move |(name, persona): (String, Persona)| {
        let can = persona.can.iter().map(|&action| <&str>::from(action).to_owned()).collect();
        view! { <tr>{name_cell(name, persona.clone(), editing)}{list_cell(persona.connections)}{list_cell(can)}</tr> }
    };
    view! {
        <Card title="Personas" action=new_button("New persona", editing)>
            {loaded(
                personas,
                move |personas| {
                    view! {
                        <Table headings=&[
                            "Name",
                            "Reaches",
                            "May",
                        ]>{personas.into_iter().map(row).collect_view()}</Table>
                    }
                },
            )}
        </Card>
        {dialog(editing, move |name, persona| view! { <PersonaDialog name persona editing /> })}
    }
}

#[component]
fn PersonaDialog(name: String, persona: Persona, editing: Editing<Persona>) -> impl IntoView {
    let (task, is_new, name) = (Task::new(), name.is_empty(), RwSignal::new(name));
    let ticked =
        ACTIONS.map(|(action, _)| RwSignal::new(persona.can.contains(&action) || (is_new && action == Action::Read)));
    let connections = RwSignal::new(persona.connections);
    let rights = move || Persona {
        connections: connections.get(),
        can: ACTIONS.iter().zip(ticked).filter(|(_, ticked)| ticked.get()).map(|((action, _), _)| *action).collect(),
    };
    let close = move || editing.set(None);
    let save = move || task.submit("Saved the persona", api::put_persona(trimmed(name), rights()), move |()| close());
    let delete = move || task.submit("Deleted the persona", api::delete_persona(name.get()), move |()| close());
    let sight = |seen: Vec<ConnectionSummary>| {
        let row = |one: ConnectionSummary| {
            view! {
                <li class="flex justify-between gap-2">
                    <span class="name truncate">{one.name}</span>
                    <span class="shrink-0 text-muted">
                        {format!("{}, {}", counted(one.datasets, "dataset"), counted(one.jobs, "job"))}
                    </span>
                </li>
            }
        };
        view! {
            {seen.is_empty().then(|| view! { <p class="text-muted">"Nothing at all."</p> })}
            <ul class="max-h-40 overflow-y-auto" tabindex="0">
                {seen.into_iter().map(row).collect_view()}
            </ul>
        }
    };
    view! {
        <Dialog
            title=if is_new { "New persona" } else { "Edit persona" }
            task
            on_submit=save
            on_close=close
            aside=move || (!is_new).then(|| view! { <DeleteButton on_delete=delete /> })
        >
            <TextField label="Name" value=name required=true fixed=!is_new />
            <NamesField
                label="Reaches"
                value=connections
                hint="Globs such as warehouse, lake/exports/* or !warehouse/dw.hr.*"
            />
            <fieldset class="grid grid-cols-2 gap-1">
                <legend class="mb-1 font-medium">"May"</legend>
                {ACTIONS
                    .iter()
                    .zip(ticked)
                    .map(|((_, label), value)| view! { <Checkbox label=*label value /> })
                    .collect_view()}
            </fieldset>
            <section aria-label="What this persona sees" class="rounded-md bg-page p-3">
                <h3 class="mb-1 font-medium">"What does this persona see?"</h3>
                {loaded(load(rights, api::preview_persona), sight)}
            </section>
        </Dialog>
    }
}
