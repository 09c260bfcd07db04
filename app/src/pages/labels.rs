//! The glossary, and the pages of tags, domains, groups and owners.

use catchment_model::{
    access::Action,
    labels::{Carrier, Carriers, CarriersQuery, Definition, DefinitionEdit, Label, LabelKind, Labels, LabelsQuery},
};
use leptos::prelude::*;

use crate::{
    api,
    curation::{LabelBadge, label_glyph},
    shell::may,
    ui::{
        Card, DeleteButton, Dialog, Empty, Field, Markdown, NodeName, Page, Pager, Table, Tabs, Task, TextField,
        grouped, loaded, summary, watch,
    },
    urls::{self, Here},
};

fn title(kind: LabelKind) -> &'static str {
    match kind {
        LabelKind::Term => "Glossary",
        LabelKind::Tag => "Tags",
        LabelKind::Domain => "Domains",
        LabelKind::Group => "Groups",
        LabelKind::Owner => "Owners",
    }
}

fn tab(kind: LabelKind) -> (&'static str, &'static str, String) {
    let parameter = if kind == LabelKind::Term { "" } else { kind.into() };
    (parameter, title(kind), urls::with("/glossary", &[("kind", parameter)]))
}

#[component]
pub fn GlossaryPage() -> impl IntoView {
    let here = Here::new();
    let (chosen, offset) = (here.parsed::<LabelKind>("kind"), here.parsed("offset"));
    let kind = move || chosen.get().unwrap_or_default();
    let labels = watch(move || LabelsQuery { kind: kind(), offset: offset.get(), limit: None }, api::list_labels);
    let editing = RwSignal::new(None);
    let show = move |Labels { labels, total }: Labels| {
        let kind = kind();
        if total == 0 {
            let title = format!("There is no {} yet", <&str>::from(kind));
            return view! {
                <Empty glyph=label_glyph(kind) title>
                    "A steward can define one here, or put one on any dataset or column."
                </Empty>
            }
            .into_any();
        }
        let row = move |Label { name, definition, carriers }: Label| {
            let Definition { description, parent } = definition.unwrap_or_default();
            view! {
                <tr>
                    <td class="whitespace-nowrap">
                        <a class="font-medium hover:text-accent hover:underline" href=urls::label(kind, &name)>
                            {name.clone()}
                        </a>
                    </td>
                    <td class="w-full max-w-0 min-w-40 truncate text-muted">{summary(&description)}</td>
                    <td class="whitespace-nowrap text-muted">{parent}</td>
                    <td class="text-right tabular-nums">{grouped(carriers)}</td>
                </tr>
            }
        };
        view! {
            <Table headings=&[
                "Name",
                "Meaning",
                "Part of",
                "Carried by",
            ]>{labels.into_iter().map(row).collect_view()}</Table>
            <Pager total />
        }
        .into_any()
    };
    let define = move |_| editing.set(Some((kind(), Label { name: String::new(), definition: None, carriers: 0 })));
    view! {
        <Page title=Signal::derive(move || title(kind()).to_owned())>
            <div class="flex flex-wrap items-start justify-between gap-x-4 border-b">
                <Tabs current=here.text("kind") tabs=LabelKind::ALL.map(tab).into() />
                {may(Action::Curate)
                    .then(|| {
                        view! {
                            <button class="button mb-1" on:click=define>
                                {move || format!("Define a new {}", <&str>::from(kind()))}
                            </button>
                        }
                    })}
            </div>
            <div class="card">{loaded(labels, show)}</div>
        </Page>
        <DefinitionDialog editing />
    }
}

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
        let (name, label) = (label.name.clone(), StoredValue::new(label));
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
            <Page title=name trail=vec![(title(kind).to_owned(), tab(kind).2)]>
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
            </Page>
        }
    };
    view! {
        {loaded(carriers, show)}
        <DefinitionDialog editing />
    }
}

#[component]
fn DefinitionDialog(editing: RwSignal<Option<(LabelKind, Label)>>) -> impl IntoView {
    let form = move |(kind, label): (LabelKind, Label)| {
        let (task, is_new, is_defined) = (Task::new(), label.name.is_empty(), label.definition.is_some());
        let Definition { description, parent } = label.definition.clone().unwrap_or_default();
        let [name, description, parent] = [label.name, description, parent.unwrap_or_default()].map(RwSignal::new);
        let seen = RwSignal::new(label.definition);
        let theirs = RwSignal::new(None::<String>);
        let send = move |value: Option<Definition>| {
            let edit = DefinitionEdit { kind, name: name.get().trim().to_owned(), value, expect: Some(seen.get()) };
            let query = CarriersQuery { kind, name: edit.name.clone(), offset: None, limit: Some(1) };
            let work = async move {
                let saved = api::define(edit).await;
                // After a conflict the text stays, and saving again replaces what is then shown.
                if saved.as_ref().is_err_and(|failure| failure.0.status() == 409) {
                    let current = api::list_carriers(query).await.ok().and_then(|found| found.label.definition);
                    theirs.try_set(Some(current.clone().unwrap_or_default().description));
                    seen.try_set(current);
                }
                saved
            };
            task.submit("Saved", work, move |()| editing.set(None));
        };
        let save = move || {
            send(Some(Definition {
                description: description.get(),
                parent: Some(parent.get().trim().to_owned()).filter(|name| !name.is_empty()),
            }))
        };
        view! {
            <Dialog
                title=format!("Define a {}", <&str>::from(kind)).replace("a owner", "an owner")
                task
                on_submit=save
                on_close=move || editing.set(None)
                aside=move || is_defined.then(|| view! { <DeleteButton on_delete=move || send(None) /> })
            >
                <TextField label="Name" value=name required=true fixed=!is_new />
                <Field label="Meaning">
                    <textarea
                        rows="5"
                        class="field h-auto py-1.5"
                        placeholder="Markdown works here"
                        bind:value=description
                    />
                </Field>
                <TextField label="Part of" value=parent hint="A broader one of the same kind, if there is one." />
                {move || {
                    theirs
                        .get()
                        .map(|text| {
                            view! {
                                <div class="rounded-md border p-2">
                                    <p class="text-xs text-muted">"Saving again replaces theirs:"</p>
                                    <Markdown text />
                                </div>
                            }
                        })
                }}
            </Dialog>
        }
    };
    move || editing.get().map(|editing| untrack(|| form(editing)))
}
