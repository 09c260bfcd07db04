use catchment_model::{
    access::Action,
    labels::{Definition, Label, LabelKind, Labels, LabelsQuery},
};
use leptos::prelude::*;

use super::{definition::DefinitionDialog, tab, title};
use crate::{
    api,
    curation::label_glyph,
    shell::may,
    ui::{Empty, Page, Pager, Table, Tabs, grouped, loaded, summary, watch},
    urls::{self, Here},
};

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
