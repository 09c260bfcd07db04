//! The controls above the canvas. Each only changes the address.

mod as_of;
mod filter;

use catchment_model::{diagram::Subject, limits::DEFAULT_DEPTH};
use icondata_lu::LuMaximize;
use leptos::prelude::*;

pub use self::as_of::AsOfMenu;
use self::filter::FilterMenu;
use super::{Board, export::ExportMenu, find::Find};
use crate::ui::{Icon, Picker, Segments};

const DEPTH_MENU: std::ops::RangeInclusive<u64> = 1..=20;

#[component]
pub fn Toolbar(board: Board) -> impl IntoView {
    let address = board.address;
    let is_trace = Memo::new(move |_| address.asked(|query| query.traced.is_some()));
    let is_rooted = Memo::new(move |_| matches!(*address.subject.read(), Subject::Node(_)));
    let is_of_steps = matches!(*address.subject.read_untracked(), Subject::Flow(_) | Subject::Row { .. });
    let is_recorded = !is_of_steps && !matches!(*address.subject.read_untracked(), Subject::Sql(_));
    let depth = move || {
        let depths = DEPTH_MENU.map(|depth| (depth.to_string(), depth.to_string())).collect();
        (is_rooted.get() && !is_trace.get()).then(
            || view! { <Picker label="Depth" parameter="depth" options=depths unset=DEFAULT_DEPTH.to_string() /> },
        )
    };
    let direction = move || {
        let choices = &[("upstream", "← Upstream"), ("", "Both"), ("downstream", "Downstream →")];
        (is_recorded && (is_rooted.get() || is_trace.get()))
            .then(|| view! { <Segments label="Direction" parameter="direction" choices /> })
    };
    let following = move || {
        let choices = &[("", "With joins"), ("values", "Values only")];
        is_trace.get().then(|| view! { <Segments label="Follow" parameter="follow" choices /> })
    };
    view! {
        <div role="group" aria-label="Canvas" class="relative flex flex-wrap items-center gap-2 border-b bg-surface px-4 py-2 md:px-6">
            {(!is_of_steps).then(|| view! { <Segments label="Detail" parameter="cards" choices=&[("", "Compact"), ("full", "Full")] /> })}
            {depth}
            {direction}
            {following}
            {is_recorded.then(|| view! { <AsOfMenu compares=true /> })}
            {move || (is_recorded && !is_trace.get()).then(|| view! { <FilterMenu /> })}
            <Find board />
            <div class="ml-auto flex items-center gap-2">
                <button class="button" on:click=move |_| board.viewport.fit()>
                    <Icon glyph=LuMaximize class="size-3.5" />
                    "Fit"
                </button>
                <ExportMenu board />
            </div>
        </div>
    }
}
