use catchment_model::{
    connection::Queryable,
    scripts::{RunRequest, Schedule, ScriptEdit, ScriptSummary},
};
use icondata_lu::LuPlay;
use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};

use crate::{
    api,
    shell::visit,
    ui::{Choice, Icon, Task, TextField, load, loaded},
    urls::{self, Here},
};

const EXAMPLE: &str = r#"let rows = query("warehouse", `
    SELECT region, count(*) AS customers
    FROM customers
    WHERE joined >= :since
    GROUP BY region
`, #{ since: "2026-01-01" });

print(`${rows.len()} regions`);
export("customers-by-region", rows, "csv");
"#;

const FLOW_EXAMPLE: &str = r#"{"nodes": [
  {"id": "src", "kind": "source", "table": "customers"},
  {"id": "t", "kind": "transform", "input": "src", "ops": [{"op": "expression", "column": "email", "sql": "lower(email)"}]},
  {"id": "v", "kind": "validate", "input": "t", "rules": {"has_email": "email LIKE '%@%'"}, "rejects": "ds_rejects"},
  {"id": "tgt", "kind": "target", "input": "v", "table": "ds_customer", "loadMode": "truncate"}
]}
"#;

/// `known` is a script and the source to start from; without it, this makes a new one.
#[component]
pub fn Editor(
    known: Option<(ScriptSummary, String)>,
    is_flow: bool,
    #[prop(optional)] started: RwSignal<u32>,
) -> impl IntoView {
    let (task, here) = (Task::new(), Here::new());
    let (summary, saved) = known.unzip();
    let schedule = summary.as_ref().and_then(|summary| summary.schedule.clone());
    let (cron, time_zone) = schedule.map_or((String::new(), "UTC".to_owned()), |own| (own.cron, own.time_zone));
    let (connection, name) = summary.as_ref().map_or_default(|own| (own.connection.clone(), own.link.name.to_string()));
    let [connection, name, cron, time_zone, source] = [
        connection,
        name,
        cron,
        time_zone,
        saved.clone().unwrap_or(if is_flow { FLOW_EXAMPLE } else { EXAMPLE }.to_owned()),
    ]
    .map(RwSignal::new);
    let (is_new, version) = (summary.is_none(), summary.as_ref().map_or(0, |summary| summary.version));
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let schedule = Schedule { cron: cron.get().trim().to_owned(), time_zone: time_zone.get().trim().to_owned() };
        let schedule = Some(schedule).filter(|schedule| !schedule.cron.is_empty());
        let edit = ScriptEdit {
            connection: connection.get(),
            name: name.get().trim().to_owned(),
            source: source.get(),
            is_flow,
            schedule,
            expect: Some(version),
        };
        task.submit(
            if is_flow { "Saved the flow" } else { "Saved the script" },
            api::save_script(edit),
            move |script| here.go(&urls::node(&script.summary.link.reference)),
        );
    };
    let area = NodeRef::<leptos::html::Textarea>::new();
    Effect::new(move || {
        if let Some((failure, area)) = task.failure.get().zip(area.get()) {
            point_at(&area, &failure.0.to_string());
        }
    });
    let place = is_new.then(|| {
        let choose = move |all: Vec<Queryable>| {
            connection.set(all.first().map_or_default(|first| first.name.clone()));
            view! { <Choice label="Kept on" value=connection options=all.into_iter().map(|one| (one.name.clone(), one.name)).collect() /> }
        };
        view! { <TextField label="Name" value=name required=true /> {loaded(load(|| (), |()| api::list_queryable()), choose)} }
    });
    let runs = summary.map(|summary| {
        let (reference, saved) = (StoredValue::new(summary.link.reference.to_string()), StoredValue::new(saved));
        // What is typed has to outlast a run, so the page is not loaded again as it is after a save.
        let run = move |dry_run: bool| {
            let request = RunRequest { reference: reference.get_value(), dry_run, source: dry_run.then(|| source.get()), detach: true };
            spawn_local(async move {
                task.failure.try_set(api::run_script(request).await.err());
                started.try_update(|count| *count += 1);
            });
        };
        let is_edited = move || *saved.read_value() != Some(source.get());
        let takeover = (summary.owner != visit().identity.user.name).then_some("Saving makes you its owner, and it then runs with your rights.");
        view! {
            <button type="button" class="button" on:click=move |_| run(true)>"Dry run"</button>
            <button type="button" class="button" disabled=is_edited on:click=move |_| run(false)><Icon glyph=LuPlay class="size-3.5" />"Run now"</button>
            <span class="text-xs text-muted">{takeover}</span>
        }
    });
    view! {
        <form class="flex flex-col gap-3 p-4" on:submit=save>
            <textarea node_ref=area aria-label="Source" rows="16" spellcheck="false" wrap="off" class="field h-auto py-2 font-mono text-[13px] leading-5" bind:value=source>
                {source.get_untracked()}
            </textarea>
            <div class="grid grid-cols-1 items-start gap-3 sm:grid-cols-2">
                {place}
                <TextField label="Schedule" value=cron hint="Five cron fields, such as 0 6 * * MON. Leave it empty to run only by hand." />
                <TextField label="Time zone" value=time_zone hint="Such as Europe/Berlin." />
            </div>
            {task.notice()}
            <div class="flex flex-wrap items-center gap-2">
                <button class="button button-primary" disabled=task.is_pending>"Save"</button>
                {runs}
            </div>
        </form>
    }
}

/// Selects the line that a message begins by naming.
fn point_at(area: &leptos::web_sys::HtmlTextAreaElement, message: &str) -> Option<()> {
    let line: usize = message.strip_prefix("line ")?.split([':', ',', ' ']).next()?.parse().ok()?;
    let text = area.value();
    let mut lengths = text.split_inclusive('\n').map(|line| line.encode_utf16().count() as u32);
    let start: u32 = lengths.by_ref().take(line.checked_sub(1)?).sum();
    area.focus().and_then(|()| area.set_selection_range(start, start + lengths.next().unwrap_or(0))).ok()
}
