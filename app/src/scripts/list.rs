use catchment_model::{
    access::Action,
    scripts::{PageQuery, ScriptSummary, Scripts},
};
use icondata_lu::LuScrollText;
use leptos::prelude::*;

use super::{editor::Editor, runs::StateBadge};
use crate::{
    api,
    shell::may,
    ui::{Empty, NodeName, Page, Pager, Table, Time, loaded, watch},
    urls::Here,
};

#[component]
pub fn AutomationsPage() -> impl IntoView {
    let is_new = Here::new().text("new");
    move || {
        if is_new.read().is_empty() {
            return view! { <List /> }.into_any();
        }
        let is_flow = *is_new.read() == "flow";
        let (title, lead) = match is_flow {
            true => (
                "New flow",
                "JSON, with nodes of kind source, transform, join, validate and target. It is checked when you save it.",
            ),
            false => ("New script", "Rhai, with query(connection, sql, params), export(name, rows, format) and print."),
        };
        view! {
            <Page title=title.to_owned() trail=vec![("Automations".to_owned(), "/automations".to_owned())] lead>
                <div class="card"><Editor known=None is_flow /></div>
            </Page>
        }
        .into_any()
    }
}

#[component]
fn List() -> impl IntoView {
    let offset = Here::new().parsed("offset");
    let scripts = watch(move || PageQuery { offset: offset.get(), limit: None }, api::list_scripts);
    let page = |Scripts { scripts, total }| {
        match total {
        0 => view! { <Empty glyph=LuScrollText title="There is no script or flow that you can see">"Someone who may write can add one. Each run then records what its files were made from."</Empty> }.into_any(),
        _ => view! { <Table headings=&["Name", "Runs as", "Schedule", "Last run"]>{scripts.into_iter().map(row).collect_view()}</Table> <Pager total /> }.into_any(),
    }
    };
    view! {
        <Page title="Automations" lead="Scripts that query connections and export files, and flows that load tables, by hand or on a schedule.">
            {may(Action::Write).then(|| view! { <div class="flex gap-2"><a class="button button-primary" href="/automations?new=script">"New script"</a><a class="button" href="/automations?new=flow">"New flow"</a></div> })}
            <div class="card">{loaded(scripts, page)}</div>
        </Page>
    }
}

fn row(ScriptSummary { link, connection, owner, schedule_in_words, last_run, .. }: ScriptSummary) -> impl IntoView {
    view! {
        <tr>
            <td class="whitespace-nowrap"><NodeName link bare=true /><span class="ml-1.5 text-xs text-muted">{connection}</span></td>
            <td>{owner}</td>
            <td class="w-full min-w-40 text-muted">{schedule_in_words.unwrap_or_else(|| "By hand".to_owned())}</td>
            <td class="whitespace-nowrap text-muted">{last_run.map(|(state, at)| view! { <StateBadge state />" "<Time at /> })}</td>
        </tr>
    }
}
