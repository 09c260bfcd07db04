use axum::{Json, extract::State, response::Response};
use catchment_catalog::Catalog;
use catchment_model::{
    Error, NodeLink,
    history::{Audit, AuditEntry, AuditQuery},
    limits::PAGE_ITEMS,
};
use futures_util::{StreamExt, stream};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    download,
    extract::{Caller, Query},
    problem::Answer,
};

pub fn routes() -> OpenApiRouter<Catalog> {
    OpenApiRouter::new().routes(routes!(audit)).routes(routes!(export_audit))
}

/// What people have done, newest first.
#[utoipa::path(get, path = "/api/v1/audit", tag = "Access", params(AuditQuery), responses((status = OK, description = "A page of the log", body = Audit)))]
async fn audit(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(query): Query<AuditQuery>,
) -> Answer<Json<Audit>> {
    Ok(Json(catalog.audit(&viewer, &query).await?))
}

/// The whole audit log as CSV, streamed.
#[utoipa::path(get, path = "/api/v1/audit.csv", tag = "Access", params(AuditQuery), responses((status = OK, description = "The log", content_type = "text/csv", body = String)))]
async fn export_audit(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(query): Query<AuditQuery>,
) -> Answer<Response> {
    let query = AuditQuery { limit: Some(PAGE_ITEMS), ..query };
    // The first page is read ahead, so that a refusal is a status and not a broken download.
    let first = catalog.audit(&viewer, &query).await?;
    let rest = stream::try_unfold(first.next, move |next| {
        let (catalog, viewer, query) = (catalog.clone(), viewer.clone(), AuditQuery { before: next, ..query.clone() });
        async move {
            let page = if next.is_some() { Some(catalog.audit(&viewer, &query).await?) } else { None };
            Ok::<_, Error>(page.map(|page| (page.entries.iter().map(row).collect(), page.next)))
        }
    });
    let pages = stream::iter([Ok(first.entries.iter().map(row).collect())]).chain(rest);
    Ok(download::csv("audit", ["number", "at", "by", "change", "node", "other", "detail"], pages))
}

fn row(entry: &AuditEntry) -> [String; 7] {
    let reference = |link: &Option<NodeLink>| link.as_ref().map_or_default(|link| link.reference.to_string());
    let (kind, detail) = (<&str>::from(&entry.change).to_owned(), serde_json::json!(entry.change).to_string());
    [
        entry.number.to_string(),
        entry.at.to_string(),
        entry.by.to_string(),
        kind,
        reference(&entry.node),
        reference(&entry.other),
        detail,
    ]
}
