//! The frame around every page: the rail, the search box and the account menu.

use catchment_model::access::{Action, Identity};
use icondata_lu::{
    LuBookOpen, LuChevronDown, LuCode, LuDatabaseZap, LuHouse, LuKeyRound, LuLibrary, LuLogOut, LuMenu, LuMerge,
    LuScrollText, LuSearch, LuSettings, LuTerminal, LuUpload, LuWaypoints,
};
use leptos::{ev, html, prelude::*};
use leptos_router::{
    components::{Form, Outlet},
    hooks::{use_location, use_query_map},
};
use serde::{Deserialize, Serialize};

use crate::{
    curation::Drafts,
    ui::{Glyph, Icon, Logo, MENU_ITEM, Menu, Toasts, provide_answers},
};

/// Who is signed in, and how they reached this server. The server writes it into the page.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Visit {
    pub identity: Identity,
    pub server_url: String,
}

pub fn visit() -> Visit {
    expect_context::<StoredValue<Visit>>().get_value()
}

/// Whether to offer something. The catalog checks again.
pub fn may(action: Action) -> bool {
    expect_context::<StoredValue<Visit>>().read_value().identity.rights.allows(action)
}

/// With `is_on`, nothing inside it offers a change.
#[component]
pub fn OnlyReading(is_on: bool, children: Children) -> impl IntoView {
    let mut visit = visit();
    if is_on {
        visit.identity.rights.can = vec![Action::Read];
    }
    view! { <leptos::context::Provider value=StoredValue::new(visit)>{children()}</leptos::context::Provider> }
}

fn visit_from_request() -> Visit {
    #[cfg(feature = "ssr")]
    if let Some(request) = use_context::<axum::http::request::Parts>()
        && let Some(viewer) = request.extensions.get::<catchment_catalog::Viewer>()
    {
        return Visit { identity: viewer.identity().clone(), server_url: crate::urls::server_url(&request.headers) };
    }
    Visit::default()
}

#[component]
pub fn Shell() -> impl IntoView {
    provide_context(StoredValue::new(SharedValue::new(visit_from_request).into_inner()));
    provide_answers();
    provide_context(Drafts::default());
    let toasts = Toasts::provide();
    view! {
        <a href="#main" class="button sr-only focus:not-sr-only focus:fixed focus:top-2 focus:left-2 focus:z-50">
            "Skip to content"
        </a>
        <div class="flex min-h-dvh">
            <nav aria-label="Main" class="hidden w-52 shrink-0 border-r bg-surface px-3 md:block">
                <div class="sticky top-0 flex flex-col gap-0.5">
                    <a href="/" class="mb-2 flex h-12 items-center gap-2 px-2 text-[15px] font-semibold">
                        <Logo />
                        "Catchment"
                    </a>
                    <Destinations />
                </div>
            </nav>
            <div class="flex min-w-0 flex-1 flex-col">
                <header class="sticky top-0 z-30 flex h-12 shrink-0 items-center gap-2 border-b bg-surface px-4 md:px-6">
                    <Menu label="Menu" class="md:hidden" align="left-0" summary=|| view! { <Icon glyph=LuMenu /> }>
                        <Destinations />
                    </Menu>
                    <SearchBox />
                    <AccountMenu />
                </header>
                <main id="main" class="flex min-w-0 flex-1 flex-col">
                    <Outlet />
                </main>
            </div>
        </div>
        {toasts.view()}
    }
}

#[component]
fn Destinations() -> impl IntoView {
    let path = use_location().pathname;
    let destination = move |href: &'static str, also: &'static [&'static str], glyph: Glyph, label: &'static str| {
        let is_current = move || path.with(|path| path == href || also.contains(&path.as_str()));
        view! {
            <a
                href=href
                aria-current=move || is_current().then_some("page")
                class=format!("{MENU_ITEM} aria-[current]:bg-sunken aria-[current]:text-ink")
            >
                <Icon glyph />
                {label}
            </a>
        }
    };
    view! {
        {destination("/", &["/my"], LuHouse, "Home")}
        {destination("/catalog", &["/node", "/search"], LuLibrary, "Catalog")}
        {destination("/map", &[], LuWaypoints, "Lineage map")}
        {destination("/glossary", &["/label"], LuBookOpen, "Glossary")}
        {may(Action::Query).then(|| destination("/query", &[], LuTerminal, "Query"))}
        {destination("/automations", &[], LuScrollText, "Automations")}
        {destination("/sources", &[], LuDatabaseZap, "Sources")}
        {destination("/sql", &[], LuCode, "SQL lineage")}
        {may(Action::Write).then(|| destination("/upload", &[], LuUpload, "Upload"))}
        {may(Action::Curate).then(|| destination("/duplicates", &[], LuMerge, "Duplicates"))}
        {may(Action::Admin).then(|| destination("/admin", &[], LuSettings, "Admin"))}
    }
}

#[component]
fn SearchBox() -> impl IntoView {
    let input = NodeRef::<html::Input>::new();
    let query = use_query_map();
    let asked = Memo::new(move |_| query.read().get("q").unwrap_or_default());
    Effect::new(move || {
        let listener = window_event_listener(ev::keydown, move |key| {
            let is_typing = document()
                .active_element()
                .is_some_and(|at| matches!(&*at.tag_name(), "INPUT" | "TEXTAREA" | "SELECT"));
            let is_shortcut =
                (key.key() == "/" && !is_typing) || (key.key() == "k" && (key.ctrl_key() || key.meta_key()));
            if let Some(input) = input.get_untracked().filter(|_| is_shortcut) {
                key.prevent_default();
                input.select();
                let _ = input.focus();
            }
        });
        on_cleanup(move || listener.remove());
    });
    view! {
        <Form action="/search" attr:role="search" attr:class="relative mr-auto w-full max-w-md">
            <Icon glyph=LuSearch class="pointer-events-none absolute top-2 left-2.5 text-muted" />
            <input
                node_ref=input
                type="search"
                name="q"
                value=asked
                prop:value=asked
                aria-label="Search the catalog"
                placeholder="Search datasets, columns and jobs"
                autocomplete="off"
                class="field peer bg-page px-8"
            />
            <kbd class="pointer-events-none absolute top-1.5 right-2 hidden rounded border bg-surface px-1.5 text-xs text-muted md:peer-placeholder-shown:block">
                "/"
            </kbd>
        </Form>
    }
}

#[component]
fn AccountMenu() -> impl IntoView {
    let user = visit().identity.user;
    let (initial, name) = (user.name.chars().take(1).collect::<String>(), user.name.clone());
    let summary = move || {
        view! {
            <span class="flex size-6 items-center justify-center rounded-full bg-accent text-xs font-semibold text-on-accent uppercase">
                {initial.clone()}
            </span>
            <span class="hidden max-w-40 truncate font-medium sm:block">{name.clone()}</span>
            <Icon glyph=LuChevronDown class="text-muted" />
        }
    };
    view! {
        <Menu label="Account menu" align="right-0" summary>
            <p class="truncate border-b px-2 pt-1 pb-2 text-xs text-muted">"Persona: "{user.persona}</p>
            <a href="/account" class=MENU_ITEM>
                <Icon glyph=LuKeyRound />
                "Account and tokens"
            </a>
            <form method="post" action="/sign-out">
                <button class=MENU_ITEM>
                    <Icon glyph=LuLogOut />
                    "Sign out"
                </button>
            </form>
        </Menu>
    }
}
