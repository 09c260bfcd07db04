//! Places cards in layers, left to right. This is the only code that knows the layout library.

use graphlay::{BranchStyle, CrossPlacement, Effort, GraphBuilder, LayoutOptions, MergeEdges, PortSides};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

/// A drawing whose top left corner is the origin.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// The top left corner of each card, in the order given.
    pub cards: Vec<Point>,
    /// The corners of each link, from its source's border to its target's, in the order given.
    pub routes: Vec<Vec<Point>>,
    pub size: Size,
}

/// Lays out cards of the given sizes. A link is the places of its source and target among them.
pub fn layered(cards: &[Size], links: &[(usize, usize)]) -> Result<Layout, String> {
    let mut builder = GraphBuilder::new();
    let ids: Vec<_> = cards.iter().map(|card| builder.add_box(graphlay::Size::new(card.width, card.height))).collect();
    for &(source, target) in links {
        builder.connect(ids[source], ids[target]);
    }
    let drawing = graphlay::layout(&builder.build(), &options()).map_err(|error| error.to_string())?;
    let bounds = drawing.bounds;
    let shifted = |x: f64, y: f64| Point { x: x - bounds.min.x, y: y - bounds.min.y };
    let corner = |card: &graphlay::Placement| {
        shifted(card.center.x - card.size.width / 2.0, card.center.y - card.size.height / 2.0)
    };
    Ok(Layout {
        cards: drawing.nodes.iter().map(corner).collect(),
        routes: drawing.edges.iter().map(|route| route.points.iter().map(|at| shifted(at.x, at.y)).collect()).collect(),
        size: Size { width: bounds.max.x - bounds.min.x, height: bounds.max.y - bounds.min.y },
    })
}

fn options() -> LayoutOptions {
    let mut options = LayoutOptions::layered_default();
    options.direction = graphlay::Direction::LeftRight;
    options.effort = Effort::Fast;
    options.spacing.layer_gap = 64.0;
    options.spacing.node_gap = 16.0;
    options.spacing.dummy_gap = 12.0;
    options.routing.port_sides = PortSides::FacingOnly;
    // Edges into one card share a trunk, which reads as "made from these".
    options.routing.merge_edges = MergeEdges::Joins;
    options.routing.lane_gap = 3.0;
    // These two repairs take seconds on a card with a few hundred edges, and all the rest takes milliseconds.
    options.tuning.routing.port_relax_rounds = 0;
    options.tuning.routing.overlap_repair_rounds = 0;
    options.coords.placement = CrossPlacement::BrandesKoepf;
    options.coords.branch_style = BranchStyle::Free;
    options.coords.branch_bands = false;
    options
}
