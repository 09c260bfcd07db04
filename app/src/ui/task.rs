//! Asking the server again after something has been changed.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};
use serde::{Serialize, de::DeserializeOwned};

use super::{Notice, Toasts, Tone, describe};
use crate::api::{Answer, Failure};

/// Counts the changes made from this browser tab.
#[derive(Clone, Copy, Default)]
pub struct Changes(RwSignal<u32>);

/// A resource that is loaded again whenever its query changes, or a [`Task`] succeeds.
pub fn watch<Q, T, F>(
    query: impl Fn() -> Q + Send + Sync + 'static,
    ask: impl Fn(Q) -> F + Send + Sync + 'static,
) -> Resource<Answer<T>>
where
    Q: Clone + PartialEq + Send + Sync + 'static,
    T: Serialize + DeserializeOwned + Send + Sync + 'static,
    F: Future<Output = Answer<T>> + Send + 'static,
{
    let changes = expect_context::<Changes>();
    Resource::new(move || (query(), changes.0.get()), move |(query, _)| ask(query))
}

/// Counts up now and then, for as long as something is under way. What depends on the count is so loaded again.
pub fn poll(looks: RwSignal<u32>, is_under_way: impl Fn() -> bool + 'static) {
    const GLANCE: Duration = Duration::from_millis(500);
    Effect::new(move || {
        if is_under_way() {
            let again = move || _ = looks.try_update(|count| *count += 1);
            let timer = set_timeout_with_handle(again, GLANCE).ok();
            on_cleanup(move || timer.iter().for_each(TimeoutHandle::clear));
        }
    });
}

/// A change on its way to the server.
#[derive(Clone, Copy)]
pub struct Task {
    pub is_pending: RwSignal<bool>,
    pub failure: RwSignal<Option<Failure>>,
    changes: Changes,
    toasts: Toasts,
}

impl Task {
    pub fn new() -> Self {
        Self {
            is_pending: RwSignal::default(),
            failure: RwSignal::default(),
            changes: expect_context(),
            toasts: expect_context(),
        }
    }

    /// For a form, which shows any failure with [`Self::notice`] and keeps what was typed.
    pub fn submit<T>(
        self,
        done: &'static str,
        work: impl Future<Output = Answer<T>> + 'static,
        then: impl FnOnce(T) + 'static,
    ) {
        self.is_pending.set(true);
        spawn_local(async move {
            let outcome = work.await;
            // The page may have moved on meanwhile.
            self.is_pending.try_set(false);
            self.failure.try_set(outcome.as_ref().err().cloned());
            if let Ok(value) = outcome {
                then(value);
                self.toasts.show(done);
                self.changes.0.update(|count| *count += 1);
            }
        });
    }

    /// For a lone button, whose failure becomes a toast.
    pub fn press<T: 'static>(self, done: &'static str, work: impl Future<Output = Answer<T>> + 'static) {
        self.submit(done, async move { work.await.inspect_err(|failure| self.toasts.show(describe(failure))) }, drop);
    }

    pub fn notice(self) -> impl IntoView {
        move || self.failure.get().map(|failure| view! { <Notice tone=Tone::Bad>{describe(&failure)}</Notice> })
    }
}
