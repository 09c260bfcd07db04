use catchment_model::calls::{Call, Mode, Outcome};
use leptos::prelude::*;

use super::{Badge, CopyButton, Sql, Tone, capitalised, counted, shortened, span};

const LONGEST_LINE: usize = 160;

/// A call on one line, which opens to show all of it.
#[component]
pub fn CallLine(call: Call) -> impl IntoView {
    let Call { reference, connection, mode, sql, started_at, finished_at, outcome, rows, problem } = call;
    let (tone, label) = match outcome {
        Outcome::Running => (Tone::Accent, "Running"),
        Outcome::Succeeded => (Tone::Good, if mode == Mode::Query { "Queried" } else { "Executed" }),
        Outcome::Failed => (Tone::Bad, "Failed"),
        Outcome::Cancelled => (Tone::Neutral, "Cancelled"),
        Outcome::Unknown => (Tone::Warn, "Outcome unknown"),
    };
    let line = sql.as_ref().map_or("The SQL is withheld: it may name what you do not reach.".to_owned(), |sql| {
        shortened(&sql.split_whitespace().collect::<Vec<_>>().join(" "), LONGEST_LINE)
    });
    let facts =
        [Some(connection), rows.map(|rows| counted(rows, "row")), finished_at.map(|end| span(end.since(started_at)))];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    view! {
        <details class="grid min-w-0 flex-1">
            <summary class="flex min-w-0 flex-wrap items-center gap-x-2">
                <Badge tone>{label}</Badge>
                <span class="w-32 flex-1 truncate font-mono text-[13px] text-ink">{line}</span>
                <span class="text-xs text-muted max-sm:hidden">{facts.clone()}</span>
            </summary>
            <div class="mt-2 grid gap-1 text-xs text-muted wrap-anywhere">
                {sql.map(|text| view! { <div class="grid rounded-md border text-ink"><Sql text /></div> })}
                {problem.map(|problem| view! { <p class="text-sm text-ink">{capitalised(&problem)}</p> })}
                <p class="flex items-center gap-1">{facts} <CopyButton what="reference" text=reference /></p>
            </div>
        </details>
    }
}
