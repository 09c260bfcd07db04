use axum::{Json, extract::State, http::StatusCode};
use catchment_engine::Engine;
use catchment_model::scripts::{
    PageQuery, Publication, RunRequest, Script, ScriptEdit, ScriptQuery, ScriptRun, ScriptRuns, Scripts,
};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    extract::{Body, Caller, Path, Query},
    problem::Answer,
};

pub fn routes() -> OpenApiRouter<Engine> {
    OpenApiRouter::new()
        .routes(routes!(list_scripts, save_script))
        .routes(routes!(get_script, delete_script))
        .routes(routes!(publish_script))
        .routes(routes!(list_script_runs, run_script))
        .routes(routes!(cancel_script_run))
}

/// The scripts in reach.
#[utoipa::path(get, path = "/api/v1/scripts", tag = "Scripts", params(PageQuery), responses((status = OK, description = "A page of scripts", body = Scripts)))]
async fn list_scripts(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Query(page): Query<PageQuery>,
) -> Answer<Json<Scripts>> {
    Ok(Json(engine.scripts(&viewer, &page).await?))
}

/// Create a script or save its next version, and become its owner.
#[utoipa::path(put, path = "/api/v1/scripts", tag = "Scripts", request_body = ScriptEdit, responses((status = OK, description = "The script", body = Script)))]
async fn save_script(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Body(edit): Body<ScriptEdit>,
) -> Answer<Json<Script>> {
    Ok(Json(engine.save_script(&viewer, edit).await?))
}

/// One version of a script, with its owner and schedule.
#[utoipa::path(get, path = "/api/v1/script", tag = "Scripts", params(ScriptQuery), responses((status = OK, description = "The script", body = Script)))]
async fn get_script(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Query(query): Query<ScriptQuery>,
) -> Answer<Json<Script>> {
    Ok(Json(engine.script(&viewer, &query).await?))
}

/// Delete a script. Its exports and their lineage stay.
#[utoipa::path(delete, path = "/api/v1/script", tag = "Scripts", params(("reference" = String, Query)), responses((status = NO_CONTENT, description = "It is deleted")))]
async fn delete_script(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Query(query): Query<ScriptQuery>,
) -> Answer<StatusCode> {
    engine.delete_script(&viewer, &query.reference).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Open a script's exports and logs to readers who cannot query what it reads, or close them again.
#[utoipa::path(put, path = "/api/v1/script/publication", tag = "Scripts", request_body = Publication, responses((status = NO_CONTENT, description = "It is saved")))]
async fn publish_script(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Body(publication): Body<Publication>,
) -> Answer<StatusCode> {
    engine.publish_script(&viewer, &publication).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A script's runs, newest first.
#[utoipa::path(get, path = "/api/v1/script/runs", tag = "Scripts", params(("reference" = String, Query), PageQuery), responses((status = OK, description = "A page of runs", body = ScriptRuns)))]
async fn list_script_runs(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Query(query): Query<ScriptQuery>,
    Query(page): Query<PageQuery>,
) -> Answer<Json<ScriptRuns>> {
    Ok(Json(engine.script_runs(&viewer, &query.reference, &page).await?))
}

/// Run a script now. A run that fails is still a 200: see its `state`.
#[utoipa::path(post, path = "/api/v1/script/runs", tag = "Scripts", request_body = RunRequest, responses((status = OK, description = "The run", body = ScriptRun)))]
async fn run_script(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Body(request): Body<RunRequest>,
) -> Answer<Json<ScriptRun>> {
    Ok(Json(engine.run_script(&viewer, request).await?))
}

/// Cancel a run. It then publishes nothing.
#[utoipa::path(delete, path = "/api/v1/script/runs/{id}", tag = "Scripts", params(("id" = String, Path)), responses((status = NO_CONTENT, description = "It is cancelled")))]
async fn cancel_script_run(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Path(id): Path<String>,
) -> Answer<StatusCode> {
    engine.cancel_run(&viewer, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
