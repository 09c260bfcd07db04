use icondata_lu::LuSearchX;
use leptos::prelude::*;
use leptos_meta::Title;

use crate::ui::Empty;

#[component]
pub fn NotFoundPage() -> impl IntoView {
    #[cfg(feature = "ssr")]
    if let Some(response) = use_context::<leptos_axum::ResponseOptions>() {
        response.set_status(axum::http::StatusCode::NOT_FOUND);
    }
    view! {
        <Title text="Not found" />
        <Empty glyph=LuSearchX title="There is no such page">
            "Check the address, or "
            <a class="link" href="/">
                "go home"
            </a>
            "."
        </Empty>
    }
}
