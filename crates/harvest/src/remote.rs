//! What talking to any outside system takes.

use std::time::Duration;

use catchment_catalog::{check_secret, fault, read_secret};
use catchment_engine::is_loopback;
use catchment_model::{
    Error, Result,
    harvest::Login,
    limits::{CONNECT_TIME, REMOTE_REPLY_BYTES, REMOTE_TIME, SOURCE_TRIES},
};
use reqwest::{RequestBuilder, StatusCode, header::HeaderMap, redirect::Policy};
use url::Url;

const FIRST_PAUSE: Duration = Duration::from_millis(250);

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

/// Secrets go only to the address that an admin gave, so it follows no redirect.
pub fn http_client() -> Result<reqwest::Client> {
    let client = reqwest::Client::builder().connect_timeout(CONNECT_TIME).timeout(REMOTE_TIME).redirect(Policy::none());
    client.cookie_store(true).user_agent("catchment").no_proxy().build().map_err(fault::internal)
}

pub async fn send(request: RequestBuilder) -> Result<Reply> {
    // An address may hold a secret of its own.
    let unreachable = |error: reqwest::Error| {
        if error.is_timeout() {
            return too_late(if error.is_connect() { CONNECT_TIME } else { REMOTE_TIME });
        }
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        Error::Unavailable(format!("the server cannot be reached: {}", causes.last().unwrap_or(&error)))
    };
    let (mut reply, mut body) = (request.send().await.map_err(unreachable)?, Vec::new());
    while let Some(chunk) = reply.chunk().await.map_err(unreachable)? {
        body.extend_from_slice(&chunk);
        if body.len() > REMOTE_REPLY_BYTES {
            return Err(Error::TooLarge(format!(
                "a reply is larger than the limit of {} MiB",
                REMOTE_REPLY_BYTES >> 20
            )));
        }
    }
    Ok(Reply { status: reply.status(), headers: reply.headers().clone(), body })
}

pub fn too_late(limit: Duration) -> Error {
    Error::Unavailable(format!("the server did not answer within the limit of {} s", limit.as_secs()))
}

/// Any status but a success is a failure that may pass.
pub async fn post_json(request: RequestBuilder, json: String) -> Result<Reply> {
    let reply = send(request.header("Content-Type", "application/json").body(json)).await?;
    if reply.status.is_success() { Ok(reply) } else { Err(Error::Unavailable(format!("it answered {}", reply.status))) }
}

/// Tries again after a failure that may pass, waiting twice as long each time.
pub async fn patiently<T, F: Future<Output = Result<T>>>(attempt: impl Fn() -> F) -> Result<T> {
    for tries in 1..SOURCE_TRIES {
        match attempt().await {
            Err(Error::Unavailable(_)) => tokio::time::sleep(FIRST_PAUSE * (1 << (tries - 1))).await,
            outcome => return outcome,
        }
    }
    attempt().await
}

/// Forms send what is left empty.
pub fn tidy(fields: &mut [&mut Option<String>]) {
    for field in fields {
        **field = field.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(String::from);
    }
}

pub fn url_of(login: &Login, schemes: &[&str], example: &str) -> Result<Url> {
    let url = login.url.as_deref().and_then(|url| Url::parse(url).ok());
    let url = url.filter(|url| schemes.contains(&url.scheme()) && url.host_str().is_some_and(|host| !host.is_empty()));
    let url = url.ok_or_else(|| Error::Invalid(format!("url: give one such as {example}")))?;
    if url.password().is_some() || !url.username().is_empty() {
        return Err(Error::Invalid("url: it must not hold a user or a password; they have fields of their own".into()));
    }
    login.password.iter().try_for_each(|secret| check_secret("password", secret))?;
    Ok(url)
}

/// For an address to which the secret itself is sent.
pub fn require_tls(url: &Url, is_encrypted: bool) -> Result<()> {
    if is_encrypted || is_loopback(url) {
        Ok(())
    } else {
        Err(Error::Invalid("url: a password is only sent over TLS".into()))
    }
}

pub fn secret_of(login: &Login) -> Result<Option<String>> {
    let unread = |cause| {
        tracing::warn!("the secret of a source or a target: {cause}");
        Error::Invalid("password: it cannot be read; the server's log says why".into())
    };
    login.password.as_deref().map(read_secret).transpose().map_err(unread)
}
