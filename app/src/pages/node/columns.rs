use catchment_model::{
    Text,
    access::Action,
    curation::Aspect,
    labels::LabelKind,
    lineage::{Derivation, Side},
    naming::Reference,
    record::{ColumnOrigin, RecordColumn},
};
use icondata_lu::{LuChevronDown, LuChevronRight, LuColumns3, LuEyeOff};
use leptos::prelude::*;

use crate::{
    canvas::trace_url,
    curation::{LabelBadge, Request, Section},
    shell::may,
    ui::{
        Badge, Borrowed, Card, CopyButton, Empty, Icon, IconButton, Markdown, NodeName, Pager, Table, Tone, grouped,
        shortened, whereabouts,
    },
    urls::{self, Here},
};

const COLUMNS_A_PAGE: u32 = 100;
const SOURCES_SHOWN: usize = 6;

#[component]
pub fn Columns(dataset: Text, columns: Vec<RecordColumn>, correcting: RwSignal<Option<Request>>) -> impl IntoView {
    let total = columns.len() as u64;
    if total == 0 {
        return view! {
            <Card title="Columns">
                <Empty glyph=LuColumns3 title="No columns are known">
                    "They appear once a source reports this dataset's schema or its column lineage."
                </Empty>
            </Card>
        }
        .into_any();
    }
    let here = Here::new();
    let (offset, opened) = (here.parsed::<usize>("columns"), here.text("column"));
    let rows = move || {
        let page = columns.iter().skip(offset.get().unwrap_or(0)).take(COLUMNS_A_PAGE as usize);
        let row = |column: &RecordColumn| {
            let (name, dataset) = (column.name.clone(), dataset.clone());
            let (is_open, kept) = (Memo::new(move |_| *opened.read() == name), column.clone());
            view! {
                <Row column=column.clone() here is_open />
                {move || {
                    is_open
                        .get()
                        .then(|| untrack(|| {
                            view! { <Details dataset=dataset.clone() column=kept.clone() correcting /> }
                        }))
                }}
            }
        };
        page.map(row).collect_view()
    };
    view! {
        <Card title="Columns" count=grouped(total)>
            <Table headings=&["Name", "Type", "Description", "Made from"]>{rows}</Table>
            <Pager total parameter="columns" size=COLUMNS_A_PAGE />
        </Card>
    }
    .into_any()
}

#[component]
fn Row(column: RecordColumn, here: Here, is_open: Memo<bool>) -> impl IntoView {
    let RecordColumn { name, data_type, notes, inherited_from, sources } = column;
    let (data_type, own) = (data_type.unwrap_or_default(), name.clone());
    let badges =
        |kind, names: Vec<String>| names.into_iter().map(|name| view! { <LabelBadge kind name /> }).collect_view();
    let is_borrowed = inherited_from.as_ref().is_some_and(|lender| lender.aspects.contains(&Aspect::Description));
    view! {
        <tr>
            <td class="whitespace-nowrap">
                <a
                    class="name -ml-1 inline-flex items-baseline gap-1 hover:text-accent"
                    title=name.clone()
                    data-noscroll
                    aria-expanded=move || is_open.get().to_string()
                    href=move || here.but(&[("column", if is_open.get() { "" } else { &own })])
                >
                    {move || {
                        view! {
                            <Icon
                                glyph=if is_open.get() { LuChevronDown } else { LuChevronRight }
                                class="size-3.5 translate-y-0.5 text-muted"
                            />
                        }
                    }}
                    {shortened(&name, 40)}
                </a>
            </td>
            <td class="font-mono text-xs whitespace-nowrap text-muted" title=data_type.clone()>
                {shortened(&data_type, 28)}
            </td>
            <td class="w-1/2 min-w-48">
                {notes
                    .description
                    .map(|text| {
                        view! {
                            <div class=if is_borrowed { "text-muted italic" } else { "" }>
                                <Markdown text />
                            </div>
                        }
                    })}
                <div class="flex flex-wrap items-center gap-x-1">
                    {notes.deprecation.map(|_| view! { <Badge tone=Tone::Warn>"Deprecated"</Badge> })}
                    {badges(LabelKind::Term, notes.glossary_terms)} {badges(LabelKind::Tag, notes.tags)}
                </div> {inherited_from.map(|lender| view! { <Borrowed lender /> })}
            </td>
            <td class="w-1/2 min-w-56">
                <Origins sources />
            </td>
        </tr>
    }
}

#[component]
fn Origins(mut sources: Vec<ColumnOrigin>) -> impl IntoView {
    let formula =
        sources.iter().find_map(|origin| origin.expression.clone().filter(|_| origin.how != Derivation::Identity));
    sources.sort_by(|a, b| {
        (&a.dataset.name, &a.dataset.reference, &a.column).cmp(&(&b.dataset.name, &b.dataset.reference, &b.column))
    });
    sources.dedup_by(|a, b| (&a.dataset, &a.column) == (&b.dataset, &b.column));
    let more = sources.len().saturating_sub(SOURCES_SHOWN);
    let origin = |ColumnOrigin { dataset, column, how, .. }: ColumnOrigin| {
        view! {
            <a
                href=urls::node(&dataset.reference)
                title=format!("{}, in {}", <&str>::from(how), whereabouts(&dataset.reference))
                class="font-mono text-xs wrap-anywhere hover:text-accent hover:underline"
            >
                <span class="text-muted">{shortened(&dataset.name, 28)}"."</span>
                {column}
            </a>
        }
    };
    view! {
        <div class="flex flex-wrap gap-x-3 gap-y-0.5">
            {sources.into_iter().take(SOURCES_SHOWN).map(origin).collect_view()}
            {(more > 0).then(|| view! { <span class="text-xs text-muted">{format!("and {more} more")}</span> })}
        </div>
        {formula
            .map(|text| {
                view! {
                    <code
                        title=text.to_string()
                        class="mt-1 inline-block rounded bg-sunken px-1.5 py-0.5 font-mono text-xs text-muted wrap-anywhere"
                    >
                        {shortened(&text, 120)}
                    </code>
                }
            })}
    }
}

/// Everything about one column, under its row.
#[component]
fn Details(dataset: Text, column: RecordColumn, correcting: RwSignal<Option<Request>>) -> impl IntoView {
    let reference = Reference::column_of(&dataset, &column.name).unwrap_or_default();
    let impact = urls::with("/node", &[("ref", &dataset), ("tab", "impact"), ("column", &column.name)]);
    let (notes, own, may_curate) =
        (StoredValue::new(column.own_notes()), StoredValue::new(reference.clone()), may(Action::Curate));
    let origin = move |ColumnOrigin { dataset, column, how, expression }: ColumnOrigin| {
        let (source, what) = (
            Reference::column_of(&dataset.reference, &column).unwrap_or_default(),
            format!("from {}.{column}", dataset.name),
        );
        let label = format!("Hide the edge {what}");
        let hide = move |_| {
            correcting.set(Some(Request::Hide { source: source.clone(), target: own.get_value(), what: what.clone() }))
        };
        view! {
            <li class="flex flex-wrap items-center gap-x-2">
                <span>
                    <NodeName link=dataset bare=true />
                    <span class="name">{format!(".{column}")}</span>
                </span>
                <Badge>{<&str>::from(how)}</Badge>
                {may_curate.then(|| view! { <IconButton glyph=LuEyeOff label on_click=hide /> })}
                {expression
                    .map(|text| {
                        view! {
                            <code class="basis-full pl-5 font-mono text-xs text-muted wrap-anywhere">
                                {text.to_string()}
                            </code>
                        }
                    })}
            </li>
        }
    };
    let add = move |_| correcting.set(Some(Request::Add { own: own.get_value(), side: Side::Upstream }));
    view! {
            <tr class="bg-page">
                <td colspan="4" class="p-0!">
                    <div
                        role="group"
                        aria-label=format!("Column {}", column.name)
                        class="grid grid-cols-1 sm:grid-cols-3 sm:*:has-[textarea]:col-span-full"
                    >
                        {Aspect::all()
                            .map(|aspect| view! { <Section reference=reference.clone() aspect notes /> })
                            .collect_view()}
                        <div class="col-span-full flex flex-col gap-1 px-4 py-2.5">
                            <div class="flex flex-wrap items-center gap-x-3">
    <h2 class="mr-auto text-xs font-medium text-muted">
                                    {if column.sources.is_empty() { "No source column is known" } else { "Made from" }}
    </h2>
    <a class="link text-xs" href=trace_url(&dataset, &column.name)>"Trace on the canvas"</a>
    <a class="link text-xs" href=impact>"What it affects"</a>
                                {may_curate
                                    .then(|| {
                                        view! {
                                            <button class="link text-xs" on:click=add>
                                                "Add a source column"
                                            </button>
                                        }
                                    })}
                                <CopyButton what="column's reference" text=reference.clone() />
                            </div>
                            <ul class="flex flex-col gap-1">
                                {column.sources.clone().into_iter().map(origin).collect_view()}
                            </ul>
                        </div>
                    </div>
                </td>
            </tr>
        }
}
