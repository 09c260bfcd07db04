//! The lineage canvas.

mod card;
mod edge;
mod panel;
mod scene;
mod stage;
mod viewport;

use catchment_model::{
    NodeLink,
    limits::DEFAULT_DEPTH,
    lineage::{Direction, WalkQuery},
    record::Drawing,
};
use leptos::prelude::*;
use leptos_router::{NavigateOptions, hooks::use_navigate};

use self::{stage::Stage, viewport::Viewport};
use crate::{
    api,
    ui::{Segments, loaded},
    urls::Here,
};

const DEPTH_MENU: std::ops::RangeInclusive<u64> = 1..=20;

#[component]
pub fn LineageCanvas(root: NodeLink) -> impl IntoView {
    let here = Here::new();
    let (depth, direction) = (here.parsed::<u64>("depth"), here.parsed::<Direction>("direction"));
    let query = move || WalkQuery {
        reference: root.reference.to_string(),
        direction: direction.get().unwrap_or_default(),
        depth: depth.get(),
        ..WalkQuery::default()
    };
    let drawing = Resource::new(query, api::draw);
    let viewport = Viewport::new();
    view! {
        <div class="flex min-h-[32rem] flex-1 flex-col">
            <Toolbar viewport>
                <DepthMenu depth />
                <Segments
                    label="Direction"
                    parameter="direction"
                    choices=&[("upstream", "← Upstream"), ("", "Both"), ("downstream", "Downstream →")]
                />
            </Toolbar>
            {loaded(drawing, move |drawing| view! { <Stage drawing viewport is_rooted=true /> })}
        </div>
    }
}

/// A graph that is not a walk from a root.
#[component]
pub fn DrawingCanvas(drawing: Drawing) -> impl IntoView {
    let viewport = Viewport::new();
    view! {
        <div class="flex h-[26rem] flex-col">
            <Toolbar viewport>""</Toolbar>
            <Stage drawing viewport is_rooted=false />
        </div>
    }
}

#[component]
fn Toolbar(viewport: Viewport, children: Children) -> impl IntoView {
    view! {
        <div
            role="toolbar"
            aria-label="Canvas"
            class="flex flex-wrap items-center gap-2 border-b bg-surface px-4 py-2 md:px-6"
        >
            <Segments label="Detail" parameter="cards" choices=&[("", "Compact"), ("full", "Full")] />
            {children()}
            <div class="ml-auto flex items-center gap-1">{viewport.controls()}</div>
        </div>
    }
}

#[component]
fn DepthMenu(depth: Memo<Option<u64>>) -> impl IntoView {
    let (here, navigate) = (Here::new(), use_navigate());
    let current = move || depth.get().unwrap_or(DEFAULT_DEPTH.into());
    let options = move || {
        // An address may ask for more than the menu offers.
        let depths = DEPTH_MENU.chain(Some(current()).filter(|depth| !DEPTH_MENU.contains(depth)));
        depths
            .map(|depth| {
                view! {
                    <option value=depth selected=depth == current()>
                        {depth}
                    </option>
                }
            })
            .collect_view()
    };
    view! {
        <label class="button gap-0 pr-1 text-muted focus-within:outline-2 focus-within:outline-accent">
            "Depth"
            <select
                class="h-full bg-inherit pl-1.5 text-ink outline-none"
                prop:value=move || current().to_string()
                on:change:target=move |event| navigate(
                    &here.but(&[("depth", &event.target().value())]),
                    NavigateOptions::default(),
                )
            >
                {options}
            </select>
        </label>
    }
}
