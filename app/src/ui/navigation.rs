//! Controls that are links, so that they work without JavaScript and Back undoes them.

use catchment_model::limits::DEFAULT_PAGE_ITEMS;
use icondata_lu::LuChevronDown;
use leptos::prelude::*;

use super::{Icon, grouped};
use crate::urls::Here;

/// Each tab is its value of `current`, its label and its address.
#[component]
pub fn Tabs(current: Memo<String>, tabs: Vec<(&'static str, &'static str, String)>) -> impl IntoView {
    let tab = |(value, label, href): (&'static str, &'static str, String)| {
        view! {
            <a
                href=href
                aria-current=move || (*current.read() == value).then_some("page")
                class="-mb-px flex h-9 shrink-0 items-center border-b-2 border-transparent font-medium text-muted hover:text-ink aria-[current]:border-accent aria-[current]:text-ink"
            >
                {label}
            </a>
        }
    };
    view! {
        <nav aria-label="Tabs" class="flex flex-wrap gap-x-5">
            {tabs.into_iter().map(tab).collect_view()}
        </nav>
    }
}

/// A choice between values of one query parameter. Each choice is its value and its label.
#[component]
pub fn Segments(
    label: &'static str,
    parameter: &'static str,
    choices: &'static [(&'static str, &'static str)],
) -> impl IntoView {
    let here = Here::new();
    let current = here.text(parameter);
    let choice = move |&(value, label): &(&'static str, &'static str)| {
        view! {
            <a
                data-noscroll
                href=move || here.but(&[(parameter, value), ("offset", "")])
                aria-current=move || (*current.read() == value).to_string()
            >
                {label}
            </a>
        }
    };
    view! {
        <div role="group" aria-label=label class="segments">
            {choices.iter().map(choice).collect_view()}
        </div>
    }
}

/// Steps through a list by a query parameter that holds the offset.
#[component]
pub fn Pager(
    total: u64,
    #[prop(default = "offset")] parameter: &'static str,
    #[prop(default = DEFAULT_PAGE_ITEMS)] size: u32,
) -> impl IntoView {
    let here = Here::new();
    let offset = here.parsed::<u32>(parameter);
    let size = u64::from(size);
    move || {
        let first = u64::from(offset.get().unwrap_or(0));
        let step = |label: &'static str, to: u64| {
            view! {
                <a
                    class="button"
                    data-noscroll=parameter != "offset"
                    href=here.but(&[(parameter, &if to == 0 { String::new() } else { to.to_string() })])
                >
                    {label}
                </a>
            }
        };
        (total > size || first > 0).then(|| {
            view! {
                <nav aria-label="Pages" class="flex items-center gap-2 border-t px-4 py-2">
                    <span class="mr-auto text-muted tabular-nums">
                        {format!(
                            "{}–{} of {}",
                            grouped((first + 1).min(total)),
                            grouped((first + size).min(total)),
                            grouped(total),
                        )}
                    </span>
                    {(first > 0).then(|| step("Previous", first.saturating_sub(size)))}
                    {(first + size < total).then(|| step("Next", first + size))}
                </nav>
            }
        })
    }
}

/// A menu of the values of one query parameter. Each option is its value and its label.
#[component]
pub fn Picker(
    label: &'static str,
    parameter: &'static str,
    options: Vec<(String, String)>,
    /// The value that holds when the address gives none.
    #[prop(optional)]
    unset: String,
) -> impl IntoView {
    let here = Here::new();
    let current = Memo::new(move |_| {
        Some(here.get(parameter)).filter(|value| !value.is_empty()).unwrap_or_else(|| unset.clone())
    });
    let options = move || {
        let current = current.get();
        // An address may ask for what the menu does not offer.
        let extra = options.iter().all(|(value, _)| *value != current).then(|| (current.clone(), current.clone()));
        let option = |(value, label): (String, String)| view! { <option selected=value == current value=value.clone()>{label}</option> };
        options.iter().cloned().chain(extra).map(option).collect_view()
    };
    view! {
            <label class="button relative max-w-full justify-start gap-0 pr-0 pl-2.5 text-muted focus-within:outline-2 focus-within:outline-accent">
                {label}
                <select
                    class="h-full max-w-56 min-w-0 flex-1 cursor-pointer appearance-none truncate rounded-md bg-inherit pr-7 pl-1.5 text-ink outline-none field-sizing-content"
                    prop:value=current
                    on:change:target=move |event| here.go(&here.but(&[(parameter, &event.target().value()), ("offset", "")]))
                >
                    {options}
                </select>
    <Icon glyph=LuChevronDown class="pointer-events-none absolute right-2 size-3.5" />
    </label>
        }
}

/// The options of a [`Picker`] that filters by name.
pub fn any_of(names: impl IntoIterator<Item = impl ToString>) -> Vec<(String, String)> {
    let named = names.into_iter().map(|name| (name.to_string(), name.to_string()));
    [(String::new(), "Any".to_owned())].into_iter().chain(named).collect()
}
