//! Chooses what is drawn around a root: what lies within the depth, less what is folded, plus what is expanded.

use catchment_graph::{NodeId, Traversal};
use catchment_model::{
    Result,
    limits::{CANVAS_CARDS, CANVAS_NODES, HUB_NEIGHBOURS},
    lineage::Side,
};
use foldhash::{HashMap, HashSet};

use super::{
    Drawer,
    moments::{Held, Hop},
};
use crate::reading::{Place, Sight};

pub struct Exploration<'a> {
    drawer: Drawer<'a>,
    /// The root, then the rest, nearest first. Each has the side of the root that it lies on, if either.
    pub drawn: Vec<(Place, Option<Side>)>,
    pub places: HashMap<Place, usize>,
    /// By the place of what is drawn.
    pub faces: HashMap<(usize, Side), Face>,
    pub left_out: usize,
    picked: HashSet<NodeId>,
}

/// One side of something that is drawn.
#[derive(Default)]
pub struct Face {
    pub hops: Vec<Hop>,
    /// Something is drawn because of it.
    pub is_open: bool,
    /// It has more neighbours than are drawn at once.
    pub is_hub: bool,
}

impl<'a> Exploration<'a> {
    /// With `allowed`, no other node is drawn unasked.
    pub async fn around(
        drawer: Drawer<'a>,
        root: Place,
        depth: u32,
        allowed: Option<&HashSet<NodeId>>,
    ) -> Result<Self> {
        let query = drawer.query;
        let is_trace = root.column.is_some();
        let picked = query.picked.iter().filter_map(|reference| drawer.node_named(reference)).collect();
        let mut this = Self {
            drawer,
            drawn: Vec::new(),
            places: HashMap::default(),
            faces: HashMap::default(),
            left_out: 0,
            picked,
        };
        this.draw(root.clone(), None);
        let folded: HashSet<_> = drawer.faces_named(&query.folded).filter(|_| !is_trace).collect();
        let mut traversal = Traversal::new(vec![root], query.direction, depth, CANVAS_NODES);
        while let Some(mut level) = traversal.next_level() {
            level.nodes.retain(|near| !folded.contains(&(near.node, level.side)));
            let nears: Vec<usize> = level.nodes.iter().map(|near| this.places[near]).collect();
            this.load(level.side, &nears).await?;
            drawer.see(|sight| {
                for (&near, place) in nears.iter().zip(&level.nodes) {
                    let chosen = this.open(sight, (near, level.side), allowed, Some(level.side), CANVAS_NODES);
                    traversal.cross(&level, place, chosen.into_iter().map(|far| (far, ())));
                }
            });
        }
        let (cut, drawn) = (traversal.finish().2, this.drawn.len());
        if !is_trace {
            this.expand(drawer.faces_named(&query.expanded).collect()).await?;
            for side in Side::BOTH {
                this.load(side, &Vec::from_iter(0..this.drawn.len())).await?;
            }
        }
        // The reader may have added what the limit left out.
        this.left_out += cut.saturating_sub(this.drawn.len() - drawn);
        Ok(this)
    }

    /// One expansion may draw the card of the next, in whatever order they are listed.
    async fn expand(&mut self, mut waiting: Vec<(NodeId, Side)>) -> Result<()> {
        let drawn_at = |this: &Self, node| this.places.get(&Place::whole(node)).copied();
        while let Some((next, near)) =
            waiting.iter().enumerate().find_map(|(next, &(node, _))| Some((next, drawn_at(self, node)?)))
        {
            let (_, side) = waiting.remove(next);
            self.load(side, &[near]).await?;
            let lies = (near == 0 || self.drawn[near].1 == Some(side)).then_some(side);
            let chosen = self.drawer.see(|sight| self.open(sight, (near, side), None, lies, CANVAS_CARDS));
            self.left_out += chosen.iter().filter(|far| !self.places.contains_key(far)).count();
        }
        Ok(())
    }

    async fn load(&mut self, side: Side, nears: &[usize]) -> Result<()> {
        let nears: Vec<usize> = nears.iter().copied().filter(|&near| !self.faces.contains_key(&(near, side))).collect();
        let places: Vec<Place> = nears.iter().map(|&near| self.drawn[near].0.clone()).collect();
        let hops = self.drawer.hops(Some(self.drawn[0].0.node), side, &places).await?;
        self.faces
            .extend(nears.into_iter().zip(hops).map(|(near, hops)| ((near, side), Face { hops, ..Face::default() })));
        Ok(())
    }

    /// Draws a face's neighbours while there are fewer than `most`, and gives all that it chose.
    fn open(
        &mut self,
        sight: &Sight,
        face: (usize, Side),
        allowed: Option<&HashSet<NodeId>>,
        lies: Option<Side>,
        most: usize,
    ) -> Vec<Place> {
        let (chosen, is_hub) = self.choose(sight, &self.faces[&face].hops, allowed);
        let before = self.drawn.len();
        for far in &chosen {
            if self.drawn.len() < most {
                self.draw(far.clone(), lies);
            }
        }
        let is_whole = chosen.iter().all(|far| self.places.contains_key(far));
        self.faces.entry(face).and_modify(|face| {
            face.is_open |= self.drawn.len() > before;
            face.is_hub = is_hub && is_whole;
        });
        chosen
    }

    /// A hub gives its first by name, and those that were picked. What differs between two moments comes first.
    fn choose(&self, sight: &Sight, hops: &[Hop], allowed: Option<&HashSet<NodeId>>) -> (Vec<Place>, bool) {
        let mut held: HashMap<&Place, Held> = HashMap::default();
        held.reserve(hops.len());
        for hop in hops.iter().filter(|hop| allowed.is_none_or(|allowed| allowed.contains(&hop.far.node))) {
            *held.entry(&hop.far).or_default() |= hop.held;
        }
        let mut ranked = Vec::from_iter(held.into_iter().map(|(far, held)| {
            let (name, column) = (&*sight.node(far.node).link.name, far.column.as_ref().map(|own| &*own.spelling));
            ((!self.picked.contains(&far.node), held.difference().is_none(), far.effect, name, far.node, column), far)
        }));
        let wanted = HUB_NEIGHBOURS + ranked.iter().filter(|(rank, _)| !rank.0).count();
        let is_hub = ranked.len() > wanted;
        if is_hub {
            ranked.select_nth_unstable_by_key(wanted, |(rank, _)| *rank);
            ranked.truncate(wanted);
        }
        // Those that were picked go last, so that picking one moves no other.
        ranked.sort_unstable_by_key(|(rank, _)| (!rank.0, *rank));
        (ranked.into_iter().map(|(_, far)| far.clone()).collect(), is_hub)
    }

    fn draw(&mut self, place: Place, lies: Option<Side>) {
        self.places.entry(place.clone()).or_insert_with(|| {
            self.drawn.push((place, lies));
            self.drawn.len() - 1
        });
    }
}

impl Drawer<'_> {
    /// An address may name what has gone since, or what its next reader cannot see. That is simply not there.
    fn node_named(self, reference: &str) -> Option<NodeId> {
        self.catalog.locate(self.viewer, self.moments.later, reference).ok().map(|(node, _)| node)
    }

    fn faces_named(self, faces: &[(Side, String)]) -> impl Iterator<Item = (NodeId, Side)> {
        faces.iter().take(CANVAS_CARDS).filter_map(move |(side, reference)| Some((self.node_named(reference)?, *side)))
    }
}
