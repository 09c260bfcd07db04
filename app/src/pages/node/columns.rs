use catchment_model::{
    lineage::Derivation,
    record::{ColumnOrigin, RecordColumn},
};
use icondata_lu::{LuColumns3, LuTag};
use leptos::prelude::*;

use crate::{
    ui::{Badge, Card, Empty, Markdown, Pager, Table, Tone, grouped, shortened, whereabouts},
    urls::{self, Here},
};

const COLUMNS_A_PAGE: u32 = 100;
const SOURCES_SHOWN: usize = 6;

#[component]
pub fn Columns(columns: Vec<RecordColumn>) -> impl IntoView {
    let total = columns.len() as u64;
    if total == 0 {
        return view! {
            <Card title="Columns">
                <Empty glyph=LuColumns3 title="No columns are known">"They appear once a source reports this dataset's schema or its column lineage."</Empty>
            </Card>
        }
        .into_any();
    }
    let offset = Here::new().parsed::<usize>("columns");
    let rows = move || {
        let page = columns.iter().skip(offset.get().unwrap_or(0)).take(COLUMNS_A_PAGE as usize);
        page.map(|column| view! { <Row column=column.clone() /> }).collect_view()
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
fn Row(column: RecordColumn) -> impl IntoView {
    let RecordColumn { name, data_type, description, tags, sources, .. } = column;
    let data_type = data_type.unwrap_or_default();
    view! {
        <tr>
            <td class="whitespace-nowrap">
                <span class="name mr-2" title=name.clone()>{shortened(&name, 40)}</span>
                {tags.into_iter().map(|tag| view! { <Badge tone=Tone::Accent glyph=LuTag>{tag}</Badge> }).collect_view()}
            </td>
            <td class="font-mono text-xs whitespace-nowrap text-muted" title=data_type.clone()>{shortened(&data_type, 28)}</td>
            <td class="w-1/2 min-w-48">{description.map(|text| view! { <Markdown text /> })}</td>
            <td class="w-1/2 min-w-56"><Origins sources /></td>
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
            <a href=urls::node(&dataset.reference) title=format!("{}, in {}", <&str>::from(how), whereabouts(&dataset.reference)) class="font-mono text-xs wrap-anywhere hover:text-accent hover:underline">
                <span class="text-muted">{shortened(&dataset.name, 28)}"."</span>{column}
            </a>
        }
    };
    view! {
        <div class="flex flex-wrap gap-x-3 gap-y-0.5">
            {sources.into_iter().take(SOURCES_SHOWN).map(origin).collect_view()}
            {(more > 0).then(|| view! { <span class="text-xs text-muted">{format!("and {more} more")}</span> })}
        </div>
        {formula.map(|text| view! { <code title=text.to_string() class="mt-1 inline-block rounded bg-sunken px-1.5 py-0.5 font-mono text-xs text-muted wrap-anywhere">{shortened(&text, 120)}</code> })}
    }
}
