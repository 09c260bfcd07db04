use catchment_model::{NodeLink, curation::Aspect, naming::Reference, record::Lender};
use icondata_lu::LuCornerDownRight;
use leptos::prelude::*;

use super::{Icon, counted, kind_glyph, shortened};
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

/// Says where borrowed curation comes from.
#[component]
pub fn Borrowed(lender: Lender) -> impl IntoView {
    let Lender { source_dataset, source_name, source_column, hops, aspects, .. } = lender;
    let what = if aspects.contains(&Aspect::Description) { "Borrowed from " } else { "Terms borrowed from " };
    view! {
        <p class="flex items-baseline gap-1 text-xs text-muted">
            <Icon glyph=LuCornerDownRight class="size-3 translate-y-0.5 text-upstream" />
            <span>
                {what}
                <a
                    class="link font-mono"
                    title=whereabouts(&source_dataset)
                    href=urls::with("/node", &[("ref", &source_dataset), ("column", &source_column)])
                >
                    {format!("{source_name}.{source_column}")}
                </a> {format!(", {} upstream", counted(hops, "hop"))}
            </span>
        </p>
    }
}

/// The connection and schema in a reference.
pub fn whereabouts(reference: &str) -> String {
    reference.parse::<Reference>().map_or_default(|reference| reference.whereabouts())
}
