//! The forms that begin and end a browser session. They are plain posts, so they work before any script has loaded.

use std::time::Duration;

use axum::{
    extract::State,
    http::{HeaderMap, header},
    response::{IntoResponse, Redirect, Response},
};
use catchment_app::urls::{self, Refusal};
use catchment_catalog::Catalog;
use catchment_model::{Result, limits::SESSION_LIFETIME};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    Problem, cookies,
    extract::{Caller, Form},
    problem::Answer,
};

const COOKIE: &str = "catchment_session";

pub fn routes() -> OpenApiRouter<Catalog> {
    OpenApiRouter::new()
        .routes(routes!(sign_in))
        .routes(routes!(set_up))
        .routes(routes!(sign_out))
        .routes(routes!(change_password))
}

pub fn is_public(path: &str) -> bool {
    matches!(path, "/sign-in" | "/sign-in/oidc" | "/sign-in/oidc/callback" | "/setup" | "/sign-out")
}

pub fn session(headers: &HeaderMap) -> Option<String> {
    cookies::get(headers, COOKIE)
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(default)]
struct SignInFields {
    name: String,
    password: String,
    /// The password in use, when it is being changed.
    current: String,
    /// The page to go on to.
    next: String,
    /// From the set-up link.
    secret: String,
}

/// Sign in with a password.
#[utoipa::path(post, path = "/sign-in", tag = "Browser", security(()), request_body(content = SignInFields, content_type = "application/x-www-form-urlencoded"), responses((status = SEE_OTHER, description = "Onwards, with a session cookie")))]
async fn sign_in(State(catalog): State<Catalog>, headers: HeaderMap, Form(form): Form<SignInFields>) -> Response {
    let (name, next) = (form.name.trim(), local_path(&form.next));
    let session = catalog.sign_in(name, form.password).await;
    conclude(session, &headers, next, "/sign-in", &[("name", name), ("next", next)])
}

/// Create the first admin.
#[utoipa::path(post, path = "/setup", tag = "Browser", security(()), request_body(content = SignInFields, content_type = "application/x-www-form-urlencoded"), responses((status = SEE_OTHER, description = "Home, with a session cookie")))]
async fn set_up(State(catalog): State<Catalog>, headers: HeaderMap, Form(form): Form<SignInFields>) -> Response {
    let name = form.name.trim();
    let session = catalog.complete_setup(&form.secret, name, form.password).await;
    conclude(session, &headers, "/", "/setup", &[("name", name), ("secret", &form.secret)])
}

/// Change your own password, which ends your other sessions.
#[utoipa::path(post, path = "/account/password", tag = "Browser", request_body(content = SignInFields, content_type = "application/x-www-form-urlencoded"), responses((status = SEE_OTHER, description = "To the account page")))]
async fn change_password(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    headers: HeaderMap,
    Form(form): Form<SignInFields>,
) -> Response {
    let session = catalog.change_password(&viewer, form.current, form.password).await;
    conclude(session, &headers, "/account?changed=password", "/account", &[])
}

/// End this browser's session.
#[utoipa::path(post, path = "/sign-out", tag = "Browser", security(()), responses((status = SEE_OTHER, description = "To the sign-in page")))]
async fn sign_out(State(catalog): State<Catalog>, headers: HeaderMap) -> Answer<Response> {
    catalog.sign_out(&session(&headers).unwrap_or_default()).await?;
    Ok((cookies::set(&headers, COOKIE, String::new(), Duration::ZERO), Redirect::to("/sign-in")).into_response())
}

/// Goes on with the new session, or back to the form with what was typed and why it was refused.
fn conclude(session: Result<String>, headers: &HeaderMap, next: &str, form: &str, typed: &[(&str, &str)]) -> Response {
    let wants_pages = headers
        .get(header::ACCEPT)
        .and_then(|accept| accept.to_str().ok())
        .is_some_and(|accept| accept.contains("text/html"));
    match session {
        Ok(session) => begin_session(headers, session, next),
        Err(error) => match Refusal::of(&error).filter(|_| wants_pages) {
            Some(refusal) => {
                Redirect::to(&urls::with(form, &[typed, &[("refused", &refusal.code())]].concat())).into_response()
            }
            None => Problem::from(error).into_response(),
        },
    }
}

pub fn begin_session(headers: &HeaderMap, session: String, next: &str) -> Response {
    (cookies::set(headers, COOKIE, session, SESSION_LIFETIME), Redirect::to(next)).into_response()
}

/// Home, unless `wanted` is surely a page of this site.
pub fn local_path(wanted: &str) -> &str {
    let is_local = wanted.starts_with('/') && !wanted[1..].starts_with(['/', '\\']);
    if is_local && wanted.bytes().all(|byte| byte.is_ascii_graphic()) { wanted } else { "/" }
}
