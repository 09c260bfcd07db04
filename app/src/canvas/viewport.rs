//! Panning and zooming. The view is the point of the diagram at the middle of the frame, and a scale.

use std::time::Duration;

use catchment_model::diagram::{Card, Diagram, geometry::TITLE_HEIGHT};
use icondata_lu::{LuMinus, LuPlus};
use leptos::{
    ev::{self, PointerEvent, WheelEvent},
    html,
    prelude::*,
    wasm_bindgen::JsCast,
};

use super::address::Address;
use crate::ui::Icon;

const SCALES: (f64, f64) = (0.01, 2.5);
/// A diagram that would have to be smaller than this to fit opens on its root instead.
const READABLE_SCALE: f64 = 0.55;
const OPENING_SCALE: f64 = 0.8;
const ZOOM_STEP: f64 = 1.25;
const NUDGE: f64 = 80.0;
const MARGIN: f64 = 44.0;
/// A pointer that moves farther than this is dragging, not clicking.
const CLICK_SLACK: f64 = 4.0;
/// The view goes into the address once it has been still this long.
const REST: Duration = Duration::from_millis(250);
/// What the server takes the frame to be.
const USUAL_FRAME: Offset = Offset { x: 1200.0, y: 640.0 };

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Offset {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, PartialEq)]
struct View {
    centre: Offset,
    scale: f64,
}

#[derive(Clone, Copy)]
pub struct Viewport {
    pub frame: NodeRef<html::Div>,
    pub is_moving: RwSignal<bool>,
    address: Address,
    frame_size: RwSignal<Offset>,
    view: RwSignal<View>,
    /// The diagram's size, and the middle of its root.
    extent: StoredValue<(Offset, Option<Offset>)>,
    /// The view as the address last had it from here. Any other came by a link or by Back.
    noted: StoredValue<String>,
    /// Whether the view is the reader's own, and not the one that the diagram opened with.
    is_placed: StoredValue<bool>,
    rest: StoredValue<Option<TimeoutHandle>>,
    /// Where each finger or the mouse was last.
    pointers: StoredValue<Vec<(i32, Offset)>>,
    dragged: StoredValue<f64>,
}

/// The middle of a card's title, which stays put as the card grows.
pub fn anchor(card: &Card) -> Offset {
    Offset {
        x: f64::from(card.frame.x) + f64::from(card.frame.width) / 2.0,
        y: f64::from(card.frame.y + TITLE_HEIGHT / 2),
    }
}

impl Viewport {
    pub fn new(address: Address) -> Self {
        let this = Self {
            frame: NodeRef::new(),
            is_moving: RwSignal::default(),
            address,
            frame_size: RwSignal::new(USUAL_FRAME),
            view: RwSignal::new(View { centre: Offset::default(), scale: 1.0 }),
            extent: StoredValue::default(),
            noted: StoredValue::default(),
            is_placed: StoredValue::default(),
            rest: StoredValue::default(),
            pointers: StoredValue::default(),
            dragged: StoredValue::default(),
        };
        Effect::new(move || {
            this.frame.track();
            this.measure();
            let resizing = window_event_listener(ev::resize, move |_| this.measure());
            on_cleanup(move || resizing.remove());
        });
        this
    }

    pub fn controls(self) -> impl IntoView {
        view! {
            <div class="card flex shrink-0 items-center p-px">
                <button class="button-quiet" aria-label="Zoom out" on:click=move |_| self.zoom_out()><Icon glyph=LuMinus /></button>
                <span class="w-10 text-center text-xs text-muted tabular-nums">{move || format!("{:.0}%", self.view.get().scale * 100.0)}</span>
                <button class="button-quiet" aria-label="Zoom in" on:click=move |_| self.zoom_in()><Icon glyph=LuPlus /></button>
            </div>
        }
    }

    /// For an element at the middle of the frame.
    pub fn transform(self) -> String {
        let View { centre, scale } = self.view.get();
        format!("scale({scale}) translate({}px, {}px)", -centre.x, -centre.y)
    }

    /// From afar, text is left out and lines are bolder.
    pub fn distance(self) -> Option<&'static str> {
        [(0.08, "very"), (0.25, "rather")]
            .into_iter()
            .find(|&(scale, _)| self.view.get().scale < scale)
            .map(|(_, name)| name)
    }

    /// The top left corner and the size of the part of the diagram that is in the frame.
    pub fn in_view(self) -> (Offset, Offset) {
        let (View { centre, scale }, frame) = (self.view.get(), self.frame_size.get());
        let size = Offset { x: frame.x / scale, y: frame.y / scale };
        (Offset { x: centre.x - size.x / 2.0, y: centre.y - size.y / 2.0 }, size)
    }

    pub fn set_extent(self, diagram: &Diagram) {
        let size = Offset { x: diagram.size.width.into(), y: diagram.size.height.into() };
        let root = diagram.cards.first().filter(|_| diagram.is_rooted);
        let middle = |card: &Card| Offset { y: f64::from(card.frame.y + card.frame.height / 2), ..anchor(card) };
        self.extent.set_value((size, root.map(middle)));
    }

    pub fn is_placed(self) -> bool {
        self.is_placed.get_value()
    }

    /// Takes the view from the address, unless it came from here. Says whether it did.
    pub fn adopt_address(self) -> bool {
        let text = self.address.here.get("view");
        let numbers: Vec<f64> =
            text.split('_').filter_map(|part| part.parse().ok()).filter(|n: &f64| n.is_finite()).collect();
        let (&[x, y, scale], true) = (&numbers[..], text != *self.noted.read_value()) else { return false };
        self.view.set(View { centre: Offset { x, y }, scale: scale.clamp(SCALES.0, SCALES.1) });
        self.noted.set_value(text);
        self.is_placed.set_value(true);
        true
    }

    /// The first view of a diagram. The root is as near the middle as it can be without pushing the rest out of sight.
    pub fn open(self) {
        let ((size, root), frame, fitting) =
            (self.extent.get_value(), self.frame_size.get_untracked(), self.fitting_scale());
        let scale = if fitting >= READABLE_SCALE || root.is_none() { fitting } else { OPENING_SCALE };
        let root = root.unwrap_or(Offset { x: size.x / 2.0, y: size.y / 2.0 });
        let towards = |root: f64, size: f64, frame: f64| {
            let slack = ((frame - 2.0 * MARGIN) / scale - size).abs() / 2.0;
            root.clamp(size / 2.0 - slack, size / 2.0 + slack)
        };
        self.view.set(View {
            centre: Offset { x: towards(root.x, size.x, frame.x), y: towards(root.y, size.y, frame.y) },
            scale,
        });
        if std::mem::take(&mut *self.is_placed.write_value()) {
            self.note_at_rest();
        }
    }

    pub fn fit(self) {
        let size = self.extent.get_value().0;
        self.move_to(View { centre: Offset { x: size.x / 2.0, y: size.y / 2.0 }, scale: self.fitting_scale() });
    }

    pub fn look_at(self, centre: Offset) {
        self.move_to(View { centre, ..self.view.get_untracked() });
    }

    /// Looks at a point, from near enough to read it.
    pub fn show(self, centre: Offset) {
        self.move_to(View { centre, scale: self.view.get_untracked().scale.max(OPENING_SCALE) });
    }

    /// Follows a point that has moved in the diagram, so that it stays where it was on screen.
    pub fn follow(self, from: Offset, to: Offset) {
        let centre = self.view.get_untracked().centre;
        if from != to {
            self.look_at(Offset { x: centre.x + to.x - from.x, y: centre.y + to.y - from.y });
        }
    }

    /// Brings a point into view, if it is near the edge or beyond.
    pub fn reveal(self, point: Offset) {
        let (View { centre, scale }, frame) = (self.view.get_untracked(), self.frame_size.get_untracked());
        let is_far = |distance: f64, room: f64| distance.abs() * scale > room * 0.45;
        if is_far(point.x - centre.x, frame.x) || is_far(point.y - centre.y, frame.y) {
            self.look_at(point);
        }
    }

    pub fn nudge(self, x: i32, y: i32) {
        self.pan(Offset { x: f64::from(x) * NUDGE, y: f64::from(y) * NUDGE }, Offset::default());
    }

    pub fn zoom_in(self) {
        self.zoom(ZOOM_STEP, Offset::default());
    }

    pub fn zoom_out(self) {
        self.zoom(1.0 / ZOOM_STEP, Offset::default());
    }

    /// Whether the last press moved the diagram, so that its click means nothing.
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
        let moved = pointers.iter().position(|(id, _)| *id == event.pointer_id());
        let Some(moved) = moved.filter(|_| event.buttons() != 0) else { return };
        let now = self.offset_from_middle(&event);
        let before = std::mem::replace(&mut pointers[moved].1, now);
        *self.dragged.write_value() += distance(before, now);
        if let [first, second] = pointers[..] {
            let still = if moved == 0 { second.1 } else { first.1 };
            self.zoom(distance(now, still) / distance(before, still).max(1.0), still);
        } else {
            self.pan(before, now);
        }
        if let Some(canvas) = event.current_target().filter(|_| self.was_dragged()) {
            let _ = canvas.unchecked_into::<web_sys::Element>().set_pointer_capture(event.pointer_id());
        }
    }

    pub fn wheel(self, event: WheelEvent) {
        event.prevent_default();
        // A trackpad's pinch arrives as a slow wheel with Ctrl held.
        let pixels = event.delta_y() * if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 30.0 };
        self.zoom((-pixels * if event.ctrl_key() { 0.01 } else { 0.0015 }).exp(), self.offset_from_middle(&event));
    }

    /// Carries what is at one offset from the middle of the frame to another.
    fn pan(self, from: Offset, to: Offset) {
        let View { centre, scale } = self.view.get_untracked();
        self.look_at(Offset { x: centre.x + (from.x - to.x) / scale, y: centre.y + (from.y - to.y) / scale });
    }

    /// Keeps what is at `pivot`, an offset from the middle of the frame, where it is.
    fn zoom(self, factor: f64, pivot: Offset) {
        let before = self.view.get_untracked();
        let scale = (before.scale * factor).clamp(SCALES.0, SCALES.1);
        let shift = 1.0 / before.scale - 1.0 / scale;
        self.move_to(View {
            centre: Offset { x: before.centre.x + pivot.x * shift, y: before.centre.y + pivot.y * shift },
            scale,
        });
    }

    fn move_to(self, view: View) {
        self.view.set(view);
        self.is_placed.set_value(true);
        self.note_at_rest();
    }

    fn note_at_rest(self) {
        let note = move || {
            // The page may have been left meanwhile.
            let Some(View { centre, scale }) = self.view.try_get_untracked() else { return };
            let text =
                if self.is_placed() { format!("{:.0}_{:.0}_{scale:.4}", centre.x, centre.y) } else { String::new() };
            self.is_moving.set(false);
            self.noted.set_value(text.clone());
            self.address.here.replace(&[("view", &text)]);
        };
        if !self.is_moving.get_untracked() {
            self.is_moving.set(true);
        }
        let earlier = std::mem::replace(&mut *self.rest.write_value(), set_timeout_with_handle(note, REST).ok());
        earlier.inspect(TimeoutHandle::clear);
    }

    fn measure(self) {
        let Some(frame) = self.frame.get_untracked() else { return };
        self.frame_size.set(Offset { x: frame.client_width().into(), y: frame.client_height().into() });
        if !self.is_placed() {
            self.open();
        }
    }

    fn fitting_scale(self) -> f64 {
        let (frame, size) = (self.frame_size.get_untracked(), self.extent.get_value().0);
        let fitting = |room: f64, size: f64| (room - 2.0 * MARGIN) / size.max(1.0);
        fitting(frame.x, size.x).min(fitting(frame.y, size.y)).clamp(SCALES.0, 1.0)
    }

    fn offset_from_middle(self, event: &web_sys::MouseEvent) -> Offset {
        let Some(frame) = self.frame.get_untracked().map(|frame| frame.get_bounding_client_rect()) else {
            return Offset::default();
        };
        Offset {
            x: f64::from(event.client_x()) - frame.x() - frame.width() / 2.0,
            y: f64::from(event.client_y()) - frame.y() - frame.height() / 2.0,
        }
    }
}

fn distance(a: Offset, b: Offset) -> f64 {
    (a.x - b.x).hypot(a.y - b.y)
}
