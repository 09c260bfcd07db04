use catchment_model::{curation::BulkEdit, labels::LabelKind};
use leptos::prelude::*;

use super::Selection;
use crate::{
    api,
    ui::{Choice, Dialog, NamesField, Task, capitalised, counted},
};

#[component]
pub fn BulkBar(selection: Selection) -> impl IntoView {
    let is_open = RwSignal::new(false);
    view! {
        <div class="card sticky bottom-4 flex items-center gap-2 border-accent px-4 py-2 shadow-lg">
            <span class="mr-auto font-medium">{move || format!("{} selected", selection.read().len())}</span>
            <button class="button" on:click=move |_| selection.write().clear()>
                "Clear selection"
            </button>
            <button class="button button-primary" on:click=move |_| is_open.set(true)>
                "Edit all"
            </button>
        </div>
        <Show when=move || is_open.get()>
            <BulkDialog selection is_open />
        </Show>
    }
}

#[component]
fn BulkDialog(selection: Selection, is_open: RwSignal<bool>) -> impl IntoView {
    let (task, chosen) = (Task::new(), RwSignal::new("tag".to_owned()));
    let (add, remove) = (RwSignal::new(Vec::new()), RwSignal::new(Vec::new()));
    let kind = move || chosen.read().parse::<LabelKind>().unwrap_or_default();
    let save = move || {
        let edit = BulkEdit {
            references: selection.get().into_iter().collect(),
            aspect: kind().aspect(),
            add: add.get(),
            remove: remove.get(),
        };
        task.submit("Saved", api::curate_many(edit), move |_| selection.write().clear());
    };
    let kinds = LabelKind::ALL.map(|kind| (<&str>::from(kind).to_owned(), capitalised(kind.aspect().label())));
    view! {
        <Dialog
            title=format!("Edit {}", counted(selection.read_untracked().len(), "result"))
            task
            on_submit=save
            on_close=move || is_open.set(false)
        >
            <Choice label="Change their" value=chosen options=kinds.into() />
            {move || {
                view! {
                    <NamesField label="Add" value=add suggest=kind() />
                    <NamesField label="Remove" value=remove />
                }
            }}
        </Dialog>
    }
}
