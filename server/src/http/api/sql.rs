use axum::{
    Json,
    extract::{Request, State},
};
use catchment_catalog::Catalog;
use catchment_intake::dbt::{self, Summary};
use catchment_model::{
    access::Action,
    limits::{BODY_BYTES, DBT_FILE_BYTES},
    sql::{CatalogAnalysis, CatalogRequest},
};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    body::{self, off_thread},
    extract::{Caller, decode, large_body},
    problem::Answer,
};

pub fn routes() -> OpenApiRouter<Catalog> {
    OpenApiRouter::new().routes(routes!(analyse_sql)).routes(routes!(import_dbt))
}

/// The files of a dbt target folder, each as the JSON that it holds.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct DbtProject<'a> {
    /// The warehouse. It is created if there is none of this name.
    pub connection: Option<String>,
    #[serde(borrow)]
    #[schema(value_type = Object)]
    pub manifest: &'a RawValue,
    #[schema(value_type = Option<Object>)]
    pub catalog: Option<&'a RawValue>,
    #[schema(value_type = Option<Object>)]
    pub run_results: Option<&'a RawValue>,
    #[schema(value_type = Option<Object>)]
    pub sources: Option<&'a RawValue>,
}

/// Work out the table and column lineage of SQL, without running or recording it.
#[utoipa::path(post, path = "/api/v1/sql", tag = "SQL", request_body = CatalogRequest, responses((status = OK, description = "The lineage, and what was not understood", body = CatalogAnalysis)))]
async fn analyse_sql(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    request: Request,
) -> Answer<Json<CatalogAnalysis>> {
    Ok(Json(catalog.analyse_sql(&viewer, large_body(request, BODY_BYTES).await?).await?))
}

/// Record a dbt project. It replaces what the same project declared on the same connection before.
#[utoipa::path(post, path = "/api/v1/dbt", tag = "SQL", request_body = DbtProject, responses((status = OK, description = "What was recorded", body = Summary)))]
async fn import_dbt(State(catalog): State<Catalog>, Caller(viewer): Caller, request: Request) -> Answer<Json<Summary>> {
    viewer.require(Action::Ingest)?;
    let json = body::read(request, DBT_FILE_BYTES).await?;
    let read = move || -> Answer<_> {
        let DbtProject { connection, manifest, catalog, run_results, sources } = decode(&json)?;
        let [catalog, run_results, sources] =
            [catalog, run_results, sources].map(|file| file.map(|json| json.get().as_bytes()));
        Ok(dbt::read(
            dbt::Target { manifest: manifest.get().as_bytes(), catalog, run_results, sources },
            connection.as_deref(),
        )?)
    };
    let (observation, summary) = off_thread(read).await?;
    catalog.record_one(&viewer, observation).await?;
    Ok(Json(summary))
}
