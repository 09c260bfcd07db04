//! The side panel on the selected card.

use catchment_model::lineage::Side;
use icondata_lu::{LuArrowRight, LuCrosshair, LuX};
use leptos::prelude::*;

use super::stage::Canvas;
use crate::{
    pages::Writer,
    ui::{Icon, NodeName, Time, capitalised, kind_glyph, summary, whereabouts},
    urls,
};

#[component]
pub fn Panel(canvas: Canvas, node: usize) -> impl IntoView {
    let scene = canvas.scene.read_value();
    let (link, card) = (scene.nodes[node].link.clone(), scene.nodes[node].card.clone());
    let neighbours = |title: &'static str, side| {
        let row = |(link, far): (usize, usize)| {
            let writers = scene.links[link].edges.iter().filter(|_| scene.is_rooted).map(|edge| {
                view! {
                    <p class="truncate pl-5 text-xs text-muted">
                        <Writer edge=edge.clone() />
                    </p>
                }
            });
            view! {
                <li class="flex flex-col">
                    <NodeName link=scene.nodes[far].link.clone() />
                    {writers.collect_view()}
                </li>
            }
        };
        let rows: Vec<_> = scene.neighbours(node, side).map(row).collect();
        (!rows.is_empty()).then(|| {
            view! {
                <div class="border-t p-4">
                    <h3 class="mb-2 text-xs font-medium text-muted">{title}</h3>
                    <ul class="flex flex-col gap-2">{rows}</ul>
                </div>
            }
        })
    };
    let reference = link.reference.clone();
    view! {
        <aside
            aria-label="Selected node"
            class="card absolute inset-x-3 bottom-3 max-h-[55%] overflow-y-auto shadow-lg sm:top-3 sm:bottom-auto sm:left-auto sm:max-h-[calc(100%-1.5rem)] sm:w-80"
        >
            <div class="flex flex-col gap-2 p-4">
                <div class="flex items-start gap-2">
                    <Icon glyph=kind_glyph(link.kind) class="mt-0.5 text-accent" />
                    <div class="min-w-0 flex-1">
                        <h2 class="font-mono font-semibold wrap-anywhere">{link.name.to_string()}</h2>
                        <p class="text-xs text-muted wrap-anywhere">
                            {format!("{} in {}", capitalised(&link.kind.label()), whereabouts(&link.reference))}
                        </p>
                    </div>
                    <button class="button-quiet -mt-1 -mr-1" aria-label="Close" on:click=move |_| canvas.select(None)>
                        <Icon glyph=LuX />
                    </button>
                </div>
                {card.description.map(|text| view! { <p class="line-clamp-4">{summary(&text)}</p> })}
                {(!card.owners.is_empty())
                    .then(|| view! { <p class="text-muted">"Owned by "{card.owners.join(", ")}</p> })}
                {card.last_written.map(|written| view! { <p class="text-muted">"Written "<Time at=written.at /></p> })}
                <div class="mt-1 flex gap-2">
                    {urls::page_of(&link.reference)
                        .map(|page| {
                            view! {
                                <a class="button button-primary" href=page>
                                    "Open"
                                    <Icon glyph=LuArrowRight class="size-3.5" />
                                </a>
                            }
                        })}
                    {(node != 0 && scene.is_rooted)
                        .then(|| {
                            view! {
                                <a
                                    class="button"
                                    href=move || canvas.here.but(&[("ref", &reference), ("selected", "")])
                                >
                                    <Icon glyph=LuCrosshair class="size-3.5" />
                                    "Start from here"
                                </a>
                            }
                        })}
                </div>
            </div>
            {neighbours("Built from", Side::Upstream)}
            {neighbours("Feeds", Side::Downstream)}
        </aside>
    }
}
