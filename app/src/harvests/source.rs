use catchment_model::harvest::{HarvestFailure, HarvestRequest, Notes, Source};
use icondata_lu::LuPlay;
use leptos::prelude::*;

use super::{
    form::SourceForm,
    list::state,
    versions::{Comparison, VersionsCard},
};
use crate::{
    api,
    ui::{Icon, Notice, Page, Task, Time, Tone, capitalised, describe, exact, loaded, poll, watch},
    urls,
};

#[component]
pub fn SourcePage(name: String) -> impl IntoView {
    let (task, title, name) = (Task::new(), name.clone(), StoredValue::new(name));
    let (looks, is_editing, editing) = (RwSignal::new(0), RwSignal::new(false), StoredValue::new(None));
    let source = watch(move || (name.get_value(), looks.get()), |(name, _)| api::read_source(name));
    let seen = move || source.get().and_then(Result::ok);
    poll(looks, move || seen().is_some_and(|source| source.stage.is_some()) || task.is_pending.get());
    // A harvest that began elsewhere brings a version too.
    let latest = RwSignal::new(None);
    Effect::new(move || latest.set(seen().and_then(|source| Some(source.latest?.as_of))));
    let latest = Memo::new(move |_| latest.get());
    let harvest = move |_| {
        let harvesting = api::harvest(HarvestRequest { sources: vec![name.get_value()], ..HarvestRequest::default() });
        task.submit("Harvested", harvesting, drop);
    };
    let heading = move |source: Source| {
        editing.set_value(source.settings.clone());
        let when = source
            .schedule_in_words
            .as_ref()
            .zip(source.next_run_at)
            .map(|(words, next)| format!(" · {words}; next at {}", exact(next)));
        let (is_idle, has_failed) = (source.stage.is_none(), source.failure.is_some());
        let refusal = move || {
            task.failure
                .get()
                .filter(|_| !has_failed)
                .map(|failure| view! { <Notice tone=Tone::Bad>{describe(&failure)}</Notice> })
        };
        view! {
            <div class="flex flex-wrap items-center gap-2">
                {state(&source)}
                <p class="mr-auto text-muted">
                    {capitalised(source.kind.label())} " on "
                    <a class="link" href=urls::catalog(&source.connection, "")>{source.connection.clone()}</a> {when}
                </p>
                {source.settings.is_some().then(|| view! { <button class="button" on:click=move |_| is_editing.set(true)>"Edit"</button> })}
                {(source.may_harvest && source.kind.is_scanned()).then(|| view! {
                    <button class="button button-primary" disabled=move || !is_idle || task.is_pending.get() on:click=harvest>
                        <Icon glyph=LuPlay class="size-3.5" /> "Harvest now"
                    </button>
                })}
            </div>
            {refusal}
            {source.failure.map(failure)}
            {source.latest.and_then(|version| version.report).map(|report| report.notes().map(notes).collect_view())}
        }
    };
    let form = move || {
        let settings = is_editing.get().then(|| editing.get_value())??;
        Some(untrack(|| view! { <SourceForm name=name.get_value() settings is_open=is_editing /> }))
    };
    view! {
        <Page title trail=vec![("Sources".to_owned(), "/sources".to_owned())]>
            {loaded(source, heading)}
            <VersionsCard source=name latest />
            <Comparison source=name latest />
        </Page>
        {form}
    }
}

fn failure(HarvestFailure { at, cause }: HarvestFailure) -> impl IntoView {
    view! {
        <Notice tone=Tone::Bad>
            "The last harvest failed " <Time at /> ", and changed nothing. " {cause.map(|cause| format!("{}.", capitalised(&cause)))}
        </Notice>
    }
}

fn notes((heading, Notes { total, first }): (String, &Notes)) -> AnyView {
    let more = (*total > first.len() as u64).then(|| "…".to_owned());
    let lines = first.iter().cloned().chain(more).map(|note| view! { <li>{note}</li> }).collect_view();
    view! {
        <Notice tone=Tone::Warn>
            <details>
                <summary>{format!("In the latest version, {heading}.")}</summary>
                <ul class="mt-1 list-disc pl-5 text-muted">{lines}</ul>
            </details>
        </Notice>
    }
    .into_any()
}
