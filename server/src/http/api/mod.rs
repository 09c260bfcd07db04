//! The REST API and its OpenAPI document.

mod administration;
mod openlineage;
mod reading;

use axum::{Json, Router, routing::get};
use catchment_catalog::Catalog;
pub use openlineage::BatchReply;
use utoipa::{
    OpenApi,
    openapi::{
        self, ContentBuilder, Ref, ResponseBuilder,
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};
use utoipa_axum::router::OpenApiRouter;

use super::Problem;

#[derive(OpenApi)]
#[openapi(
    info(title = "Catchment", description = "A data catalog whose lineage nobody draws. What is missing and what is hidden are both 404."),
    security(("token" = [])),
    components(schemas(Problem)),
)]
struct Document;

pub fn routes() -> Router<Catalog> {
    let (router, mut document) = OpenApiRouter::with_openapi(Document::openapi())
        .merge(reading::routes())
        .merge(openlineage::routes())
        .merge(administration::routes())
        .split_for_parts();
    add_what_all_routes_share(&mut document);
    router.route("/api/openapi.json", get(async move || Json(document)))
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
