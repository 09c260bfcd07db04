//! A diagram as SVG. Nothing in it is reactive: the stage listens for all of it, and highlights are laid over it.

mod card;
mod wire;

use catchment_model::{diagram::Diagram, lineage::Side};
use leptos::prelude::*;

pub use self::card::shape_glyph;
use crate::ui::Glyph;

pub const PICTURE_ID: &str = "picture";

pub fn picture(diagram: &Diagram) -> impl IntoView + use<> {
    let wires = wire::wires(diagram);
    let cards = card::cards(diagram);
    view! {
        <svg id=PICTURE_ID class="picture" width=diagram.size.width height=diagram.size.height>
            <g aria-hidden="true">{wires}</g>
            {cards}
        </svg>
    }
}

/// An icon of `size` pixels, with its top left corner at a point.
fn glyph(glyph: Glyph, x: i32, y: i32, size: i32) -> impl IntoView {
    let transform = format!("translate({x} {y}) scale({:.3})", f64::from(size) / 24.0);
    view! { <g class="glyph" transform=transform inner_html=glyph.data /> }
}

fn side_class(side: Option<Side>) -> &'static str {
    side.map_or("aside", Into::into)
}

fn classes<'a>(names: impl IntoIterator<Item = Option<&'a str>>) -> String {
    Vec::from_iter(names.into_iter().flatten()).join(" ")
}
