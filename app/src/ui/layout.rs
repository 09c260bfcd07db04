//! Boxes and labels.

use icondata_lu::{LuCircleAlert, LuCircleCheck, LuInfo, LuTriangleAlert};
use leptos::prelude::*;
use leptos_meta::Title;

use super::{Glyph, Icon};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tone {
    #[default]
    Neutral,
    Accent,
    Good,
    Warn,
    Bad,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Neutral => "text-muted",
            Self::Accent => "text-accent",
            Self::Good => "text-good",
            Self::Warn => "text-warn",
            Self::Bad => "text-bad",
        }
    }
}

/// A page's column, with its heading.
#[component]
pub fn Page(
    #[prop(into)] title: Signal<String>,
    #[prop(optional)] lead: Option<&'static str>,
    /// The pages above this one, as names and addresses.
    #[prop(optional, into)]
    trail: Signal<Vec<(String, String)>>,
    children: Children,
) -> impl IntoView {
    view! {
        // The document may ask for its title after the page has gone.
        <Title text=move || title.try_get().unwrap_or_default() />
        <div class="mx-auto flex w-full max-w-6xl flex-col gap-4 p-4 md:p-6">
            <div>
                {move || {
                    Some(trail.get()).filter(|trail| !trail.is_empty()).map(|trail| view! { <Breadcrumbs trail /> })
                }} <h1 class="text-xl font-semibold tracking-tight wrap-anywhere">{title}</h1>
                {lead.map(|lead| view! { <p class="mt-1 text-muted">{lead}</p> })}
            </div>
            {children()}
        </div>
    }
}

/// The heading of a page that fills the window. Its children, which end in any tabs, go under the trail.
#[component]
pub fn Banner(#[prop(into)] title: String, trail: Vec<(String, String)>, children: Children) -> impl IntoView {
    view! {
        <Title text=title />
        <div class="border-b bg-surface px-4 pt-4 md:px-6">
            {(!trail.is_empty()).then(|| view! { <Breadcrumbs trail /> })}
            {children()}
        </div>
    }
}

#[component]
fn Breadcrumbs(trail: Vec<(String, String)>) -> impl IntoView {
    let step = |(place, (name, href)): (usize, (String, String))| {
        view! {
            {(place > 0).then_some(" / ")}
            <a class="hover:text-ink" href=href>
                {name}
            </a>
        }
    };
    view! {
        <nav aria-label="Breadcrumbs" class="mb-1 truncate text-xs text-muted">
            {trail.into_iter().enumerate().map(step).collect_view()}
        </nav>
    }
}

#[component]
pub fn Card(
    title: &'static str,
    #[prop(optional, into)] count: Option<String>,
    #[prop(optional, into)] action: ViewFn,
    children: Children,
) -> impl IntoView {
    view! {
        <section class="card" aria-label=title>
            <div class="flex h-10 items-center gap-2 border-b px-4">
                <h2 class="font-semibold">{title}</h2>
                {count.map(|count| view! { <span class="text-muted tabular-nums">{count}</span> })}
                <div class="ml-auto flex items-center gap-2">{action.run()}</div>
            </div>
            {children()}
        </section>
    }
}

/// Its children are the rows. On a narrow screen it scrolls sideways.
#[component]
pub fn Table(headings: &'static [&'static str], children: Children) -> impl IntoView {
    view! {
        <div class="overflow-x-auto" tabindex="0">
            <table class="table-view">
                <thead>
                    <tr>{headings.iter().map(|&heading| view! { <th scope="col">{heading}</th> }).collect_view()}</tr>
                </thead>
                <tbody>{children()}</tbody>
            </table>
        </div>
    }
}

#[component]
pub fn Badge(
    #[prop(optional)] tone: Tone,
    #[prop(optional)] glyph: Option<Glyph>,
    children: Children,
) -> impl IntoView {
    view! {
        <span class=format!(
            "badge {}",
            tone.class(),
        )>{glyph.map(|glyph| view! { <Icon glyph class="size-3" /> })} <span class="truncate">{children()}</span></span>
    }
}

/// Says why there is nothing, and what to do about it.
#[component]
pub fn Empty(glyph: Glyph, #[prop(into)] title: String, children: Children) -> impl IntoView {
    view! {
        <div class="m-auto flex max-w-md flex-col items-center gap-1 px-4 py-8 text-center">
            <span class="mb-2 rounded-full bg-sunken p-2.5 text-muted">
                <Icon glyph class="size-5" />
            </span>
            <p class="font-medium wrap-anywhere">{title}</p>
            <p class="text-muted wrap-anywhere">{children()}</p>
        </div>
    }
}

#[component]
pub fn Notice(#[prop(optional)] tone: Tone, children: Children) -> impl IntoView {
    let glyph = match tone {
        Tone::Bad => LuCircleAlert,
        Tone::Warn => LuTriangleAlert,
        Tone::Good => LuCircleCheck,
        Tone::Neutral | Tone::Accent => LuInfo,
    };
    view! {
        <div
            role=if tone == Tone::Bad { "alert" } else { "status" }
            class=format!("flex gap-2 rounded-md border border-current/25 bg-current/6 px-3 py-2 {}", tone.class())
        >
            <Icon glyph class="mt-0.5" />
            <div class="min-w-0 flex-1 text-ink wrap-anywhere">{children()}</div>
        </div>
    }
}

/// A label over its child, which is the control.
#[component]
pub fn Field(label: &'static str, #[prop(optional, into)] hint: Option<String>, children: Children) -> impl IntoView {
    view! {
        <div class="flex min-w-0 flex-col gap-1">
            <label class="flex flex-col gap-1">
                <span class="font-medium">{label}</span>
                {children()}
            </label>
            {hint.filter(|hint| !hint.is_empty()).map(|hint| view! { <p class="text-xs text-muted">{hint}</p> })}
        </div>
    }
}
