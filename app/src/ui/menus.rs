//! Things that drop down.

use icondata_lu::LuChevronDown;
use leptos::{ev::KeyboardEvent, html, prelude::*};

use super::{Glyph, Icon};

pub const MENU_ITEM: &str =
    "flex h-8 w-full items-center gap-2 rounded-md px-2 font-medium text-muted hover:bg-sunken hover:text-ink";

/// A drop-down that opens without JavaScript, and with it closes on Escape, on a choice or on a click elsewhere.
#[component]
pub fn Menu(
    label: &'static str,
    align: &'static str,
    #[prop(optional)] class: &'static str,
    #[prop(into)] summary: ViewFn,
    children: Children,
) -> impl IntoView {
    let details = NodeRef::<html::Details>::new();
    let close = move || details.get_untracked().inspect(|details| details.set_open(false)).map_or((), drop);
    view! {
        <details
            node_ref=details
            class=format!("group relative shrink-0 {class}")
            on:keydown=move |key| {
                if key.key() == "Escape" {
                    close()
                }
            }
        >
            <summary
                class="flex h-8 items-center gap-1.5 rounded-md px-1.5 group-open:before:fixed group-open:before:inset-0 group-open:before:cursor-default hover:bg-sunken"
            >
                <span class="sr-only">{label}</span>
                {summary.run()}
            </summary>
            <div
                class=format!("card absolute top-9 z-40 flex w-56 flex-col gap-0.5 p-1 shadow-lg {align}")
                on:click=move |_| close()
            >
                {children()}
            </div>
        </details>
    }
}

/// A toolbar button that opens a small form. The form is made when it opens, and is given a way to close it.
#[component]
pub fn Popover(
    glyph: Glyph,
    #[prop(into)] title: Signal<String>,
    /// Whether it holds a setting that is not the usual one.
    #[prop(optional, into)]
    is_set: Signal<bool>,
    /// A short list, at the end of its toolbar.
    #[prop(optional)]
    is_narrow: bool,
    #[prop(into)] content: Callback<Callback<()>, AnyView>,
) -> impl IntoView {
    let (is_open, button) = (RwSignal::new(false), NodeRef::<html::Button>::new());
    let close = Callback::new(move |()| {
        is_open.set(false);
        button.get_untracked().map(|button| button.focus());
    });
    let escape = move |key: KeyboardEvent| {
        if key.key() == "Escape" {
            close.run(());
        }
    };
    let place = if is_narrow { "right-4 w-36 sm:right-0" } else { "inset-x-4 sm:right-auto sm:left-0 sm:w-80" };
    let form = move || {
        view! {
            <div class="fixed inset-0 z-30" on:click=move |_| close.run(())></div>
            <div class=format!("card absolute z-40 mt-1 shadow-lg {place}")>{untrack(|| content.run(close))}</div>
        }
    };
    view! {
        <div class="sm:relative" on:keydown=escape>
            <button
                node_ref=button
                class="button px-2.5 data-set:border-accent data-set:text-accent"
                data-set=is_set
                aria-expanded=move || is_open.get().to_string()
                on:click=move |_| is_open.update(|is_open| *is_open = !*is_open)
            >
                <Icon glyph class="size-3.5" />
                {title}
                <Icon glyph=LuChevronDown class="size-3.5 text-muted" />
            </button>
            {move || is_open.get().then(form)}
        </div>
    }
}
