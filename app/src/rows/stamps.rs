use catchment_model::{
    query::{QueryResult, Report},
    records::{FlowRows, StampPath},
};
use icondata_lu::LuTable;
use leptos::prelude::*;

use crate::{
    api,
    ui::{Card, Empty, Notice, Picker, Results, Tone, capitalised, load, loaded},
    urls::Here,
};

/// The newest rows that a flow's tables hold, and the way that the chosen one came.
#[component]
pub fn StampedRows(flow: Memo<String>) -> impl IntoView {
    let here = Here::new();
    let (table, chosen) = (here.text("table"), here.parsed::<u32>("row"));
    let show = move |FlowRows { tables, shown }: FlowRows| {
        let Some(shown) = shown else {
            return view! { <div class="card"><Empty glyph=LuTable title="There are no rows to show">"It has loaded no table that you may query."</Empty></div> }.into_any();
        };
        let links = (0..shown.stamps.len()).map(|row| here.but(&[("row", &row.to_string())])).collect();
        let path = move || shown.stamps.get(chosen.get()? as usize).cloned().map(path);
        let options: Vec<_> =
            tables.into_iter().map(|link| (link.reference.to_string(), link.name.to_string())).collect();
        let picker = move || view! { <Picker label="Table" parameter="table" options=options.clone() unset=shown.reference.clone() /> };
        let result = QueryResult { rows: shown.rows, report: Report::default() };
        view! { {path}<Results result links action=picker /> }.into_any()
    };
    let rows = load(move || (flow.get(), table.get()), |(flow, table)| api::read_flow_rows(flow, table));
    view! { <div class="flex flex-col gap-4 p-4 md:p-6">{loaded(rows, show)}</div> }
}

fn path((stamp, path): (Option<String>, Option<StampPath>)) -> AnyView {
    let pill = |(place, id): (usize, String)| {
        view! { <li class="flex items-center gap-1.5">{(place > 0).then_some("→")}<span class="badge h-6 px-2.5 font-mono text-accent">{id}</span></li> }
    };
    let chain = |ids: Vec<String>| view! { <ol class="flex flex-wrap gap-1.5 text-muted">{ids.into_iter().enumerate().map(pill).collect_view()}</ol> };
    let note = |note: String| view! { <Notice tone=Tone::Warn>{capitalised(&note)}"."</Notice> };
    let (count, chains, notes) = match path {
        Some(StampPath { flow, version, chains, notes }) => {
            (format!("in version {version} of {}", flow.name), chains, notes)
        }
        None => (String::new(), Vec::new(), vec!["no flow that you may read loaded this row".to_owned()]),
    };
    let (chains, notes) = (chains.into_iter().map(chain).collect_view(), notes.into_iter().map(note).collect_view());
    view! {
        <Card title="Path" count>
            <div class="flex flex-col gap-2 p-4">{chains}{notes}<p class="font-mono text-xs text-muted wrap-anywhere">{stamp}</p></div>
        </Card>
    }
    .into_any()
}
