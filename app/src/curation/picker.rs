use catchment_model::{NodeLink, search::SearchQuery};
use icondata_lu::LuX;
use leptos::{prelude::*, task::spawn_local};

use crate::{
    api,
    ui::{Icon, IconButton, kind_glyph, whereabouts},
};

const CHOICES: u32 = 6;

/// Chooses a node by searching for it.
#[component]
pub fn NodePicker(label: &'static str, chosen: RwSignal<Option<NodeLink>>) -> impl IntoView {
    let (typed, found) = (RwSignal::new(String::new()), RwSignal::new(None::<Vec<NodeLink>>));
    let search = move |q: String| {
        typed.set(q.clone());
        spawn_local(async move {
            let hits = api::search(SearchQuery { q: q.clone(), limit: Some(CHOICES), ..SearchQuery::default() }).await;
            // A slow answer must not replace a later one.
            if typed.try_get_untracked() == Some(q) {
                found.set(hits.ok().map(|hits| hits.hits.into_iter().map(|hit| hit.link).collect()));
            }
        });
    };
    let named = |link: &NodeLink| {
        view! {
            <Icon glyph=kind_glyph(link.kind) class="size-3.5 text-muted" />
            <span class="name truncate">{link.name.to_string()}</span>
            <span class="flex-1 truncate text-xs text-muted">{whereabouts(&link.reference)}</span>
        }
    };
    let choice = move |link: NodeLink| {
        let name = named(&link);
        view! {
            <button
                type="button"
                class="flex h-8 items-center gap-1.5 rounded-md px-2 text-left hover:bg-sunken"
                on:click=move |_| chosen.set(Some(link.clone()))
            >
                {name}
            </button>
        }
    };
    let choices = move || {
        found.get().filter(|_| !typed.read().trim().is_empty()).map(|links| match links.is_empty() {
            true => view! { <p class="px-2 text-muted">"Nothing that you can see matches."</p> }.into_any(),
            false => links.into_iter().map(choice).collect_view().into_any(),
        })
    };
    view! {
        <div class="flex flex-col gap-1">
            <span class="font-medium">{label}</span>
            {move || match chosen.get() {
                Some(link) => {
                    view! {
                        <div class="field flex items-center gap-1.5 pr-1">
                            {named(&link)}
                            <IconButton glyph=LuX label="Choose another" on_click=move |_| chosen.set(None) />
                        </div>
                    }
                        .into_any()
                }
                None => {
                    view! {
                        <input
                            class="field"
                            aria-label=label
                            placeholder="Search by name"
                            required
                            prop:value=typed
                            on:input:target=move |event| search(event.target().value())
                        />
                        {choices}
                    }
                        .into_any()
                }
            }}
        </div>
    }
}
