use catchment_model::{
    access::Action,
    diagram::Subject,
    labels::{Carrier, Carriers, CarriersQuery, Definition, LabelKind},
};
use leptos::prelude::*;

use super::{definition::DefinitionDialog, tab, title};
use crate::{
    api,
    canvas::Canvas,
    curation::{LabelBadge, label_glyph},
    impact::TagFlow,
    shell::may,
    ui::{Banner, Card, Empty, Markdown, NodeName, Pager, Tabs, grouped, if_loaded, loaded, watch},
    urls::{self, Here},
};

#[component]
pub fn LabelPage() -> impl IntoView {
    let here = Here::new();
    let (chosen, name, offset) = (here.parsed::<LabelKind>("kind"), here.text("name"), here.parsed("offset"));
    let kind = move || chosen.get().unwrap_or_default();
    let carriers = watch(
        move || CarriersQuery { kind: kind(), name: name.get(), offset: offset.get(), limit: None },
        api::list_carriers,
    );
    let (editing, may_curate) = (RwSignal::new(None), may(Action::Curate));
    let show = move |Carriers { label, children, carriers }: Carriers| {
        let (kind, total) = (kind(), label.carriers);
        let Definition { description, parent } = label.definition.clone().unwrap_or_default();
        let related = move |heading: &'static str, names: Vec<String>| {
            let is_shown = !names.is_empty();
            let badges = names.into_iter().map(|name| view! { <LabelBadge kind name /> }).collect_view();
            is_shown.then(|| {
                view! {
                    <div class="flex flex-wrap items-center gap-1">
                        <span class="mr-1 text-muted">{heading}</span>
                        {badges}
                    </div>
                }
            })
        };
        let row = |Carrier { link, column }: Carrier| {
            view! {
                <li class="flex items-center gap-2 px-4 py-1.5">
                    <NodeName link />
                    {column
                        .map(|name| {
                            view! {
                                <span class="shrink-0 text-muted">
                                    "column "<span class="name text-ink">{name}</span>
                                </span>
                            }
                        })}
                </li>
            }
        };
        let label = StoredValue::new(label);
        let edit = move || {
            may_curate.then(|| {
                view! {
                    <button class="button h-7" on:click=move |_| editing.set(Some((kind, label.get_value())))>
                        "Edit"
                    </button>
                }
            })
        };
        view! {
            <div class="flex w-full max-w-6xl flex-col gap-4 p-4 md:p-6">
                <Card title="Meaning" action=edit>
                    <div class="flex flex-col gap-2 px-4 py-3">
                        {if description.is_empty() {
                            view! { <p class="text-muted">"Nobody has defined this yet."</p> }.into_any()
                        } else {
                            view! { <Markdown text=description /> }.into_any()
                        }} {related("Part of", parent.into_iter().collect())} {related("Includes", children)}
                    </div>
                </Card>
                <Card title="Carried by" count=grouped(total)>
                    {(total == 0)
                        .then(|| {
                            view! {
                                <Empty glyph=label_glyph(kind) title="Nothing that you can see carries this">
                                    "A steward can put it on a dataset's page, or on many search results at once."
                                </Empty>
                            }
                        })}
                    <ul class="py-1.5 empty:hidden">{carriers.into_iter().map(row).collect_view()}</ul>
                    <Pager total />
                </Card>
            </div>
        }
    };
    let current = here.text("tab");
    let heading = move |Carriers { label, .. }: Carriers| {
        let (kind, name) = (kind(), label.name);
        let flow = (kind == LabelKind::Tag).then_some(("flow", "Where it flows"));
        let tabs = [("", "Overview"), ("lineage", "Lineage")].into_iter().chain(flow);
        let tabs = tabs.map(|(tab, label)| {
            (tab, label, urls::with("/label", &[("kind", kind.into()), ("name", &name), ("tab", tab)]))
        });
        let tabs = tabs.collect();
        view! {
            <Banner title=name.clone() trail=vec![(title(kind).to_owned(), tab(kind).2)]>
                <h1 class="mb-2 text-xl font-semibold tracking-tight wrap-anywhere">{name}</h1>
                <Tabs current tabs />
            </Banner>
        }
    };
    let content = move || match current.read().as_str() {
        "lineage" => {
            view! { <Canvas subject=Signal::derive(move || Subject::Label { kind: kind(), name: name.get() }) /> }
                .into_any()
        }
        "flow" => view! { <TagFlow tag=name /> }.into_any(),
        _ => loaded(carriers, show),
    };
    view! {
        {if_loaded(carriers, heading)}
        {content}
        <DefinitionDialog editing />
    }
}
