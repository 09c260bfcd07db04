use axum::{
    extract::{Request, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use catchment_harvest::Harvester;
use catchment_intake::traces::Encoding;
use catchment_model::limits::SPAN_EXPORT_BYTES;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{Problem, body, extract::Caller, problem::Answer};

pub fn routes() -> OpenApiRouter<Harvester> {
    OpenApiRouter::new().routes(routes!(export_spans))
}

pub fn span_encoding(headers: &HeaderMap) -> Option<Encoding> {
    let given = headers.get(header::CONTENT_TYPE)?.to_str().ok()?.split(';').next()?.trim();
    [Encoding::Protobuf, Encoding::Json].into_iter().find(|encoding| given.eq_ignore_ascii_case(encoding.media_type()))
}

/// Take in OpenTelemetry spans over OTLP/HTTP, plain or gzipped. Their edges are written within five seconds.
#[utoipa::path(post, path = "/v1/traces", tag = "Traces", request_body(content((Object = "application/json"), (String = "application/x-protobuf"))), responses(
    (status = OK, description = "They are counted", content((Object = "application/json"), (String = "application/x-protobuf"))),
    (status = "4XX", description = "OTLP's status message", content((Object = "application/json"), (String = "application/x-protobuf"), (Problem = "application/problem+json"))),
))]
async fn export_spans(
    State(harvester): State<Harvester>,
    Caller(viewer): Caller,
    request: Request,
) -> Answer<Response> {
    let encoding = span_encoding(request.headers()).ok_or_else(|| {
        Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "send spans as application/x-protobuf or application/json")
    })?;
    let ticket = harvester.admit_spans(&viewer)?;
    let rejected =
        harvester.fold_spans(ticket, encoding, body::read_promptly(request, SPAN_EXPORT_BYTES).await?).await?;
    Ok(([(header::CONTENT_TYPE, encoding.media_type())], encoding.reply(rejected)).into_response())
}
