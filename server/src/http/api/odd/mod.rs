//! The routes of the Open Data Discovery platform, in its shapes.

mod entities;
mod ingestion;
mod lineage;
mod my_objects;
mod sources;

use catchment_catalog::Catalog;
pub use entities::EntityRef;
pub use ingestion::routes as ingestion_routes;
use serde_json::{Value, json};
use utoipa_axum::router::OpenApiRouter;

use crate::http::Problem;

pub fn reading_routes() -> OpenApiRouter<Catalog> {
    my_objects::routes().merge(lineage::routes()).merge(sources::routes())
}

pub fn is_odd(path: &str) -> bool {
    ["/ingestion/", "/api/data", "/api/collectors", "/api/identity/"].iter().any(|prefix| path.starts_with(prefix))
}

/// A problem that also has the members of ODD's errors.
pub fn in_odd_words(Problem { title, status, detail, .. }: &Problem) -> Value {
    let code = match status {
        404 => "USR002",
        ..500 => "USR001",
        _ => "SYS001",
    };
    json!({
        "title": title, "status": status, "detail": detail,
        "code": code, "message": detail, "retryable": *status >= 500, "resolvable": *status < 500, "details": [],
    })
}
