use catchment_model::{NodeLink, naming::Reference};
use leptos::prelude::*;

use super::{Icon, kind_glyph, shortened};
use crate::urls;

const LONGEST_NAME: usize = 48;

/// A node's name as a link, with its path dimmed beside it.
#[component]
pub fn NodeName(link: NodeLink, #[prop(optional)] bare: bool) -> impl IntoView {
    let place = whereabouts(&link.reference);
    let title = format!("{} ({} in {place})", link.name, link.kind.label());
    view! {
        <span class="inline-flex max-w-full min-w-0 items-baseline gap-1.5">
            <Icon glyph=kind_glyph(link.kind) class="size-3.5 translate-y-0.5 text-muted" />
            <a
                href=urls::page_of(&link.reference)
                title=title
                class="name max-w-[calc(100%-1.25rem)] shrink-0 truncate text-ink hover:text-accent hover:underline"
            >
                {shortened(&link.name, LONGEST_NAME)}
            </a>
            {(!bare).then(|| view! { <span class="truncate text-xs text-muted">{place}</span> })}
        </span>
    }
}

/// The connection and schema in a reference.
pub fn whereabouts(reference: &str) -> String {
    reference.parse::<Reference>().map(|reference| reference.whereabouts()).unwrap_or_default()
}
