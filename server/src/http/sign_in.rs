//! The forms that begin and end a browser session. They are plain posts, so they work before any script has loaded.

use axum::{
    Form, Router,
    extract::State,
    http::{HeaderMap, header},
    response::{IntoResponse, Redirect, Response},
    routing::post,
};
use catchment_app::urls::{self, Refusal};
use catchment_catalog::Catalog;
use catchment_model::{Result, limits::SESSION_LIFETIME};
use cookie::{Cookie, SameSite, time::Duration};
use serde::Deserialize;

use super::{Problem, extract::Caller, problem::Answer};

const COOKIE: &str = "catchment_session";

pub fn routes() -> Router<Catalog> {
    Router::new()
        .route("/sign-in", post(sign_in))
        .route("/setup", post(set_up))
        .route("/sign-out", post(sign_out))
        .route("/account/password", post(change_password))
}

pub fn is_public(path: &str) -> bool {
    matches!(path, "/sign-in" | "/setup" | "/sign-out")
}

pub fn session(headers: &HeaderMap) -> Option<String> {
    let lines = headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
    lines
        .flat_map(Cookie::split_parse)
        .flatten()
        .find(|cookie| cookie.name() == COOKIE)
        .map(|cookie| cookie.value().to_owned())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    name: String,
    password: String,
    /// The password in use, when it is being changed.
    current: String,
    next: String,
    secret: String,
}

async fn sign_in(State(catalog): State<Catalog>, headers: HeaderMap, Form(form): Form<Fields>) -> Response {
    let name = form.name.trim();
    // Anything else could lead to another site.
    let is_local = form.next.starts_with('/') && !form.next[1..].starts_with(['/', '\\']);
    let next = if is_local && form.next.bytes().all(|byte| byte.is_ascii_graphic()) { &form.next } else { "/" };
    let session = catalog.sign_in(name, form.password).await;
    conclude(session, &headers, next, "/sign-in", &[("name", name), ("next", next)])
}

async fn set_up(State(catalog): State<Catalog>, headers: HeaderMap, Form(form): Form<Fields>) -> Response {
    let name = form.name.trim();
    let session = catalog.complete_setup(&form.secret, name, form.password).await;
    conclude(session, &headers, "/", "/setup", &[("name", name), ("secret", &form.secret)])
}

async fn change_password(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    headers: HeaderMap,
    Form(form): Form<Fields>,
) -> Response {
    let session = catalog.change_password(&viewer, form.current, form.password).await;
    conclude(session, &headers, "/account?changed=password", "/account", &[])
}

async fn sign_out(State(catalog): State<Catalog>, headers: HeaderMap) -> Answer<Response> {
    catalog.sign_out(&session(&headers).unwrap_or_default()).await?;
    Ok(with_cookie(&headers, String::new(), Duration::ZERO, "/sign-in"))
}

/// Goes on with the new session, or back to the form with what was typed and why it was refused.
fn conclude(session: Result<String>, headers: &HeaderMap, next: &str, form: &str, typed: &[(&str, &str)]) -> Response {
    match session {
        Ok(session) => with_cookie(headers, session, Duration::seconds(SESSION_LIFETIME.as_secs() as i64), next),
        Err(error) => match Refusal::of(&error).filter(|_| wants_pages(headers)) {
            Some(refusal) => {
                Redirect::to(&urls::with(form, &[typed, &[("refused", &refusal.code())]].concat())).into_response()
            }
            None => Problem::from(error).into_response(),
        },
    }
}

fn wants_pages(headers: &HeaderMap) -> bool {
    headers
        .get(header::ACCEPT)
        .and_then(|accept| accept.to_str().ok())
        .is_some_and(|accept| accept.contains("text/html"))
}

fn with_cookie(headers: &HeaderMap, session: String, lifetime: Duration, next: &str) -> Response {
    // TLS ends at a proxy, so the browser's word is how the server learns of it.
    let is_https = headers.get(header::ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https://"));
    let cookie = Cookie::build((COOKIE, session))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(is_https)
        .max_age(lifetime);
    ([(header::SET_COOKIE, cookie.to_string())], Redirect::to(next)).into_response()
}
