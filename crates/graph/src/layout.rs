//! Places cards in layers, left to right. This is the only code that knows the layout library.
//!
//! The library chooses each card's layer and height, and where a long link passes each layer. The links are drawn
//! afresh through those points, because its own routes cannot meet a given row without slow repairs.

use std::collections::{BTreeMap, BTreeSet};

use catchment_model::{
    diagram::geometry::{Point, Rect, Size},
    limits::CANVAS_WAYPOINTS,
};
use graphlay::{BranchStyle, CrossPlacement, Effort, GraphBuilder, LayoutOptions, PortCentring, PortSides};

/// Between two cards of a layer. It holds a badge.
const CARD_GAP: i32 = 22;
/// A gap is widened to this share of its steepest link, up to three times, so that links do not run together.
const GAP_A_RISE: i32 = 8;
/// Up to this many cards and links, the library's slower and tidier passes are quick too.
const SMALL: usize = 250;

/// Each end is the place of a card, and how far below its top the link meets it.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub source: (usize, i32),
    pub target: (usize, i32),
}

/// A drawing whose top left corner is the origin.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// In the order given. Each is as wide as the widest in its layer.
    pub cards: Vec<Rect>,
    /// The points of each link, from its source's border to its target's, in the order given.
    pub routes: Vec<Vec<Point>>,
    pub size: Size,
}

/// What the library decides.
struct Plan {
    /// Each card's layer and top, unless it has no link to another.
    cards: Vec<Option<(usize, i32)>>,
    /// For each link, every layer that it touches and its height there, from source to target.
    tracks: Vec<Vec<(usize, i32)>>,
    layers: usize,
}

/// `gap` is the least room between layers. None if the links pass through too many layers.
pub fn layered(sizes: &[Size], links: &[Link], gap: i32) -> Option<Layout> {
    let plan = plan(sizes, links)?;
    let columns = columns(&plan, sizes, gap);
    let frame = |(placed, size): (&Option<(usize, i32)>, &Size)| {
        placed.map(|(layer, y)| Rect { x: columns[layer].0, y, width: columns[layer].1, height: size.height })
    };
    let mut layout = Layout::default();
    let placed: Vec<Option<Rect>> = plan.cards.iter().zip(sizes).map(frame).collect();
    let lowest_track = plan.tracks.iter().flatten().map(|&(_, y)| y);
    let bottom = placed.iter().flatten().map(|card| card.y + card.height).chain(lowest_track).max();
    layout.cards = with_the_lone(placed, sizes, bottom.map_or(0, |bottom| bottom + 2 * CARD_GAP), gap);
    layout.routes =
        links.iter().zip(&plan.tracks).map(|(link, track)| route(link, track, &layout.cards, &columns)).collect();
    let corners = layout.cards.iter().map(|card| (card.x + card.width, card.y + card.height));
    let (width, height) = corners.fold((0, bottom.unwrap_or(0)), |most, (x, y)| (most.0.max(x), most.1.max(y)));
    layout.size = Size { width, height };
    Some(layout)
}

fn plan(sizes: &[Size], links: &[Link]) -> Option<Plan> {
    let is_loop = |link: &Link| link.source.0 == link.target.0;
    let mut builder = GraphBuilder::new();
    let ids: Vec<_> =
        sizes.iter().map(|size| builder.add_box(graphlay::Size::new(100.0, size.height.into()))).collect();
    for link in links.iter().filter(|link| !is_loop(link)) {
        builder.connect(ids[link.source.0], ids[link.target.0]);
    }
    let drawing = graphlay::layout(&builder.build(), &options(sizes.len() + links.len() <= SMALL)).ok()?;
    let mut middles = vec![0.0; drawing.layer_count as usize];
    let mut cards = Vec::new();
    for card in &drawing.nodes {
        let top = (card.center.y - card.size.height / 2.0).round() as i32;
        card.rank.into_iter().for_each(|layer| middles[layer as usize] = card.center.x);
        cards.push(card.rank.map(|layer| (layer as usize, top)));
    }
    put_twins_in_order(&mut cards, sizes, links);
    let mut routes = drawing.edges.iter();
    let mut track = |link: &Link| {
        let route = &(!is_loop(link)).then(|| routes.next())??.points;
        let ((from, from_top), (to, to_top)) = cards[link.source.0].zip(cards[link.target.0])?;
        let passed = (1..from.abs_diff(to)).map(|step| if from < to { from + step } else { from - step });
        let passes = passed.filter_map(|layer| Some((layer, height_at(route, middles[layer])?)));
        Some(
            [(from, from_top + link.source.1)]
                .into_iter()
                .chain(passes)
                .chain([(to, to_top + link.target.1)])
                .collect(),
        )
    };
    let mut tracks: Vec<Vec<(usize, i32)>> = links.iter().map(|link| track(link).unwrap_or_default()).collect();
    let top = cards.iter().flatten().chain(tracks.iter().flatten()).map(|&(_, y)| y).min().unwrap_or(0);
    cards.iter_mut().flatten().chain(tracks.iter_mut().flatten()).for_each(|(_, y)| *y -= top);
    Some(Plan { cards, tracks, layers: middles.len() })
}

/// Cards that differ only in name can swap places freely, so they take the order in which they were given.
fn put_twins_in_order(cards: &mut [Option<(usize, i32)>], sizes: &[Size], links: &[Link]) {
    let mut neighbours = vec![BTreeSet::new(); cards.len()];
    for Link { source, target } in links {
        neighbours[source.0].insert((true, *target));
        neighbours[target.0].insert((false, *source));
    }
    let mut twins: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (card, own) in neighbours.iter().enumerate() {
        let Some((layer, _)) = cards[card] else { continue };
        // A longer link has a track of its own, which would be left behind.
        if own.iter().all(|&(_, (other, _))| cards[other].is_some_and(|(other, _)| other.abs_diff(layer) == 1)) {
            twins.entry((layer, sizes[card].height, own)).or_default().push(card);
        }
    }
    for twins in twins.into_values() {
        let places: BTreeSet<_> = twins.iter().map(|&card| cards[card]).collect();
        twins.into_iter().zip(places).for_each(|(card, place)| cards[card] = place);
    }
}

/// Where a route of level and upright pieces crosses `x`.
fn height_at(route: &[graphlay::Point], x: f64) -> Option<i32> {
    let piece = route.windows(2).find(|piece| (piece[0].x < x) != (piece[1].x < x))?;
    Some(piece[0].y.round() as i32)
}

/// The left edge and width of each layer.
fn columns(plan: &Plan, sizes: &[Size], gap: i32) -> Vec<(i32, i32)> {
    let (mut widths, mut rises) = (vec![0; plan.layers], vec![0; plan.layers]);
    for ((layer, _), size) in plan.cards.iter().zip(sizes).filter_map(|(placed, size)| Some(((*placed)?, size))) {
        widths[layer] = size.width.max(widths[layer]);
    }
    for step in plan.tracks.iter().flat_map(|track| track.windows(2)) {
        let before = step[0].0.min(step[1].0);
        rises[before] = (step[0].1 - step[1].1).abs().max(rises[before]);
    }
    let mut left = 0;
    let column = |(width, rise): (i32, i32)| {
        let own = left;
        left += width + (rise / GAP_A_RISE).clamp(gap, 3 * gap);
        (own, width)
    };
    widths.into_iter().zip(rises).map(column).collect()
}

/// Puts the cards that have no link to another in a grid from `top` down, about as wide as a screen is for its height.
fn with_the_lone(placed: Vec<Option<Rect>>, sizes: &[Size], mut top: i32, gap: i32) -> Vec<Rect> {
    let lone = || placed.iter().zip(sizes).filter(|(placed, _)| placed.is_none()).map(|(_, size)| size);
    let (width, across) = (lone().map(|size| size.width).max().unwrap_or(0), (lone().count() / 3).isqrt() + 1);
    let (mut count, mut next_top) = (0, top);
    let frame = |(placed, size): (&Option<Rect>, &Size)| {
        placed.unwrap_or_else(|| {
            let column = count % across;
            top = if column == 0 { next_top } else { top };
            (count, next_top) = (count + 1, next_top.max(top + size.height + CARD_GAP));
            Rect { x: column as i32 * (width + gap / 2), y: top, width, height: size.height }
        })
    };
    placed.iter().zip(sizes).map(frame).collect()
}

fn route(link: &Link, track: &[(usize, i32)], cards: &[Rect], columns: &[(i32, i32)]) -> Vec<Point> {
    let [(from, _), .., (to, _)] = *track else {
        // A loop leaves the right side and comes back to it, lower down if its two ends are one.
        let (card, apart) = (cards[link.source.0], if link.source.1 == link.target.1 { 7 } else { 0 });
        return [link.source.1 - apart, link.target.1 + apart]
            .map(|y| Point { x: card.x + card.width, y: card.y + y })
            .into();
    };
    let mut points: Vec<Point> = Vec::new();
    for &(layer, y) in track {
        // A link that closes a cycle runs from right to left.
        let (left, width) = columns[layer];
        let (near, far) = if from < to { (left, left + width) } else { (left + width, left) };
        for x in [(layer != from).then_some(near), (layer != to).then_some(far)].into_iter().flatten() {
            if matches!(points[..], [.., before, last] if before.y == y && last.y == y) {
                points.pop();
            }
            points.push(Point { x, y });
        }
    }
    points
}

fn options(is_small: bool) -> LayoutOptions {
    let mut options = LayoutOptions::layered_default();
    options.limits.max_dummies = Some(CANVAS_WAYPOINTS);
    options.spacing.node_gap = CARD_GAP.into();
    options.spacing.dummy_gap = if is_small { 16.0 } else { 10.0 };
    options.coords.branch_style = BranchStyle::Free;
    options.coords.branch_bands = false;
    options.tuning.coords.main_path_room = 0;
    // Its routes are only read for their heights, so nothing is spent on them.
    options.routing.port_sides = PortSides::FacingOnly;
    options.routing.centre_ports = PortCentring::Off;
    options.routing.bundle_parallel = false;
    options.tuning.routing.step_flatten = 0.0;
    options.tuning.routing.endpoint_snap = 0.0;
    options.tuning.routing.port_relax_rounds = 0;
    options.tuning.routing.overlap_repair_rounds = 0;
    if is_small {
        options.effort = Effort::Fast;
    } else {
        // One start that is sifted well gives fewer crossings than several that are only swept, and sooner.
        let order = &mut options.tuning.order;
        (order.seeds, order.sweeps, order.sweep_stall, order.exhaustive_layer_max) = (1, 16, 4, 4);
        (order.sifting_rounds, order.sifting_max_work, order.sifting_sweep_max_arcs) = (3, 4_000_000, 0);
        (order.chain_lane_rounds, order.balance_rounds, order.kick_rounds) = (0, 0, 0);
        options.tuning.coords.snap_rounds = 2;
        options.coords.placement = CrossPlacement::BrandesKoepf;
        options.tuning.coords.flatten_room = 0;
    }
    options
}
