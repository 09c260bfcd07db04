use axum::{
    Json,
    extract::{Request, State},
    http::StatusCode,
};
use catchment_harvest::Harvester;
use catchment_model::{
    access::Action,
    harvest::{
        CheckReport, CheckRequest, Diff, DiffQuery, HarvestRequest, Harvested, Life, LifeQuery, Source, SourceSettings,
        Versions, VersionsQuery,
    },
    limits::HARVEST_BYTES,
};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    extract::{Body, Caller, Path, Query, large_body},
    problem::Answer,
};

pub fn routes() -> OpenApiRouter<Harvester> {
    OpenApiRouter::new()
        .routes(routes!(list_sources))
        .routes(routes!(get_source, put_source, delete_source))
        .routes(routes!(test_source))
        .routes(routes!(harvest))
        .routes(routes!(list_versions))
        .routes(routes!(diff))
        .routes(routes!(life))
        .routes(routes!(check))
}

/// The sources in reach, each with its latest version.
#[utoipa::path(get, path = "/api/v1/sources", tag = "Harvests", responses((status = OK, description = "The sources", body = Vec<Source>)))]
async fn list_sources(State(harvester): State<Harvester>, Caller(viewer): Caller) -> Answer<Json<Vec<Source>>> {
    Ok(Json(harvester.sources(&viewer).await?))
}

/// One source, and how far its harvest has come.
#[utoipa::path(get, path = "/api/v1/sources/{name}", tag = "Harvests", params(("name" = String, Path)), responses((status = OK, description = "The source", body = Source)))]
async fn get_source(
    State(harvester): State<Harvester>,
    Caller(viewer): Caller,
    Path(name): Path<String>,
) -> Answer<Json<Source>> {
    Ok(Json(harvester.source(&viewer, &name).await?))
}

/// Create or change a source.
#[utoipa::path(put, path = "/api/v1/sources/{name}", tag = "Harvests", params(("name" = String, Path)), request_body = SourceSettings, responses((status = OK, description = "The source", body = Source)))]
async fn put_source(
    State(harvester): State<Harvester>,
    Caller(viewer): Caller,
    Path(name): Path<String>,
    Body(settings): Body<SourceSettings>,
) -> Answer<Json<Source>> {
    Ok(Json(harvester.put_source(&viewer, &name, settings).await?))
}

/// Delete a source and its versions, and end its edges.
#[utoipa::path(delete, path = "/api/v1/sources/{name}", tag = "Harvests", params(("name" = String, Path)), responses((status = NO_CONTENT, description = "It is deleted")))]
async fn delete_source(
    State(harvester): State<Harvester>,
    Caller(viewer): Caller,
    Path(name): Path<String>,
) -> Answer<StatusCode> {
    harvester.engine.catalog.delete_source(&viewer, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Sign in with a source's settings, without saving them.
#[utoipa::path(post, path = "/api/v1/source-test", tag = "Harvests", request_body = SourceSettings, responses((status = OK, description = "What was found", body = String, content_type = "application/json")))]
async fn test_source(
    State(harvester): State<Harvester>,
    Caller(viewer): Caller,
    Body(settings): Body<SourceSettings>,
) -> Answer<Json<String>> {
    Ok(Json(harvester.test_source(&viewer, settings).await?))
}

/// Harvest sources as one version. It answers once that is recorded.
#[utoipa::path(post, path = "/api/v1/harvests", tag = "Harvests", request_body = HarvestRequest, responses((status = OK, description = "The version, for each source", body = Vec<Harvested>)))]
async fn harvest(
    State(harvester): State<Harvester>,
    Caller(viewer): Caller,
    request: Request,
) -> Answer<Json<Vec<Harvested>>> {
    viewer.require(Action::Ingest)?;
    Ok(Json(harvester.harvest(&viewer, large_body(request, HARVEST_BYTES).await?).await?))
}

/// Versions, newest first.
#[utoipa::path(get, path = "/api/v1/versions", tag = "Harvests", params(VersionsQuery), responses((status = OK, description = "A page of versions", body = Versions)))]
async fn list_versions(
    State(harvester): State<Harvester>,
    Caller(viewer): Caller,
    Query(query): Query<VersionsQuery>,
) -> Answer<Json<Versions>> {
    Ok(Json(harvester.engine.catalog.versions(&viewer, &query).await?))
}

/// What differs between two versions of a source, and what lies downstream of each change.
#[utoipa::path(get, path = "/api/v1/diff", tag = "Harvests", params(DiffQuery), responses((status = OK, description = "A page of changes", body = Diff)))]
async fn diff(
    State(harvester): State<Harvester>,
    Caller(viewer): Caller,
    Query(query): Query<DiffQuery>,
) -> Answer<Json<Diff>> {
    Ok(Json(harvester.engine.catalog.diff(&viewer, query).await?))
}

/// What each version changed in one node.
#[utoipa::path(get, path = "/api/v1/life", tag = "Harvests", params(LifeQuery), responses((status = OK, description = "A page of changes", body = Life)))]
async fn life(
    State(harvester): State<Harvester>,
    Caller(viewer): Caller,
    Query(query): Query<LifeQuery>,
) -> Answer<Json<Life>> {
    Ok(Json(harvester.engine.catalog.life(&viewer, &query).await?))
}

/// What SQL files or a dbt project would break. Nothing is stored.
#[utoipa::path(post, path = "/api/v1/check", tag = "Harvests", request_body = CheckRequest, responses((status = OK, description = "The findings", body = CheckReport)))]
async fn check(
    State(harvester): State<Harvester>,
    Caller(viewer): Caller,
    request: Request,
) -> Answer<Json<CheckReport>> {
    viewer.require(Action::Read)?;
    Ok(Json(harvester.check(&viewer, large_body(request, HARVEST_BYTES).await?).await?))
}
