use catchment_model::{
    access::Action,
    harvest::{Source, SourceSettings},
};
use icondata_lu::{LuCircleCheck, LuCircleX, LuDatabaseZap, LuLoaderCircle, LuTriangleAlert};
use leptos::prelude::*;

use super::form::SourceForm;
use crate::{
    api,
    shell::may,
    ui::{Badge, Empty, Page, Table, Time, Tone, capitalised, loaded, watch},
    urls,
};

#[component]
pub fn List() -> impl IntoView {
    let (sources, is_adding) = (watch(|| (), |()| api::list_sources()), RwSignal::new(false));
    let table = |sources: Vec<Source>| {
        match sources.is_empty() {
        true => view! {
            <Empty glyph=LuDatabaseZap title="There is no source that you can see">
                "An admin can add a database, Exasol or MicroStrategy here. SQL files, dbt projects and query logs are sent with "
                <code class="name">"catchment harvest NAME --from PATH --connection C"</code> "."
            </Empty>
        }
        .into_any(),
        false => {
            let headings = &["Name", "Kind", "Connection", "Schedule", "Latest version", "State"];
            view! { <Table headings>{sources.into_iter().map(row).collect_view()}</Table> }.into_any()
        }
    }
    };
    let actions = may(Action::Admin).then(|| {
        view! {
            <div class="flex gap-2">
                <button class="button button-primary" on:click=move |_| is_adding.set(true)>"New source"</button>
                <a class="button" href="/admin?tab=targets">"Push targets"</a>
            </div>
        }
    });
    view! {
        <Page title="Sources" lead="Warehouses, BI tools and projects that are harvested, a version at a time.">
            {actions}
            <div class="card">{loaded(sources, table)}</div>
        </Page>
        <Show when=move || is_adding.get()>
            <SourceForm name=String::new() settings=SourceSettings::default() is_open=is_adding />
        </Show>
    }
}

fn row(source: Source) -> impl IntoView {
    let (state, href) = (state(&source), urls::source(&source.name));
    let latest = source
        .latest
        .map(|version| view! { <span class="name text-ink">{version.version_id}</span>" "<Time at=version.as_of /> });
    view! {
        <tr>
            <td class="whitespace-nowrap"><a class="link font-medium" href=href>{source.name}</a></td>
            <td class="whitespace-nowrap">{capitalised(source.kind.label())}</td>
            <td class="name">{source.connection}</td>
            <td class="text-muted">{source.schedule_in_words.unwrap_or_else(|| "On request".to_owned())}</td>
            <td class="whitespace-nowrap text-muted">{latest}</td>
            <td>{state}</td>
        </tr>
    }
}

pub fn state(source: &Source) -> AnyView {
    let is_partial = source.latest.iter().flat_map(|version| &version.report).any(|report| report.unread.total > 0);
    let (tone, glyph, words) = match &source.stage {
        Some(stage) => (Tone::Accent, LuLoaderCircle, capitalised(stage)),
        None if source.failure.is_some() => (Tone::Bad, LuCircleX, "Failed".to_owned()),
        None if source.latest.is_none() => (Tone::Neutral, LuDatabaseZap, "Not harvested".to_owned()),
        None if is_partial => (Tone::Warn, LuTriangleAlert, "Partly read".to_owned()),
        None => (Tone::Good, LuCircleCheck, "Harvested".to_owned()),
    };
    view! { <Badge tone glyph>{words}</Badge> }.into_any()
}
