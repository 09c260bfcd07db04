//! Adding and hiding edges.

use catchment_model::{
    NodeLink,
    access::Action,
    corrections::{Corrected, Correction, CorrectionAction, CorrectionEdit},
    lineage::Side,
    naming::Reference,
    record::FetchQuery,
};
use leptos::{prelude::*, task::spawn_local};

use super::NodePicker;
use crate::{
    api,
    shell::may,
    ui::{Badge, Choice, Dialog, NodeName, Task, TextField, Time, Tone},
};

/// What a steward has asked to do about an edge of the node on this page.
#[derive(Clone)]
pub enum Request {
    /// Add an edge on one side of a node, or into a column.
    Add {
        own: String,
        side: Side,
    },
    Hide {
        source: String,
        target: String,
        what: String,
    },
}

#[component]
pub fn CorrectionDialog(request: RwSignal<Option<Request>>) -> impl IntoView {
    move || {
        request
            .get()
            .map(|asked| untrack(|| view! { <Form asked on_close=Callback::new(move |()| request.set(None)) /> }))
    }
}

#[component]
fn Form(asked: Request, on_close: Callback<()>) -> impl IntoView {
    let (task, reason, other, column) =
        (Task::new(), RwSignal::new(String::new()), RwSignal::new(None::<NodeLink>), RwSignal::new(String::new()));
    let is_column = matches!(&asked, Request::Add { own, .. } if own.starts_with("mcp:column:"));
    let (title, submit, picks) = match &asked {
        Request::Add { .. } if is_column => ("Add a source column".to_owned(), "Add edge", Some("Made from")),
        Request::Add { side: Side::Upstream, .. } => ("Add a source".to_owned(), "Add edge", Some("Built from")),
        Request::Add { .. } => ("Add a reader".to_owned(), "Add edge", Some("Feeds")),
        Request::Hide { what, .. } => (format!("Hide the edge {what}"), "Hide edge", None),
    };
    let columns = RwSignal::new(Vec::new());
    Effect::new(move |_| {
        let reference = other.get().filter(|_| is_column)?.reference.to_string();
        spawn_local(async move {
            let record = api::fetch(FetchQuery { reference, depth: Some(1), as_of: None }).await;
            let names: Vec<String> =
                record.into_iter().flat_map(|record| record.columns).map(|column| column.name).collect();
            column.try_set(names.first().cloned().unwrap_or_default());
            columns.try_set(names.into_iter().map(|name| (name.clone(), name)).collect());
        });
        Some(())
    });
    let save = move || {
        let (action, (source, target)) = match asked.clone() {
            Request::Hide { source, target, .. } => (CorrectionAction::Hide, (source, target)),
            Request::Add { own, side } => {
                let Some(far) = other.get().map(|link| link.reference.to_string()) else { return };
                let far = Reference::column_of(&far, &column.get()).filter(|_| is_column).unwrap_or(far);
                (CorrectionAction::Add, side.ends(own, far))
            }
        };
        let edit = CorrectionEdit { source, target, correction: Some(Correction { action, reason: reason.get() }) };
        task.submit("Corrected the lineage", api::correct(edit), move |()| on_close.run(()));
    };
    view! {
        <Dialog title submit task on_submit=save on_close>
            {picks.map(|label| view! { <NodePicker label chosen=other /> })}
            {move || {
                (is_column && other.read().is_some())
                    .then(|| view! { <Choice label="Column" value=column options=columns.get() /> })
            }}
            <TextField
                label="Reason"
                value=reason
                required=true
                hint="Readers see it beside the edge. No source will undo this."
            />
        </Dialog>
    }
}

/// The corrections that stand, each with a way to take it back.
#[component]
pub fn Corrections(corrections: Vec<Corrected>) -> impl IntoView {
    let (task, may_curate) = (Task::new(), may(Action::Curate));
    let row = move |Corrected { source, target, columns, correction, by, at }: Corrected| {
        let (from, to) = columns.unzip();
        let end = |link: &NodeLink, column: &Option<String>| {
            column
                .as_ref()
                .and_then(|name| Reference::column_of(&link.reference, name))
                .unwrap_or_else(|| link.reference.to_string())
        };
        let edit = CorrectionEdit { source: end(&source, &from), target: end(&target, &to), correction: None };
        let named = |link, column: Option<String>| {
            view! {
                <span class="min-w-0">
                    <NodeName link bare=true />
                    <span class="name">{column.map(|name| format!(".{name}"))}</span>
                </span>
            }
        };
        let (tone, state, undo) = if correction.action == CorrectionAction::Add {
            (Tone::Accent, "Added", "Remove")
        } else {
            (Tone::Warn, "Hidden", "Show again")
        };
        view! {
            <li class="flex items-center gap-2 px-4 py-2">
                <div class="min-w-0 flex-1">
                    <div class="flex flex-wrap items-center gap-2">
                        <Badge tone>{state}</Badge>
                        {named(source, from)}
                        "→"
                        {named(target, to)}
                    </div>
                    <p class="text-xs text-muted wrap-anywhere">
                        {format!("{} · {by} · ", correction.reason)}<Time at />
                    </p>
                </div>
                {may_curate
                    .then(|| {
                        view! {
                            <button
                                class="button h-7"
                                on:click=move |_| task.press("Took the correction back", api::correct(edit.clone()))
                            >
                                {undo}
                            </button>
                        }
                    })}
            </li>
        }
    };
    (!corrections.is_empty()).then(|| {
        view! {
            <ul aria-label="Corrections" class="divide-y border-t">
                {corrections.into_iter().map(row).collect_view()}
            </ul>
        }
    })
}
