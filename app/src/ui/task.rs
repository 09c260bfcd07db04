//! Asking the server again after something has been changed.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};

use super::{Notice, Toasts, Tone, asking::Changes, describe};
use crate::api::{Answer, Failure};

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
