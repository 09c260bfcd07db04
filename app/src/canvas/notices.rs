//! What the canvas says in words: why it is empty, what it leaves out, and what its lines mean.

use catchment_model::{
    diagram::{Diagram, DiagramQuery, Difference, Filter, Subject},
    lineage::Effect,
};
use icondata_lu::{LuWaypoints, LuX};
use leptos::prelude::*;

use super::Board;
use crate::{
    ui::{Empty, Icon, Notice, Tone, counted, grouped},
    urls,
};

pub fn empty(query: &DiagramQuery) -> impl IntoView + use<> {
    let why = match query.subject {
        Subject::Flow(_) | Subject::Row { .. } => "No row has this id. The table may have changed.",
        Subject::Sql(_) => "No table is read or written here.",
        _ if query.filter != Filter::default() && !matches!(query.subject, Subject::Node(_)) => {
            "Nothing here passes the filter. Loosen it under Filter."
        }
        _ if query.as_of.is_some() => "The catalog knew none of this at that moment. Choose a later one under As of.",
        Subject::Label { .. } => "Nothing that you can see carries this. A steward can put it on a dataset's page.",
        Subject::Node(_) | Subject::Estate => {
            "Nothing that you can see has been reported yet. Home shows how to connect a source."
        }
    };
    view! { <Empty glyph=LuWaypoints title="There is no lineage to draw">{why}</Empty> }
}

pub fn notices(board: Board, diagram: &Diagram, query: &DiagramQuery) -> impl IntoView + use<> {
    let mut notices: Vec<(Tone, String)> = Vec::new();
    if diagram.left_out > 0 {
        let way = if diagram.is_rooted { "Impact lists everything." } else { "Filter to see the rest." };
        let (drawn, left_out) = (grouped(diagram.cards.len() as u64), counted(diagram.left_out, "more node"));
        notices
            .push((Tone::Warn, format!("Only {drawn} cards are drawn, which leaves out at least {left_out}. {way}")));
    }
    if diagram.wires.is_empty()
        && diagram.is_rooted
        && diagram.cards[0].upstream.or(diagram.cards[0].downstream).is_none()
    {
        let text = match diagram.is_trace {
            true => "Nothing that you can see is recorded as making or using this column.",
            false => {
                "Nothing that you can see is recorded next to this. Edges appear once a pipeline reports reading or writing it."
            }
        };
        notices.push((Tone::Neutral, text.to_owned()));
    }
    if query.compare.is_some() {
        let count = |wanted| diagram.wires.iter().filter(|wire| wire.difference == Some(wanted)).count();
        notices.push((
            Tone::Neutral,
            match (count(Difference::Added), count(Difference::Removed)) {
                (0, 0) => "No edge drawn here differs between the two moments.".to_owned(),
                (added, removed) => format!(
                    "{} added and {} removed between the two moments.",
                    counted(added, "edge"),
                    grouped(removed as u64)
                ),
            },
        ));
    }
    let notices = notices
        .into_iter()
        .map(|(tone, text)| view! { <div class="rounded-md bg-surface"><Notice tone>{text}</Notice></div> });
    view! {
        <div class="pointer-events-none absolute top-3 left-3 mr-3 flex max-w-md flex-col items-start gap-2 *:pointer-events-auto">
            {diagram.is_trace.then(|| tracing(board, diagram, query))}
            {notices.collect_view()}
        </div>
    }
}

fn tracing(board: Board, diagram: &Diagram, query: &DiagramQuery) -> impl IntoView + use<> {
    let (root, here) = (&diagram.cards[0], board.address.here);
    let (key, column) = (root.key.clone(), root.rows[0].name.clone());
    let as_of = query.as_of.map_or_default(|moment| moment.to_string());
    let impact = urls::page_of(&key)
        .map(|_| urls::with("/node", &[("ref", &key), ("tab", "impact"), ("column", &column), ("as_of", &as_of)]));
    let stop = move |_| {
        board.hold(&key);
        here.go(&here.but(&[("trace", ""), ("column", ""), ("selected", "")]));
    };
    view! {
        <div role="group" aria-label="Column trace" class="card flex max-w-full items-center gap-3 py-1 pr-1 pl-3 shadow-sm">
            <span class="min-w-0 truncate text-muted">"Tracing " <span class="name text-ink">{format!("{}.{column}", root.name)}</span></span>
            {impact.map(|href| view! { <a class="link" href=href>"Impact"</a> })}
            <button class="button-quiet" aria-label="Stop tracing" title="Stop tracing" on:click=stop><Icon glyph=LuX /></button>
        </div>
    }
}

/// Only the kinds of line that are there, and nothing when all are plain.
pub fn legend(diagram: &Diagram) -> impl IntoView + use<> {
    let any = |test: fn(&catchment_model::diagram::Wire) -> bool| diagram.wires.iter().any(test);
    let kinds = [
        ("direct", "Value flows", diagram.is_trace && any(|wire| wire.effect == Effect::Direct)),
        ("indirect", "Join, filter, group or sort", any(|wire| wire.effect == Effect::Indirect)),
        ("possible", "No column lineage", any(|wire| wire.effect == Effect::Possible)),
        ("failing", "Its last run failed", any(|wire| wire.is_failing)),
        ("stale", "Long unreported", any(|wire| wire.is_stale)),
        ("added", "Added", any(|wire| wire.difference == Some(Difference::Added))),
        ("removed", "Removed", any(|wire| wire.difference == Some(Difference::Removed))),
    ];
    let entries = kinds.into_iter().filter(|kind| kind.2).map(|(class, meaning, _)| {
        view! {
            <li class="flex items-center gap-1.5">
                <svg class="picture" aria-hidden="true" width="24" height="8">
                    <g class=format!("aside sample {class}")><path class="line" d="M1 4H23" /></g>
                </svg>
                {meaning}
            </li>
        }
    });
    view! {
        <ul aria-label="Legend" class="card flex flex-wrap gap-x-4 gap-y-1 px-3 py-1.5 text-xs text-muted empty:hidden">{entries.collect_view()}</ul>
    }
}
