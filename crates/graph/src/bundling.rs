//! Folds cards that share a layer and a group into one card.

use std::collections::BTreeMap;

use catchment_model::{
    Text,
    diagram::{Card, Diagram, End, Shape, Wire},
};
use foldhash::HashMap;

/// Fewer than this are as quickly read one by one.
const FEWEST_MEMBERS: usize = 4;

/// The diagram must be arranged, and must be again afterwards. `groups` are those of each card, and `opened` the keys of
/// the bundles that are to stay apart.
pub fn bundle(diagram: &mut Diagram, groups: &[Vec<String>], opened: &[String]) {
    let mut candidates: BTreeMap<(i32, &String), Vec<usize>> = BTreeMap::new();
    for (place, (card, groups)) in diagram.cards.iter().zip(groups).enumerate() {
        for group in groups.iter().filter(|_| !diagram.is_root(place)) {
            candidates.entry((card.frame.x, group)).or_default().push(place);
        }
    }
    // Each card's place among the cards that stay, which is that of its bundle's first member.
    let mut heirs: Vec<usize> = (0..diagram.cards.len()).collect();
    let mut is_taken = vec![false; heirs.len()];
    for ((_, group), mut members) in candidates {
        members.retain(|&member| !is_taken[member]);
        if members.len() < FEWEST_MEMBERS {
            continue;
        }
        members.iter().for_each(|&member| is_taken[member] = true);
        let bundle = card_for(group, &Vec::from_iter(members.iter().map(|&member| &diagram.cards[member])));
        if opened.iter().any(|key| **key == *bundle.key) {
            members
                .iter()
                .for_each(|&member| diagram.cards[member].parent = Some((bundle.key.clone(), bundle.name.clone())));
        } else {
            members.iter().for_each(|&member| heirs[member] = members[0]);
            diagram.cards[members[0]] = bundle;
        }
    }
    rewire(diagram, &heirs);
}

fn card_for(group: &str, members: &[&Card]) -> Card {
    let first = members.iter().map(|card| &card.key).min().cloned().unwrap_or_default();
    let key = Text::from(format!("bundle:{group}:{first}"));
    let mut card = Card::new(key, group.into(), Shape::Bundle(members.iter().filter_map(|card| card.link()).collect()));
    card.side = members[0].side.filter(|&side| members.iter().all(|card| card.side == Some(side)));
    card.difference = members[0].difference.filter(|&own| members.iter().all(|card| card.difference == Some(own)));
    card.is_muted = members.iter().all(|card| card.is_muted);
    for trouble in members.iter().flat_map(|member| &member.troubles) {
        if card.troubles.iter().all(|known| known.label() != trouble.label()) {
            card.troubles.push(trouble.clone());
        }
    }
    card
}

fn rewire(diagram: &mut Diagram, heirs: &[usize]) {
    let staying: Vec<usize> = (0..heirs.len()).filter(|&card| heirs[card] == card).collect();
    let cards = std::mem::take(&mut diagram.cards).into_iter().enumerate();
    diagram.cards = cards.filter(|&(place, _)| heirs[place] == place).map(|(_, card)| card).collect();
    let moved = |end: End| End { card: staying.partition_point(|&card| card < heirs[end.card]), ..end };
    let mut places: HashMap<(End, End), usize> = HashMap::default();
    for wire in std::mem::take(&mut diagram.wires) {
        let mut wire = Wire { source: moved(wire.source), target: moved(wire.target), ..wire };
        if [wire.source, wire.target].iter().any(|end| matches!(diagram.cards[end.card].shape, Shape::Bundle(_))) {
            wire.claims.clear();
        }
        let place = *places.entry((wire.source, wire.target)).or_insert(diagram.wires.len());
        match diagram.wires.get_mut(place) {
            Some(known) => known.absorb(wire),
            None => diagram.wires.push(wire),
        }
    }
}
