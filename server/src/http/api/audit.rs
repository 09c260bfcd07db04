use axum::{
    Json,
    body::Body,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use catchment_catalog::Catalog;
use catchment_model::{
    Error, NodeLink,
    history::{Audit, AuditEntry, AuditQuery},
    limits::PAGE_ITEMS,
};
use futures_util::{StreamExt, stream};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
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
            Ok::<_, Error>(page.map(|page| (lines(page.entries.iter().map(row)), page.next)))
        }
    });
    let heading = ["number", "at", "by", "change", "node", "other", "detail"].map(String::from);
    let start = lines([heading].into_iter().chain(first.entries.iter().map(row)));
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"audit.csv\""),
    ];
    // The byte order mark tells spreadsheets that it is UTF-8.
    Ok((headers, Body::from_stream(stream::iter([Ok("\u{feff}".into()), Ok(start)]).chain(rest))).into_response())
}

fn row(entry: &AuditEntry) -> [String; 7] {
    let reference = |link: &Option<NodeLink>| link.as_ref().map(|link| link.reference.to_string()).unwrap_or_default();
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

fn lines(rows: impl Iterator<Item = [String; 7]>) -> Vec<u8> {
    // A spreadsheet would run a cell that starts like a formula.
    let as_text =
        |cell: String| if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{cell}") } else { cell };
    let mut csv = csv::Writer::from_writer(Vec::new());
    rows.for_each(|row| csv.write_record(row.map(as_text)).expect("rows are equally long, and memory takes any write"));
    csv.into_inner().expect("memory takes any write")
}
