//! Panning and zooming. The view is a point of the drawing at the middle of the frame, and a scale.

use catchment_graph::layout::{Point, Size};
use icondata_lu::{LuMaximize, LuMinus, LuPlus};
use leptos::{
    ev::{PointerEvent, WheelEvent},
    html,
    prelude::*,
};

use crate::ui::Icon;

const SCALES: (f64, f64) = (0.05, 2.5);
/// A drawing that would have to be smaller than this to fit opens on its root instead.
const READABLE_SCALE: f64 = 0.55;
const ZOOM_STEP: f64 = 1.25;
const MARGIN: f64 = 32.0;
/// A pointer that moves farther than this is dragging, not clicking.
const CLICK_SLACK: f64 = 4.0;

#[derive(Clone, Copy)]
pub struct Viewport {
    pub frame: NodeRef<html::Div>,
    centre: RwSignal<Point>,
    scale: RwSignal<f64>,
    extent: StoredValue<Size>,
    /// Where each finger or the mouse was last.
    pointers: StoredValue<Vec<(i32, Point)>>,
    dragged: StoredValue<f64>,
}

impl Viewport {
    pub fn new() -> Self {
        Self {
            frame: NodeRef::new(),
            centre: RwSignal::default(),
            scale: RwSignal::new(1.0),
            extent: StoredValue::default(),
            pointers: StoredValue::default(),
            dragged: StoredValue::default(),
        }
    }

    pub fn controls(self) -> impl IntoView {
        let zoom = move |factor| self.zoom(factor, Point::default());
        view! {
            <button class="button-quiet" aria-label="Zoom out" on:click=move |_| zoom(1.0 / ZOOM_STEP)>
                <Icon glyph=LuMinus />
            </button>
            <span class="w-10 text-center text-xs text-muted tabular-nums">
                {move || format!("{:.0}%", self.scale.get() * 100.0)}
            </span>
            <button class="button-quiet" aria-label="Zoom in" on:click=move |_| zoom(ZOOM_STEP)>
                <Icon glyph=LuPlus />
            </button>
            <button class="button" on:click=move |_| self.fit()>
                <Icon glyph=LuMaximize class="size-3.5" />
                "Fit"
            </button>
        }
    }

    /// For an element at the middle of the frame.
    pub fn transform(self) -> String {
        let Point { x, y } = self.centre.get();
        format!("scale({}) translate({}px, {}px)", self.scale.get(), -x, -y)
    }

    pub fn set_extent(self, extent: Size) {
        self.extent.set_value(extent);
    }

    pub fn look_at(self, point: Point) {
        self.centre.set(point);
    }

    /// The first view of a drawing: all of it if that can be read, and otherwise its root.
    pub fn open(self, root: Point) {
        if self.fitting_scale() >= READABLE_SCALE {
            self.fit();
        } else {
            self.scale.set(0.8);
            self.look_at(root);
        }
    }

    /// Follows a point that has moved in the drawing, so that it stays where it was on screen.
    pub fn follow(self, from: Point, to: Point) {
        self.centre.update(|centre| *centre = Point { x: centre.x + to.x - from.x, y: centre.y + to.y - from.y });
    }

    /// Brings a point into view, if it is near the edge or beyond.
    pub fn reveal(self, point: Point) {
        let (centre, scale, frame) = (self.centre.get_untracked(), self.scale.get_untracked(), self.frame_size());
        let is_far = |distance: f64, room: f64| distance.abs() * scale > room * 0.4;
        if is_far(point.x - centre.x, frame.width) || is_far(point.y - centre.y, frame.height) {
            self.look_at(point);
        }
    }

    pub fn fit(self) {
        let extent = self.extent.get_value();
        self.scale.set(self.fitting_scale().clamp(SCALES.0, 1.0));
        self.look_at(Point { x: extent.width / 2.0, y: extent.height / 2.0 });
    }

    /// Whether the last press moved the drawing, so that its click means nothing.
    pub fn was_dragged(self) -> bool {
        self.dragged.get_value() > CLICK_SLACK
    }

    pub fn press(self, event: PointerEvent) {
        if event.is_primary() {
            self.pointers.write_value().clear();
            self.dragged.set_value(0.0);
        }
        self.pointers.write_value().push((event.pointer_id(), self.offset_from_middle(&event)));
    }

    pub fn release(self, event: PointerEvent) {
        self.pointers.write_value().retain(|(id, _)| *id != event.pointer_id());
    }

    /// One pointer pans; two pinch.
    pub fn drag(self, event: PointerEvent) {
        let mut pointers = self.pointers.write_value();
        let Some(moved) =
            pointers.iter().position(|(id, _)| *id == event.pointer_id()).filter(|_| event.buttons() != 0)
        else {
            return;
        };
        let now = self.offset_from_middle(&event);
        let before = std::mem::replace(&mut pointers[moved].1, now);
        *self.dragged.write_value() += distance(before, now);
        if let [first, second] = pointers[..] {
            let still = if moved == 0 { second.1 } else { first.1 };
            self.zoom(distance(now, still) / distance(before, still).max(1.0), still);
        } else {
            let scale = self.scale.get_untracked();
            self.follow(
                Point { x: now.x / scale, y: now.y / scale },
                Point { x: before.x / scale, y: before.y / scale },
            );
        }
        if let Some(frame) = self.frame.get_untracked().filter(|_| self.was_dragged()) {
            let _ = frame.set_pointer_capture(event.pointer_id());
        }
    }

    pub fn wheel(self, event: WheelEvent) {
        event.prevent_default();
        // A trackpad's pinch arrives as a slow wheel with Ctrl held.
        let pixels = event.delta_y() * if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 30.0 };
        self.zoom((-pixels * if event.ctrl_key() { 0.01 } else { 0.0015 }).exp(), self.offset_from_middle(&event));
    }

    /// Keeps what is at `pivot`, an offset from the middle of the frame, where it is.
    fn zoom(self, factor: f64, pivot: Point) {
        let before = self.scale.get_untracked();
        let after = (before * factor).clamp(SCALES.0, SCALES.1);
        self.scale.set(after);
        self.follow(
            Point { x: pivot.x / after, y: pivot.y / after },
            Point { x: pivot.x / before, y: pivot.y / before },
        );
    }

    fn fitting_scale(self) -> f64 {
        let (frame, extent) = (self.frame_size(), self.extent.get_value());
        ((frame.width - 2.0 * MARGIN) / extent.width).min((frame.height - 2.0 * MARGIN) / extent.height)
    }

    fn frame_size(self) -> Size {
        let size = |frame: web_sys::HtmlDivElement| Size {
            width: frame.client_width().into(),
            height: frame.client_height().into(),
        };
        self.frame.get_untracked().map(size).unwrap_or_default()
    }

    fn offset_from_middle(self, event: &web_sys::MouseEvent) -> Point {
        let Some(frame) = self.frame.get_untracked().map(|frame| frame.get_bounding_client_rect()) else {
            return Point::default();
        };
        Point {
            x: f64::from(event.client_x()) - frame.x() - frame.width() / 2.0,
            y: f64::from(event.client_y()) - frame.y() - frame.height() / 2.0,
        }
    }
}

fn distance(a: Point, b: Point) -> f64 {
    (a.x - b.x).hypot(a.y - b.y)
}
