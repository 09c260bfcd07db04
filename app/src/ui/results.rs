//! What a statement gave back.

use catchment_model::{
    formats::csv_of_result,
    query::{ColumnContext, Form, QueryResult, ResultColumn},
};
use icondata_lu::{LuDownload, LuTable};
use leptos::prelude::*;

use super::{
    Badge, Borrowed, Card, Empty, Icon, NodeName, Notice, Toasts, Tone, capitalised, counted, file_url, grouped,
    save_file, summary,
};

const ROWS_A_PAGE: usize = 100;
/// The download has the whole of a longer value.
const LONGEST_VALUE_BYTES: usize = 500;

/// With `links`, each row leads to its lineage.
#[component]
pub fn Results(
    result: QueryResult,
    #[prop(optional)] links: Vec<String>,
    #[prop(optional, into)] action: ViewFn,
) -> impl IntoView {
    let report = result.report.clone();
    let has_rows = !result.rows.columns.is_empty();
    let affected = report.rows_affected.map(|rows| format!(" {} affected.", counted(rows, "row")));
    let written =
        report.written.into_iter().map(|link| view! { <p class="mt-1"><NodeName link /></p> }).collect::<Vec<_>>();
    let warning = |warning: String| view! { <Notice tone=Tone::Warn>{capitalised(&warning)}"."</Notice> };
    view! {
        {(!has_rows || !written.is_empty()).then(|| view! { <Notice tone=Tone::Good>"Done."{affected}{written}</Notice> })}
        {report.warnings.into_iter().map(warning).collect_view()}
        {has_rows.then(|| view! { <Grid result=StoredValue::new(result) links action /> })}
    }
}

#[component]
fn Grid(result: StoredValue<QueryResult>, links: Vec<String>, action: ViewFn) -> impl IntoView {
    let leading = (!links.is_empty()).then(|| view! { <th scope="col" class="w-px align-top">"Lineage"</th> });
    let (total, is_cut) = result.with_value(|result| (result.rows.values.len(), result.rows.truncated));
    let (first, toasts) = (RwSignal::new(0), expect_context::<Toasts>());
    let download = move |_| {
        let csv = csv_of_result(&result.read_value().rows);
        if file_url(&csv, "text/csv").and_then(|url| save_file(&url, "result.csv")).is_err() {
            toasts.show("The browser could not make the file. Try fewer rows.");
        }
    };
    let actions = move || {
        view! {
            {action.run()}
            <button class="button h-7" aria-label="Download CSV" on:click=download>
                <Icon glyph=LuDownload class="size-3.5" />
                "CSV"
            </button>
        }
    };
    let headings = result.with_value(|QueryResult { rows, report }| {
        rows.columns
            .iter()
            .map(|column| heading(column.clone(), report.column_context.get(&column.name).cloned()))
            .collect::<Vec<_>>()
    });
    let rows = move || {
        let rows = &result.read_value().rows;
        let row = |(place, row): (usize, Vec<Option<&str>>)| {
            let is_linked = place < links.len();
            let link = links.get(place).cloned().map(|href| {
                view! { <td class="py-1.5"><a class="link font-sans after:absolute after:inset-0" href=href>"Trace"</a></td> }
            });
            view! { <tr class=(["relative", "hover:bg-page"], is_linked)>{link}{row.iter().zip(&rows.columns).map(|(value, column)| cell(*value, column.form)).collect::<Vec<_>>()}</tr> }
        };
        rows.values.iter().enumerate().skip(first.get()).take(ROWS_A_PAGE).map(row).collect::<Vec<_>>()
    };
    let count = if is_cut { format!("first {} only", grouped(total as u64)) } else { grouped(total as u64) };
    view! {
        <Card title="Rows" count action=actions>
            <div class="max-h-[70dvh] overflow-auto" tabindex="0">
                <table class="table-view">
                    <thead class="sticky top-0 z-10 bg-surface shadow-[0_1px_var(--color-line)]">
                        <tr>{leading}{headings}</tr>
                    </thead>
                    <tbody class="font-mono text-[13px]">{rows}</tbody>
                </table>
            </div>
            {(total == 0).then(|| view! { <Empty glyph=LuTable title="No rows">"The query ran, and nothing matches it."</Empty> })}
            {(total > ROWS_A_PAGE).then(|| view! { <Steps first total /> })}
        </Card>
    }
}

fn heading(ResultColumn { name, data_type, form }: ResultColumn, context: Option<ColumnContext>) -> impl IntoView {
    let meaning = context.map(|ColumnContext { description, glossary_terms, tags, inherited_from }| {
        let description = description.as_deref().map(summary);
        let labels = glossary_terms.into_iter().map(|term| (Tone::Accent, term)).chain(tags.into_iter().map(|tag| (Tone::Neutral, tag)));
        view! {
            <div class="mt-1 inline-flex w-max max-w-64 flex-col gap-1 font-normal whitespace-normal" class:items-end=form == Form::Number>
                <p class="line-clamp-3 empty:hidden" title=description.clone()>{description.clone()}</p>
                <div class="flex flex-wrap gap-1 empty:hidden">
                    {labels.map(|(tone, label)| view! { <Badge tone>{label}</Badge> }).collect_view()}
                </div>
                {inherited_from.map(|lender| view! { <Borrowed lender /> })}
            </div>
        }
    });
    view! {
        <th scope="col" class="align-top" class:text-right=form == Form::Number>
            <div class="name text-ink">{name}</div>
            <div class="font-mono font-normal">{data_type}</div>
            {meaning}
        </th>
    }
}

fn cell(value: Option<&str>, form: Form) -> impl IntoView + use<> {
    let shown = value.map_or("null".to_owned(), |text| match text.floor_char_boundary(LONGEST_VALUE_BYTES) {
        end if end < text.len() => format!("{}…", &text[..end]),
        _ => text.to_owned(),
    });
    view! {
        <td class="py-1.5" class:text-right=form == Form::Number class=(["text-muted", "italic"], value.is_none())>
            <span class="inline-block w-max max-w-xl whitespace-pre-wrap wrap-anywhere">{shown}</span>
        </td>
    }
}

/// A result is not in the address, so neither is its page.
#[component]
fn Steps(first: RwSignal<usize>, total: usize) -> impl IntoView {
    let last = move || (first.get() + ROWS_A_PAGE).min(total);
    view! {
        <nav aria-label="Pages" class="flex items-center gap-2 border-t px-4 py-2">
            <span class="mr-auto text-muted tabular-nums">
                {move || format!("{}–{} of {}", grouped(first.get() as u64 + 1), grouped(last() as u64), grouped(total as u64))}
            </span>
            <button class="button" disabled=move || first.get() == 0 on:click=move |_| *first.write() -= ROWS_A_PAGE>
                "Previous"
            </button>
            <button class="button" disabled=move || last() == total on:click=move |_| *first.write() += ROWS_A_PAGE>
                "Next"
            </button>
        </nav>
    }
}
