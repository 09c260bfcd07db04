//! What clicks and keys on the picture do.

use std::fmt;

use catchment_model::{
    diagram::{Card, Diagram, End, Handle, Shape, Wire},
    lineage::Side,
};
use leptos::{ev::KeyboardEvent, prelude::*, wasm_bindgen::JsCast};

use super::{Board, viewport::anchor};

/// A part of the picture, by the places of its card and row or of its wire. Written out, it is that element's id.
#[derive(Clone, Copy, PartialEq)]
pub enum Spot {
    Card(usize),
    /// The bar that folds out a card's columns.
    Columns(usize),
    Row(usize, usize),
    /// The last row of a fold-out that has no room for all.
    Beyond(usize),
    Handle(usize, Side),
    Wire(usize),
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Card(card) => write!(f, "card-{card}"),
            Self::Columns(card) => write!(f, "columns-{card}"),
            Self::Row(card, row) => write!(f, "row-{card}-{row}"),
            Self::Beyond(card) => write!(f, "beyond-{card}"),
            Self::Handle(card, side) => write!(f, "handle-{card}-{}", <&str>::from(side)),
            Self::Wire(wire) => write!(f, "wire-{wire}"),
        }
    }
}

impl Spot {
    pub fn under(event: &web_sys::Event) -> Option<Self> {
        let id = event.target()?.dyn_into::<web_sys::Element>().ok()?.closest("[id]").ok()??.id();
        let mut parts = id.split('-');
        let (kind, place) = (parts.next()?, parts.next()?.parse().ok()?);
        match kind {
            "card" => Some(Self::Card(place)),
            "columns" => Some(Self::Columns(place)),
            "row" => Some(Self::Row(place, parts.next()?.parse().ok()?)),
            "beyond" => Some(Self::Beyond(place)),
            "handle" => Some(Self::Handle(place, parts.next()?.parse().ok()?)),
            "wire" => Some(Self::Wire(place)),
            _ => None,
        }
    }

    /// The card or wire that the address calls `key`.
    pub fn called(diagram: &Diagram, key: &str) -> Option<Self> {
        let wire = || diagram.wires.iter().position(|wire| wire_key(diagram, wire) == key).map(Self::Wire);
        diagram.find(key).map(Self::Card).or_else(|| if key.is_empty() { None } else { wire() })
    }

    pub fn card(self) -> Option<usize> {
        match self {
            Self::Card(card)
            | Self::Columns(card)
            | Self::Row(card, _)
            | Self::Beyond(card)
            | Self::Handle(card, _) => Some(card),
            Self::Wire(_) => None,
        }
    }
}

fn wire_key(diagram: &Diagram, wire: &Wire) -> String {
    let end = |end: End| format!("{}{}", diagram.cards[end.card].key, diagram.column(end).map_or("", |name| name));
    format!("{}>{}", end(wire.source), end(wire.target))
}

impl Board {
    pub fn activate(self, diagram: &Diagram, spot: Spot) {
        let address = self.address;
        let card = match spot {
            Spot::Wire(wire) => return address.select(&wire_key(diagram, &diagram.wires[wire])),
            _ => &diagram.cards[spot.card().unwrap_or_default()],
        };
        self.hold(&card.key);
        match spot {
            Spot::Columns(_) => address.toggle("columns", &card.key),
            Spot::Row(_, row) => address.trace(&card.key, &card.rows[row].name),
            Spot::Handle(_, side) => match card.handle(side) {
                Some(Handle::Search(count)) => address.select(&Card::more(&card.key, None, side, count).key),
                Some(handle) => address.use_handle(&card.key, side, handle),
                None => {}
            },
            Spot::Card(_) | Spot::Beyond(_) | Spot::Wire(_) => address.select(&card.key),
        }
    }

    /// Starts from a node, or opens a folder or bundle.
    pub fn enter(self, diagram: &Diagram, card: usize) {
        let card = &diagram.cards[card];
        match card.shape {
            Shape::Node(_) => self.address.rerooted(&card.key).into_iter().for_each(|url| self.address.here.go(&url)),
            Shape::Folder { opens: true, .. } | Shape::Bundle(_) => {
                self.hold(&card.key);
                self.address.toggle("open", &card.key);
            }
            Shape::Folder { .. } | Shape::More { .. } | Shape::Step(_) => {}
        }
    }

    pub fn hold(self, key: &str) {
        self.held.set_value(Some(key.to_owned()));
    }

    pub fn press(self, diagram: &Diagram, key: &KeyboardEvent) {
        if key.ctrl_key() || key.meta_key() || key.alt_key() {
            return;
        }
        let focused = Spot::under(key).and_then(Spot::card);
        let arrow = match key.key().as_str() {
            "ArrowLeft" => Some((-1, 0)),
            "ArrowRight" => Some((1, 0)),
            "ArrowUp" => Some((0, -1)),
            "ArrowDown" => Some((0, 1)),
            _ => None,
        };
        let side = |x: i32| if x < 0 { Side::Upstream } else { Side::Downstream };
        match (key.key().as_str(), focused, arrow) {
            (_, Some(card), Some((x, 0))) if key.shift_key() => self.activate(diagram, Spot::Handle(card, side(x))),
            (_, Some(card), Some((0, _))) if key.shift_key() => self.activate(diagram, Spot::Columns(card)),
            (_, Some(card), Some((x, y))) => {
                let next = if y == 0 { along(diagram, card, side(x)) } else { beside(diagram, card, y) };
                next.into_iter().for_each(|next| self.focus(diagram, next));
            }
            (_, None, Some((x, y))) => self.viewport.nudge(x, y),
            ("Enter", Some(card), _) if key.shift_key() => self.enter(diagram, card),
            ("Enter" | " ", Some(card), _) => self.activate(diagram, Spot::Card(card)),
            ("+" | "=", ..) => self.viewport.zoom_in(),
            ("-", ..) => self.viewport.zoom_out(),
            ("0", ..) => self.viewport.fit(),
            _ => return,
        }
        key.prevent_default();
    }

    pub fn focus(self, diagram: &Diagram, card: usize) {
        self.viewport.reveal(anchor(&diagram.cards[card]));
        focus(card);
    }
}

pub fn focus(card: usize) {
    if let Ok(Some(face)) = document().query_selector(&format!("#{} .face", Spot::Card(card))) {
        let options = web_sys::FocusOptions::new();
        options.set_prevent_scroll(true);
        let _ = face.unchecked_into::<web_sys::SvgElement>().focus_with_options(&options);
    }
}

/// The nearest card that a wire leads to.
fn along(diagram: &Diagram, from: usize, side: Side) -> Option<usize> {
    let ends = diagram.wires.iter().map(|wire| side.ends(wire.source.card, wire.target.card));
    let fars = ends.filter(|&(near, far)| near == from && far != from).map(|(_, far)| far);
    fars.min_by_key(|&far| (diagram.cards[far].frame.y - diagram.cards[from].frame.y).abs())
}

/// The next card up or down the same layer.
fn beside(diagram: &Diagram, from: usize, sign: i32) -> Option<usize> {
    let own = diagram.cards[from].frame;
    let distances = diagram.cards.iter().enumerate().filter(|(_, card)| card.frame.x == own.x);
    distances
        .map(|(place, card)| ((card.frame.y - own.y) * sign, place))
        .filter(|&(distance, _)| distance > 0)
        .min()
        .map(|(_, place)| place)
}
