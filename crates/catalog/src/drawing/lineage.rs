//! The lineage of one node, or the trace of one column.

use catchment_graph::NodeId;
use catchment_model::{
    Error, Result,
    diagram::{Card, Difference, End, Filter, Handle},
    limits::WALK_NODES,
    lineage::{Effect, Side},
    naming::Reference,
};
use foldhash::{HashMap, HashSet};

use super::{
    Drawer,
    exploring::{Exploration, Face},
    moments::Held,
    sketch::Sketch,
};
use crate::reading::{Extent, Place, Sieve, Sight};

impl Drawer<'_> {
    pub(super) async fn sketch_lineage(self, reference: &str, column: Option<&String>) -> Result<Sketch> {
        // A column is followed to the end.
        let depth = Extent::new(self.query.direction, column.map_or(self.query.depth, |_| Some(u64::MAX)), 1)?.depth;
        let Some(root) = self.root(reference, column).await? else { return Ok(Sketch::default()) };
        let is_filtered = self.query.filter != Filter::default() && root.column.is_none();
        let sieve = self.catalog.sieve(if is_filtered { self.query.filter.clone() } else { Filter::default() }).await?;
        let allowed = if is_filtered { Some(self.on_the_way(&root, depth, &sieve).await?) } else { None };
        let exploration = Exploration::around(self, root, depth, allowed.as_ref()).await?;
        Ok(self.see(|sight| sketch(sight, &exploration, &sieve)))
    }

    /// None if it is there now, but was not yet at the moment that is asked about.
    async fn root(self, reference: &str, column: Option<&String>) -> Result<Option<Place>> {
        let (node, _) = self.catalog.locate(self.viewer, None, reference)?;
        let Some(node) = self.see(|sight| sight.visible(node)) else { return Ok(None) };
        let Some(column) = column else { return Ok(Some(Place::whole(node))) };
        let reference =
            Reference::column_of(reference, column).ok_or_else(|| Error::NotFound(format!("column {column:?}")))?;
        for as_of in self.moments.each() {
            match self.catalog.place(self.viewer, as_of, &reference).await {
                Err(Error::NotFound(_)) => {}
                found => return found.map(|place| Some(Place { node, ..place })),
            }
        }
        self.catalog.place(self.viewer, None, &reference).await.map(|_| None)
    }

    /// The nodes that pass the filter, and those on the way to them.
    async fn on_the_way(self, root: &Place, depth: u32, sieve: &Sieve) -> Result<HashSet<NodeId>> {
        let mut allowed = HashSet::default();
        for (as_of, &side) in
            self.moments.each().flat_map(|as_of| self.query.direction.sides().iter().map(move |side| (as_of, side)))
        {
            let course = self.course(as_of, Some(root.node));
            let spread = self.catalog.spread(course, side, vec![root.clone()], depth, WALK_NODES as usize).await?;
            let mut kept = HashSet::default();
            self.see(|sight| {
                for step in (0..spread.steps.len()).filter(|&step| sieve.passes(sight, spread.steps[step].place.node)) {
                    let new = spread.way_back(step).map(|step| step.place.node).take_while(|&node| kept.insert(node));
                    allowed.extend(new.filter_map(|node| sight.visible(node)));
                }
            });
        }
        Ok(allowed)
    }
}

fn sketch(sight: &Sight, exploration: &Exploration, sieve: &Sieve) -> Sketch {
    let mut sketch = Sketch::default();
    let (root, is_trace) = (exploration.drawn[0].0.node, exploration.drawn[0].0.column.is_some());
    (sketch.diagram.is_rooted, sketch.diagram.is_trace) = (true, is_trace);
    sketch.diagram.left_out = exploration.left_out as u32;
    let mut ends = Vec::new();
    for (place, side) in &exploration.drawn {
        let is_muted = place.node != root && !sieve.passes(sight, place.node);
        let card = Card { side: *side, effect: place.effect, is_muted, ..Card::of(&sight.node(place.node).link) };
        let card = sketch.card(card, Some(place.node));
        sketch.diagram.cards[card].effect = sketch.diagram.cards[card].effect.min(place.effect);
        ends.push(sketch.end(card, place.column_name()));
    }
    for (near, (place, _)) in exploration.drawn.iter().enumerate() {
        for (side, face) in
            Side::BOTH.into_iter().filter_map(|side| Some((side, exploration.faces.get(&(near, side))?)))
        {
            let mut undrawn = HashSet::default();
            for hop in &face.hops {
                match exploration.places.get(&hop.far) {
                    // A job at the root stands between its inputs and its outputs.
                    Some(&far) if near != 0 && far != 0 && sight.job_of(&hop.claim) == Some(root) => {}
                    Some(&far) => {
                        let target = side.ends(place.node, hop.far.node).1;
                        let (effect, (from, to)) = (place.effect_of(&hop.claim), side.ends(ends[near], ends[far]));
                        // What chooses a dataset's rows bears on the whole of it.
                        let to = End { row: to.row.filter(|_| effect != Effect::Indirect), ..to };
                        sketch.claim(sight, (from, to), effect, hop, target);
                    }
                    None => drop(undrawn.insert(&hop.far)),
                }
            }
            tell_of_undrawn(&mut sketch, ends[near], side, face, undrawn.len() as u32);
        }
    }
    mark_differences(&mut sketch);
    sketch
}

fn tell_of_undrawn(sketch: &mut Sketch, end: End, side: Side, face: &Face, undrawn: u32) {
    let is_trace = sketch.diagram.is_trace;
    let column = sketch.diagram.column(end).cloned();
    let card = &mut sketch.diagram.cards[end.card];
    if !is_trace {
        *card.handle_mut(side) = match undrawn {
            0 => face.is_open.then_some(Handle::Fold),
            _ if face.is_hub => Some(Handle::Search(undrawn)),
            _ => Some(Handle::Add(undrawn)),
        };
    }
    if face.is_hub && undrawn > 0 {
        let lies = (end.card == 0 || card.side == Some(side)).then_some(side);
        let more = Card { side: lies, ..Card::more(&card.key, column, side, undrawn) };
        let more = sketch.card(more, None);
        sketch.wire(side.ends(end, End { card: more, row: None }), Effect::Direct, Held::ALWAYS).edges = 0;
    }
}

/// A card came or went if all its wires did.
fn mark_differences(sketch: &mut Sketch) {
    let mut marks: HashMap<usize, Option<Difference>> = HashMap::default();
    for wire in sketch.diagram.wires.iter().filter(|wire| wire.edges > 0) {
        for end in [wire.source, wire.target] {
            let mark = marks.entry(end.card).or_insert(wire.difference);
            *mark = mark.filter(|_| *mark == wire.difference);
        }
    }
    for (card, mark) in marks.into_iter().filter(|&(card, _)| card != 0) {
        sketch.diagram.cards[card].difference = mark;
    }
}
