//! What the server is doing, for Prometheus.

use std::{sync::LazyLock, time::Instant};

use axum::{
    extract::{MatchedPath, Request, State},
    http::header,
    middleware::Next,
    response::{IntoResponse, Response},
};
use catchment_catalog::{Catalog, fault};
use prometheus_client::{
    encoding::{EncodeLabelSet, text::encode},
    metrics::{
        family::Family,
        gauge::ConstGauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{extract::Caller, problem::Answer};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// From a quarter of a millisecond to about a minute.
static REQUESTS: LazyLock<Family<Labels, Histogram>> =
    LazyLock::new(|| Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.00025, 4.0, 10))));

/// A route is its pattern, so no name of a user's is ever a label.
#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Labels {
    route: String,
    writes: bool,
    status: u16,
}

pub fn routes() -> OpenApiRouter<Catalog> {
    OpenApiRouter::new().routes(routes!(metrics))
}

pub async fn measure(request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("", MatchedPath::as_str).to_owned();
    let (writes, started) = (!request.method().is_safe(), Instant::now());
    let response = next.run(request).await;
    REQUESTS
        .get_or_create(&Labels { route, writes, status: response.status().as_u16() })
        .observe(started.elapsed().as_secs_f64());
    response
}

/// This server's metrics. They count what is hidden too, so they take a persona that may read everything.
#[utoipa::path(get, path = "/metrics", tag = "Server", responses((status = OK, description = "The metrics", content_type = "application/openmetrics-text", body = String)))]
async fn metrics(State(catalog): State<Catalog>, Caller(viewer): Caller) -> Answer<Response> {
    let (vitals, mut registry, mut text) =
        (catalog.vitals(&viewer)?, Registry::with_prefix("catchment"), String::new());
    registry.register("request_duration_seconds", "How long requests took to begin their answer", REQUESTS.clone());
    let gauges = [
        ("nodes", "Names in the catalog", vitals.nodes),
        ("edges", "Edges that hold now", vitals.edges),
        ("last_change", "The last change that this server has seen", vitals.last_change),
        ("queued_writes", "Requests that wait to be recorded", vitals.queued_writes),
        ("resident_memory_bytes", "The server's memory, without its workers'", catchment_engine::resident_bytes()),
    ];
    for (name, help, value) in gauges {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    encode(&mut text, &registry).map_err(fault::internal)?;
    Ok(([(header::CONTENT_TYPE, OPEN_METRICS)], text).into_response())
}
