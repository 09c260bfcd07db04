use axum::{
    Json,
    extract::{Request, State},
    http::{StatusCode, header},
    response::Response,
};
use catchment_engine::{Engine, Incoming};
use catchment_model::{
    Error,
    files::{
        FileQuery, FileRecord, Preview, ReadOptions, Register, Registration, Upload, Uploaded, VersionQuery,
        check_file_size,
    },
};
use futures_util::{StreamExt, TryStreamExt};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    Problem, download,
    extract::{Body, Caller, Query},
    problem::Answer,
};

pub fn routes() -> OpenApiRouter<Engine> {
    OpenApiRouter::new()
        .routes(routes!(upload_file, read_file, delete_file))
        .routes(routes!(download_file))
        .routes(routes!(preview_version, preview_upload))
        .routes(routes!(register, read_registration, unregister))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Subject {
    reference: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FileName {
    /// Such as `prices.csv`.
    name: String,
}

/// Upload a file, or a new version of one. The tables registered over it follow.
#[utoipa::path(post, path = "/api/v1/files", tag = "Files", params(Upload, ReadOptions), request_body(content = String, content_type = "application/octet-stream"), responses((status = OK, description = "The file, and the tables over it", body = Uploaded)))]
async fn upload_file(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Query(upload): Query<Upload>,
    Query(options): Query<ReadOptions>,
    request: Request,
) -> Answer<Json<Uploaded>> {
    Ok(Json(engine.upload(&viewer, upload, options, incoming(request)?).await?))
}

/// An upload or an export, with its versions and the tables over it.
#[utoipa::path(get, path = "/api/v1/files", tag = "Files", params(FileQuery), responses((status = OK, description = "The file", body = FileRecord)))]
async fn read_file(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Query(query): Query<FileQuery>,
) -> Answer<Json<FileRecord>> {
    Ok(Json(engine.file(&viewer, &query).await?))
}

/// Delete a file with all its versions, and drop the tables over it.
#[utoipa::path(delete, path = "/api/v1/files", tag = "Files", params(Subject), responses((status = NO_CONTENT, description = "It is gone")))]
async fn delete_file(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Query(file): Query<Subject>,
) -> Answer<StatusCode> {
    engine.delete_file(&viewer, &file.reference).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// One version of a file, byte for byte.
#[utoipa::path(get, path = "/api/v1/files/content", tag = "Files", params(VersionQuery), responses((status = OK, description = "The file", content_type = "application/octet-stream", body = String)))]
async fn download_file(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Query(query): Query<VersionQuery>,
) -> Answer<Response> {
    Ok(download::file(engine.download(&viewer, &query).await?))
}

/// The table that a version of a file would give with these options.
#[utoipa::path(get, path = "/api/v1/files/preview", tag = "Files", params(VersionQuery, ReadOptions), responses((status = OK, description = "Its columns and first rows", body = Preview)))]
async fn preview_version(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Query(query): Query<VersionQuery>,
    Query(options): Query<ReadOptions>,
) -> Answer<Json<Preview>> {
    Ok(Json(engine.preview(&viewer, &query, options).await?))
}

/// The table that the file in the body would give with these options. Nothing is kept.
#[utoipa::path(post, path = "/api/v1/files/preview", tag = "Files", params(FileName, ReadOptions), request_body(content = String, content_type = "application/octet-stream"), responses((status = OK, description = "Its columns and first rows", body = Preview)))]
async fn preview_upload(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Query(file): Query<FileName>,
    Query(options): Query<ReadOptions>,
    request: Request,
) -> Answer<Json<Preview>> {
    Ok(Json(engine.preview_upload(&viewer, &file.name, options, incoming(request)?).await?))
}

/// Register a table over a file, or give one that is registered over it new options.
#[utoipa::path(post, path = "/api/v1/registrations", tag = "Files", request_body = Register, responses((status = OK, description = "The table, whose edge is recorded", body = Registration)))]
async fn register(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Body(request): Body<Register>,
) -> Answer<Json<Registration>> {
    Ok(Json(engine.register(&viewer, request).await?))
}

/// How a table is registered, and which version of its file it holds.
#[utoipa::path(get, path = "/api/v1/registrations", tag = "Files", params(Subject), responses((status = OK, description = "The registration", body = Registration)))]
async fn read_registration(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Query(table): Query<Subject>,
) -> Answer<Json<Registration>> {
    Ok(Json(engine.registration(&viewer, &table.reference).await?))
}

/// Drop a registered table. Its file stays.
#[utoipa::path(delete, path = "/api/v1/registrations", tag = "Files", params(Subject), responses((status = NO_CONTENT, description = "It is gone")))]
async fn unregister(
    State(engine): State<Engine>,
    Caller(viewer): Caller,
    Query(table): Query<Subject>,
) -> Answer<StatusCode> {
    engine.unregister(&viewer, &table.reference).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The body, provided that it is the file itself and not an envelope that would be stored in its place.
fn incoming(request: Request) -> Answer<Incoming> {
    let text = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
    let is_form = text(header::CONTENT_TYPE).is_some_and(|kind| kind.starts_with("multipart/"));
    if is_form || text(header::CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
        let advice = "send the file itself as the body, not in a form and not compressed, as curl --data-binary does";
        return Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, advice));
    }
    check_file_size(text(header::CONTENT_LENGTH).and_then(|length| length.parse().ok()).unwrap_or(0))?;
    let chunks = request.into_body().into_data_stream();
    Ok(chunks.map_err(|error| Error::Invalid(format!("the body was cut short: {error}"))).boxed())
}
