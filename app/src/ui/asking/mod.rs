//! Questions to the server, whose first answers come with the page.
//!
//! Leptos's own resources are matched with the page's answers by the order in which they are made. That order differs
//! between server and browser as soon as one is made inside another's view, so here the question itself is the key.

#[cfg_attr(feature = "ssr", path = "server.rs")]
#[cfg_attr(not(feature = "ssr"), path = "browser.rs")]
mod side;

use std::{
    hash::{DefaultHasher, Hasher},
    panic::Location,
};

use hydration_context::SerializedDataId;
use leptos::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use crate::api::Answer;

pub type Loading<T> = AsyncDerived<Answer<T>>;

pub trait Query: Clone + PartialEq + Serialize + Send + Sync + 'static {}
impl<Q: Clone + PartialEq + Serialize + Send + Sync + 'static> Query for Q {}

pub trait Reply: Serialize + DeserializeOwned + Send + Sync + 'static {}
impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Reply for T {}

/// Counts the changes made from this browser tab.
#[derive(Clone, Copy, Default)]
pub(super) struct Changes(pub RwSignal<u32>);

/// Lets everything inside the current component ask.
pub fn provide_answers() {
    provide_context(Changes::default());
    #[cfg(feature = "ssr")]
    side::remember_answers();
}

/// An answer that is asked for again whenever its query changes.
/// `ask` can capture nothing, so the query and the place of the call say what is being asked.
#[track_caller]
pub fn load<Q: Query, T: Reply, F>(query: impl Fn() -> Q + Send + Sync + 'static, ask: fn(Q) -> F) -> Loading<T>
where
    F: Future<Output = Answer<T>> + Send + 'static,
{
    let query = ArcMemo::new(move |_| query());
    answer(move || query.get(), ask)
}

/// As [`load`], and also asked again whenever a [`super::Task`] succeeds.
#[track_caller]
pub fn watch<Q: Query, T: Reply, F>(query: impl Fn() -> Q + Send + Sync + 'static, ask: fn(Q) -> F) -> Loading<T>
where
    F: Future<Output = Answer<T>> + Send + 'static,
{
    let Changes(changes) = expect_context();
    let query = ArcMemo::new(move |_| (query(), changes.get()));
    answer(move || query.get().0, ask)
}

#[track_caller]
fn answer<Q: Query, T: Reply, F>(query: impl Fn() -> Q + Send + Sync + 'static, ask: fn(Q) -> F) -> Loading<T>
where
    F: Future<Output = Answer<T>> + Send + 'static,
{
    let first = serde_json::to_string(&untrack(&query)).unwrap_or_default();
    side::answer(format!("{} {first}", Location::caller()), query, ask)
}

/// An index of the page's array of answers, clear of the low ones that Leptos counts through.
fn place_of(question: &str) -> SerializedDataId {
    const FIRST: u64 = 1 << 30;
    let mut hasher = DefaultHasher::new();
    hasher.write(question.as_bytes());
    SerializedDataId::new((FIRST + hasher.finish() % FIRST) as usize)
}
