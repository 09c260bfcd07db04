//! The whole estate on one canvas.

use catchment_model::diagram::Subject;
use leptos::prelude::*;

use crate::{canvas::Canvas, ui::Banner};

#[component]
pub fn MapPage() -> impl IntoView {
    view! {
        <Banner title="Lineage map" trail=Vec::new()>
            <h1 class="text-xl font-semibold tracking-tight">"Lineage map"</h1>
            <p class="mt-1 mb-3 text-muted">"How data moves between the systems that you can see. Double-click one to unfold it."</p>
        </Banner>
        <Canvas subject=Subject::Estate />
    }
}
