//! Asks each of a page's questions once, and writes the answers into the page.

use std::{
    any::Any,
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use leptos::{prelude::*, reactive::owner::WeakOwner};

use super::{Loading, Query, Reply, place_of};
use crate::api::Answer;

/// Leptos builds a view several times while it waits, and drops all but the last.
/// Views that wait side by side are built on different threads.
#[derive(Clone)]
struct Answers {
    /// Outlives those views, so that an answer under way keeps the request's context.
    owner: WeakOwner,
    by_question: Arc<Mutex<HashMap<String, Box<dyn Any + Send>>>>,
}

pub fn remember_answers() {
    let owner = Owner::current().expect("a component has an owner").downgrade();
    provide_context(StoredValue::new(Answers { owner, by_question: Arc::default() }));
}

pub fn answer<Q: Query, T: Reply, F>(question: String, query: impl Fn() -> Q, ask: fn(Q) -> F) -> Loading<T>
where
    F: Future<Output = Answer<T>> + Send + 'static,
{
    let (query, place) = (untrack(query), place_of(&question));
    let answers = expect_context::<StoredValue<Answers>>().get_value();
    let owner = answers.owner.upgrade().unwrap_or_default();
    let mut by_question = answers.by_question.lock().unwrap_or_else(PoisonError::into_inner);
    let answer = by_question.entry(question).or_insert_with(|| {
        let answer = owner.with(|| ArcAsyncDerived::new(move || ask(query.clone())));
        let sent = answer.clone();
        let json = async move { serde_json::to_string(&*sent.by_ref().await).unwrap_or_default() };
        if let Some(page) = Owner::current_shared_context() {
            page.write_async(place, Box::pin(json));
        }
        Box::new(answer)
    });
    answer.downcast_ref::<ArcAsyncDerived<Answer<T>>>().expect("one call asks for one type").clone().into()
}
