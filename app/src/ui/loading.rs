use std::sync::Arc;

use catchment_model::Error;
use icondata_lu::LuSearchX;
use leptos::prelude::*;
use leptos_meta::Title;

use super::{Empty, Loading, Notice, Tone, capitalised};
use crate::api::Failure;

/// Shows an answer once it has come, or why it did not. While the next one loads, the last stays in view.
pub fn loaded<T, V>(answer: Loading<T>, show: impl Fn(T) -> V + Clone + Send + Sync + 'static) -> AnyView
where
    T: Clone + Send + Sync + 'static,
    V: IntoView + 'static,
{
    let content = move || {
        answer.get().map(|answer| match answer {
            Ok(value) => untrack(|| show(value).into_any()),
            Err(failure) => failed(&failure),
        })
    };
    transition(Arc::new(content), true)
}

/// For a part of a page that says nothing unless it has an answer. The page's main part tells of any failure.
pub fn if_loaded<T, V>(answer: Loading<T>, show: impl Fn(T) -> V + Clone + Send + Sync + 'static) -> AnyView
where
    T: Clone + Send + Sync + 'static,
    V: IntoView + 'static,
{
    let content = move || answer.get().and_then(Result::ok).map(|value| untrack(|| show(value).into_any()));
    transition(Arc::new(content), false)
}

/// Not generic, so that the browser is sent one copy of it.
fn transition(content: Arc<dyn Fn() -> Option<AnyView> + Send + Sync>, shows_waiting: bool) -> AnyView {
    let waiting = move || {
        shows_waiting.then(|| view! { <div role="status" aria-label="Loading" class="m-4 h-4 w-40 animate-pulse rounded bg-sunken"></div> })
    };
    view! { <Transition fallback=waiting>{move || content()}</Transition> }.into_any()
}

/// A failure as a sentence.
pub fn describe(failure: &Failure) -> String {
    format!("{}.", capitalised(&failure.0.to_string()))
}

fn failed(failure: &Failure) -> AnyView {
    if let Error::NotFound(_) = failure.0 {
        return view! {
            <Title text="Not found" />
            <Empty glyph=LuSearchX title="There is nothing here">
                "It does not exist, or your persona does not reach it. Search for it by name, or "
                <a class="link" href="/catalog">
                    "browse the catalog"
                </a>
                "."
            </Empty>
        }
        .into_any();
    }
    let message = describe(failure);
    view! {
        <div class="p-4">
            <Notice tone=Tone::Bad>{message}</Notice>
        </div>
    }
    .into_any()
}
