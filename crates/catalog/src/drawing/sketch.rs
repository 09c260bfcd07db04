//! Gathers cards and wires, each once however often it is met.

use catchment_graph::NodeId;
use catchment_model::{
    Text,
    diagram::{Card, Diagram, End, Row, Wire, WireClaim},
    lineage::Effect,
    naming::column_key,
};
use foldhash::HashMap;

use super::moments::{Held, Hop};
use crate::reading::Sight;

/// A wire names this many of its writers, the latest.
const CLAIMS_A_WIRE: usize = 20;

#[derive(Default)]
pub struct Sketch {
    pub diagram: Diagram,
    /// For each card, the node that it shows.
    pub nodes: Vec<Option<NodeId>>,
    cards: HashMap<Text, usize>,
    rows: HashMap<(usize, String), usize>,
    wires: HashMap<(End, End), usize>,
    /// For each wire.
    held: Vec<Held>,
}

impl Sketch {
    /// Adds a card unless one has its key, and gives its place.
    pub fn card(&mut self, card: Card, node: Option<NodeId>) -> usize {
        *self.cards.entry(card.key.clone()).or_insert_with(|| {
            self.diagram.cards.push(card);
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    /// A card as a whole, or its row for a column.
    pub fn end(&mut self, card: usize, column: Option<Text>) -> End {
        let rows = &mut self.diagram.cards[card].rows;
        let row = column.map(|name| {
            *self.rows.entry((card, column_key(&name))).or_insert_with(|| {
                rows.push(Row { name, data_type: None });
                rows.len() - 1
            })
        });
        End { card, row }
    }

    pub fn wire(&mut self, (source, target): (End, End), effect: Effect, held: Held) -> &mut Wire {
        let wires = &mut self.diagram.wires;
        let place = *self.wires.entry((source, target)).or_insert_with(|| {
            wires.push(Wire { source, target, effect, edges: 1, ..Wire::default() });
            self.held.push(held);
            wires.len() - 1
        });
        self.held[place] |= held;
        let wire = &mut wires[place];
        (wire.effect, wire.difference) = (wire.effect.min(effect), self.held[place].difference());
        wire
    }

    /// Draws one writer's claim on an edge into `target`.
    pub fn claim(&mut self, sight: &Sight, ends: (End, End), effect: Effect, hop: &Hop, target: NodeId) {
        let wire = self.wire(ends, effect, hop.held);
        let is_current = hop.held.holds_later();
        if is_current || wire.claims.is_empty() {
            wire.is_failing |= is_current && sight.is_failing(&hop.claim);
            wire.is_stale =
                (wire.is_stale || wire.claims.is_empty()) && is_current && sight.is_stale(&hop.claim, target);
        }
        let (how, expression) = hop.claim.column.as_deref().cloned().unzip();
        add_claim(wire, WireClaim { authorship: hop.claim.authorship(), how, expression: expression.flatten() });
    }
}

/// Keeps the latest of the claims that a reader could not tell apart.
pub fn add_claim(wire: &mut Wire, claim: WireClaim) {
    let identity = |claim: &WireClaim| {
        let WireClaim { authorship, how, expression } = claim.clone();
        (authorship.writer_kind, authorship.writer_ref, how, expression)
    };
    let place = wire.claims.partition_point(|known| known.authorship.written_at >= claim.authorship.written_at);
    let new = identity(&claim);
    if wire.claims[..place].iter().all(|known| identity(known) != new) {
        wire.claims.retain(|known| identity(known) != new);
        wire.claims.insert(place, claim);
        wire.claims.truncate(CLAIMS_A_WIRE);
    }
}
