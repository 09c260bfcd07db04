//! The canvas. The server draws a [`Diagram`] for each address; this shows it, and turns gestures into new addresses.

mod address;
mod export;
mod find;
mod highlight;
mod minimap;
mod notices;
mod panel;
mod picture;
mod pointing;
mod stage;
mod toolbar;
mod viewport;

use std::sync::Arc;

use catchment_model::diagram::{Diagram, Subject};
use leptos::prelude::*;

use self::{address::Address, stage::Stage, toolbar::Toolbar, viewport::Viewport};
pub use self::{address::trace_url, toolbar::AsOfMenu};
use crate::{
    api::{self, Failure},
    ui::{load, loaded},
};

/// What lasts from one diagram to the next.
#[derive(Clone, Copy)]
struct Board {
    address: Address,
    viewport: Viewport,
    /// Set only in the browser.
    shown: RwSignal<Option<Arc<Diagram>>>,
    /// The key of the card that the reader last acted on. It stays where it is on screen.
    held: StoredValue<Option<String>>,
}

#[component]
pub fn Canvas(#[prop(into)] subject: Signal<Subject>) -> impl IntoView {
    let address = Address::new(subject);
    let board =
        Board { address, viewport: Viewport::new(address), shown: RwSignal::default(), held: StoredValue::default() };
    let diagram = load(move || address.query.get(), |query| async { api::draw(query.map_err(Failure)?).await });
    let answered = RwSignal::new(None);
    Effect::new(move || {
        if diagram.read().is_some() {
            answered.set(Some(address.query.get_untracked()));
        }
    });
    let is_busy = move || answered.read().as_ref().is_some_and(|answered| *answered != *address.query.read());
    let stage = stage::Memory::default();
    view! {
        <div class="flex min-h-[30rem] flex-1 flex-col">
            <Toolbar board />
            <div node_ref=board.viewport.frame class="canvas-frame" aria-busy=move || is_busy().to_string()>
                {loaded(diagram, move |diagram| view! { <Stage board memory=stage diagram=Arc::new(diagram) /> })}
            </div>
        </div>
    }
}
