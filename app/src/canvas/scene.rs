//! A drawing as cards and the links between them, and where they all go.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use catchment_graph::layout::{self, Layout, Point, Size};
use catchment_model::{
    NodeLink,
    lineage::{Edge, Side},
    record::{Card, Drawing},
};

pub const COLUMN_HEIGHT: f64 = 22.0;
/// A longer list of columns scrolls within its card.
pub const COLUMNS_IN_VIEW: usize = 12;
const COMPACT_HEIGHT: f64 = 36.0;
const FULL: Size = Size { width: 256.0, height: 112.0 };
const LETTER_WIDTH: f64 = 7.8;
pub const LONGEST_NAME: usize = 26;

pub struct Scene {
    /// The root, if there is one, is first.
    pub nodes: Vec<SceneNode>,
    pub links: Vec<Link>,
    pub left_out: u32,
    pub is_rooted: bool,
}

pub struct SceneNode {
    pub link: NodeLink,
    pub card: Card,
    /// None for the root.
    pub side: Option<Side>,
}

/// Every writer's edge between two cards.
pub struct Link {
    pub source: usize,
    pub target: usize,
    pub edges: Vec<Edge>,
}

/// Where a scene's cards and links are.
#[derive(Clone, Default, PartialEq)]
pub struct Placed {
    pub sizes: Vec<Size>,
    pub layout: Layout,
}

impl Scene {
    pub fn new(drawing: Drawing, is_rooted: bool) -> Self {
        let walk = drawing.walk;
        let places: HashMap<_, _> =
            walk.nodes.iter().enumerate().map(|(place, node)| (node.link.reference.clone(), place)).collect();
        let cards = walk.nodes.into_iter().zip(drawing.cards);
        let mut nodes: Vec<SceneNode> =
            cards.map(|(node, card)| SceneNode { link: node.link, card, side: None }).collect();
        let mut links: BTreeMap<(usize, usize), Vec<Edge>> = BTreeMap::new();
        for edge in walk.edges {
            let (source, target) = (places[&edge.source], places[&edge.target]);
            let far = edge.direction.far_end(source, target);
            if far != 0 || !is_rooted {
                nodes[far].side.get_or_insert(edge.direction);
            }
            // An edge on a cycle is met from both sides.
            let edges = links.entry((source, target)).or_default();
            if edges.iter().all(|known| known.direction == edge.direction) {
                edges.push(edge);
            }
        }
        // Without a root, what nothing feeds is upstream of the rest.
        for node in nodes.iter_mut().filter(|_| !is_rooted) {
            node.side.get_or_insert(Side::Upstream);
        }
        let links = links.into_iter().map(|((source, target), edges)| Link { source, target, edges }).collect();
        Self { nodes, links, left_out: walk.left_out, is_rooted }
    }

    /// `unfolded` are the cards whose columns are shown.
    pub fn place(&self, is_full: bool, unfolded: &BTreeSet<usize>) -> Result<Placed, String> {
        let longest = self.nodes.iter().map(|node| node.link.name.chars().count()).max().unwrap_or(0);
        let compact = Size {
            width: (longest.clamp(12, LONGEST_NAME) as f64 * LETTER_WIDTH + 48.0).ceil(),
            height: COMPACT_HEIGHT,
        };
        let size = |(place, node): (usize, &SceneNode)| {
            let rows = if unfolded.contains(&place) { node.card.columns.len().min(COLUMNS_IN_VIEW) } else { 0 };
            if is_full { Size { height: FULL.height + rows as f64 * COLUMN_HEIGHT, ..FULL } } else { compact }
        };
        let sizes: Vec<Size> = self.nodes.iter().enumerate().map(size).collect();
        let links: Vec<_> = self.links.iter().map(|link| (link.source, link.target)).collect();
        // On the server, other requests move to another thread meanwhile.
        #[cfg(feature = "ssr")]
        let layout = tokio::task::block_in_place(|| layout::layered(&sizes, &links))?;
        #[cfg(not(feature = "ssr"))]
        let layout = layout::layered(&sizes, &links)?;
        Ok(Placed { layout, sizes })
    }

    pub fn neighbours(&self, node: usize, side: Side) -> impl Iterator<Item = (usize, usize)> {
        let ends = self.links.iter().map(move |link| side.ends(link.source, link.target));
        ends.enumerate().filter(move |(_, (near, _))| *near == node).map(|(link, (_, far))| (link, far))
    }

    /// The cards and links on any path through a card.
    pub fn path_through(&self, node: usize) -> (BTreeSet<usize>, BTreeSet<usize>) {
        let (mut nodes, mut links) = (BTreeSet::new(), BTreeSet::new());
        for side in [Side::Upstream, Side::Downstream] {
            let (mut seen, mut waiting) = (BTreeSet::from([node]), vec![node]);
            while let Some(near) = waiting.pop() {
                for (link, far) in self.neighbours(near, side) {
                    links.insert(link);
                    waiting.extend(seen.insert(far).then_some(far));
                }
            }
            nodes.append(&mut seen);
        }
        (nodes, links)
    }
}

impl Placed {
    /// The middle of a card's title, which stays put as the card grows.
    pub fn anchor(&self, node: usize) -> Point {
        let (corner, size) = (self.layout.cards[node], self.sizes[node]);
        Point { x: corner.x + size.width / 2.0, y: corner.y + COMPACT_HEIGHT / 2.0 }
    }
}

pub fn side_name(side: Option<Side>) -> &'static str {
    match side {
        Some(Side::Upstream) => "upstream",
        Some(Side::Downstream) => "downstream",
        None => "root",
    }
}
