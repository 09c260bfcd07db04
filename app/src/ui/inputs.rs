//! Form controls.

use catchment_model::{
    labels::{LabelKind, LabelsQuery},
    limits::PAGE_ITEMS,
};
use icondata_lu::LuX;
use leptos::{ev::KeyboardEvent, prelude::*, task::spawn_local};

use super::{Field, Glyph, Icon};
use crate::api;

#[component]
pub fn TextField(
    label: &'static str,
    value: RwSignal<String>,
    #[prop(optional)] hint: &'static str,
    #[prop(default = "text")] kind: &'static str,
    #[prop(optional)] required: bool,
    #[prop(optional)] fixed: bool,
) -> impl IntoView {
    view! {
        <Field label hint>
            <input
                class="field read-only:bg-sunken"
                type=kind
                bind:value=value
                required=required
                readonly=fixed
                autocomplete="off"
            />
        </Field>
    }
}

/// Each option is its value and its label.
#[component]
pub fn Choice(
    label: &'static str,
    value: RwSignal<String>,
    options: Vec<(String, String)>,
    #[prop(optional)] name: Option<&'static str>,
) -> impl IntoView {
    let option = move |(own, label): (String, String)| {
        view! {
            <option value=own.clone() selected=move || *value.read() == own>
                {label}
            </option>
        }
    };
    view! {
        <Field label>
            <select class="field px-1.5" name=name on:change:target=move |event| value.set(event.target().value())>
                {options.into_iter().map(option).collect_view()}
            </select>
        </Field>
    }
}

#[component]
pub fn Checkbox(#[prop(into)] label: String, value: RwSignal<bool>) -> impl IntoView {
    view! {
        <label class="flex items-center gap-2">
            <input type="checkbox" class="accent-accent" bind:checked=value />
            {label}
        </label>
    }
}

/// A list of names, each a chip. What is still being typed counts too, so that Save never loses it.
#[component]
pub fn Names(
    label: &'static str,
    initial: Vec<String>,
    #[prop(into)] on_change: Callback<(Vec<String>,)>,
    #[prop(optional_no_strip)] suggest: Option<LabelKind>,
) -> impl IntoView {
    let (chips, typed) = (RwSignal::new(initial), RwSignal::new(String::new()));
    let all = move || {
        let last = Some(typed.get_untracked().trim().to_owned()).filter(|text| !text.is_empty());
        chips.get_untracked().into_iter().chain(last).collect::<Vec<_>>()
    };
    let key = move |key: KeyboardEvent| {
        let is_blank = typed.read().trim().is_empty();
        if matches!(key.key().as_str(), "Enter" | ",") && !is_blank {
            key.prevent_default();
            chips.set(all());
            typed.set(String::new());
        } else if key.key() == "Backspace" && is_blank {
            chips.write().pop();
            on_change.run((all(),));
        }
    };
    let chip = move |(place, name): (usize, String)| {
        let remove = move |_| {
            chips.write().remove(place);
            on_change.run((all(),));
        };
        view! {
            <span class="badge h-6 pr-0 text-ink">
                <span class="truncate">{name.clone()}</span>
                <button
                    type="button"
                    class="button-quiet size-6 rounded-full"
                    aria-label=format!("Remove {name}")
                    on:click=remove
                >
                    <Icon glyph=LuX class="size-3" />
                </button>
            </span>
        }
    };
    view! {
        <div class="field flex h-auto min-h-8 flex-wrap items-center gap-1 px-1 py-0.5 focus-within:outline-2 focus-within:-outline-offset-1 focus-within:outline-accent">
            {move || chips.get().into_iter().enumerate().map(chip).collect_view()}
            <input
                aria-label=label
                class="h-6 w-20 flex-1 px-1.5 outline-none placeholder:text-muted"
                placeholder="Type, then Enter"
                list=suggest.map(list_id)
                prop:value=typed
                on:keydown=key
                on:input:target=move |event| {
                    typed.set(event.target().value());
                    on_change.run((all(),));
                }
            /> {suggest.map(|kind| view! { <Suggestions kind /> })}
        </div>
    }
}

#[component]
pub fn NamesField(
    label: &'static str,
    value: RwSignal<Vec<String>>,
    #[prop(optional)] hint: &'static str,
    #[prop(optional)] suggest: Option<LabelKind>,
) -> impl IntoView {
    view! {
        <div class="flex min-w-0 flex-col gap-1">
            <span class="font-medium">{label}</span>
            <Names label initial=value.get_untracked() on_change=move |names| value.set(names) suggest />
            <p class="text-xs text-muted empty:hidden">{Some(hint).filter(|hint| !hint.is_empty())}</p>
        </div>
    }
}

pub fn list_id(kind: LabelKind) -> String {
    format!("known-{}s", <&str>::from(kind))
}

/// The labels in use, for an input whose `list` is [`list_id`].
#[component]
pub fn Suggestions(kind: LabelKind) -> impl IntoView {
    let names = RwSignal::new(Vec::new());
    Effect::new(move || {
        spawn_local(async move {
            let known = api::list_labels(LabelsQuery { kind, offset: None, limit: Some(PAGE_ITEMS) }).await;
            names.try_set(known.map_or_default(|known| known.labels));
        });
    });
    view! {
        <datalist id=list_id(
            kind,
        )>{move || names.get().into_iter().map(|label| view! { <option value=label.name /> }).collect_view()}</datalist>
    }
}

/// A button that is only an icon.
#[component]
pub fn IconButton(
    glyph: Glyph,
    #[prop(into)] label: String,
    /// A property, since Leptos keeps a component's first `on:click` when it draws the component again.
    on_click: impl FnMut(leptos::ev::MouseEvent) + 'static,
) -> impl IntoView {
    view! {
        <button type="button" class="button-quiet size-6" aria-label=label.clone() title=label on:click=on_click>
            <Icon glyph class="size-3.5" />
        </button>
    }
}

pub fn trimmed(text: RwSignal<String>) -> String {
    text.read().trim().to_owned()
}

/// None if the field is left empty.
pub fn given(text: RwSignal<String>) -> Option<String> {
    Some(trimmed(text)).filter(|text| !text.is_empty())
}
