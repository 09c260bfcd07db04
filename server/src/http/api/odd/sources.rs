//! Collectors, data sources, and who is asking.

use axum::{Json, extract::State, http::StatusCode};
use catchment_catalog::{Catalog, Viewer, fault};
use catchment_model::{Timestamp, odd::DataSource};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    extract::{Body, Caller, Query},
    problem::Answer,
};

pub fn routes() -> OpenApiRouter<Catalog> {
    OpenApiRouter::new()
        .routes(routes!(create_collector))
        .routes(routes!(register_data_sources))
        .routes(routes!(list_data_sources, create_data_source))
        .routes(routes!(whoami))
        .routes(routes!(actuator_health))
}

#[derive(Deserialize, ToSchema)]
struct NewCollector {
    name: String,
    description: Option<String>,
}

#[derive(Deserialize, ToSchema)]
struct DataSources {
    items: Vec<DataSource>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Page {
    /// From 1.
    page: Option<usize>,
    size: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub struct DataSourceRef {
    id: i64,
    oddrn: String,
    name: String,
    description: Option<String>,
    namespace: Option<Named>,
    /// Shown only when it is made.
    token: Option<Secret>,
}

#[derive(Serialize, ToSchema)]
struct Named {
    id: i64,
    name: String,
}

#[derive(Serialize, ToSchema)]
struct Secret {
    id: i64,
    value: String,
    created_at: Timestamp,
    updated_at: Timestamp,
}

/// Make a token for a collector. An admin's collector gets a user of its own, `odd:<name>`, who may only ingest.
#[utoipa::path(post, path = "/api/collectors", tag = "ODD", request_body = NewCollector, responses((status = OK, description = "The collector, with `token.value`", body = Object)))]
async fn create_collector(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Body(collector): Body<NewCollector>,
) -> Answer<Json<Value>> {
    let (NewCollector { name, description }, token) = (&collector, secret(&catalog, &viewer, &collector.name).await?);
    Ok(Json(json!({ "id": number_of(name), "name": name, "description": description, "token": token })))
}

/// Add data sources, or change them.
#[utoipa::path(post, path = "/ingestion/datasources", tag = "ODD", request_body = DataSources, responses((status = OK, description = "They are saved")))]
async fn register_data_sources(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Body(sources): Body<DataSources>,
) -> Answer<StatusCode> {
    catalog.put_data_sources(&viewer, sources.items).await?;
    Ok(StatusCode::OK)
}

/// Add a data source, and make a token for it as for a collector.
#[utoipa::path(post, path = "/api/datasources", tag = "ODD", request_body = DataSource, responses((status = OK, description = "The data source", body = DataSourceRef)))]
async fn create_data_source(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Body(source): Body<DataSource>,
) -> Answer<Json<DataSourceRef>> {
    let saved = catalog
        .put_data_sources(&viewer, vec![source])
        .await?
        .pop()
        .ok_or_else(|| fault::internal("a data source was not saved"))?;
    Ok(Json(DataSourceRef { token: Some(secret(&catalog, &viewer, &saved.name).await?), ..saved.into() }))
}

/// The data sources in reach.
#[utoipa::path(get, path = "/api/datasources", tag = "ODD", params(Page), responses((status = OK, description = "`items` and `page_info`", body = Object)))]
async fn list_data_sources(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(page): Query<Page>,
) -> Answer<Json<Value>> {
    let all = catalog.data_sources(&viewer).await?;
    let (total, size) = (all.len(), page.size.unwrap_or(all.len()));
    let skipped = page.page.unwrap_or(1).saturating_sub(1).saturating_mul(size);
    let items = Vec::from_iter(all.into_iter().skip(skipped).take(size).map(DataSourceRef::from));
    Ok(Json(
        json!({ "items": items, "page_info": { "total": total, "hasNext": skipped.saturating_add(size) < total } }),
    ))
}

/// The caller, the caller's rights, and the first owner that the caller acts for.
#[utoipa::path(get, path = "/api/identity/whoami", tag = "ODD", responses((status = OK, description = "`identity` and `owner`", body = Object)))]
async fn whoami(Caller(viewer): Caller) -> Json<Value> {
    let identity = viewer.identity();
    let permissions = Vec::from_iter(identity.rights.can.iter().map(|&action| <&str>::from(action).to_uppercase()));
    let owner = identity.user.owners.first().cloned().map(Named::from);
    Json(
        json!({ "identity": { "username": identity.user.name, "permissions": permissions }, "owner": owner, "association_request": null }),
    )
}

/// Whether the server is ready.
#[utoipa::path(get, path = "/actuator/health", tag = "ODD", security(()), responses((status = OK, description = "It is", body = Object)))]
async fn actuator_health() -> Json<Value> {
    Json(json!({ "status": "UP" }))
}

async fn secret(catalog: &Catalog, viewer: &Viewer, collector: &str) -> Answer<Secret> {
    let (token, now) = (catalog.collector_token(viewer, collector).await?, Timestamp::now());
    Ok(Secret { id: number_of(&token.id), value: token.token, created_at: now, updated_at: now })
}

/// ODD numbers what Catchment only names. No route takes such a number.
fn number_of(name: &str) -> i64 {
    let mut checksum = flate2::Crc::new();
    checksum.update(name.as_bytes());
    i64::from(checksum.sum()) + 1
}

impl From<String> for Named {
    fn from(name: String) -> Self {
        Self { id: number_of(&name), name }
    }
}

impl From<DataSource> for DataSourceRef {
    fn from(DataSource { id, oddrn, name, description, namespace_name }: DataSource) -> Self {
        Self { id, oddrn, name, description, namespace: namespace_name.map(Named::from), token: None }
    }
}

impl DataSourceRef {
    /// For a node that no registered data source reported.
    pub fn of_connection(name: &str) -> Self {
        DataSource {
            id: number_of(name),
            oddrn: format!("//catchment/connections/{name}"),
            name: name.to_owned(),
            ..DataSource::default()
        }
        .into()
    }
}
