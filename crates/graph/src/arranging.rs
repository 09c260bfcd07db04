//! Gives each card of a diagram its frame and each wire its route, leaving out the farthest cards if there are too many.

use catchment_model::{
    diagram::{
        Diagram, End, Handle,
        geometry::{CAPTION_LETTER_WIDTH, CAPTION_LETTERS, Rect, Size},
    },
    letters_wide,
    limits::{CANVAS_CARDS, CANVAS_WIRES},
    lineage::Side,
};

use crate::layout::{Link, layered};

/// Between layers. It holds the handles of the cards on either side, and grows to hold an expression.
const GAP: i32 = 104;

pub fn arrange(diagram: &mut Diagram) {
    keep_first(diagram, CANVAS_CARDS);
    // With no card there is no wire, so this ends.
    while diagram.wires.len() > CANVAS_WIRES || place(diagram).is_none() {
        keep_first(diagram, diagram.cards.len() * 2 / 3);
    }
}

fn place(diagram: &mut Diagram) -> Option<()> {
    let Diagram { cards, wires, .. } = diagram;
    let sizes: Vec<Size> =
        cards.iter().map(|card| Size { width: card.wanted_width(), height: card.height() }).collect();
    let port = |end: End| (end.card, cards[end.card].port(end.row));
    let links: Vec<Link> =
        wires.iter().map(|wire| Link { source: port(wire.source), target: port(wire.target) }).collect();
    let longest =
        wires.iter().filter_map(|wire| wire.caption()).map(letters_wide).max().unwrap_or(0).min(CAPTION_LETTERS);
    let layout = layered(&sizes, &links, GAP.max((longest as f64 * CAPTION_LETTER_WIDTH) as i32 + 32))?;
    cards.iter_mut().zip(layout.cards).for_each(|(card, frame): (_, Rect)| card.frame = frame);
    wires.iter_mut().zip(layout.routes).for_each(|(wire, route)| wire.route = route);
    diagram.size = layout.size;
    Some(())
}

fn keep_first(diagram: &mut Diagram, count: usize) {
    let Diagram { cards, wires, is_rooted, is_trace, left_out, .. } = diagram;
    *left_out += cards.len().saturating_sub(count) as u32;
    cards.truncate(count);
    wires.retain(|wire| {
        let ends = Side::BOTH.map(|side| (side, side.ends(wire.source.card, wire.target.card)));
        for (side, (near, far)) in ends.into_iter().filter(|_| *is_rooted && !*is_trace) {
            if let Some(card) = cards.get_mut(near).filter(|_| far >= count) {
                let undrawn =
                    if let Some(Handle::Add(count) | Handle::Search(count)) = card.handle(side) { count } else { 0 };
                *card.handle_mut(side) = Some(Handle::Add(undrawn + 1));
            }
        }
        wire.source.card < count && wire.target.card < count
    });
}
