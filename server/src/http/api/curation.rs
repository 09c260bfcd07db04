use axum::{Json, extract::State, http::StatusCode};
use catchment_catalog::Catalog;
use catchment_model::{
    corrections::{CorrectionEdit, Duplicates, SchemaRule, StandingRule, Verdict},
    curation::{BulkEdit, Edit},
    labels::{Carriers, CarriersQuery, DefinitionEdit, Labels, LabelsQuery},
};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    extract::{Body, Caller, Path, Query},
    problem::Answer,
};

pub fn routes() -> OpenApiRouter<Catalog> {
    OpenApiRouter::new()
        .routes(routes!(curate))
        .routes(routes!(curate_many))
        .routes(routes!(roll_back))
        .routes(routes!(correct))
        .routes(routes!(list_labels, define))
        .routes(routes!(list_carriers))
        .routes(routes!(list_duplicates, judge))
        .routes(routes!(list_rules, add_rule))
        .routes(routes!(delete_rule))
}

#[derive(Serialize, ToSchema)]
struct Curated {
    /// As it now stands.
    value: serde_json::Value,
}

#[derive(Serialize, ToSchema)]
struct Changed {
    changed: u32,
}

#[derive(Serialize, ToSchema)]
struct Created {
    id: i64,
}

/// Replace one aspect of a node or column. A stale `expect` is 409.
#[utoipa::path(put, path = "/api/v1/curation", tag = "Curation", request_body = Edit, responses((status = OK, description = "It is saved", body = Curated)))]
async fn curate(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Body(edit): Body<Edit>,
) -> Answer<Json<Curated>> {
    Ok(Json(Curated { value: catalog.curate(&viewer, edit).await? }))
}

/// Add and remove names on many nodes or columns: all of them, or none.
#[utoipa::path(post, path = "/api/v1/curation/bulk", tag = "Curation", request_body = BulkEdit, responses((status = OK, description = "How many changed", body = Changed)))]
async fn curate_many(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Body(edit): Body<BulkEdit>,
) -> Answer<Json<Changed>> {
    Ok(Json(Changed { changed: catalog.curate_many(&viewer, &edit).await? }))
}

/// Undo a change with a new one. If its value has moved on since, this is 409.
#[utoipa::path(post, path = "/api/v1/history/{number}/rollback", tag = "Curation", params(("number" = i64, Path)), responses((status = NO_CONTENT, description = "It is undone")))]
async fn roll_back(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Path(number): Path<i64>,
) -> Answer<StatusCode> {
    catalog.roll_back(&viewer, number).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Add an edge or column edge, hide a recorded one, or take either back.
#[utoipa::path(put, path = "/api/v1/corrections", tag = "Curation", request_body = CorrectionEdit, responses((status = NO_CONTENT, description = "It is saved")))]
async fn correct(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Body(edit): Body<CorrectionEdit>,
) -> Answer<StatusCode> {
    catalog.correct(&viewer, edit).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The glossary's terms, or the tags, domains, groups or owners.
#[utoipa::path(get, path = "/api/v1/labels", tag = "Curation", params(LabelsQuery), responses((status = OK, description = "A page of labels", body = Labels)))]
async fn list_labels(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(query): Query<LabelsQuery>,
) -> Answer<Json<Labels>> {
    Ok(Json(catalog.labels(&viewer, &query).await?))
}

/// Say what a label means. A stale `expect` is 409.
#[utoipa::path(put, path = "/api/v1/labels", tag = "Curation", request_body = DefinitionEdit, responses((status = NO_CONTENT, description = "It is saved")))]
async fn define(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Body(edit): Body<DefinitionEdit>,
) -> Answer<StatusCode> {
    catalog.define(&viewer, edit).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// One label, and the nodes and columns that carry it.
#[utoipa::path(get, path = "/api/v1/labels/carriers", tag = "Curation", params(CarriersQuery), responses((status = OK, description = "A page of carriers", body = Carriers)))]
async fn list_carriers(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(query): Query<CarriersQuery>,
) -> Answer<Json<Carriers>> {
    Ok(Json(catalog.carriers(&viewer, &query).await?))
}

/// Names that may be one table.
#[utoipa::path(get, path = "/api/v1/duplicates", tag = "Curation", responses((status = OK, description = "The proposals", body = Duplicates)))]
async fn list_duplicates(State(catalog): State<Catalog>, Caller(viewer): Caller) -> Answer<Json<Duplicates>> {
    Ok(Json(catalog.duplicates(&viewer).await?))
}

/// Merge two names, or part them and stop them being proposed.
#[utoipa::path(post, path = "/api/v1/duplicates", tag = "Curation", request_body = Verdict, responses((status = NO_CONTENT, description = "It is saved")))]
async fn judge(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Body(verdict): Body<Verdict>,
) -> Answer<StatusCode> {
    catalog.judge(&viewer, &verdict).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The prefix and replication rules.
#[utoipa::path(get, path = "/api/v1/rules", tag = "Curation", responses((status = OK, description = "The rules", body = Vec<StandingRule>)))]
async fn list_rules(State(catalog): State<Catalog>, Caller(viewer): Caller) -> Answer<Json<Vec<StandingRule>>> {
    Ok(Json(catalog.schema_rules(&viewer)?))
}

/// Merge or link the same-named tables of two schemas, now and as more are reported.
#[utoipa::path(post, path = "/api/v1/rules", tag = "Curation", request_body = SchemaRule, responses((status = OK, description = "The rule's id", body = Created)))]
async fn add_rule(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Body(rule): Body<SchemaRule>,
) -> Answer<Json<Created>> {
    Ok(Json(Created { id: catalog.add_schema_rule(&viewer, rule).await? }))
}

/// Delete a rule, and undo what it did.
#[utoipa::path(delete, path = "/api/v1/rules/{id}", tag = "Curation", params(("id" = i64, Path)), responses((status = NO_CONTENT, description = "It is gone")))]
async fn delete_rule(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Path(id): Path<i64>,
) -> Answer<StatusCode> {
    catalog.delete_schema_rule(&viewer, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
