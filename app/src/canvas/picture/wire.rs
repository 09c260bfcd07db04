use std::{collections::HashSet, fmt::Write};

use catchment_model::{
    diagram::{Diagram, Difference, Wire, geometry::CAPTION_LETTERS},
    lineage::Effect,
};
use icondata_lu::{LuCircleHelp, LuClock, LuMinus, LuPlus, LuX};
use leptos::prelude::*;

use super::{classes, glyph, side_class};
use crate::{
    canvas::pointing::Spot,
    ui::{grouped, shortened},
};

const ARROW: i32 = 7;

pub fn wires(diagram: &Diagram) -> Vec<AnyView> {
    // The wires into one column mostly share their expression, and it is written once.
    let mut captioned = HashSet::new();
    let wires = diagram.wires.iter().enumerate();
    wires
        .filter_map(|(place, own)| wire(diagram, place, own, own.caption().filter(|_| captioned.insert(own.target))))
        .collect()
}

fn wire(diagram: &Diagram, place: usize, wire: &Wire, caption: Option<&str>) -> Option<AnyView> {
    let [.., before, tip] = wire.route[..] else { return None };
    let class = classes([
        Some("canvas-wire"),
        Some(side_class(diagram.side_of(wire))),
        Some(wire.effect.into()),
        wire.difference.map(Into::into),
        wire.is_failing.then_some("failing"),
        wire.is_stale.then_some("stale"),
        (wire.edges == 0).then_some("vague"),
    ]);
    let back = if before.x > tip.x { ARROW } else { -ARROW };
    let (line, head) = (line(wire), format!("M{} {}l{back} -3.5v7z", tip.x, tip.y));
    let caption = caption.map(|text| {
        let (words, anchor) = (Vec::from_iter(text.split_whitespace()).join(" "), if back < 0 { "end" } else { "start" });
        view! { <text class="caption" x=tip.x + 2 * back y=tip.y - 6 text-anchor=anchor>{shortened(&words, CAPTION_LETTERS)}</text> }
    });
    // An edge that stands for many is heavier.
    let weight = (wire.edges > 1).then(|| format!("{:.1}", 1.5 + f64::from(wire.edges).log10()));
    Some(
        view! {
            <g id=Spot::Wire(place).to_string() class=class stroke-width=weight>
                <path class="reach" d=line.clone() />
                <path class="line" d=line />
                <path class="head" d=head />
                {caption}
                {mark(wire)}
            </g>
        }
        .into_any(),
    )
}

/// Leaves and meets each point of the route level.
fn line(wire: &Wire) -> String {
    let mut path = String::new();
    let _ = write!(path, "M{} {}", wire.route[0].x, wire.route[0].y);
    for pair in wire.route.windows(2) {
        let (from, to, middle) = (pair[0], pair[1], (pair[0].x + pair[1].x) / 2);
        let _ = match (from.x == to.x, from.y == to.y) {
            (_, true) => write!(path, "H{}", to.x),
            // The turn of a loop.
            (true, _) => write!(path, "C{0} {1} {0} {2} {3} {2}", to.x + 24, from.y, to.y, to.x),
            _ => write!(path, "C{middle} {} {middle} {1} {2} {1}", from.y, to.y, to.x),
        };
    }
    path
}

/// What its colour says, said again by a sign halfway across the first gap.
fn mark(wire: &Wire) -> Option<AnyView> {
    let gap = wire.route.windows(2).find(|pair| pair[0].y != pair[1].y).unwrap_or(&wire.route[..2]);
    let (x, y) = ((gap[0].x + gap[1].x) / 2, (gap[0].y + gap[1].y) / 2);
    let sign = match wire.difference {
        Some(Difference::Added) => Some(("good", LuPlus)),
        Some(Difference::Removed) => Some(("bad", LuMinus)),
        None if wire.is_failing => Some(("bad", LuX)),
        None if wire.effect == Effect::Possible => Some(("warn", LuCircleHelp)),
        None => wire.is_stale.then_some(("quiet", LuClock)),
    };
    let count = (wire.edges > 1).then(|| grouped(wire.edges.into()));
    if sign.is_none() && count.is_none() {
        return None;
    }
    let indent = if sign.is_some() { 16 } else { 5 };
    let width = count.as_ref().map_or(16, |count| indent + 5 + 6 * count.len() as i32);
    Some(
        view! {
            <g class=format!("mark {}", sign.map_or("quiet", |sign| sign.0)) transform=format!("translate({} {})", x - width / 2, y - 8)>
                <rect width=width height="16" rx="8" />
                {sign.map(|(_, icon)| glyph(icon, 3, 3, 10))}
                {count.map(|count| view! { <text x=indent y="11.5">{count}</text> })}
            </g>
        }
        .into_any(),
    )
}
