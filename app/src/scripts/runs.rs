use catchment_model::{
    NodeKind,
    scripts::{Export, PageQuery, RunReport, ScriptRun, ScriptRuns, ScriptState, Trigger},
};
use icondata_lu::{LuBan, LuCircleCheck, LuCircleX, LuLoaderCircle, LuScrollText};
use leptos::prelude::*;

use crate::{
    api,
    ui::{Badge, Card, Empty, NodeName, Notice, Pager, Time, Tone, capitalised, counted, load, loaded, poll, span},
    urls::Here,
};

const RUNS_A_PAGE: u32 = 10;

#[component]
pub fn Runs(script: String, started: RwSignal<u32>) -> impl IntoView {
    let offset = Here::new().parsed("runs");
    let runs = load(
        move || (script.clone(), offset.get(), started.get()),
        |(script, offset, _)| api::list_script_runs(script, PageQuery { offset, limit: Some(RUNS_A_PAGE) }),
    );
    let again = move || {
        started.try_update(|count| *count += 1);
    };
    poll(started, move || {
        runs.get()
            .and_then(Result::ok)
            .is_some_and(|page| page.runs.iter().any(|run| run.state == ScriptState::Running))
    });
    let page = move |ScriptRuns { runs, total }: ScriptRuns| {
        match total {
        0 => view! { <Empty glyph=LuScrollText title="It has not run yet">"A dry run shows what it would do, and publishes nothing."</Empty> }.into_any(),
        _ => {
            let rows = runs.into_iter().enumerate().map(|(place, run)| row(run, place == 0, again)).collect_view();
            view! { <ul class="divide-y">{rows}</ul> <Pager total parameter="runs" size=RUNS_A_PAGE /> }.into_any()
        }
    }
    };
    view! { <Card title="Runs">{loaded(runs, page)}</Card> }
}

#[component]
pub fn StateBadge(state: ScriptState) -> impl IntoView {
    let (tone, glyph) = match state {
        ScriptState::Running => (Tone::Accent, LuLoaderCircle),
        ScriptState::Succeeded => (Tone::Good, LuCircleCheck),
        ScriptState::Failed => (Tone::Bad, LuCircleX),
        ScriptState::Cancelled | ScriptState::Skipped => (Tone::Warn, LuBan),
    };
    view! { <Badge tone glyph>{capitalised(state.into())}</Badge> }
}

fn row(run: ScriptRun, is_open: bool, again: impl Fn() + Copy + 'static) -> impl IntoView {
    let ScriptRun { id, version, trigger, ran_as, state, started_at, ended_at, report } = run;
    let how = match trigger {
        Trigger::Manual => "Run by hand",
        Trigger::Schedule => "On schedule",
        Trigger::DryRun => "Dry run",
    };
    let version = version.map_or("unsaved source".to_owned(), |number| format!("version {number}"));
    let cancel = (state == ScriptState::Running).then(|| {
        let cancel = move |_| {
            let id = id.clone();
            // If it has ended meanwhile, the list will say so.
            leptos::task::spawn_local(async move { drop((api::cancel_script_run(id).await, again())) });
        };
        view! { <button class="button self-start" on:click=cancel>"Cancel"</button> }
    });
    let is_published = state == ScriptState::Succeeded && trigger != Trigger::DryRun;
    let withheld = || {
        view! { <p class="text-muted">"Its log is withheld, because it may tell of things that your persona cannot query."</p> }.into_any()
    };
    view! {
        <li>
            <details open=is_open>
                <summary class="flex flex-wrap items-center gap-x-3 px-4 py-2 hover:bg-page">
                    <StateBadge state />
                    <Time at=started_at />
                    <span class="text-muted">{format!("{how}, {version}, as {ran_as}")}</span>
                    <span class="ml-auto text-muted tabular-nums">{ended_at.map(|end| span(end.since(started_at)))}</span>
                </summary>
                <div class="flex flex-col gap-2 px-4 pt-1 pb-3">{cancel}{report.map_or_else(withheld, |report| details(report, is_published))}</div>
            </details>
        </li>
    }
}

fn details(RunReport { log, error, read, exports }: RunReport, is_published: bool) -> AnyView {
    let line = |label: &'static str, items: Vec<AnyView>| {
        (!items.is_empty())
            .then(|| view! { <p class="flex flex-wrap gap-x-3"><span class="text-muted">{label}</span>{items}</p> })
    };
    let written = match (exports.iter().any(|export| export.link.kind == NodeKind::Table), is_published) {
        (true, true) => "Loaded",
        (true, false) => "Would have loaded",
        (false, true) => "Exported",
        (false, false) => "Would have exported",
    };
    let export = |Export { link, rows }| {
        let name = if is_published {
            view! { <NodeName link bare=true /> }.into_any()
        } else {
            view! { <span class="name">{link.name.to_string()}</span> }.into_any()
        };
        view! { <span>{name}<span class="text-muted">{format!(" ({})", counted(rows, "row"))}</span></span> }.into_any()
    };
    view! {
        {error.map(|error| view! { <Notice tone=Tone::Warn>{error}</Notice> })}
        {(!log.is_empty()).then(|| view! { <pre tabindex="0" aria-label="Log" class="code max-h-60 rounded-md bg-sunken px-3 py-2 text-xs">{log}</pre> })}
        {line("Read", read.into_iter().map(|link| view! { <NodeName link bare=true /> }.into_any()).collect())}
        {line(written, exports.into_iter().map(export).collect())}
    }
    .into_any()
}
