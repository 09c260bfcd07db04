//! The Lineage card: what a node was built from and what it feeds, three hops each way.

use std::collections::HashMap;

use catchment_model::{
    NodeLink, Text,
    access::Action,
    lineage::{Edge, Side},
    record::Record,
};
use icondata_lu::{LuArrowLeft, LuArrowRight, LuEyeOff, LuPlus};
use leptos::prelude::*;

use crate::{
    curation::{Corrections, Request},
    shell::may,
    ui::{Badge, Card, Icon, IconButton, NodeName, Time, counted, grouped, shortened},
    urls,
};

const SHOWN_A_SIDE: usize = 10;

#[component]
pub fn LineageCard(record: Record, correcting: RwSignal<Option<Request>>) -> impl IntoView {
    let Record { link: subject, upstream, downstream, neighbours, left_out, corrections, .. } = record;
    let links: HashMap<Text, NodeLink> = neighbours.into_iter().map(|link| (link.reference.clone(), link)).collect();
    let canvas = urls::node_tab(&subject.reference, "lineage");
    let side = |side, edges, left_out| view! { <Neighbours subject=subject.clone() side neighbours=nearest(edges, &links) left_out correcting /> };
    let (built_from, feeds) =
        (side(Side::Upstream, upstream, left_out.upstream), side(Side::Downstream, downstream, left_out.downstream));
    view! {
        <Card
            title="Lineage"
            action=move || {
                view! {
                    <a class="link" href=canvas.clone()>
                        "Open the canvas"
                    </a>
                }
            }
        >
            <div class="grid grid-cols-1 divide-y sm:grid-cols-2 sm:divide-x sm:divide-y-0">{built_from}{feeds}</div>
            <Corrections corrections />
        </Card>
    }
}

/// Each neighbour with the latest of the edges that reach it soonest, nearest first.
fn nearest(mut edges: Vec<Edge>, links: &HashMap<Text, NodeLink>) -> Vec<(NodeLink, Edge)> {
    edges.sort_by_key(|edge| (edge.near_and_far().1.clone(), edge.depth, std::cmp::Reverse(edge.written_at)));
    edges.dedup_by_key(|edge| edge.near_and_far().1.clone());
    let mut neighbours: Vec<_> =
        edges.into_iter().filter_map(|edge| Some((links.get(edge.near_and_far().1)?.clone(), edge))).collect();
    neighbours.sort_by_key(|(link, edge)| (edge.depth, link.name.clone()));
    neighbours
}

#[component]
fn Neighbours(
    subject: NodeLink,
    side: Side,
    neighbours: Vec<(NodeLink, Edge)>,
    left_out: u32,
    correcting: RwSignal<Option<Request>>,
) -> impl IntoView {
    let (title, direction, glyph, colour, nothing) = match side {
        Side::Upstream => (
            "Built from",
            "upstream",
            LuArrowLeft,
            "text-upstream",
            "Nothing that you can see is recorded as its source.",
        ),
        Side::Downstream => {
            ("Feeds", "", LuArrowRight, "text-downstream", "Nothing that you can see is recorded as reading it.")
        }
    };
    let total = neighbours.len() + left_out as usize;
    let count = format!("{}{}", grouped(total as u64), if left_out > 0 { "+" } else { "" });
    let all = urls::with("/node", &[("ref", &subject.reference), ("tab", "impact"), ("direction", direction)]);
    let more = (total > SHOWN_A_SIDE).then(|| {
        view! {
            <a class="link mt-2 inline-block" href=all>
                {format!("See all {count}")}
            </a>
        }
    });
    let (may_curate, own) = (may(Action::Curate) && !subject.kind.is_process(), subject.reference.to_string());
    let add = move |_| correcting.set(Some(Request::Add { own: own.clone(), side }));
    let row = move |(link, edge): (NodeLink, Edge)| {
        let what = format!("{} {}", if side == Side::Upstream { "from" } else { "to" }, link.name);
        let (label, request) = (
            format!("Hide the edge {what}"),
            Request::Hide { source: edge.source.to_string(), target: edge.target.to_string(), what },
        );
        let hide = (may_curate && edge.depth == 1).then(|| {
            view! {
                <span class="-my-1 ml-auto flex">
                    <IconButton glyph=LuEyeOff label on_click=move |_| correcting.set(Some(request.clone())) />
                </span>
            }
        });
        view! {
            <li>
                <div class="flex items-center gap-2">
                    <NodeName link />
                    {hide}
                    {(edge.depth > 1)
                        .then(|| {
                            view! {
                                <span class="ml-auto flex">
                                    <Badge>{counted(edge.depth, "hop")}</Badge>
                                </span>
                            }
                        })}
                </div>
                <p class="truncate pl-5 text-xs text-muted">
                    <Writer edge />
                </p>
            </li>
        }
    };
    view! {
        <div role="group" aria-label=title class="min-w-0 p-4">
            <h3 class=format!("mb-3 flex items-center gap-1.5 font-medium {colour}")>
                <Icon glyph class="size-3.5" />
                {title}
                <span class="font-normal text-muted">{count}</span>
                {may_curate
                    .then(|| {
                        view! {
                            <span class="-my-1 ml-auto flex">
                                <IconButton
                                    glyph=LuPlus
                                    label=if side == Side::Upstream { "Add a source" } else { "Add a reader" }
                                    on_click=add
                                />
                            </span>
                        }
                    })}
            </h3>
            {(total == 0).then(|| view! { <p class="text-muted">{nothing}</p> })}
            <ul class="flex flex-col gap-2.5">{neighbours.into_iter().take(SHOWN_A_SIDE).map(row).collect_view()}</ul>
            {more}
        </div>
    }
}

/// What wrote an edge, and when.
#[component]
fn Writer(edge: Edge) -> impl IntoView {
    let authorship = edge.authorship();
    let label = shortened(&authorship.label(), 40);
    let writer = match authorship.writer_node().and_then(|reference| urls::page_of(reference)) {
        Some(page) => view! {
            <a
                class="underline decoration-line-strong underline-offset-2 hover:text-accent"
                href=page
            >
                {label}
            </a>
        }
        .into_any(),
        None => label.into_any(),
    };
    view! {
        <span title=edge.written_by.map(|user| format!("Recorded as {user}"))>"by "{writer}</span>
        " · "
        {edge.calls.map(|calls| format!("{} · ", counted(calls, "call")))}
        <Time at=edge.written_at />
    }
}
