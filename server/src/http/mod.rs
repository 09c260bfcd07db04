//! The routes. Each decodes a request, calls the catalog, the engine or the harvester and encodes its answer; no rule lives here.

mod api;
mod assets;
mod body;
mod cookies;
mod download;
mod extract;
mod guard;
mod json;
mod mcp;
mod metrics;
mod portal;
mod problem;
mod sign_in;
mod single_sign_on;
mod versions;

pub use api::{BatchReply, DbtProject, QueryReply};
use axum::{Router, extract::DefaultBodyLimit, middleware};
use catchment_harvest::Harvester;
use catchment_model::limits::SMALL_BODY_BYTES;
pub use problem::Problem;
use tower_http::{CompressionLevel, catch_panic::CatchPanicLayer, compression::CompressionLayer};

pub fn router(harvester: Harvester) -> Router {
    let pages = portal::routes(harvester.clone()).merge(assets::routes());
    api::routes(harvester.clone())
        .merge(pages.layer(CompressionLayer::new().quality(CompressionLevel::Precise(3))))
        .method_not_allowed_fallback(problem::wrong_method)
        .layer((
            middleware::from_fn(metrics::measure),
            middleware::from_fn(problem::reword),
            CatchPanicLayer::custom(problem::panicked),
            middleware::from_fn_with_state(harvester.engine.catalog.clone(), guard::guard),
            DefaultBodyLimit::max(SMALL_BODY_BYTES),
        ))
}

/// Whether a path is for people, and so answered with pages instead of problems.
fn is_page(path: &str) -> bool {
    !["/api", "/portal/", "/ingestion", "/actuator", "/v1/", "/mcp", "/metrics"]
        .iter()
        .any(|prefix| path.starts_with(prefix))
}
