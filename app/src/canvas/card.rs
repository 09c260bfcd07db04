use catchment_model::{lineage::Side, record::Card};
use icondata_lu::{LuChevronDown, LuChevronRight};
use leptos::{
    ev::{KeyboardEvent, MouseEvent},
    prelude::*,
    wasm_bindgen::JsCast,
};

use super::{
    scene::{COLUMN_HEIGHT, COLUMNS_IN_VIEW, LONGEST_NAME, side_name},
    stage::Canvas,
};
use crate::ui::{Icon, Time, counted, kind_glyph, shortened, whereabouts};

#[component]
pub fn NodeCard(canvas: Canvas, node: usize) -> impl IntoView {
    let (link, side, is_retired) = canvas.scene.with_value(|scene| {
        let node = &scene.nodes[node];
        (node.link.clone(), node.side, node.card.retired)
    });
    let position = move || {
        let placed = canvas.placed.read();
        let (corner, size) = (placed.layout.cards[node], placed.sizes[node]);
        format!("left:{}px;top:{}px;width:{}px;height:{}px", corner.x, corner.y, size.width, size.height)
    };
    let click = move |event: MouseEvent| {
        event.stop_propagation();
        // The keyboard's clicks have no detail, and follow no drag.
        if event.detail() == 0 || !canvas.viewport.was_dragged() {
            canvas.select(Some(node));
        }
    };
    let reference = link.reference.clone();
    let title = format!("{} ({} in {})", link.name, link.kind.label(), whereabouts(&link.reference));
    view! {
        <div
            class="canvas-card cursor-pointer"
            style=position
            data-side=side_name(side)
            data-selected=move || canvas.selected.get() == Some(node)
            data-dimmed=move || canvas.lit.read().as_ref().is_some_and(|(nodes, _)| !nodes.contains(&node))
            on:mouseenter=move |_| canvas.hovered.set(Some(node))
            on:mouseleave=move |_| canvas.hovered.set(None)
            on:click=click
            on:dblclick=move |_| {
                if canvas.scene.read_value().is_rooted {
                    canvas.go.run((canvas.here.but(&[("ref", &reference), ("selected", "")]), false))
                }
            }
        >
            <button
                id=card_id(node)
                title=title
                class="flex h-[34px] shrink-0 items-center gap-2 px-2.5 text-left outline-none"
                aria-pressed=move || (canvas.selected.get() == Some(node)).to_string()
                on:keydown=move |key| step(canvas, node, &key)
                on:keyup=move |_| canvas.viewport.reveal(canvas.placed.read_untracked().anchor(node))
            >
                <Icon glyph=kind_glyph(link.kind) class="text-(--side)" />
                <span class="name truncate" class:line-through=is_retired>
                    {shortened(&link.name, LONGEST_NAME)}
                </span>
            </button>
            <Show when=move || canvas.is_full.get()>
                <Details canvas node />
            </Show>
        </div>
    }
}

#[component]
fn Details(canvas: Canvas, node: usize) -> impl IntoView {
    let (place, card) = canvas
        .scene
        .with_value(|scene| (whereabouts(&scene.nodes[node].link.reference), scene.nodes[node].card.clone()));
    let Card { owners, columns, last_written, .. } = card;
    let is_open = Memo::new(move |_| canvas.unfolded.read().contains(&node));
    let toggle = move |event: MouseEvent| {
        event.stop_propagation();
        canvas.unfolded.update(|open| {
            if !open.remove(&node) {
                open.insert(node);
            }
        });
    };
    let (count, scrolls) = (columns.len(), columns.len() > COLUMNS_IN_VIEW);
    let rows = move || {
        let row = |column: &catchment_model::facts::Column| {
            view! {
                <li class="flex items-center gap-2 px-2.5 font-mono text-xs" style=format!("height:{COLUMN_HEIGHT}px")>
                    <span class="truncate">{column.name.clone()}</span>
                    <span class="ml-auto max-w-24 shrink-0 truncate text-muted">{column.data_type.clone()}</span>
                </li>
            }
        };
        is_open.get().then(|| {
            view! {
                <ul
                    class="overflow-y-auto"
                    tabindex=scrolls.then_some("0")
                    on:wheel=move |event| {
                        if scrolls {
                            event.stop_propagation()
                        }
                    }
                >
                    {columns.iter().map(row).collect_view()}
                </ul>
            }
        })
    };
    view! {
        <div class="flex h-12 shrink-0 flex-col gap-0.5 px-2.5 text-xs text-muted">
            <p class="truncate">{place}</p>
            <p class="flex justify-between gap-2">
                <span class="truncate">{owners.join(", ")}</span>
                {last_written.map(|written| view! { <Time at=written.at /> })}
            </p>
        </div>
        <button
            class="flex h-7 shrink-0 items-center gap-1 border-t bg-page px-2 text-xs text-muted outline-none enabled:hover:text-ink"
            disabled=count == 0
            aria-expanded=move || is_open.get().to_string()
            on:click=toggle
            on:dblclick=|event| event.stop_propagation()
        >
            {move || {
                view! { <Icon glyph=if is_open.get() { LuChevronDown } else { LuChevronRight } class="size-3.5" /> }
            }}
            {if count == 0 { "No columns known".to_owned() } else { counted(count, "column") }}
        </button>
        {rows}
    }
}

fn card_id(node: usize) -> String {
    format!("card-{node}")
}

/// Left and right follow edges; up and down stay in the layer.
fn step(canvas: Canvas, from: usize, key: &KeyboardEvent) {
    let (scene, placed) = (canvas.scene.read_value(), canvas.placed.read_untracked());
    let here = placed.anchor(from);
    let along = |side| scene.neighbours(from, side).map(|(_, far)| far).filter(|&far| far != from).collect();
    let in_layer = |sign: f64| {
        let is_beside = |&node: &usize| {
            (placed.anchor(node).x - here.x).abs() < 1.0 && (placed.anchor(node).y - here.y) * sign > 0.0
        };
        (0..scene.nodes.len()).filter(is_beside).collect()
    };
    let candidates: Vec<usize> = match key.key().as_str() {
        "ArrowLeft" => along(Side::Upstream),
        "ArrowRight" => along(Side::Downstream),
        "ArrowUp" => in_layer(-1.0),
        "ArrowDown" => in_layer(1.0),
        _ => return,
    };
    key.prevent_default();
    let nearest = candidates.into_iter().min_by_key(|&node| (placed.anchor(node).y - here.y).abs() as u64);
    if let Some(card) = nearest.and_then(|node| document().get_element_by_id(&card_id(node))) {
        let _ = card.unchecked_into::<web_sys::HtmlElement>().focus();
    }
}
