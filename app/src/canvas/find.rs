//! Finding cards by name.

use catchment_model::diagram::Diagram;
use icondata_lu::LuScanSearch;
use leptos::{ev::KeyboardEvent, prelude::*};

use super::{Board, viewport::anchor};
use crate::ui::Icon;

/// The cards that hold the text in their name or in a drawn column's, in any case.
pub fn matches(diagram: &Diagram, text: &str) -> Vec<usize> {
    let text = text.trim().to_lowercase();
    let holds = |&place: &usize| {
        let card = &diagram.cards[place];
        card.rows.iter().map(|row| &row.name).chain([&card.name]).any(|name| name.to_lowercase().contains(&text))
    };
    (0..diagram.cards.len()).filter(|_| !text.is_empty()).filter(holds).collect()
}

#[component]
pub fn Find(board: Board) -> impl IntoView {
    let here = board.address.here;
    let text = here.text("find");
    let found = Memo::new(move |_| board.shown.get().map(|diagram| matches(&diagram, &text.read())));
    // How many times Enter has been pressed for this text.
    let turns = RwSignal::new(0);
    let next = move |key: KeyboardEvent| {
        let (Some(diagram), Some(found)) = (board.shown.get(), found.get()) else { return };
        if key.key() == "Enter" && !found.is_empty() {
            let card = &diagram.cards[found[turns.get() % found.len()]];
            board.viewport.show(anchor(card));
            board.address.select(&card.key);
            *turns.write() += 1;
        }
    };
    let tally = move || {
        let count = found.read().as_ref().filter(|_| !text.read().is_empty())?.len();
        Some(if turns.get() == 0 || count == 0 {
            format!("{count} found")
        } else {
            format!("{} of {count}", (turns.get() - 1) % count + 1)
        })
    };
    view! {
        <label class="field flex w-44 items-center gap-1.5 focus-within:outline-2 focus-within:-outline-offset-1 focus-within:outline-accent">
            <Icon glyph=LuScanSearch class="size-3.5 text-muted" />
            <input
                class="min-w-0 flex-1 outline-none placeholder:text-muted"
                aria-label="Find on the canvas"
                placeholder="Find"
                value=text.get_untracked()
                on:keydown=next
                on:input:target=move |event| {
                    turns.set(0);
                    here.replace(&[("find", &event.target().value())]);
                }
            />
            <span role="status" class="shrink-0 text-xs text-muted tabular-nums">{tally}</span>
        </label>
    }
}
