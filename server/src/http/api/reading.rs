use axum::{Json, extract::State, response::Response};
use catchment_catalog::Catalog;
use catchment_model::{
    browse::{BrowseQuery, Listing},
    history::{History, HistoryQuery},
    lineage::{Walk, WalkQuery},
    record::{FetchQuery, Record},
    run::{Runs, RunsQuery},
    search::{Hits, SearchQuery},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::walk_reply;
use crate::http::{
    extract::{Caller, Query},
    json,
    problem::Answer,
};

pub fn routes() -> OpenApiRouter<Catalog> {
    OpenApiRouter::new()
        .routes(routes!(fetch))
        .routes(routes!(walk))
        .routes(routes!(history))
        .routes(routes!(search))
        .routes(routes!(browse))
        .routes(routes!(runs))
}

/// Everything about one node, with its lineage each way.
#[utoipa::path(get, path = "/api/v1/fetch", tag = "Reading", params(FetchQuery), responses((status = OK, description = "The node", body = Record)))]
async fn fetch(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(query): Query<FetchQuery>,
) -> Answer<Json<Record>> {
    Ok(Json(catalog.fetch(&viewer, &query).await?))
}

/// Follow the edges of a dataset, job or column.
#[utoipa::path(get, path = "/api/v1/walk", tag = "Reading", params(WalkQuery), responses((status = OK, description = "The nodes and edges", body = Walk)))]
async fn walk(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(query): Query<WalkQuery>,
) -> Answer<Response> {
    let walk = catalog.walk(&viewer, &query).await?;
    let edges = walk.edges.len();
    Ok(json::answer(walk, edges, walk_reply::write))
}

/// What has changed about a node, newest first.
#[utoipa::path(get, path = "/api/v1/history", tag = "Reading", params(HistoryQuery), responses((status = OK, description = "A page of changes", body = History)))]
async fn history(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(query): Query<HistoryQuery>,
) -> Answer<Json<History>> {
    Ok(Json(catalog.history(&viewer, &query).await?))
}

/// Find nodes by name, column or description.
#[utoipa::path(get, path = "/api/v1/search", tag = "Reading", params(SearchQuery), responses((status = OK, description = "A page of hits", body = Hits)))]
async fn search(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(query): Query<SearchQuery>,
) -> Answer<Json<Hits>> {
    Ok(Json(catalog.search(&viewer, &query).await?))
}

/// List a connection's schemas or folders, or what is in one.
#[utoipa::path(get, path = "/api/v1/browse", tag = "Reading", params(BrowseQuery), responses((status = OK, description = "A page of folders and nodes", body = Listing)))]
async fn browse(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(query): Query<BrowseQuery>,
) -> Answer<Json<Listing>> {
    Ok(Json(catalog.browse(&viewer, &query).await?))
}

/// A job's runs, newest first.
#[utoipa::path(get, path = "/api/v1/runs", tag = "Reading", params(RunsQuery), responses((status = OK, description = "A page of runs", body = Runs)))]
async fn runs(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(query): Query<RunsQuery>,
) -> Answer<Json<Runs>> {
    Ok(Json(catalog.runs(&viewer, &query).await?))
}
