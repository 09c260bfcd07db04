//! Reads request bodies, plain or gzipped, without ever holding more than a limit.

use std::{io::Read, time::Duration};

use axum::{
    body::{Body, BodyDataStream, Bytes, HttpBody},
    extract::Request,
    http::{StatusCode, header},
};
use catchment_model::{Error, limits::SPAN_EXPORT_TIME};
use flate2::read::MultiGzDecoder;
use futures_util::{StreamExt, stream};

use super::{Problem, problem::Answer};

/// How long the unread rest of a body is taken in and thrown away.
const LINGER: Duration = Duration::from_secs(10);

/// Neither JSON nor protobuf can start with these.
const GZIP_START: [u8; 2] = [0x1f, 0x8b];

/// A body that is drained when it is dropped.
struct Lingering(Option<BodyDataStream>);

impl Drop for Lingering {
    fn drop(&mut self) {
        let drain = |rest: BodyDataStream| tokio::time::timeout(LINGER, rest.all(|chunk| async move { chunk.is_ok() }));
        self.0.take().map(drain).map(tokio::spawn);
    }
}

/// An answer that comes before its request is all read would close the connection under the sender, who might then
/// miss it, or lose the next request.
pub fn lingering(request: Request) -> Request {
    // A sender that waits to be asked has sent nothing.
    if request.body().is_end_stream() || request.headers().contains_key(header::EXPECT) {
        return request;
    }
    request.map(|body| {
        Body::from_stream(stream::unfold(Lingering(Some(body.into_data_stream())), async |mut rest| {
            let chunk = rest.0.as_mut()?.next().await;
            rest.0.take_if(|_| chunk.is_none());
            Some((chunk?, rest))
        }))
    })
}

pub async fn read(request: Request, limit: usize) -> Answer<Bytes> {
    let (parts, body) = request.into_parts();
    let text = |name| parts.headers.get(name).and_then(|value| value.to_str().ok());
    let is_gzipped = match text(header::CONTENT_ENCODING).map(str::to_ascii_lowercase).as_deref() {
        None | Some("identity") => false,
        Some("gzip" | "x-gzip") => true,
        Some(other) => {
            return Err(Problem::new(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                format!("Content-Encoding {other} is not supported; use gzip"),
            ));
        }
    };
    let mut chunks = body.into_data_stream();
    let stated = text(header::CONTENT_LENGTH).and_then(|length| length.parse().ok()).unwrap_or(0);
    if stated > limit {
        return Err(too_large(limit));
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|error| Error::Invalid(format!("the body was cut short: {error}")))?;
        if bytes.len() + chunk.len() > limit {
            return Err(too_large(limit));
        }
        // Room is taken only once bytes come, and a lack of it must not end the server.
        let room = bytes.try_reserve(stated.saturating_sub(bytes.len()).max(chunk.len()));
        room.map_err(|_| Error::Unavailable("the server has no memory for this body now; try again shortly".into()))?;
        bytes.extend_from_slice(&chunk);
    }
    if is_gzipped {
        bytes = off_thread(move || unpack(&bytes, limit)).await?;
    } else if bytes.starts_with(&GZIP_START) {
        return Err(Error::Invalid("the body is gzipped; say so with the header Content-Encoding: gzip".into()).into());
    }
    let bytes = Bytes::from(bytes);
    Ok(bytes.strip_prefix("\u{feff}".as_bytes()).map_or_else(|| bytes.clone(), |rest| bytes.slice_ref(rest)))
}

/// For a request that holds one of a few places while its body comes.
pub async fn read_promptly(request: Request, limit: usize) -> Answer<Bytes> {
    let late = |_| {
        Problem::new(
            StatusCode::REQUEST_TIMEOUT,
            format!("the body took longer than the limit of {} s", SPAN_EXPORT_TIME.as_secs()),
        )
    };
    tokio::time::timeout(SPAN_EXPORT_TIME, read(request, limit)).await.map_err(late)?
}

/// Runs decoding or encoding that would hold up other requests.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(done) => done,
        Err(failure) => std::panic::resume_unwind(failure.into_panic()),
    }
}

/// Measures first, so that a small body that unpacks to a huge one takes no memory.
fn unpack(packed: &[u8], limit: usize) -> Answer<Vec<u8>> {
    let corrupt = |error| Error::Invalid(format!("the body is not valid gzip: {error}"));
    let size = std::io::copy(&mut MultiGzDecoder::new(packed).take(limit as u64 + 1), &mut std::io::sink())
        .map_err(corrupt)?;
    if size > limit as u64 {
        return Err(too_large(limit));
    }
    let mut unpacked = Vec::with_capacity(size as usize);
    MultiGzDecoder::new(packed).read_to_end(&mut unpacked).map_err(corrupt)?;
    Ok(unpacked)
}

fn too_large(limit: usize) -> Problem {
    Error::TooLarge(format!("the body is larger than the limit of {} MiB, unpacked; send less at a time", limit >> 20))
        .into()
}
