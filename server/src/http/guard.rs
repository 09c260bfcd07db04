//! Stands before every route: checks where a write comes from, and who is asking. What is not listed as public is not.

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, Method, header},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use catchment_catalog::{Catalog, Viewer};
use catchment_model::{Error, Result};

use super::{Problem, assets, body, is_page, sign_in, versions};

pub async fn guard(State(catalog): State<Catalog>, request: Request, next: Next) -> Response {
    let mut request = body::lingering(request);
    let mut response = match admit(&catalog, &mut request).await {
        Ok(()) => match versions::resolve(&catalog, &mut request).await {
            Ok(None) => next.run(request).await,
            Ok(Some(redirect)) => redirect,
            Err(error) => Problem::from(error).into_response(),
        },
        Err(Error::Unauthenticated(_)) if request.method() == Method::GET && is_page(request.uri().path()) => {
            let wanted = request.uri().path_and_query().map_or("/", |wanted| wanted.as_str());
            Redirect::to(&catchment_app::urls::sign_in(wanted)).into_response()
        }
        Err(error) => Problem::from(error).into_response(),
    };
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

async fn admit(catalog: &Catalog, request: &mut Request) -> Result<()> {
    if !request.method().is_safe() && is_cross_origin(request.headers()) {
        return Err(Error::Forbidden("a page on another site may not make this request".into()));
    }
    let path = request.uri().path();
    if ["/healthz", "/actuator/health"].contains(&path) || sign_in::is_public(path) || assets::is_asset(path) {
        return Ok(());
    }
    let headers = request.headers();
    let viewer = identify(catalog, headers).await?;
    request.extensions_mut().insert(viewer);
    Ok(())
}

async fn identify(catalog: &Catalog, headers: &HeaderMap) -> Result<Viewer> {
    let authorization = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    match (authorization, sign_in::session(headers)) {
        (Some((scheme, token)), _) if scheme.eq_ignore_ascii_case("bearer") => {
            catalog.authenticate_token(token.trim()).await
        }
        (_, Some(session)) => catalog.authenticate_session(&session).await,
        _ => Err(Error::Unauthenticated("send an API token as `Authorization: Bearer <token>`, or sign in".into())),
    }
}

/// Browsers say where a request comes from. Programs say nothing, and carry no cookie that they did not choose to.
fn is_cross_origin(headers: &HeaderMap) -> bool {
    let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    match (text("sec-fetch-site"), text("origin")) {
        (Some(site), _) => !matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => origin.split_once("://").is_none_or(|(_, host)| Some(host) != text("host")),
        (None, None) => false,
    }
}
