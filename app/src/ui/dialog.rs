use leptos::{ev::SubmitEvent, html, prelude::*};

use super::Task;

/// A form over the page, open for as long as it is rendered.
#[component]
pub fn Dialog(
    #[prop(into)] title: String,
    #[prop(default = "Save")] submit: &'static str,
    task: Task,
    #[prop(into)] on_submit: Callback<()>,
    #[prop(into)] on_close: Callback<()>,
    /// Shown at the start of the row of buttons.
    #[prop(optional, into)]
    aside: ViewFn,
    children: Children,
) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    Effect::new(move |_| dialog.get().map(|dialog| dialog.show_modal()));
    let submitted = move |event: SubmitEvent| {
        event.prevent_default();
        on_submit.run(());
    };
    view! {
        <dialog
            node_ref=dialog
            aria-label=title.clone()
            on:close=move |_| on_close.run(())
            class="card m-auto w-[min(34rem,calc(100vw-2rem))] text-ink shadow-xl backdrop:bg-[#000]/40"
        >
            <form class="flex flex-col gap-4 p-5" on:submit=submitted>
                <h2 class="text-base font-semibold wrap-anywhere">{title.clone()}</h2>
                {children()}
                {task.notice()}
                <div class="flex gap-2">
                    {aside.run()} <button type="button" class="button ml-auto" on:click=move |_| on_close.run(())>
                        "Cancel"
                    </button> <button class="button button-primary" disabled=task.is_pending>
                        {submit}
                    </button>
                </div>
            </form>
        </dialog>
    }
}

/// Deletes on the second press, so that a slip does not.
#[component]
pub fn DeleteButton(#[prop(into)] on_delete: Callback<()>) -> impl IntoView {
    let is_armed = RwSignal::new(false);
    view! {
        <button
            type="button"
            class="button text-bad"
            on:blur=move |_| is_armed.set(false)
            on:click=move |_| if is_armed.get() { on_delete.run(()) } else { is_armed.set(true) }
        >
            {move || if is_armed.get() { "Really delete?" } else { "Delete" }}
        </button>
    }
}
