use catchment_graph::layout::Point;
use leptos::prelude::*;

use super::{scene::side_name, stage::Canvas};

const CORNER_RADIUS: f64 = 10.0;
const ARROW: f64 = 7.0;

#[component]
pub fn Links(canvas: Canvas) -> impl IntoView {
    let link = move |place: usize| {
        let side = canvas.scene.read_value().links[place].edges.first().map(|edge| edge.direction);
        let is_lit = move || canvas.lit.read().as_ref().map(|(_, links)| links.contains(&place));
        view! {
            <g
                class="canvas-edge"
                data-side=side_name(side)
                data-lit=move || is_lit() == Some(true)
                data-dimmed=move || is_lit() == Some(false)
            >
                <path
                    d=move || line(&canvas.placed.read().layout.routes[place])
                    fill="none"
                    stroke="currentColor"
                    stroke-width="1.5"
                />
                <path d=move || arrowhead(&canvas.placed.read().layout.routes[place]) fill="currentColor" />
            </g>
        }
    };
    let count = canvas.scene.read_value().links.len();
    view! {
        <svg aria-hidden="true" width="1" height="1" class="absolute max-w-none overflow-visible">
            {(0..count).map(link).collect_view()}
        </svg>
    }
}

/// An SVG path through the points, with its corners rounded.
fn line(points: &[Point]) -> String {
    let [first, .., last] = points else { return String::new() };
    let mut path = format!("M{:.1} {:.1}", first.x, first.y);
    for corner in points.windows(3) {
        let radius = CORNER_RADIUS.min(length(corner[0], corner[1]) / 2.0).min(length(corner[1], corner[2]) / 2.0);
        let (start, end) = (towards(corner[1], corner[0], radius), towards(corner[1], corner[2], radius));
        path +=
            &format!("L{:.1} {:.1}Q{:.1} {:.1} {:.1} {:.1}", start.x, start.y, corner[1].x, corner[1].y, end.x, end.y);
    }
    let end = towards(*last, points[points.len() - 2], ARROW / 2.0);
    path + &format!("L{:.1} {:.1}", end.x, end.y)
}

fn arrowhead(points: &[Point]) -> String {
    let [.., before, tip] = points else { return String::new() };
    let base = towards(*tip, *before, ARROW);
    let (across_x, across_y) = ((base.y - tip.y) / 2.0, (tip.x - base.x) / 2.0);
    format!(
        "M{:.1} {:.1}L{:.1} {:.1}l{:.1} {:.1}z",
        tip.x,
        tip.y,
        base.x + across_x,
        base.y + across_y,
        -2.0 * across_x,
        -2.0 * across_y
    )
}

fn length(from: Point, to: Point) -> f64 {
    (to.x - from.x).hypot(to.y - from.y)
}

fn towards(from: Point, to: Point, distance: f64) -> Point {
    let share = distance / length(from, to).max(f64::EPSILON);
    Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }
}
