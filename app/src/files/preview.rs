//! The table that a file would give.

use catchment_model::files::{FileColumn, Outline, Preview};
use leptos::{prelude::*, task::spawn_local};

use crate::{
    api::Answer,
    ui::{Notice, Tone, counted, describe},
};

/// Asks for a preview, in the browser only, whenever what `ask` reads changes. Shows it, or what stands in its way.
pub fn previewed<F: Future<Output = Answer<Preview>> + 'static>(ask: impl Fn() -> F + 'static) -> impl IntoView {
    // The number tells the latest question from those that it has overtaken.
    let (answer, latest) = (RwSignal::new(None), StoredValue::new(0));
    Effect::new(move || {
        let (asked, number) = (ask(), latest.get_value() + 1);
        latest.set_value(number);
        answer.set(None);
        spawn_local(async move {
            let given = asked.await;
            if latest.try_get_value() == Some(number) {
                answer.try_set(Some(given));
            }
        });
    });
    move || match answer.get() {
        Some(Ok(preview)) => view! { <PreviewTable preview /> }.into_any(),
        Some(Err(failure)) => view! { <Notice tone=Tone::Warn>{describe(&failure)}</Notice> }.into_any(),
        None => view! { <p role="status" class="text-muted">"Reading the file…"</p> }.into_any(),
    }
}

#[component]
fn PreviewTable(preview: Preview) -> impl IntoView {
    let Preview { outline: Outline { columns, rows, notes }, first_rows } = preview;
    let mut size = format!("{} of {}", counted(rows, "row"), counted(columns.len(), "column"));
    if rows > first_rows.len() as u64 {
        size += &format!(". These are the first {}.", first_rows.len());
    }
    let heading = |FileColumn { name, heading, data_type }: FileColumn| {
        view! {
            <th scope="col" title=heading>
                <span class="name block text-ink">{name}</span>
                {data_type}
            </th>
        }
    };
    let cell = |value: Option<String>| match value {
        Some(text) => view! { <td class="max-w-80 truncate py-1!">{text}</td> }.into_any(),
        None => view! { <td class="py-1! text-muted italic">"null"</td> }.into_any(),
    };
    let row = |values: Vec<Option<String>>| view! { <tr>{values.into_iter().map(cell).collect_view()}</tr> };
    view! {
        <div class="flex min-w-0 flex-col gap-2">
            <Notes notes />
            <div class="max-h-96 overflow-auto rounded-md border" tabindex="0">
                <table class="table-view" aria-label="Preview">
                    <thead class="sticky top-0 bg-surface">
                        <tr>{columns.into_iter().map(heading).collect_view()}</tr>
                    </thead>
                    <tbody class="font-mono text-[13px]">{first_rows.into_iter().map(row).collect_view()}</tbody>
                </table>
            </div>
            <p class="text-xs text-muted">{size}</p>
        </div>
    }
}

/// What the reader left out, or read otherwise than one might expect.
#[component]
pub fn Notes(notes: Vec<String>) -> impl IntoView {
    (!notes.is_empty())
        .then(|| view! { <Notice>{notes.into_iter().map(|note| view! { <p>{note}</p> }).collect_view()}</Notice> })
}
