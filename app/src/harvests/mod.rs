//! Sources, their versions, and what differs between them.

mod changes;
mod form;
mod life;
mod list;
mod source;
mod versions;

use leptos::prelude::*;

pub use self::life::LifeCard;
use crate::urls::Here;

#[component]
pub fn SourcesPage() -> impl IntoView {
    let name = Here::new().text("name");
    move || match name.get() {
        name if name.is_empty() => view! { <list::List /> }.into_any(),
        name => untrack(|| view! { <source::SourcePage name /> }.into_any()),
    }
}
