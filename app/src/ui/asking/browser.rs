//! Starts from the answer in the page, if it holds one, and asks the server from then on.

use leptos::prelude::*;

use super::{Loading, Query, Reply, place_of};
use crate::api::Answer;

pub fn answer<Q: Query, T: Reply, F>(
    question: String,
    query: impl Fn() -> Q + Send + Sync + 'static,
    ask: fn(Q) -> F,
) -> Loading<T>
where
    F: Future<Output = Answer<T>> + Send + 'static,
{
    let sent =
        ArcStoredValue::new(Owner::current_shared_context().and_then(|page| page.read_data(&place_of(&question))));
    AsyncDerived::new(move || {
        let (query, sent) = (query(), sent.write_value().take());
        async move {
            match sent.and_then(|json| serde_json::from_str(&json).ok()) {
                Some(answer) => answer,
                None => ask(query).await,
            }
        }
    })
}
