//! What is laid over the picture: the paths through what is hovered, and rings around what is selected or found.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use catchment_model::{
    diagram::{Diagram, End},
    lineage::Side,
};
use leptos::prelude::*;

use super::{find::matches, pointing::Spot};

#[component]
pub fn Highlights(
    diagram: Arc<Diagram>,
    hovered: RwSignal<Option<Spot>>,
    selected: Memo<Option<Spot>>,
    find: Memo<String>,
) -> impl IntoView {
    let (size, diagram) = (diagram.size, StoredValue::new(diagram));
    let copy = |spot: Spot| view! { <use_ href=format!("#{spot}") /> };
    let lit =
        move || hovered.get().map(|spot| lit_by(&diagram.read_value(), spot).into_iter().map(copy).collect_view());
    let ring = move |card: usize, class: &'static str| {
        let frame = diagram.read_value().cards[card].frame;
        view! { <rect class=class x=frame.x y=frame.y width=frame.width height=frame.height rx="8" /> }
    };
    let chosen = move || match selected.get()? {
        Spot::Card(card) => Some(ring(card, "selected").into_any()),
        wire => Some(view! { <g class="chosen">{copy(wire)}</g> }.into_any()),
    };
    let found =
        move || matches(&diagram.read_value(), &find.read()).into_iter().map(|card| ring(card, "found")).collect_view();
    view! {
        <svg class="picture rings" aria-hidden="true" inert width=size.width height=size.height>
            <g class="lit">{lit}</g>
        </svg>
        <svg class="picture rings under" aria-hidden="true" inert width=size.width height=size.height>
            {found}
            {chosen}
        </svg>
    }
}

/// The wires and then the cards on any path through a spot.
fn lit_by(diagram: &Diagram, spot: Spot) -> Vec<Spot> {
    let own_ends =
        |card: usize| (0..diagram.cards[card].rows.len()).map(Some).chain([None]).map(move |row| End { card, row });
    let (mut cards, mut wires) = (BTreeSet::from_iter(spot.card()), BTreeSet::new());
    for side in Side::BOTH {
        let mut leaving: HashMap<End, Vec<(usize, End)>> = HashMap::new();
        for (place, wire) in diagram.wires.iter().enumerate() {
            let (near, far) = side.ends(wire.source, wire.target);
            leaving.entry(near).or_default().push((place, far));
        }
        let mut waiting: Vec<End> = match spot {
            Spot::Wire(wire) => {
                wires.insert(wire);
                vec![side.far_end(diagram.wires[wire].source, diagram.wires[wire].target)]
            }
            Spot::Row(card, row) if diagram.is_trace => vec![End { card, row: Some(row) }],
            _ => spot.card().into_iter().flat_map(own_ends).collect(),
        };
        let mut seen: HashSet<End> = waiting.iter().copied().collect();
        while let Some(near) = waiting.pop() {
            cards.insert(near.card);
            // What chooses a dataset's rows bears on each of its columns.
            let whole = (side == Side::Upstream).then_some(End { row: None, ..near });
            let onward = leaving.get(&near).into_iter().flatten().map(|&(wire, far)| {
                wires.insert(wire);
                far
            });
            waiting.extend(onward.chain(whole).filter(|&far| seen.insert(far)));
        }
    }
    wires.into_iter().map(Spot::Wire).chain(cards.into_iter().map(Spot::Card)).collect()
}
