use std::time::Duration;

use icondata_lu::LuCopy;
use leptos::prelude::*;

use super::Icon;

const SHOWN_FOR: Duration = Duration::from_secs(4);

/// Brief word that something worked, or did not.
#[derive(Clone, Copy)]
pub struct Toasts {
    /// The number tells a message from the one that replaced it.
    shown: RwSignal<(u32, Option<String>)>,
}

impl Toasts {
    pub fn provide() -> Self {
        let toasts = Self { shown: RwSignal::default() };
        provide_context(toasts);
        toasts
    }

    pub fn show(self, message: impl Into<String>) {
        let number = self.shown.read_untracked().0 + 1;
        self.shown.set((number, Some(message.into())));
        set_timeout(move || self.shown.update(|shown| drop(shown.1.take_if(|_| shown.0 == number))), SHOWN_FOR);
    }

    pub fn view(self) -> impl IntoView {
        let toast =
            |message| view! { <p class="rounded-md bg-ink px-3 py-2 font-medium text-surface shadow-lg">{message}</p> };
        view! {
            <div role="status" class="pointer-events-none fixed inset-x-4 bottom-6 z-50 flex justify-center">
                {move || self.shown.get().1.map(toast)}
            </div>
        }
    }
}

/// `what` completes "Copy …".
#[component]
pub fn CopyButton(what: &'static str, #[prop(into)] text: String) -> impl IntoView {
    let toasts = expect_context::<Toasts>();
    let copy = move |_| {
        // Browsers offer the clipboard only on HTTPS and localhost.
        if window().is_secure_context() {
            let _ = window().navigator().clipboard().write_text(&text);
            toasts.show(format!("Copied the {what}"));
        } else {
            let _ = window().prompt_with_message_and_default(&format!("Copy the {what}:"), &text);
        }
    };
    let label = format!("Copy {what}");
    view! {
        <button type="button" class="button-quiet" aria-label=label.clone() title=label on:click=copy>
            <Icon glyph=LuCopy class="size-3.5" />
        </button>
    }
}
