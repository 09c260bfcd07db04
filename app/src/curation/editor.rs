//! One aspect of a node or column: shown, or being edited.

use std::collections::HashMap;

use catchment_model::{
    Error,
    access::Action,
    curation::{Aspect, Edit, Notes},
    naming::Reference,
    record::FetchQuery,
};
use icondata_lu::LuPencil;
use leptos::{ev::SubmitEvent, html, prelude::*, wasm_bindgen::JsCast};
use serde_json::Value;

use super::{
    form::{Cells, Controls},
    values::Shown,
};
use crate::{
    api::{self, Answer},
    shell::may,
    ui::{IconButton, Notice, Task, Tone, capitalised},
};

/// Unsaved edits. They are kept above the pages, so that saving one edit or following a link loses no other.
#[derive(Clone, Copy, Default)]
pub struct Drafts(StoredValue<HashMap<(String, Aspect), KeptDraft>>);

/// It outlives the form that edits it.
type KeptDraft = ArcRwSignal<Option<Draft>>;

#[derive(Clone)]
pub struct Draft {
    pub cells: Cells,
    /// The value that it will replace.
    seen: Value,
    /// Someone else saved `seen` while this was being written.
    is_in_conflict: bool,
}

#[derive(Clone, Copy)]
pub struct Editor {
    reference: StoredValue<String>,
    aspect: Aspect,
    notes: StoredValue<Notes>,
    draft: RwSignal<Option<Draft>>,
}

impl Editor {
    /// `notes` are the subject's own, without anything borrowed.
    pub fn new(reference: &str, aspect: Aspect, notes: StoredValue<Notes>) -> Self {
        let draft =
            expect_context::<Drafts>().0.write_value().entry((reference.to_owned(), aspect)).or_default().clone();
        Self { reference: StoredValue::new(reference.to_owned()), aspect, notes, draft: draft.into() }
    }

    /// The pencil, for those who may curate.
    pub fn button(self) -> impl IntoView {
        let open = move |_| {
            let notes = self.notes.read_value();
            let fresh =
                || Draft { cells: Cells::of(self.aspect, &notes), seen: notes.get(self.aspect), is_in_conflict: false };
            self.draft.write().get_or_insert_with(fresh);
        };
        may(Action::Curate).then(
            || view! { <IconButton glyph=LuPencil label=format!("Edit {}", self.aspect.label()) on_click=open /> },
        )
    }

    /// The form while there is a draft, and otherwise the value or `nothing`.
    pub fn view(self, nothing: &'static str) -> impl IntoView {
        let is_open = Memo::new(move |_| self.draft.read().is_some());
        move || match is_open.get() {
            true => untrack(|| self.form().into_any()),
            false => view! { <Shown aspect=self.aspect notes=self.notes.get_value() nothing /> }.into_any(),
        }
    }

    fn form(self) -> impl IntoView {
        let (task, form, draft) = (Task::new(), NodeRef::<html::Form>::new(), self.draft);
        Effect::new(move |_| {
            form.get()?.query_selector("input, textarea").ok()??.unchecked_into::<web_sys::HtmlElement>().focus().ok()
        });
        let save = move |event: SubmitEvent| {
            event.prevent_default();
            let Some(Draft { cells, seen, .. }) = draft.get() else { return };
            let edit = Edit {
                reference: self.reference.get_value(),
                aspect: self.aspect,
                value: cells.value(self.aspect),
                expect: Some(seen),
            };
            let kept = ArcRwSignal::from(draft);
            task.submit("Saved", save(edit, kept.clone()), move |()| kept.set(None));
        };
        let theirs = Memo::new(move |_| {
            draft.read().as_ref().filter(|draft| draft.is_in_conflict).map(|draft| draft.seen.clone())
        });
        let conflict = move |value: Value| {
            let mut notes = Notes::default();
            let _ = notes.set(self.aspect, value);
            view! {
                <Notice tone=Tone::Warn>
                    <p>
                        "Someone else changed this while you were editing. Your version is kept above; saving again replaces theirs:"
                    </p>
                    <div class="mt-2 rounded-md border bg-surface p-2">
                        <Shown aspect=self.aspect notes nothing="They cleared it." />
                    </div>
                </Notice>
            }
        };
        let is_conflict =
            move || task.failure.read().as_ref().is_some_and(|failure| matches!(failure.0, Error::Conflict(_)));
        view! {
            <form node_ref=form class="flex flex-col gap-2" on:submit=save>
                <Controls aspect=self.aspect draft />
                {move || theirs.get().map(conflict)}
                {move || (!is_conflict()).then(|| task.notice())}
                <div class="flex gap-2">
                    <button class="button button-primary h-7" disabled=task.is_pending>
                        "Save"
                    </button>
                    <button type="button" class="button h-7" on:click=move |_| draft.set(None)>
                        "Cancel"
                    </button>
                </div>
            </form>
        }
    }
}

/// After a conflict, the draft learns what it would now replace.
async fn save(edit: Edit, draft: KeptDraft) -> Answer<()> {
    let (reference, aspect) = (edit.reference.clone(), edit.aspect);
    let Err(failure) = api::curate(edit).await else { return Ok(()) };
    if matches!(failure.0, Error::Conflict(_)) {
        let record = api::fetch(FetchQuery { reference: reference.clone(), depth: Some(1), as_of: None }).await?;
        let notes = match reference.parse() {
            Ok(Reference::Dataset { column: Some(name), .. } | Reference::Titled { column: Some(name), .. }) => {
                record.columns.iter().find(|column| column.name == name).map(|column| column.own_notes())
            }
            _ => Some(record.notes),
        };
        if let Some(draft) = draft.write().as_mut() {
            (draft.seen, draft.is_in_conflict) = (notes.unwrap_or_default().get(aspect), true);
        }
    }
    Err(failure)
}

/// An aspect under its own small heading. Readers who cannot fill an empty one do not see it.
#[component]
pub fn Section(#[prop(into)] reference: String, aspect: Aspect, notes: StoredValue<Notes>) -> impl IntoView {
    let editor = Editor::new(&reference, aspect, notes);
    let is_empty = notes.read_value().get(aspect) == Notes::default().get(aspect);
    let title = capitalised(aspect.label());
    (!is_empty || may(Action::Curate)).then(|| {
        view! {
            <div role="group" aria-label=title.clone() class="flex min-w-0 flex-col gap-0.5 px-4 py-2.5">
                <div class="flex h-6 items-center justify-between">
                    <h2 class="text-xs font-medium text-muted">{title.clone()}</h2>
                    {editor.button()}
                </div>
                {editor.view("")}
            </div>
        }
    })
}
