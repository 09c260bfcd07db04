//! Changes as sentences: who changed what, and when.

use catchment_model::{
    NodeLink,
    access::Action,
    corrections::{Correction, CorrectionAction},
    facts::Column,
    history::{Change, HistoryEntry, Retyped},
    lineage::WriterKind,
};
use icondata_lu::{
    LuCircleX, LuColumns3, LuLink, LuMerge, LuPencil, LuSparkles, LuTerminal, LuTrash2, LuUndo2, LuUnlink,
};
use leptos::prelude::*;

use crate::{
    api,
    curation::plain,
    shell::may,
    ui::{CallLine, Glyph, Icon, NodeName, Task, Time, counted},
    urls::Here,
};

const NAMES_LISTED: usize = 6;

/// On a node's own page, `subject` is called "this table".
#[component]
pub fn ChangeList(entries: Vec<HistoryEntry>, subject: Option<NodeLink>) -> impl IntoView {
    let (task, may_roll_back) = (Task::new(), subject.is_some() && may(Action::Curate));
    let row = move |HistoryEntry { number, at, node, other, writer_kind, writer, by, change }: HistoryEntry| {
        let actor =
            match (writer.filter(|writer| writer.kind.is_process() && Some(writer) != subject.as_ref()), writer_kind) {
                (Some(link), _) => name(link),
                (None, kind) => {
                    // An upload or a registration is a person's doing.
                    let kind = kind.filter(|&kind| kind != WriterKind::Registration);
                    let actor = kind.map(|kind| kind.label()).or(by.as_deref()).unwrap_or("Someone").to_owned();
                    view! { <span class="font-medium text-ink">{actor}</span> }.into_any()
                }
            };
        let roll_back = (may_roll_back && change.can_be_rolled_back()).then(|| {
            view! {
                <button
                    class="link h-6 shrink-0 text-xs"
                    on:click=move |_| task.press("Rolled back", api::roll_back(number))
                >
                    "Roll back"
                </button>
            }
        });
        let (glyph, subject) = (glyph(&change), subject.clone());
        view! {
            <li class="flex gap-2.5 px-4 py-1.5">
                <span class="flex size-6 shrink-0 items-center justify-center rounded-full bg-sunken text-muted">
                    <Icon glyph class="size-3.5" />
                </span>
                <div class="flex min-w-0 flex-1 flex-wrap gap-x-2.5">
                    <p class="min-w-0 flex-1 basis-64 pt-0.5 text-muted wrap-anywhere">
                        {actor}" "<Deed change node=Some(node) other subject />
                    </p>
                    {roll_back}
                    <span class="shrink-0 pt-1 text-xs text-muted" title=by.map(|user| format!("Recorded as {user}"))>
                        <Time at />
                    </span>
                </div>
            </li>
        }
    };
    view! { <ol class="flex flex-col py-2">{entries.into_iter().map(row).collect_view()}</ol> }
}

/// Pages back through a log by the `before` parameter.
#[component]
pub fn Older(next: Option<i64>) -> impl IntoView {
    let here = Here::new();
    let is_first_page = here.text("before").read_untracked().is_empty();
    let step = move |label: &'static str, to: String| {
        view! {
            <a class="button" data-noscroll href=move || here.but(&[("before", &to)])>
                {label}
            </a>
        }
    };
    let (newest, older) =
        ((!is_first_page).then(|| step("Newest", String::new())), next.map(|next| step("Older", next.to_string())));
    (newest.is_some() || older.is_some())
        .then(|| view! { <div class="flex justify-end gap-2 border-t px-4 py-2">{newest}{older}</div> })
}

fn glyph(change: &Change) -> Glyph {
    match change {
        Change::Discovered | Change::Recreated => LuSparkles,
        Change::Dropped => LuTrash2,
        Change::RunFailed | Change::ChecksFailed { .. } => LuCircleX,
        Change::Call { .. } => LuTerminal,
        Change::Merged => LuMerge,
        Change::EdgeBegan | Change::Correction { .. } => LuLink,
        Change::EdgeEnded | Change::Parted => LuUnlink,
        Change::ColumnLineage { .. } | Change::Columns { .. } => LuColumns3,
        Change::Curation { rolls_back: Some(_), .. } => LuUndo2,
        Change::Renamed
        | Change::Titled { .. }
        | Change::Curation { .. }
        | Change::ColumnNotes { .. }
        | Change::Administration { .. } => LuPencil,
    }
}

/// The rest of the sentence that starts with who did it.
#[component]
pub fn Deed(
    change: Change,
    node: Option<NodeLink>,
    other: Option<NodeLink>,
    subject: Option<NodeLink>,
) -> impl IntoView {
    let is_subject = |link: &NodeLink| subject.as_ref().is_some_and(|subject| subject.reference == link.reference);
    let called =
        |link: NodeLink| if is_subject(&link) { format!("this {}", link.kind.label()).into_any() } else { name(link) };
    // Where the node goes without saying, it is left out.
    let of_node = node.clone().filter(|link| !is_subject(link)).map(|link| {
        view! {
            " of "
            {name(link)}
        }
    });
    let (node, other) = (node.map(called), other.map(called));
    match change {
        Change::Discovered => view! {
            "first reported "
            {node}
        }
        .into_any(),
        Change::Dropped => view! {
            "dropped "
            {node}
        }
        .into_any(),
        Change::Titled { title } => view! { "gave "{node}{format!(" the title “{title}”")} }.into_any(),
        Change::Recreated => view! {
            "created "
            {node}
            " again"
        }
        .into_any(),
        Change::Renamed => view! {
            "renamed "
            {other}
            " to "
            {node}
        }
        .into_any(),
        Change::Merged => view! {
            "showed that "
            {other}
            " and "
            {node}
            " are one dataset"
        }
        .into_any(),
        Change::Parted => view! {
            "parted "
            {other}
            " from "
            {node}
        }
        .into_any(),
        Change::EdgeBegan => view! {
            "began feeding "
            {node}
            " from "
            {other}
        }
        .into_any(),
        Change::EdgeEnded => view! {
            "stopped feeding "
            {node}
            " from "
            {other}
        }
        .into_any(),
        Change::ColumnLineage { began, ended } => {
            let counts = [(began, "added"), (ended, "removed")].into_iter().filter(|&(count, _)| count > 0);
            let counts: Vec<String> =
                counts.map(|(count, verb)| format!("{verb} {}", counted(count, "column edge"))).collect();
            view! {
                {counts.join(" and ")}
                " from "
                {other}
                " to "
                {node}
            }
            .into_any()
        }
        Change::Columns { added, dropped, retyped } => view! {
            {column_deed(added, dropped, retyped)}
            {of_node}
        }
        .into_any(),
        Change::Curation { column, aspect, old, new, rolls_back, .. } => {
            let what = view! {
                "the "
                {aspect.label()}
                {column
                    .map(|column| {
                        view! {
                            " of column "
                            {listed(vec![column])}
                        }
                    })}
                {of_node}
            };
            replaced(what.into_any(), plain(aspect, old), plain(aspect, new), rolls_back.is_some())
        }
        Change::Correction { columns, old, new } => {
            let (verb, reason) = correction_deed(old, new);
            let columns = columns.map(|(from, to)| {
                view! {
                    " ("
                    {listed(vec![format!("{from} → {to}")])}
                    ")"
                }
            });
            view! {
                {verb}
                " from "
                {other}
                " to "
                {node}
                {columns}
                {reason
                    .map(|reason| {
                        view! {
                            ": "
                            <span class="text-ink">{reason}</span>
                        }
                    })}
            }
            .into_any()
        }
        Change::ColumnNotes { columns } => view! {
            "changed the description or tags of "
            {listed(columns)}
            {of_node}
        }
        .into_any(),
        Change::RunFailed => view! { "reported a failed run" {of_node} }.into_any(),
        Change::ChecksFailed { checks } => view! { "reported that " {listed(checks)} {of_node} " failed" }.into_any(),
        Change::Administration { summary } => summary.into_any(),
        Change::Call { call } => view! { <CallLine call /> }.into_any(),
    }
}

fn correction_deed(old: Option<Correction>, new: Option<Correction>) -> (&'static str, Option<String>) {
    match (new, old.map(|old| old.action)) {
        (Some(Correction { action: CorrectionAction::Add, reason }), _) => ("added an edge", Some(reason)),
        (Some(Correction { reason, .. }), _) => ("hid the edge", Some(reason)),
        (None, Some(CorrectionAction::Add)) => ("removed the manual edge", None),
        (None, _) => ("stopped hiding the edge", None),
    }
}

fn column_deed(added: Vec<Column>, dropped: Vec<Column>, retyped: Vec<Retyped>) -> impl IntoView {
    let names = |columns: Vec<Column>| columns.into_iter().map(|column| column.name).collect::<Vec<_>>();
    let retyped = retyped.into_iter().map(|Retyped { name, old, new }| format!("{name} ({old} → {new})")).collect();
    let parts = [("added", names(added)), ("dropped", names(dropped)), ("retyped", retyped)]
        .into_iter()
        .filter(|(_, names)| !names.is_empty());
    let part = |(place, (verb, names)): (usize, (&str, Vec<String>))| {
        let noun = if names.len() == 1 { "column" } else { "columns" };
        view! {
            {format!("{}{verb} {noun} ", if place > 0 { "; " } else { "" })}
            {listed(names)}
        }
    };
    parts.enumerate().map(part).collect_view()
}

fn replaced(what: AnyView, old: Option<String>, new: Option<String>, is_rollback: bool) -> AnyView {
    let value = |text: String| view! { <span class="text-ink">{text}</span> };
    match (old, new) {
        (_, new) if is_rollback => view! {
            "rolled back "
            {what}
            " to "
            {value(new.unwrap_or_else(|| "nothing".into()))}
        }
        .into_any(),
        (Some(old), Some(new)) => view! {
            "changed "
            {what}
            " from "
            {value(old)}
            " to "
            {value(new)}
        }
        .into_any(),
        (None, new) => view! {
            "set "
            {what}
            " to "
            {value(new.unwrap_or_else(|| "nothing".into()))}
        }
        .into_any(),
        (Some(old), None) => view! {
            "removed "
            {what}
            ", which was "
            {value(old)}
        }
        .into_any(),
    }
}

fn name(link: NodeLink) -> AnyView {
    view! { <NodeName link bare=true /> }.into_any()
}

fn listed(mut names: Vec<String>) -> impl IntoView {
    let more = names.len().saturating_sub(NAMES_LISTED);
    names.truncate(NAMES_LISTED);
    view! {
        <span class="name text-ink">{names.join(", ")}</span>
        {(more > 0).then(|| format!(" and {more} more"))}
    }
}
