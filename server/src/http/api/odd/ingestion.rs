use axum::{
    Json,
    extract::{Request, State},
    http::StatusCode,
};
use catchment_catalog::Viewer;
use catchment_harvest::Harvester;
use catchment_intake::odd::{observe_metrics, observe_statistics};
use catchment_model::{Result, access::Action, limits::BODY_BYTES, observation::Observation};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{entities::type_of, lineage::ByOddrn};
use crate::http::{
    body::{self, off_thread},
    extract::{Caller, Query},
    problem::Answer,
};

pub fn routes() -> OpenApiRouter<Harvester> {
    OpenApiRouter::new()
        .routes(routes!(ingest_entities))
        .routes(routes!(ingest_statistics))
        .routes(routes!(ingest_metrics))
        .routes(routes!(group_children))
}

#[derive(Serialize, ToSchema)]
struct Children {
    items: Vec<Child>,
}

#[derive(Serialize, ToSchema)]
struct Child {
    oddrn: String,
    #[serde(rename = "type")]
    entity_type: String,
}

/// Record a list of ODD entities: all of them, or none.
#[utoipa::path(post, path = "/ingestion/entities", tag = "ODD", request_body = Object, responses((status = OK, description = "They are durable and visible")))]
async fn ingest_entities(
    State(harvester): State<Harvester>,
    Caller(viewer): Caller,
    request: Request,
) -> Answer<StatusCode> {
    viewer.require(Action::Ingest)?;
    harvester.collect_entities(&viewer, body::read(request, BODY_BYTES).await?).await?;
    Ok(StatusCode::OK)
}

/// Keep the profiles of datasets' fields, as the facet `odd_field_statistics`.
#[utoipa::path(post, path = "/ingestion/entities/datasets/stats", tag = "ODD", request_body = Object, responses((status = CREATED, description = "They are kept")))]
async fn ingest_statistics(
    State(harvester): State<Harvester>,
    Caller(viewer): Caller,
    request: Request,
) -> Answer<StatusCode> {
    keep(&harvester, &viewer, request, observe_statistics).await
}

/// Keep entities' metrics, as the facet `odd_metrics`.
#[utoipa::path(post, path = "/ingestion/metrics", tag = "ODD", request_body = Object, responses((status = CREATED, description = "They are kept")))]
async fn ingest_metrics(
    State(harvester): State<Harvester>,
    Caller(viewer): Caller,
    request: Request,
) -> Answer<StatusCode> {
    keep(&harvester, &viewer, request, observe_metrics).await
}

/// What is directly in a group.
#[utoipa::path(get, path = "/ingestion/entities/degs/children", tag = "ODD", params(ByOddrn), responses((status = OK, description = "The members", body = Children)))]
async fn group_children(
    State(harvester): State<Harvester>,
    Caller(viewer): Caller,
    Query(group): Query<ByOddrn>,
) -> Answer<Json<Children>> {
    let members = harvester.engine.catalog.group_members(&viewer, &group.oddrn).await?.into_iter();
    let items = members.map(|member| Child { entity_type: type_of(&member).to_owned(), oddrn: member.identity.oddrn });
    Ok(Json(Children { items: items.collect() }))
}

async fn keep(
    harvester: &Harvester,
    viewer: &Viewer,
    request: Request,
    observe: fn(&[u8]) -> Result<Vec<Observation>>,
) -> Answer<StatusCode> {
    viewer.require(Action::Ingest)?;
    let json = body::read(request, BODY_BYTES).await?;
    harvester.engine.catalog.record_together(viewer, off_thread(move || observe(&json)).await?).await?;
    Ok(StatusCode::CREATED)
}
