//! Says when a node, or anything that it is made from, is in trouble.

use catchment_model::{
    health::{Health, HealthQuery, Trouble, Troubled},
    limits::HEALTH_NODES,
};
use leptos::prelude::*;

use crate::{
    api,
    ui::{NodeName, Notice, Tone, TroubleBadge, TroubleLine, counted, grouped, if_loaded, watch},
    urls,
};

const LISTED: usize = 5;

#[component]
pub fn HealthNotices(reference: String) -> impl IntoView {
    let asked = reference.clone();
    let health = watch(move || HealthQuery { reference: asked.clone() }, api::read_health);
    if_loaded(health, move |Health { mut troubles, upstream, truncated }| {
        // These have notices of their own, which say more.
        troubles.retain(|trouble| !matches!(trouble, Trouble::Deprecated | Trouble::Dropped | Trouble::Renamed));
        let own = (!troubles.is_empty()).then(|| {
            view! { <Notice tone=Tone::Warn>{troubles.into_iter().map(|trouble| view! { <TroubleLine trouble /> }).collect_view()}</Notice> }
        });
        view! { {own} {above(&reference, upstream, truncated)} }
    })
}

fn above(reference: &str, upstream: Vec<Troubled>, truncated: bool) -> Option<impl IntoView + use<>> {
    let farthest = upstream.iter().map(|node| node.hops).max();
    let cut =
        truncated.then(|| format!(" Only the nearest {} nodes upstream were examined.", grouped(HEALTH_NODES as u64)));
    let lead = match upstream.len() {
        0 if truncated => "Nothing upstream was found failing.".to_owned(),
        0 => return None,
        1 => "Something that this is made from needs attention.".to_owned(),
        count => format!("{} things that this is made from need attention.", grouped(count as u64)),
    };
    let canvas = farthest.map(|hops| {
        urls::with(
            "/node",
            &[("ref", reference), ("tab", "lineage"), ("direction", "upstream"), ("depth", &hops.to_string())],
        )
    });
    let more = upstream.len().saturating_sub(LISTED);
    let row = |Troubled { link, hops, troubles }| {
        view! {
            <li class="flex flex-wrap items-center gap-x-2">
                <NodeName link bare=true />
                {troubles.into_iter().map(|trouble| view! { <TroubleBadge trouble /> }).collect_view()}
                <span class="text-xs text-muted">{format!("{} upstream", counted(hops, "hop"))}</span>
            </li>
        }
    };
    Some(view! {
        <Notice tone=if farthest.is_some() { Tone::Warn } else { Tone::Neutral }>
            <p><span class="font-medium">{lead}</span>{cut}" "{canvas.map(|href| view! { <a class="link" href=href>"See it on the canvas"</a> })}</p>
            <ul aria-label="Trouble upstream" class="mt-1 flex flex-col gap-1">
                {upstream.into_iter().take(LISTED).map(row).collect_view()}
                {(more > 0).then(|| view! { <li class="text-muted">{format!("and {} more", grouped(more as u64))}</li> })}
            </ul>
        </Notice>
    })
}
