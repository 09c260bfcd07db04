//! The REST API and its OpenAPI document.

mod administration;
mod audit;
mod curation;
mod files;
mod harvests;
mod impact;
mod odd;
mod openlineage;
mod queries;
mod query_reply;
mod reading;
mod rows;
mod scripts;
mod sql;
mod targets;
mod traces;
mod walk_reply;

use axum::{Json, Router, routing::get};
use catchment_harvest::Harvester;
pub use odd::{in_odd_words, is_odd};
pub use openlineage::BatchReply;
pub use query_reply::QueryReply;
pub use sql::DbtProject;
pub use traces::span_encoding;
use utoipa::{
    OpenApi,
    openapi::{
        self, ContentBuilder, Ref, ResponseBuilder,
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{Problem, mcp, metrics, sign_in, single_sign_on};

#[derive(OpenApi)]
#[openapi(
    info(title = "Catchment", description = "A data catalog whose lineage nobody draws. What is missing and what is hidden are both 404."),
    security(("token" = [])),
    components(schemas(Problem, odd::EntityRef)),
)]
struct Document;

#[expect(clippy::disallowed_methods, reason = "the document cannot hold its own route")]
pub fn routes(harvester: Harvester) -> Router {
    let (router, mut document) = OpenApiRouter::with_openapi(Document::openapi())
        .merge(reading::routes())
        .merge(impact::routes())
        .merge(openlineage::routes())
        .merge(sql::routes())
        .merge(curation::routes())
        .merge(odd::reading_routes())
        .merge(administration::routes())
        .merge(audit::routes())
        .merge(sign_in::routes())
        .merge(single_sign_on::routes())
        .merge(metrics::routes())
        .routes(routes!(health))
        .with_state(harvester.engine.catalog.clone())
        .merge(queries::routes())
        .merge(files::routes())
        .merge(scripts::routes())
        .merge(rows::routes())
        .with_state(harvester.engine.clone())
        .merge(harvests::routes())
        .merge(targets::routes())
        .merge(odd::ingestion_routes())
        .merge(traces::routes())
        .merge(mcp::routes(harvester.clone()))
        .with_state(harvester)
        .split_for_parts();
    add_what_all_routes_share(&mut document);
    router.route("/api/openapi.json", get(async move || Json(document)))
}

/// Whether the server is ready.
#[utoipa::path(get, path = "/healthz", tag = "Server", security(()), responses((status = OK, description = "It is", body = String)))]
async fn health() -> &'static str {
    "ok"
}

fn add_what_all_routes_share(document: &mut openapi::OpenApi) {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    let content = ContentBuilder::new().schema(Some(Ref::from_schema_name("Problem"))).build();
    let problem =
        ResponseBuilder::new().description("What went wrong").content("application/problem+json", content).build();
    for path in document.paths.paths.values_mut() {
        for operation in [&mut path.get, &mut path.put, &mut path.post, &mut path.delete].into_iter().flatten() {
            operation.responses.responses.insert("default".to_owned(), problem.clone().into());
        }
    }
}
