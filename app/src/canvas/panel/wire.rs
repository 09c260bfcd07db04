//! Who recorded a selected edge, when, and with what SQL.

use catchment_model::{
    diagram::{Diagram, Difference, Wire, WireClaim},
    lineage::Effect,
};
use leptos::prelude::*;

use super::{Section, sql_section};
use crate::{
    api,
    canvas::Board,
    ui::{Badge, Notice, Time, Tone, counted, load, loaded, shortened},
    urls,
};

pub fn subtitle(wire: &Wire) -> String {
    match wire.effect {
        _ if wire.edges == 0 => "Stands for the edges that are not drawn".to_owned(),
        _ if wire.claims.is_empty() => {
            format!("Stands for {}; unfold its ends to see them", counted(wire.edges, "edge"))
        }
        Effect::Direct => "Made from".to_owned(),
        Effect::Indirect => "Chooses or orders its rows".to_owned(),
        Effect::Possible => "May be related".to_owned(),
    }
}

pub fn body(board: Board, diagram: &Diagram, wire: &Wire) -> impl IntoView + use<> {
    let remarks = [
        (wire.difference == Some(Difference::Added), Tone::Good, "It began between the two moments."),
        (wire.difference == Some(Difference::Removed), Tone::Warn, "It ended between the two moments."),
        (wire.is_failing, Tone::Warn, "The last run of a job that writes it failed."),
        (wire.is_stale, Tone::Warn, "No run has reported it for a long time, so it may no longer hold."),
        (
            wire.effect == Effect::Possible,
            Tone::Warn,
            "Column lineage runs out on the way here, so the column may or may not be used.",
        ),
    ];
    let remarks =
        remarks.into_iter().filter(|remark| remark.0).map(|(_, tone, text)| view! { <Notice tone>{text}</Notice> });
    // A job holds its own SQL; a view or a model holds that of the edges into it.
    let writer =
        wire.claims.first().map(|claim| claim.authorship.writer_node().unwrap_or(&diagram.cards[wire.target.card].key));
    let sql = writer.filter(|reference| urls::page_of(reference).is_some()).map(|reference| {
        let query = board.about(reference);
        loaded(load(move || query.clone(), api::read_contents), |contents| sql_section(&contents))
    });
    let claims = wire.claims.iter().cloned().map(claim).collect_view();
    view! {
        <div class="flex flex-col gap-2 px-4 pb-3 empty:hidden">{remarks.collect_view()}</div>
        {(!wire.claims.is_empty()).then(|| view! { <Section title="Written by">{claims}</Section> })}
        {sql}
    }
}

fn claim(WireClaim { authorship, how, expression }: WireClaim) -> impl IntoView {
    let (label, kind) = (shortened(&authorship.label(), 60), authorship.writer_kind.label());
    let page = authorship.writer_node().and_then(|reference| urls::page_of(reference));
    view! {
        <div class="flex flex-col items-start gap-0.5">
            <a class="name wrap-anywhere [[href]]:hover:text-accent [[href]]:hover:underline" href=page>{label}</a>
            {authorship.written_at.map(|at| view! {
                <p class="text-xs text-muted">{kind}{authorship.calls.map(|calls| format!(", {}", counted(calls, "call")))}{authorship.written_by.map(|user| format!(", as {user}"))}", last seen "<Time at /></p>
            })}
            {how.map(|how| view! { <Badge>{<&str>::from(how)}</Badge> })}
            {expression.map(|text| view! { <code class="rounded bg-sunken px-1.5 py-0.5 font-mono text-xs wrap-anywhere">{text.to_string()}</code> })}
        </div>
    }
}
