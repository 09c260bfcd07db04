//! The side panel on whatever is selected.

mod card;
mod hub;
mod node;
mod wire;

use std::sync::Arc;

use catchment_model::{
    diagram::{Diagram, Shape},
    record::{Contents, FetchQuery},
};
use icondata_lu::{LuSpline, LuX};
use leptos::prelude::*;

use super::{Board, picture::shape_glyph, pointing::Spot};
use crate::ui::{Icon, Sql, capitalised, counted, whereabouts};

#[component]
pub fn Panel(board: Board, diagram: Arc<Diagram>, spot: Spot) -> impl IntoView {
    let (glyph, title, subtitle, body) = match spot {
        Spot::Wire(place) => {
            let wire = &diagram.wires[place];
            let title = format!("{} → {}", diagram.name_of(wire.source), diagram.name_of(wire.target));
            (LuSpline, title, wire::subtitle(wire), wire::body(board, &diagram, wire).into_any())
        }
        _ => {
            let place = spot.card().unwrap_or_default();
            let card = &diagram.cards[place];
            let subtitle = match &card.shape {
                Shape::Node(kind) => match whereabouts(&card.key) {
                    place if place.is_empty() => "Only in this SQL".to_owned(),
                    place => format!("{} in {place}", capitalised(&kind.label())),
                },
                Shape::Folder { connection, nodes, .. } => format!("{} in {connection}", counted(*nodes, "node")),
                Shape::Bundle(members) => format!("{}, folded into one card", counted(members.len(), "node")),
                Shape::Step(_) => card.details.as_ref().map_or_default(|details| details.whereabouts.clone()),
                Shape::More { side, .. } => format!("One hop {}", <&str>::from(side)),
            };
            (shape_glyph(&card.shape), card.name.to_string(), subtitle, card::body(board, &diagram, place).into_any())
        }
    };
    view! {
        <aside aria-label="Selection" class="canvas-panel card">
            <div class="flex items-start gap-2 p-4 pb-3">
                <Icon glyph class="mt-0.5 text-accent" />
                <div class="min-w-0 flex-1">
                    <h2 class="font-mono font-semibold wrap-anywhere">{title}</h2>
                    <p class="text-xs text-muted wrap-anywhere">{subtitle}</p>
                </div>
                <button class="button-quiet -mt-1 -mr-1" aria-label="Close" on:click=move |_| board.address.select("")>
                    <Icon glyph=LuX />
                </button>
            </div>
            {body}
        </aside>
    }
}

#[component]
fn Section(#[prop(into)] title: String, children: Children) -> impl IntoView {
    view! {
        <div role="group" aria-label=title.clone() class="flex flex-col gap-2 border-t px-4 py-3">
            <h3 class="text-xs font-medium text-muted">{title.clone()}</h3>
            {children()}
        </div>
    }
}

impl Board {
    /// A question about a node, at the moment that the canvas shows.
    fn about(self, reference: &str) -> FetchQuery {
        let as_of = self.address.asked(|query| query.as_of.map(|as_of| as_of.max(query.compare.unwrap_or(as_of))));
        FetchQuery { reference: reference.to_owned(), depth: None, as_of }
    }
}

fn sql_section(contents: &Contents) -> Option<impl IntoView + use<>> {
    let withheld =
        view! { <p class="text-muted">"It is withheld, because it may name things outside your persona's reach."</p> };
    let shown =
        contents.sql.clone().map(|sql| view! { <div class="-m-4 *:text-xs"><Sql text=sql.text /></div> }.into_any());
    shown
        .or(contents.sql_withheld.then(|| withheld.into_any()))
        .map(|text| view! { <Section title="SQL">{text}</Section> })
}
