use catchment_model::{
    curation::Notes,
    labels::LabelKind,
    naming::Reference,
    record::{LastWrite, Record},
};
use icondata_lu::{LuClock, LuUsers};
use leptos::prelude::*;

use crate::{
    curation::LabelBadge,
    ui::{Badge, Breadcrumbs, CopyButton, Icon, NodeName, Tabs, Time, Tone, capitalised, kind_glyph},
    urls,
};

#[component]
pub fn Header(record: Record, tab: Memo<String>) -> impl IntoView {
    let Record { link, connection, notes: Notes { owners, tags, deprecation, .. }, last_written, retired, .. } = record;
    let folder = link.reference.parse::<Reference>().map(|reference| reference.name_and_place().1).unwrap_or_default();
    let mut trail =
        vec![("Catalog".to_owned(), "/catalog".to_owned()), (connection.to_string(), urls::catalog(&connection, ""))];
    trail.extend(
        (!folder.is_empty()).then(|| (folder.trim_start_matches('/').to_owned(), urls::catalog(&connection, &folder))),
    );
    let tabs = [("", "Overview"), ("lineage", "Lineage")]
        .map(|(tab, label)| (tab, label, urls::node_tab(&link.reference, tab)));
    let written = last_written.map(|LastWrite { at, by }| {
        view! {
            <span class="flex min-w-0 items-center gap-1.5">
                <Icon glyph=LuClock class="size-3.5" />
                <span class="shrink-0">"Written "<Time at />{by.is_some().then_some(" by")}</span>
                {by.map(|link| view! { <NodeName link bare=true /> })}
            </span>
        }
    });
    let fate = retired
        .map(|retired| if retired.renamed_to.is_some() { "Renamed" } else { "Dropped" })
        .or(deprecation.map(|_| "Deprecated"));
    view! {
        <div class="border-b bg-surface px-4 pt-4 md:px-6">
            <Breadcrumbs trail />
            <div class="mt-2 flex items-center gap-2">
                <span class="rounded-md bg-accent/8 p-1.5 text-accent">
                    <Icon glyph=kind_glyph(link.kind) class="size-5" />
                </span>
                <h1 class="min-w-0 font-mono text-xl font-semibold tracking-tight wrap-anywhere">
                    {link.name.to_string()}
                </h1>
                <CopyButton what="reference" text=link.reference.to_string() />
                {fate.map(|fate| view! { <Badge tone=Tone::Warn>{fate}</Badge> })}
            </div>
            <div class="mt-2 mb-2 flex flex-wrap items-center gap-x-4 gap-y-1 text-muted">
                <span>{capitalised(&link.kind.label())}</span>
                {(!owners.is_empty())
                    .then(|| {
                        view! {
                            <span class="flex items-center gap-1.5">
                                <Icon glyph=LuUsers class="size-3.5" />
                                {owners.join(", ")}
                            </span>
                        }
                    })}
                {written}
                <span class="flex min-w-0 flex-wrap gap-1">
                    {tags.into_iter().map(|name| view! { <LabelBadge kind=LabelKind::Tag name /> }).collect_view()}
                </span>
            </div>
            <Tabs current=tab tabs=tabs.into() />
        </div>
    }
}
