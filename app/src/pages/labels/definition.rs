use catchment_model::labels::{CarriersQuery, Definition, DefinitionEdit, Label, LabelKind};
use leptos::prelude::*;

use crate::{
    api,
    ui::{DeleteButton, Dialog, Field, Markdown, Task, TextField},
};

#[component]
pub fn DefinitionDialog(editing: RwSignal<Option<(LabelKind, Label)>>) -> impl IntoView {
    let form = move |(kind, label): (LabelKind, Label)| {
        let (task, is_new, is_defined) = (Task::new(), label.name.is_empty(), label.definition.is_some());
        let Definition { description, parent } = label.definition.clone().unwrap_or_default();
        let [name, description, parent] = [label.name, description, parent.unwrap_or_default()].map(RwSignal::new);
        let seen = RwSignal::new(label.definition);
        let theirs = RwSignal::new(None::<String>);
        let send = move |value: Option<Definition>| {
            let edit = DefinitionEdit { kind, name: name.get().trim().to_owned(), value, expect: Some(seen.get()) };
            let query = CarriersQuery { kind, name: edit.name.clone(), offset: None, limit: Some(1) };
            let work = async move {
                let saved = api::define(edit).await;
                // After a conflict the text stays, and saving again replaces what is then shown.
                if saved.as_ref().is_err_and(|failure| failure.0.status() == 409) {
                    let current = api::list_carriers(query).await.ok().and_then(|found| found.label.definition);
                    theirs.try_set(Some(current.clone().unwrap_or_default().description));
                    seen.try_set(current);
                }
                saved
            };
            task.submit("Saved", work, move |()| editing.set(None));
        };
        let save = move || {
            send(Some(Definition {
                description: description.get(),
                parent: Some(parent.get().trim().to_owned()).filter(|name| !name.is_empty()),
            }))
        };
        view! {
            <Dialog
                title=format!("Define a {}", <&str>::from(kind)).replace("a owner", "an owner")
                task
                on_submit=save
                on_close=move || editing.set(None)
                aside=move || is_defined.then(|| view! { <DeleteButton on_delete=move || send(None) /> })
            >
                <TextField label="Name" value=name required=true fixed=!is_new />
                <Field label="Meaning">
                    <textarea
                        rows="5"
                        class="field h-auto py-1.5"
                        placeholder="Markdown works here"
                        bind:value=description
                    />
                </Field>
                <TextField label="Part of" value=parent hint="A broader one of the same kind, if there is one." />
                {move || {
                    theirs
                        .get()
                        .map(|text| {
                            view! {
                                <div class="rounded-md border p-2">
                                    <p class="text-xs text-muted">"Saving again replaces theirs:"</p>
                                    <Markdown text />
                                </div>
                            }
                        })
                }}
            </Dialog>
        }
    };
    move || editing.get().map(|editing| untrack(|| form(editing)))
}
