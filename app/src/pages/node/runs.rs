use catchment_model::{
    NodeLink,
    run::{Run, RunState, Runs, RunsQuery},
};
use icondata_lu::{LuBan, LuCircleCheck, LuCircleDashed, LuCircleX, LuLoaderCircle, LuWorkflow};
use leptos::prelude::*;

use crate::{
    api,
    ui::{
        Badge, Card, CopyButton, Empty, NodeName, Pager, Table, Time, Tone, capitalised, counted, load, loaded, span,
    },
    urls::Here,
};

const RUNS_A_PAGE: u32 = 10;
const DATASETS_LISTED: usize = 3;

#[component]
pub fn RunsCard(job: String) -> impl IntoView {
    let offset = Here::new().parsed("runs");
    let runs = load(
        move || RunsQuery { reference: job.clone(), offset: offset.get(), limit: Some(RUNS_A_PAGE) },
        api::list_runs,
    );
    let page = |Runs { runs, total }: Runs| {
        if total == 0 {
            return view! {
                <Empty glyph=LuWorkflow title="No runs have been reported">
                    "This job is known only from a declaration, or from the jobs that run under it."
                </Empty>
            }
            .into_any();
        }
        view! {
            <Table headings=&[
                "State",
                "When",
                "Took",
                "Read",
                "Wrote",
                "Run",
            ]>{runs.into_iter().map(|run| view! { <Row run /> }).collect_view()}</Table>
            <Pager total parameter="runs" size=RUNS_A_PAGE />
        }
        .into_any()
    };
    view! { <Card title="Runs">{loaded(runs, page)}</Card> }
}

#[component]
fn Row(run: Run) -> impl IntoView {
    let (tone, glyph) = match run.state {
        RunState::Succeeded => (Tone::Good, LuCircleCheck),
        RunState::Failed => (Tone::Bad, LuCircleX),
        RunState::Aborted => (Tone::Warn, LuBan),
        RunState::Running | RunState::Started => (Tone::Accent, LuLoaderCircle),
        RunState::Unknown => (Tone::Neutral, LuCircleDashed),
    };
    let withheld = run
        .error_withheld
        .then(|| "Its error is withheld, because it may name things outside your persona's reach.".to_owned());
    let error = run.error.or(withheld).map(|text| {
        view! {
            <tr class="border-t-0!">
                <td colspan="6" class="pt-0!">
                    <pre
                        tabindex="0"
                        class="code max-h-40 rounded-md bg-bad/6 px-3 py-2 text-xs whitespace-pre-wrap wrap-anywhere"
                    >
                        {text}
                    </pre>
                </td>
            </tr>
        }
    });
    view! {
        <tr>
            <td>
                <Badge tone glyph>
                    {capitalised(run.state.into())}
                </Badge>
            </td>
            <td>
                <Time at=run.started_at.unwrap_or(run.last_event_at) />
            </td>
            <td class="whitespace-nowrap text-muted tabular-nums">
                {run.ended_at.zip(run.started_at).map(|(end, start)| span(end.since(start)))}
            </td>
            <td>
                <Datasets links=run.inputs />
            </td>
            <td>
                <Datasets links=run.outputs />
            </td>
            <td class="w-0 py-1! align-top!">
                <CopyButton what="run id" text=run.id />
            </td>
        </tr>
        {error}
    }
}

#[component]
fn Datasets(links: Vec<NodeLink>) -> impl IntoView {
    let more = links.len().saturating_sub(DATASETS_LISTED);
    view! {
        <div class="flex flex-wrap gap-x-3">
            {links.into_iter().take(DATASETS_LISTED).map(|link| view! { <NodeName link bare=true /> }).collect_view()}
            {(more > 0).then(|| view! { <span class="text-muted">{format!("and {}", counted(more, "other"))}</span> })}
        </div>
    }
}
