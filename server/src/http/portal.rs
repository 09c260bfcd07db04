//! Mounts the portal's pages and server functions.

use axum::{
    Router,
    extract::Request,
    http::{StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use catchment_app::{App, document};
use catchment_harvest::Harvester;
use catchment_model::limits::SMALL_BODY_BYTES;
use leptos::prelude::{LeptosOptions, provide_context};
use leptos_axum::{LeptosRoutes, generate_route_list};

use super::{Problem, body, is_page};

pub fn routes(harvester: Harvester) -> Router {
    let options = LeptosOptions::builder().output_name("catchment").build();
    let context = move || provide_context(harvester.clone());
    let page = {
        let options = options.clone();
        move || document(options.clone())
    };
    Router::new()
        .leptos_routes_with_context(&options, generate_route_list(App), context, page)
        .layer(middleware::from_fn(limit))
        .with_state(options)
}

/// Refuses what the pages' catch-all route and the server functions would take without question.
async fn limit(request: Request, next: Next) -> Response {
    let path = request.uri().path();
    if !is_page(path) && (request.method().is_safe() || !path.starts_with("/portal/")) {
        return Problem::new(StatusCode::NOT_FOUND, "there is no such route; see /api/openapi.json").into_response();
    }
    let (mut parts, unread) = request.into_parts();
    match body::read(Request::from_parts(parts.clone(), unread), SMALL_BODY_BYTES).await {
        Ok(bytes) => {
            parts.headers.remove(header::CONTENT_ENCODING);
            next.run(Request::from_parts(parts, bytes.into())).await
        }
        Err(problem) => problem.into_response(),
    }
}
