//! The portal's static files. A release binary holds them; a dev binary reads them from the build directory.

use axum::{
    Router,
    http::{HeaderMap, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::get,
};

use super::Problem;

#[derive(rust_embed::Embed)]
#[folder = "../target/site"]
#[allow_missing = true]
struct Site;

#[expect(clippy::disallowed_methods, reason = "static files hold nothing of the catalog")]
pub fn routes() -> Router {
    Router::new()
        .route("/pkg/{*file}", get(serve))
        .route("/fonts/{*file}", get(serve))
        .route("/favicon.svg", get(serve))
}

/// The sign-in page needs these too, and they hold nothing of the catalog.
pub fn is_asset(path: &str) -> bool {
    path.starts_with("/pkg/") || path.starts_with("/fonts/") || path == "/favicon.svg"
}

async fn serve(uri: Uri, headers: HeaderMap) -> Response {
    let Some(file) = Site::get(&uri.path()[1..]) else {
        return Problem::new(StatusCode::NOT_FOUND, "there is no such file in this build").into_response();
    };
    let hash = file.metadata.sha256_hash();
    let version = format!("W/\"{:x}\"", u128::from_le_bytes(std::array::from_fn(|place| hash[place])));
    let is_cached = headers.get(header::IF_NONE_MATCH).is_some_and(|cached| *cached == version);
    let caching = [(header::ETAG, version), (header::CACHE_CONTROL, "no-cache".to_owned())];
    if is_cached {
        return (StatusCode::NOT_MODIFIED, caching).into_response();
    }
    (caching, [(header::CONTENT_TYPE, file.metadata.mimetype().to_owned())], file.data).into_response()
}
