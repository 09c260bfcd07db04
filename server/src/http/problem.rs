//! Errors as RFC 9457 problems.

use std::any::Any;

use axum::{
    Json,
    extract::Request,
    http::{HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use catchment_model::Error;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::api;

pub type Answer<T> = Result<T, Problem>;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    pub title: String,
    pub status: u16,
    /// What went wrong, and how to put it right.
    pub detail: String,
    #[serde(skip)]
    retry_after: Option<u64>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        let title = status.canonical_reason().unwrap_or_default().to_owned();
        Self { title, status: status.as_u16(), detail: detail.into(), retry_after: None }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let retry_after = match error {
            Error::Slowed { seconds } => Some(seconds),
            Error::Unavailable(_) => Some(1),
            _ => None,
        };
        Self { retry_after, ..Self::new(status(error.status()), error.to_string()) }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut response = (status(self.status), Json(&self)).into_response();
        let headers = response.headers_mut();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/problem+json"));
        headers.extend(self.retry_after.map(|seconds| (header::RETRY_AFTER, seconds.into())));
        if self.status == StatusCode::UNAUTHORIZED {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response.extensions_mut().insert(self);
        response
    }
}

/// Some clients read errors only in the words of their own protocol.
pub async fn reword(request: Request, next: Next) -> Response {
    let path = request.uri().path();
    let (is_odd, encoding) =
        (api::is_odd(path), (path == "/v1/traces").then(|| api::span_encoding(request.headers())).flatten());
    let mut response = next.run(request).await;
    let Some(problem) = response.extensions_mut().remove::<Problem>() else { return response };
    if is_odd {
        *response.body_mut() = api::in_odd_words(&problem).to_string().into();
    } else if let Some(encoding) = encoding {
        *response.body_mut() = encoding.refusal(problem.detail).into();
        response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(encoding.media_type()));
    } else {
        return response;
    }
    response.headers_mut().remove(header::CONTENT_LENGTH);
    response
}

fn status(code: u16) -> StatusCode {
    StatusCode::from_u16(code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}

pub async fn wrong_method(method: Method) -> Problem {
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, format!("this route does not take {method}; see /api/openapi.json"))
}

pub fn panicked(_: Box<dyn Any + Send>) -> Response {
    Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "something went wrong on the server; its log has the cause")
        .into_response()
}
