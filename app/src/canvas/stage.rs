//! One diagram on the canvas, and what the reader is doing with it.

use std::{sync::Arc, time::Duration};

use catchment_model::diagram::{Diagram, DiagramQuery};
use leptos::{
    ev::{KeyboardEvent, MouseEvent},
    prelude::*,
};

use super::{
    Board,
    highlight::Highlights,
    minimap::Minimap,
    notices::{empty, legend, notices},
    panel::Panel,
    picture::picture,
    pointing::{Spot, focus},
    viewport::anchor,
};

/// A pointer that only passes over a card lights nothing.
const HOVER_DELAY: Duration = Duration::from_millis(120);

/// The diagram that was shown last, and what it answered.
pub type Memory = StoredValue<Option<(Arc<Diagram>, DiagramQuery)>>;

#[component]
pub fn Stage(board: Board, memory: Memory, diagram: Arc<Diagram>) -> impl IntoView {
    let (address, viewport) = (board.address, board.viewport);
    let query = address.asked(Clone::clone);
    let held = keep_the_readers_place(board, memory, &diagram, &query);
    let own = StoredValue::new(diagram.clone());
    Effect::new(move || {
        board.shown.set(Some(own.get_value()));
        // The card that had the focus has been drawn anew.
        let focused = document().active_element();
        if let Some(card) =
            held.filter(|_| focused.is_none_or(|at| at.tag_name() == "BODY" || at.matches(".face") == Ok(true)))
        {
            focus(card);
        }
    });
    if diagram.cards.is_empty() {
        return empty(&query).into_any();
    }
    let selected = Memo::new(move |_| Spot::called(&own.read_value(), &address.selected.read()));
    // Restyling everything takes too long to do in motion.
    let distance = Memo::new(move |before: Option<&_>| {
        let is_moving = viewport.is_moving.get();
        before.copied().filter(|_| is_moving).unwrap_or_else(|| viewport.distance())
    });
    let (hovered, under_pointer) = (RwSignal::new(None), StoredValue::new(None));
    let hover = move |spot: Option<Spot>| {
        // All of a card's parts light the same paths, but for the rows of a trace.
        let is_own = |spot: &Spot| matches!(spot, Spot::Row(..)) && own.read_value().is_trace;
        let spot = spot.map(|spot| spot.card().filter(|_| !is_own(&spot)).map_or(spot, Spot::Card));
        under_pointer.set_value(spot);
        let light = move || {
            if under_pointer.try_get_value() == Some(spot) && hovered.get_untracked() != spot {
                hovered.set(spot);
            }
        };
        set_timeout(light, HOVER_DELAY);
    };
    let click = move |event: MouseEvent| match Spot::under(&event) {
        _ if viewport.was_dragged() && event.detail() > 0 => {}
        // The second click of a double click undoes nothing.
        Some(_) if event.detail() > 1 => {}
        Some(spot) => board.activate(&own.read_value(), spot),
        None => address.select(""),
    };
    let double_click = move |event: MouseEvent| {
        if let Some(Spot::Card(card)) = Spot::under(&event) {
            board.enter(&own.read_value(), card);
        }
    };
    let close = move |key: KeyboardEvent| {
        if key.key() == "Escape" {
            selected.get().and_then(Spot::card).into_iter().for_each(focus);
            address.select("");
        }
    };
    view! {
        <div class="contents" on:keydown=close>
            <div
                class="canvas"
                role="group"
                aria-label="Lineage graph"
                tabindex="0"
                on:pointerdown=move |event| viewport.press(event)
                on:pointermove=move |event| viewport.drag(event)
                on:pointerup=move |event| viewport.release(event)
                on:pointercancel=move |event| viewport.release(event)
                on:wheel=move |event| viewport.wheel(event)
                on:pointerover=move |event| hover(Spot::under(&event).filter(|_| event.buttons() == 0 && !viewport.is_moving.get_untracked()))
                on:pointerleave=move |_| hover(None)
                on:click=click
                on:dblclick=double_click
                on:keydown=move |key| board.press(&own.read_value(), &key)
            >
                <div class="sheet" style:transform=move || viewport.transform() data-moving=viewport.is_moving data-far=distance data-lit=move || hovered.read().is_some()>
                    {picture(&diagram)}
                    <Highlights diagram=diagram.clone() hovered selected find=address.here.text("find") />
                </div>
            </div>
            {notices(board, &diagram, &query)}
            <div class="pointer-events-none absolute inset-x-3 bottom-3 flex items-end gap-2 *:pointer-events-auto">
                <Minimap diagram=diagram.clone() viewport />
                {viewport.controls()}
                {legend(&diagram)}
            </div>
            {move || selected.get().map(|spot| untrack(|| view! { <Panel board diagram=own.get_value() spot /> }))}
        </div>
    }
    .into_any()
}

/// Moves the view so that the card which the reader acted on, or else the selected one or the root, stays where it was
/// on screen. Gives the place of the card that was acted on.
fn keep_the_readers_place(board: Board, memory: Memory, diagram: &Arc<Diagram>, query: &DiagramQuery) -> Option<usize> {
    let before = memory.write_value().replace((diagram.clone(), query.clone()));
    let (held, viewport) = (board.held.write_value().take(), board.viewport);
    viewport.set_extent(diagram);
    if viewport.adopt_address() {
        return None;
    }
    let Some((before, asked)) = before.filter(|(_, asked)| asked.subject == query.subject) else {
        viewport.open();
        return None;
    };
    let selected = board.address.selected.get_untracked();
    let outline = |query: &DiagramQuery| {
        (query.depth, query.direction, query.filter.clone(), query.bundling, query.as_of, query.compare)
    };
    let is_recast = outline(&asked) != outline(query) && selected.is_empty() && !viewport.is_placed();
    let keys = held.iter().chain([&selected]).map(String::as_str).chain(before.cards.iter().map(|card| &*card.key));
    // A folder that opens gives way to what is in it, and the other way round.
    let heir = |diagram: &Diagram, key: &str| {
        let is_child =
            |card: &catchment_model::diagram::Card| card.parent.as_ref().is_some_and(|(parent, _)| **parent == *key);
        diagram.find(key).or_else(|| diagram.cards.iter().position(is_child))
    };
    match keys.filter(|_| !is_recast).find_map(|key| heir(&before, key).zip(heir(diagram, key))) {
        Some((was, is)) => viewport.follow(anchor(&before.cards[was]), anchor(&diagram.cards[is])),
        None => viewport.open(),
    }
    heir(diagram, &held?)
}
