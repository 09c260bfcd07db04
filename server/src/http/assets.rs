//! The portal's static files. A release binary holds them; a dev binary reads them from the build directory.

use axum::{
    Router,
    http::{HeaderMap, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::get,
};
use rust_embed::EmbeddedFile;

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
    // Leptos asks for this name where .cargo/config.toml is not read, as in `cargo install --git`.
    let path = uri.path()[1..].replace("_bg.wasm", ".wasm");
    let Some(file) = Site::get(&path) else {
        return Problem::new(StatusCode::NOT_FOUND, "there is no such file in this build").into_response();
    };
    let kind = [(header::CONTENT_TYPE, file.metadata.mimetype().to_owned())];
    let (coding, file) = packed(&path, &headers).map_or((None, file), |(coding, file)| (Some(coding), file));
    let hash = file.metadata.sha256_hash();
    let version = format!("W/\"{:x}\"", u128::from_le_bytes(std::array::from_fn(|place| hash[place])));
    let is_cached = headers.get(header::IF_NONE_MATCH).is_some_and(|cached| *cached == version);
    let caching = ([(header::ETAG, version)], [(header::CACHE_CONTROL, "no-cache"), (header::VARY, "accept-encoding")]);
    if is_cached {
        return (StatusCode::NOT_MODIFIED, caching.0, caching.1).into_response();
    }
    (caching.0, caching.1, kind, coding.map(|coding| [(header::CONTENT_ENCODING, coding)]), file.data).into_response()
}

/// The smallest form of a file that the browser takes. A release build packs each file ahead of time, and harder than
/// there is time for in a request.
fn packed(path: &str, headers: &HeaderMap) -> Option<(&'static str, EmbeddedFile)> {
    let accepted = headers.get(header::ACCEPT_ENCODING)?.to_str().ok()?;
    let mut codings = [("br", "br"), ("gzip", "gz")]
        .into_iter()
        .filter(|(coding, _)| accepted.split(',').any(|own| own.trim() == *coding));
    codings.find_map(|(coding, extension)| Some((coding, Site::get(&format!("{path}.{extension}"))?)))
}
