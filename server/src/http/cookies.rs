use std::time::Duration;

use axum::{
    http::{HeaderMap, HeaderName, header},
    response::AppendHeaders,
};
use cookie::{Cookie, SameSite};

pub fn get(headers: &HeaderMap, name: &str) -> Option<String> {
    let lines = headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
    lines
        .flat_map(Cookie::split_parse)
        .flatten()
        .find(|cookie| cookie.name() == name)
        .map(|cookie| cookie.value().to_owned())
}

/// A lifetime of zero removes the cookie.
pub fn set(
    request: &HeaderMap,
    name: &'static str,
    value: String,
    lifetime: Duration,
) -> AppendHeaders<[(HeaderName, String); 1]> {
    // TLS ends at a proxy, so the server learns of it from the proxy or the browser.
    let is_https = ["x-forwarded-proto", "origin"]
        .iter()
        .filter_map(|name| request.get(*name))
        .any(|value| value.as_bytes().starts_with(b"https"));
    let cookie = Cookie::build((name, value)).path("/").http_only(true).same_site(SameSite::Lax).secure(is_https);
    AppendHeaders([(
        header::SET_COOKIE,
        cookie.max_age(cookie::time::Duration::seconds(lifetime.as_secs() as i64)).to_string(),
    )])
}
