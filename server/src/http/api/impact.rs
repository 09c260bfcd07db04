use axum::{Json, extract::State, response::Response};
use catchment_catalog::Catalog;
use catchment_model::{
    health::{Health, HealthQuery},
    impact::{Impact, ImpactQuery, ImpactRow},
    lineage::Side,
};
use futures_util::{StreamExt, stream};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    download,
    extract::{Caller, Query},
    problem::Answer,
};

const HEADING: [&str; 10] =
    ["name", "column", "type", "connection", "hops", "effect", "owners", "job", "path", "reference"];

pub fn routes() -> OpenApiRouter<Catalog> {
    OpenApiRouter::new().routes(routes!(impact)).routes(routes!(export_impact)).routes(routes!(health))
}

/// Everything downstream or upstream of a dataset or column, with the jobs on the way and the owners to tell.
#[utoipa::path(get, path = "/api/v1/impact", tag = "Reading", params(ImpactQuery), responses((status = OK, description = "A page of rows, and totals", body = Impact)))]
async fn impact(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(query): Query<ImpactQuery>,
) -> Answer<Json<Impact>> {
    Ok(Json(catalog.impact(&viewer, query).await?))
}

/// Every row of an impact as CSV, streamed. `offset` and `limit` are ignored.
#[utoipa::path(get, path = "/api/v1/impact.csv", tag = "Reading", params(ImpactQuery), responses((status = OK, description = "The rows", content_type = "text/csv", body = String)))]
async fn export_impact(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(query): Query<ImpactQuery>,
) -> Answer<Response> {
    let side = query.direction.unwrap_or(Side::Downstream);
    let pages = stream::iter(catalog.whole_impact(&viewer, query).await?).then(move |rows| async move {
        // A quick reader must not keep the thread from other requests.
        tokio::task::yield_now().await;
        Ok(rows.iter().map(|own| row(own, side)).collect())
    });
    Ok(download::csv("impact", HEADING, pages))
}

/// What is failing, overdue or deprecated about a node, and upstream of it.
#[utoipa::path(get, path = "/api/v1/health", operation_id = "node_health", tag = "Reading", params(HealthQuery), responses((status = OK, description = "The troubles", body = Health)))]
async fn health(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(query): Query<HealthQuery>,
) -> Answer<Json<Health>> {
    Ok(Json(catalog.health(&viewer, &query).await?))
}

fn row(row: &ImpactRow, side: Side) -> [String; HEADING.len()] {
    [
        row.link.name.to_string(),
        row.column.as_deref().unwrap_or_default().to_owned(),
        <&str>::from(row.link.kind).to_owned(),
        row.connection.to_string(),
        row.hops.to_string(),
        <&str>::from(row.effect).to_owned(),
        row.owners.join("; "),
        row.job.as_ref().map_or_default(|job| job.name.to_string()),
        row.path_in_words(side),
        row.link.reference.to_string(),
    ]
}
