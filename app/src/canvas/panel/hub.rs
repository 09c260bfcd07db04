//! The neighbours of a hub that are not drawn: search them, and add any.

use std::sync::Arc;

use catchment_model::{
    NodeLink, Text,
    diagram::{Diagram, Handle, Neighbours, NeighboursQuery},
    limits::DEFAULT_PAGE_ITEMS,
    lineage::Side,
};
use leptos::prelude::*;

use crate::{
    api,
    canvas::Board,
    ui::{NodeName, grouped, load, loaded},
    urls,
};

#[component]
pub fn Hub(board: Board, diagram: Arc<Diagram>, hub: Text, column: Option<Text>, side: Side) -> impl IntoView {
    let as_of = board.about(&hub).as_of;
    let moment = as_of.map_or_default(|moment| moment.to_string());
    let traced = column.as_deref().unwrap_or_default();
    let query = [
        ("ref", &*hub),
        ("tab", "impact"),
        ("column", traced),
        ("direction", side.far_end("upstream", "")),
        ("hop", "1"),
        ("as_of", &moment),
    ];
    let all = view! { <a class="link self-start" href=urls::with("/node", &query)>"List them all under Impact"</a> };
    // The search outlasts the diagram, which is drawn anew for each card that is added.
    let (here, offset) = (board.address.here, RwSignal::new(0));
    let typed = here.text("among");
    let picked = untrack(|| here.all("pick"));
    let except: Vec<Text> = diagram
        .cards
        .iter()
        .map(|card| card.key.clone())
        .filter(|key| !picked.iter().any(|own| **own == **key))
        .collect();
    let folded = hub.clone();
    let fold = move |_| board.address.use_handle(&folded, side, Handle::Fold);
    if column.is_some() {
        return view! { <div class="px-4 pb-4">{all}</div> }.into_any();
    }
    let query = move || NeighboursQuery {
        reference: hub.to_string(),
        side,
        as_of,
        text: typed.get(),
        except: except.clone(),
        offset: Some(offset.get()),
    };
    let page = move |Neighbours { links, total }: Neighbours| {
        let row = |link: NodeLink| {
            let reference = link.reference.clone();
            let verb = if here.has("pick", &reference) { "Remove" } else { "Add" };
            let label = format!("{verb} {}", link.name);
            view! {
                <li class="flex items-center justify-between gap-2">
                    <NodeName link />
                    <button class="button h-6 px-2 text-xs" aria-label=label  on:click=move |_| board.address.toggle("pick", &reference)>{verb}</button>
                </li>
            }
        };
        let (first, size) = (offset.get_untracked(), DEFAULT_PAGE_ITEMS);
        let step = |label: &'static str, to: u32| view! { <button class="link" on:click=move |_| offset.set(to)>{label}</button> };
        let last = total.min((first + size).into());
        view! {
            <div class="flex gap-3 text-xs">
                <span class="mr-auto text-muted tabular-nums">
                    {if total == 0 { "None has that in its name.".to_owned() } else { format!("{}–{} of {}", grouped((first + 1).into()), grouped(last), grouped(total)) }}
                </span>
                {(first > 0).then(|| step("Previous", first - size))}
                {(last < total).then(|| step("Next", first + size))}
            </div>
            <ul class="flex flex-col gap-1">{links.into_iter().map(row).collect_view()}</ul>
        }
    };
    view! {
            <div class="flex flex-col gap-2 px-4 pb-4">
    <div class="flex justify-between">{all}<button class="link" on:click=fold>"Fold them"</button></div>
                <input
                    class="field"
                    type="search"
                    aria-label="Search these"
                    placeholder="Search these"
                    value=typed.get_untracked()
                    on:input:target=move |event| {
                        offset.set(0);
                        here.replace(&[("among", &event.target().value())]);
                    }
                />
                {loaded(load(query, api::list_neighbours), page)}
    </div>
    }
    .into_any()
}
