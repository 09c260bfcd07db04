//! Extractors whose refusals are problems that name the field.

use axum::{
    extract::{self, FromRequest, FromRequestParts, Request},
    http::{StatusCode, request::Parts},
};
use catchment_catalog::Viewer;
use catchment_model::{Error, limits::SMALL_BODY_BYTES};
use serde::{Deserialize, de::DeserializeOwned};

use super::{Problem, body};

/// The signed-in user, whom the guard has put on the request.
pub struct Caller(pub Viewer);

pub struct Query<T>(pub T);

pub struct Path<T>(pub T);

pub struct Form<T>(pub T);

/// A JSON body, whatever content type it claims.
pub struct Body<T>(pub T);

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Ok(Self(parts.extensions.remove().ok_or_else(|| Error::Unauthenticated("sign in first".into()))?))
    }
}

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        // A parameter left empty, as in `&as_of=`, is one not given.
        let pairs = parts.uri.query().unwrap_or_default().split('&');
        let given: Vec<&str> =
            pairs.filter(|pair| pair.split_once('=').is_none_or(|(_, value)| !value.is_empty())).collect();
        let given = given.join("&");
        let pairs = serde_urlencoded::Deserializer::new(form_urlencoded::parse(given.as_bytes()));
        serde_path_to_error::deserialize(pairs).map(Self).map_err(invalid)
    }
}

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let path = extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0)).map_err(|refusal| Problem::new(refusal.status(), refusal.body_text()))
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Form<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let form = extract::Form::from_request(request, state).await;
        form.map(|form| Self(form.0)).map_err(|refusal| Problem::new(refusal.status(), refusal.body_text()))
    }
}

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        decode(&body::read(request, SMALL_BODY_BYTES).await?).map(Self)
    }
}

/// A JSON body that may be large enough for its decoding to hold up other requests.
pub async fn large_body<T: DeserializeOwned + Send + 'static>(request: Request, limit: usize) -> Result<T, Problem> {
    let json = body::read(request, limit).await?;
    body::off_thread(move || decode(&json)).await
}

pub fn decode<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T, Problem> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(json)).map_err(invalid)
}

fn invalid(error: serde_path_to_error::Error<impl std::fmt::Display>) -> Problem {
    Problem::new(StatusCode::BAD_REQUEST, error.to_string())
}
