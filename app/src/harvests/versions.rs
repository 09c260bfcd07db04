//! A source's versions, and any two of them compared.

use catchment_model::{
    Error, Timestamp,
    harvest::{Diff, DiffQuery, Version, Versions, VersionsQuery},
    limits::PAGE_ITEMS,
};
use icondata_lu::LuHistory;
use leptos::prelude::*;

use super::changes::ChangeView;
use crate::{
    api::{self, Failure},
    ui::{Badge, Card, Empty, Pager, Picker, Table, Time, capitalised, if_loaded, loaded, watch},
    urls::{self, Here},
};

const VERSIONS_A_PAGE: u32 = 5;
const MART_TABLES: [&str; 4] = ["versions", "items", "bases", "expressions"];

#[component]
pub fn VersionsCard(source: StoredValue<String>, latest: Memo<Option<Timestamp>>) -> impl IntoView {
    let here = Here::new();
    let offset = here.parsed("versions");
    let query = move || {
        (
            VersionsQuery { source: Some(source.get_value()), offset: offset.get(), limit: Some(VERSIONS_A_PAGE) },
            latest.get(),
        )
    };
    let row = move |Version { version_id, as_of, harvested_by, is_unchanged, report, .. }: Version| {
        let changes = here.but(&[("from", ""), ("to", &version_id), ("offset", "")]);
        view! {
            <tr>
                <td class="name whitespace-nowrap">{version_id}</td>
                <td class="whitespace-nowrap text-muted"><Time at=as_of />" by "{harvested_by}</td>
                <td class="w-full min-w-48 text-muted">
                    {report.map(|report| report.in_words())} " " {is_unchanged.then(|| view! { <Badge>"Unchanged"</Badge> })}
                </td>
                <td><a class="link" data-noscroll href=changes>"Changes"</a></td>
                <td><a class="link" href=urls::with("/map", &[("as_of", &as_of.to_string())])>"Map"</a></td>
            </tr>
        }
    };
    let download = move |table: &'static str| {
        let file = |format: &'static str, label: &'static str| {
            let href =
                urls::with("/api/v1/mart", &[("table", table), ("format", format), ("source", &source.read_value())]);
            view! { <a class="link" rel="external" download aria-label=format!("{table} as {label}") href=href>{label}</a> }
        };
        view! { <span class="whitespace-nowrap">{table}" "{file("csv", "CSV")}" "{file("parquet", "Parquet")}</span> }
    };
    let page = move |Versions { versions, total }: Versions| {
        match total {
        0 => view! { <Empty glyph=LuHistory title="It has no version yet">"Each harvest makes one."</Empty> }.into_any(),
        _ => view! {
            <Table headings=&["Version", "Harvested", "Holds", "Compare", "As of"]>{versions.into_iter().map(row).collect_view()}</Table>
            <Pager total parameter="versions" size=VERSIONS_A_PAGE />
            <p class="flex flex-wrap gap-x-4 border-t px-4 py-2 text-xs text-muted">"Lineage mart:" {MART_TABLES.map(download)}</p>
        }
        .into_any(),
    }
    };
    view! { <Card title="Versions">{if_loaded(watch(query, |(query, _)| api::list_versions(query)), page)}</Card> }
}

#[component]
pub fn Comparison(source: StoredValue<String>, latest: Memo<Option<Timestamp>>) -> impl IntoView {
    let here = Here::new();
    let given = move |name: &str| Some(here.get(name)).filter(|id| !id.is_empty());
    let offset = here.parsed("offset");
    let query = move || {
        (
            DiffQuery {
                source: source.get_value(),
                from: given("from"),
                to: given("to"),
                offset: offset.get(),
                limit: None,
            },
            latest.get(),
        )
    };
    let compared = watch(query, |(query, _)| async move {
        let all = VersionsQuery { source: Some(query.source.clone()), offset: None, limit: Some(PAGE_ITEMS) };
        let ids: Vec<String> = match api::list_versions(all).await {
            // The heading says so.
            Err(Failure(Error::NotFound(_))) => Vec::new(),
            found => found?.versions.into_iter().map(|version| version.version_id).collect(),
        };
        Ok(if ids.is_empty() { None } else { Some((ids, api::compare_versions(query).await?)) })
    });
    loaded(compared, |compared| compared.map(comparison))
}

fn comparison((ids, Diff { from, to, tally, changes }): (Vec<String>, Diff)) -> impl IntoView {
    let options: Vec<(String, String)> = ids.into_iter().map(|id| (id.clone(), id)).collect();
    let earlier = [(String::new(), "The version before".to_owned())].into_iter().chain(options.clone()).collect();
    let [before, after] = [from.as_ref().unwrap_or(&to).as_of, to.as_of];
    let changes =
        changes.into_iter().map(|change| view! { <li><ChangeView change before after /></li> }).collect_view();
    view! {
        <Card title="Changes">
            <div class="flex flex-wrap items-center gap-2 px-4 py-3">
                <Picker label="From" parameter="from" options=earlier unset=from.map_or_default(|version| version.version_id) />
                <Picker label="To" parameter="to" options unset=to.version_id />
                <p class="text-muted">{format!("{}.", capitalised(&tally.in_words()))}</p>
            </div>
            <ul class="divide-y not-empty:border-t">{changes}</ul>
            <Pager total=tally.nodes.total() />
        </Card>
    }
}
