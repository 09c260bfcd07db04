//! Landing items, saving flows, and reading the stamps on rows.

use axum::{
    Json,
    extract::{Request, State},
    http::StatusCode,
};
use catchment_engine::Engine;
use catchment_model::{
    capitalised,
    limits::BODY_BYTES,
    records::{Adoption, Landed, LandingRequest, StampPath, Stamps, StampsQuery},
    scripts::{Schedule, Script, ScriptEdit},
};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::query_reply::objects;
use crate::http::{
    extract::{Body, Caller, Query, large_body},
    problem::Answer,
};

pub fn routes() -> OpenApiRouter<Engine> {
    OpenApiRouter::new()
        .routes(routes!(land))
        .routes(routes!(save_flow))
        .routes(routes!(read_stamps))
        .routes(routes!(adopt, disown))
}

#[derive(Deserialize, ToSchema)]
struct FlowEdit {
    /// Where it is kept, and where its nodes' tables are unless they say otherwise.
    connection: String,
    name: String,
    /// `{"nodes": [...]}`
    #[schema(value_type = Object)]
    graph: Box<RawValue>,
    schedule: Option<Schedule>,
    /// The version that the editor last saw, or 0 for a new flow.
    expect: Option<u32>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct StampsReply {
    schema: ManagedTable,
    /// `schema.name`
    table: String,
    lineage_column: String,
    /// Newest first.
    rows: Vec<StampedRow>,
    count: usize,
    /// The rows were too large to send them all.
    truncated: bool,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ManagedTable {
    /// Its reference.
    id: String,
    /// Without `ds_`.
    name: String,
    display_name: String,
}

#[derive(Serialize, ToSchema)]
struct StampedRow {
    #[schema(value_type = Object)]
    row: Box<RawValue>,
    #[schema(value_type = Option<Object>)]
    lineage: Option<Box<RawValue>>,
    /// Null unless the caller may read the flow that loaded it.
    path: Option<StampPath>,
}

/// Land items in `tables.<source>.<table>`. Each replaces the row with its id.
#[utoipa::path(post, path = "/api/v1/landings", tag = "Rows", request_body = LandingRequest, responses((status = OK, description = "The table", body = Landed)))]
async fn land(State(engine): State<Engine>, Caller(viewer): Caller, request: Request) -> Answer<Json<Landed>> {
    Ok(Json(engine.land(&viewer, large_body(request, BODY_BYTES).await?).await?))
}

/// Check a flow and save it as its next version. The routes of scripts read, run, publish and delete it.
#[utoipa::path(put, path = "/api/v1/flows", tag = "Rows", request_body = FlowEdit, responses((status = OK, description = "The flow", body = Script)))]
async fn save_flow(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Body(edit): Body<FlowEdit>,
) -> Answer<Json<Script>> {
    let FlowEdit { connection, name, graph, schedule, expect } = edit;
    let edit = ScriptEdit { connection, name, source: graph.get().to_owned(), is_flow: true, schedule, expect };
    Ok(Json(engine.save_script(&viewer, edit).await?))
}

/// The newest rows of a managed table, each with its stamp.
#[utoipa::path(get, path = "/api/v1/lineage", tag = "Rows", params(StampsQuery), responses((status = OK, description = "The rows", body = StampsReply)))]
async fn read_stamps(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Query(query): Query<StampsQuery>,
) -> Answer<Json<StampsReply>> {
    let Stamps { reference, schema, table, column, rows, stamps } = engine.stamps(&viewer, &query).await?;
    let stamped = objects(&rows).zip(stamps);
    let stamped = stamped.map(|(row, (stamp, path))| StampedRow {
        row,
        lineage: stamp.and_then(|json| RawValue::from_string(json).ok()),
        path,
    });
    let (stamped, name): (Vec<_>, _) = (stamped.collect(), table.trim_prefix("ds_").to_owned());
    Ok(Json(StampsReply {
        schema: ManagedTable { id: reference, display_name: capitalised(&name.replace('_', " ")), name },
        table: format!("{schema}.{table}"),
        lineage_column: column,
        count: stamped.len(),
        rows: stamped,
        truncated: rows.truncated,
    }))
}

/// Let the stamps be read on a `ds_*` table that no flow loads.
#[utoipa::path(put, path = "/api/v1/managed-tables", tag = "Rows", request_body = Adoption, responses((status = NO_CONTENT, description = "It is adopted")))]
async fn adopt(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Body(adoption): Body<Adoption>,
) -> Answer<StatusCode> {
    engine.adopt(&viewer, &adoption).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Take an adoption back. The table is not touched.
#[utoipa::path(delete, path = "/api/v1/managed-tables", tag = "Rows", params(Adoption), responses((status = NO_CONTENT, description = "It is no longer adopted")))]
async fn disown(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Query(adoption): Query<Adoption>,
) -> Answer<StatusCode> {
    engine.disown(&viewer, &adoption).await?;
    Ok(StatusCode::NO_CONTENT)
}
