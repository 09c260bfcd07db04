//! The whole diagram in small, with the part that is in view. A press or a drag moves the view there.

use std::sync::Arc;

use catchment_model::diagram::Diagram;
use leptos::{ev::PointerEvent, prelude::*};

use super::viewport::{Offset, Viewport};

const WIDTH: f64 = 168.0;
const HEIGHT: f64 = 112.0;
const BORDER: f64 = 6.0;

#[component]
pub fn Minimap(diagram: Arc<Diagram>, viewport: Viewport) -> impl IntoView {
    let (width, height) = (f64::from(diagram.size.width), f64::from(diagram.size.height));
    // A tall diagram is squeezed, so that its layers can still be told apart.
    let down = ((HEIGHT - 2.0 * BORDER) / height).min((WIDTH - 2.0 * BORDER) / width);
    let across = ((WIDTH - 2.0 * BORDER) / width).min(if height > 4_000.0 { 1.0 } else { down });
    let (left, top) = ((WIDTH - width * across) / 2.0, (HEIGHT - height * down) / 2.0);
    let boxes = |is_root: bool| -> String {
        let frames = diagram.cards.iter().enumerate().filter(|&(place, _)| diagram.is_root(place) == is_root);
        let outline = |(_, card): (usize, &catchment_model::diagram::Card)| {
            let [x, y, width, height] =
                [card.frame.x, card.frame.y, card.frame.width, card.frame.height].map(f64::from);
            let (width, height) = ((width * across).max(1.0), (height * down).max(if is_root { 3.0 } else { 0.5 }));
            format!("M{:.1} {:.1}h{width:.1}v{height:.1}h-{width:.1}z", left + x * across, top + y * down)
        };
        frames.map(outline).collect()
    };
    let window = move || {
        let (corner, extent) = viewport.in_view();
        let (x, y) = (left + corner.x * across, top + corner.y * down);
        format!(
            "translate:{x:.1}px {y:.1}px;width:{:.1}px;height:{:.1}px",
            extent.x * across,
            (extent.y * down).max(3.0)
        )
    };
    let steer = move |event: PointerEvent| {
        if event.buttons() != 0 {
            let (x, y) = (f64::from(event.offset_x()), f64::from(event.offset_y()));
            viewport.look_at(Offset { x: (x - left) / across, y: (y - top) / down });
        }
    };
    view! {
        <div
            class="minimap card relative hidden cursor-crosshair touch-none overflow-clip *:pointer-events-none sm:block"
            aria-hidden="true"
            on:pointerdown=steer
            on:pointermove=steer
        >
            <svg width=WIDTH height=HEIGHT class="will-change-transform">
                <path class="fill-line-strong" d=boxes(false) />
                <path class="fill-accent" d=boxes(true) />
            </svg>
            <div class="absolute top-0 left-0 rounded-xs border border-accent bg-accent/8" style=window></div>
        </div>
    }
}
