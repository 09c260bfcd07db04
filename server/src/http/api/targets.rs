use axum::{Json, extract::State, http::StatusCode, response::Response};
use catchment_engine::Download;
use catchment_harvest::Harvester;
use catchment_model::harvest::{MartQuery, Target, TargetSettings};
use futures_util::{StreamExt, stream};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    download,
    extract::{Body, Caller, Path, Query},
    problem::Answer,
};

pub fn routes() -> OpenApiRouter<Harvester> {
    OpenApiRouter::new()
        .routes(routes!(list_targets))
        .routes(routes!(put_target, delete_target))
        .routes(routes!(export_mart))
}

/// The targets, and how their deliveries stand.
#[utoipa::path(get, path = "/api/v1/targets", tag = "Harvests", responses((status = OK, description = "The targets", body = Vec<Target>)))]
async fn list_targets(State(harvester): State<Harvester>, Caller(viewer): Caller) -> Answer<Json<Vec<Target>>> {
    Ok(Json(harvester.targets(&viewer).await?))
}

/// Create or change a target. Any delivery that is due is tried at once.
#[utoipa::path(put, path = "/api/v1/targets/{name}", tag = "Harvests", params(("name" = String, Path)), request_body = TargetSettings, responses((status = NO_CONTENT, description = "It is saved")))]
async fn put_target(
    State(harvester): State<Harvester>,
    Caller(viewer): Caller,
    Path(name): Path<String>,
    Body(settings): Body<TargetSettings>,
) -> Answer<StatusCode> {
    harvester.put_target(&viewer, &name, settings).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Delete a target.
#[utoipa::path(delete, path = "/api/v1/targets/{name}", tag = "Harvests", params(("name" = String, Path)), responses((status = NO_CONTENT, description = "It is deleted")))]
async fn delete_target(
    State(harvester): State<Harvester>,
    Caller(viewer): Caller,
    Path(name): Path<String>,
) -> Answer<StatusCode> {
    harvester.delete_target(&viewer, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// One table of the lineage mart, as CSV or Parquet.
#[utoipa::path(get, path = "/api/v1/mart", tag = "Harvests", params(MartQuery), responses((status = OK, description = "The file", content_type = "application/octet-stream")))]
async fn export_mart(
    State(harvester): State<Harvester>,
    Caller(viewer): Caller,
    Query(query): Query<MartQuery>,
) -> Answer<Response> {
    let (name, file) = harvester.export_mart(&viewer, query).await?;
    Ok(download::file(Download { name, bytes: file.len() as u64, content: stream::iter([Ok(file.into())]).boxed() }))
}
