use axum::{Json, extract::State, response::Response};
use catchment_engine::Engine;
use catchment_model::{
    calls::{Call, Calls, CallsQuery},
    connection::ConnectionSettings,
    query::QueryRequest,
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::QueryReply;
use crate::http::{
    extract::{Body, Caller, Path, Query},
    problem::Answer,
};

pub fn routes() -> OpenApiRouter<Engine> {
    OpenApiRouter::new()
        .routes(routes!(query))
        .routes(routes!(execute))
        .routes(routes!(list_calls))
        .routes(routes!(get_call))
        .routes(routes!(put_connection))
}

/// Run one statement that only reads. Hanging up cancels it.
#[utoipa::path(post, path = "/api/v1/query", tag = "Queries", request_body = QueryRequest, responses((status = OK, description = "The rows, and what their columns mean", body = QueryReply)))]
async fn query(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Body(request): Body<QueryRequest>,
) -> Answer<Response> {
    Ok(QueryReply::answer(engine.query(&viewer, request).await?))
}

/// Run one statement that may write, and record its lineage. Hanging up cancels it.
#[utoipa::path(post, path = "/api/v1/execute", tag = "Queries", request_body = QueryRequest, responses((status = OK, description = "What it wrote, and any rows", body = QueryReply)))]
async fn execute(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Body(request): Body<QueryRequest>,
) -> Answer<Response> {
    Ok(QueryReply::answer(engine.execute(&viewer, request).await?))
}

/// The caller's own calls, newest first.
#[utoipa::path(get, path = "/api/v1/calls", tag = "Queries", params(CallsQuery), responses((status = OK, description = "A page of calls", body = Calls)))]
async fn list_calls(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Query(query): Query<CallsQuery>,
) -> Answer<Json<Calls>> {
    Ok(Json(engine.catalog.calls(&viewer, &query).await?))
}

/// One call, such as the `writer_ref` of an edge, for whoever made it and for admins.
#[utoipa::path(get, path = "/api/v1/calls/{reference}", tag = "Queries", params(("reference" = String, Path)), responses((status = OK, description = "The call", body = Call)))]
async fn get_call(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Path(reference): Path<String>,
) -> Answer<Json<Call>> {
    Ok(Json(engine.catalog.call(&viewer, &reference).await?))
}

/// Create a connection, or set the addresses that it is known by and how it runs SQL.
#[utoipa::path(put, path = "/api/v1/connections/{name}", tag = "Connections", params(("name" = String, Path)), request_body = ConnectionSettings, responses((status = OK, description = "The settings", body = ConnectionSettings)))]
async fn put_connection(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Path(name): Path<String>,
    Body(settings): Body<ConnectionSettings>,
) -> Answer<Json<ConnectionSettings>> {
    engine.put_connection(&viewer, &name, settings.clone()).await?;
    Ok(Json(settings))
}
