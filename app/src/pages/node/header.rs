use catchment_model::{
    labels::LabelKind,
    naming::Reference,
    record::{LastWrite, Summary},
};
use icondata_lu::{LuClock, LuUsers};
use leptos::prelude::*;

use crate::{
    curation::LabelBadge,
    ui::{Banner, CopyButton, Icon, NodeName, Tabs, Time, TroubleBadge, capitalised, kind_glyph},
    urls::{self, Here},
};

#[component]
pub fn Header(summary: Summary, tab: Memo<String>) -> impl IntoView {
    let Summary { link, connection, owners, tags, last_written, troubles, query_availability, .. } = summary;
    let folder = link.reference.parse::<Reference>().map_or_default(|reference| reference.name_and_place().1);
    let mut trail =
        vec![("Catalog".to_owned(), "/catalog".to_owned()), (connection.to_string(), urls::catalog(&connection, ""))];
    trail.extend(
        (!folder.is_empty()).then(|| (folder.trim_start_matches('/').to_owned(), urls::catalog(&connection, &folder))),
    );
    let tabs = [("", "Overview"), ("lineage", "Lineage"), ("impact", "Impact")].into_iter();
    let tabs = tabs.chain(query_availability.available.then_some(("rows", "Rows")));
    let as_of = Here::new().get("as_of");
    let address = |tab| urls::with("/node", &[("ref", &link.reference), ("tab", tab), ("as_of", &as_of)]);
    let tabs: Vec<_> = tabs.map(|(tab, label)| (tab, label, address(tab))).collect();
    let written = last_written.map(|LastWrite { at, by }| {
        view! {
            <span class="flex min-w-0 items-center gap-1.5">
                <Icon glyph=LuClock class="size-3.5" />
                <span class="shrink-0">"Written "<Time at />{by.is_some().then_some(" by")}</span>
                {by.map(|link| view! { <NodeName link bare=true /> })}
            </span>
        }
    });
    let title = link.name.to_string();
    view! {
    <Banner title trail>
    <div class="mt-2 flex flex-wrap items-center gap-2">
                    <span class="rounded-md bg-accent/8 p-1.5 text-accent">
                        <Icon glyph=kind_glyph(link.kind) class="size-5" />
                    </span>
                    <h1 class="min-w-0 font-mono text-xl font-semibold tracking-tight wrap-anywhere">
                        {link.name.to_string()}
                    </h1>
                    <CopyButton what="reference" text=link.reference.to_string() />
                    {troubles.into_iter().map(|trouble| view! { <TroubleBadge trouble /> }).collect_view()}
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
                <Tabs current=tab tabs />
    </Banner>
        }
}
