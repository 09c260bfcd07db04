//! Scripts and flows: the list, the editor and the runs.

mod editor;
mod list;
mod runs;

use catchment_model::{
    NodeKind,
    diagram::Subject,
    scripts::{Publication, Script, ScriptQuery},
};
use leptos::prelude::*;

pub use self::list::AutomationsPage;
use self::{editor::Editor, runs::Runs};
use crate::{
    api,
    canvas::Canvas,
    shell::visit,
    ui::{Card, DeleteButton, Notice, Task, Time, exact, loaded, watch},
    urls::Here,
};

/// What a script's page has in place of columns.
#[component]
pub fn ScriptCards(reference: String, is_flow: bool) -> impl IntoView {
    let (here, reference) = (Here::new(), StoredValue::new(reference));
    let version = here.parsed("version");
    let asked = move || ScriptQuery { reference: reference.get_value(), version: version.get() };
    let script = watch(asked, api::read_script);
    let graph = is_flow.then(|| {
        let subject = Signal::derive(move || Subject::Flow(asked()));
        view! { <section aria-label="Graph" class="card flex flex-col overflow-hidden *:min-h-96"><Canvas subject /></section> }
    });
    // Counts the runs that are started here.
    let started = RwSignal::new(0);
    view! {
        {graph}
        {loaded(script, move |script| source(script, here, started))}
        <Runs script=reference.get_value() started />
    }
}

fn source(script: Script, here: Here, started: RwSignal<u32>) -> impl IntoView {
    let (summary, shown) = (script.summary.clone(), script.shown.clone());
    let step = move |label: &'static str, to: u32| view! { <a class="link text-xs" data-noscroll href=here.but(&[("version", &to.to_string())])>{label}</a> };
    let (number, newest) = (shown.number, summary.version);
    let versions = move || {
        view! {
            <span class="truncate text-xs text-muted max-sm:hidden">{format!("Version {number} of {newest}, by {} ", shown.saved_by)}<Time at=shown.saved_at /></span>
            {(number > 1).then(|| step("Older", number - 1))}
            {(number < newest).then(|| step("Newer", number + 1))}
        }
    };
    let is_flow = summary.link.kind == NodeKind::Flow;
    let body = match script.shown.source.clone() {
        None => view! { <div class="p-4"><Notice>"Its source is withheld, because it may name things outside your persona's reach."</Notice></div> }.into_any(),
        Some(source) if script.may_edit => view! { <Editor known=Some((summary.clone(), source)) is_flow started /> }.into_any(),
        Some(source) => view! { <pre class="code max-h-96" tabindex="0">{source}</pre> }.into_any(),
    };
    let when = summary
        .schedule_in_words
        .clone()
        .zip(summary.next_run_at)
        .map(|(words, next)| format!("{words}; next at {}.", exact(next)));
    view! {
        <Card title=if is_flow { "Flow" } else { "Script" } action=versions>
            {body}
            <div class="flex flex-wrap items-center gap-2 border-t px-4 py-3">
                <p class="min-w-48 flex-1 text-muted">
                    {format!("Runs as {}. ", summary.owner)}
                    {when.unwrap_or_else(|| "It has no schedule.".to_owned())}
                    {if summary.is_published { " Whoever may query what it makes can read it." } else { " Only those who may query all that it reads can read what it makes." }}
                </p>
                {script.may_edit.then(|| stewardship(script))}
            </div>
        </Card>
    }
}

fn stewardship(Script { summary, .. }: Script) -> impl IntoView {
    let (task, here, reference) = (Task::new(), Here::new(), StoredValue::new(summary.link.reference.to_string()));
    let is_published = !summary.is_published;
    let publish = move |_| {
        task.press("Saved", api::publish_script(Publication { reference: reference.get_value(), is_published }))
    };
    let delete =
        move || task.submit("Deleted", api::delete_script(reference.get_value()), move |()| here.go("/automations"));
    let may_toggle = !is_published || summary.owner == visit().identity.user.name;
    view! {
        {may_toggle.then(|| view! { <button class="button" on:click=publish>{if is_published { "Publish" } else { "Unpublish" }}</button> })}
        <DeleteButton on_delete=delete />
    }
}
