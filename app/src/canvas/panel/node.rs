//! What the catalog knows of a selected node.

use catchment_model::{
    Text,
    diagram::Card,
    facts::Column,
    record::{Contents, Summary},
};
use leptos::prelude::*;

use super::{Section, sql_section};
use crate::{
    api,
    canvas::Board,
    ui::{NodeName, Time, TroubleLine, grouped, load, loaded, summary},
    urls,
};

/// The rest are found by typing.
const COLUMNS_LISTED: usize = 50;

pub fn summary_of(board: Board, card: &Card) -> Option<AnyView> {
    urls::page_of(&card.key)?;
    let query = board.about(&card.key);
    Some(loaded(
        load(move || query.clone(), api::summarise),
        |Summary { description, owners, last_written, troubles, .. }| {
            let written = last_written.map(|written| {
                let by = written.by.map(|link| view! { " by " <NodeName link bare=true /> });
                view! { <p class="text-muted">"Written "<Time at=written.at />{by}</p> }
            });
            view! {
                <div class="flex flex-col gap-1.5 px-4 pb-3">
                    {troubles.into_iter().map(|trouble| view! { <TroubleLine trouble /> }).collect_view()}
                    {description.map(|text| view! { <p class="line-clamp-4">{summary(&text)}</p> })}
                    {(!owners.is_empty()).then(|| view! { <p class="text-muted">"Owned by "{owners.join(", ")}</p> })}
                    {written}
                </div>
            }
        },
    ))
}

/// Its columns, any of which can be traced, and its SQL.
pub fn inside(board: Board, card: &Card) -> AnyView {
    let dataset = card.key.clone();
    if urls::page_of(&dataset).is_none() {
        let drawn =
            card.rows.iter().map(|row| Column { name: row.name.to_string(), data_type: None, description: None });
        return view! { <Columns board dataset columns=drawn.collect() /> }.into_any();
    }
    let query = board.about(&dataset);
    loaded(load(move || query.clone(), api::read_contents), move |contents: Contents| {
        let sql = sql_section(&contents);
        view! { <Columns board dataset=dataset.clone() columns=contents.columns /> {sql} }
    })
}

#[component]
fn Columns(board: Board, dataset: Text, columns: Vec<Column>) -> impl IntoView {
    let (typed, count, dataset) = (RwSignal::new(String::new()), columns.len(), StoredValue::new(dataset));
    let rows = move || {
        let text = typed.read().trim().to_lowercase();
        let found: Vec<&Column> = columns.iter().filter(|column| column.name.to_lowercase().contains(&text)).collect();
        let row = |column: &&Column| {
            let Column { name, data_type, .. } = (*column).clone();
            let (label, traced) = (format!("Trace {name} {}", data_type.as_deref().unwrap_or_default()), name.clone());
            let trace = move |_| {
                board.hold(&dataset.read_value());
                board.address.trace(&dataset.read_value(), &traced);
            };
            view! {
                <button class="-mx-1.5 flex shrink-0 gap-2 rounded px-1.5 py-0.5 font-mono text-xs hover:bg-sunken" aria-label=label on:click=trace>
                    <span class="truncate">{name}</span>
                    <span class="ml-auto max-w-24 shrink-0 truncate text-muted">{data_type}</span>
                </button>
            }
        };
        let note = match found.len() {
            0 => Some("No column has that in its name.".to_owned()),
            count => count
                .checked_sub(COLUMNS_LISTED + 1)
                .map(|more| format!("and {} more; type to narrow them", grouped(more as u64 + 1))),
        };
        view! {
            {found.iter().take(COLUMNS_LISTED).map(row).collect_view()}
            {note.map(|note| view! { <p class="text-xs text-muted">{note}</p> })}
        }
    };
    (count > 0).then(|| {
        view! {
            <Section title="Trace a column">
                {(count > 8).then(|| view! { <input class="field h-7" type="search" aria-label="Find a column" placeholder="Find a column" bind:value=typed /> })}
                <div class="flex flex-col">{rows}</div>
            </Section>
        }
    })
}
