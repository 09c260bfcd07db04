//! The portal: pages that render on the server and come alive in the browser.

#![recursion_limit = "256"]

mod api;
mod canvas;
mod changes;
mod curation;
mod files;
mod harvests;
mod impact;
mod pages;
mod rows;
mod scripts;
mod shell;
mod ui;
pub mod urls;

use leptos::prelude::*;
use leptos_meta::{Title, provide_meta_context};
use leptos_router::{
    SsrMode,
    components::{ParentRoute, Route, Router, Routes},
    path,
};

use crate::pages::{
    AccountPage, AdminPage, CatalogPage, DuplicatesPage, GlossaryPage, HomePage, LabelPage, MapPage, MyObjectsPage,
    NodePage, NotFoundPage, QueryPage, SearchPage, SetupPage, SignInPage, SqlPage,
};

#[component]
pub fn App() -> impl IntoView {
    provide_meta_context();
    view! {
            <Title formatter=title />
            <Router>
                <Routes fallback=NotFoundPage>
                    <Route path=path!("/sign-in") view=SignInPage />
                    <Route path=path!("/setup") view=SetupPage />
                    // Whole pages, not streamed ones: they read without JavaScript, and their status depends on their data.
                    <ParentRoute path=path!("") view=shell::Shell ssr=SsrMode::Async>
                        <Route path=path!("") view=HomePage />
                        <Route path=path!("/catalog") view=CatalogPage />
                        <Route path=path!("/search") view=SearchPage />
                        <Route path=path!("/node") view=NodePage />
                        <Route path=path!("/map") view=MapPage />
    <Route path=path!("/my") view=MyObjectsPage />
                        <Route path=path!("/glossary") view=GlossaryPage />
                        <Route path=path!("/label") view=LabelPage />
                        <Route path=path!("/query") view=QueryPage />
                        <Route path=path!("/automations") view=scripts::AutomationsPage />
                        <Route path=path!("/sources") view=harvests::SourcesPage />
                        <Route path=path!("/sql") view=SqlPage />
                        <Route path=path!("/upload") view=files::UploadPage />
                        <Route path=path!("/duplicates") view=DuplicatesPage />
                        <Route path=path!("/admin") view=AdminPage />
                        <Route path=path!("/account") view=AccountPage />
                        <Route path=path!("/*rest") view=NotFoundPage />
                    </ParentRoute>
                </Routes>
            </Router>
        }
}

/// On the server, Leptos writes a title into the page as it is.
fn title(page: String) -> String {
    let page = if cfg!(feature = "ssr") { page.replace('&', "&amp;").replace('<', "&lt;") } else { page };
    format!("{page} · Catchment")
}

/// The HTML document around the app.
#[cfg(feature = "ssr")]
pub fn document(options: LeptosOptions) -> impl IntoView {
    use axum::http::{HeaderValue, header};

    let nonce = leptos::nonce::use_nonce().map_or_default(|nonce| nonce.to_string());
    let policy = format!(
        "default-src 'self'; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; \
         img-src 'self' data: blob:; base-uri 'none'; frame-ancestors 'none'"
    );
    if let (Some(response), Ok(policy)) =
        (use_context::<leptos_axum::ResponseOptions>(), HeaderValue::from_str(&policy))
    {
        response.insert_header(header::CONTENT_SECURITY_POLICY, policy);
        response.insert_header(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    }
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <link rel="icon" href="/favicon.svg" />
                <link rel="stylesheet" href="/pkg/catchment.css" />
                <HydrationScripts options />
                <leptos_meta::MetaTags />
            </head>
            <body>
                <App />
            </body>
        </html>
    }
}

#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    leptos::mount::hydrate_body(App);
    // Lets styles and tests tell a live page from a rendered one.
    if let Some(body) = leptos::prelude::document().body() {
        let _ = body.set_attribute("data-live", "");
    }
}
