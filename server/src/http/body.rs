//! Reads request bodies, plain or gzipped, without ever holding more than a limit.

use std::{io::Read, time::Duration};

use axum::{
    body::{BodyDataStream, Bytes},
    extract::Request,
    http::{StatusCode, header},
};
use catchment_model::Error;
use flate2::read::MultiGzDecoder;
use futures_util::StreamExt;

use super::{Problem, problem::Answer};

/// How long the rest of a refused body is taken in and thrown away, so that the sender gets to read the refusal.
const LINGER: Duration = Duration::from_secs(10);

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
    if text(header::CONTENT_LENGTH).and_then(|length| length.parse::<usize>().ok()).is_some_and(|length| length > limit)
    {
        // A sender that waits to be asked has sent nothing.
        return Err(if text(header::EXPECT).is_some() { too_large(limit) } else { refuse(chunks, limit) });
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|error| Error::Invalid(format!("the body was cut short: {error}")))?;
        if bytes.len() + chunk.len() > limit {
            return Err(refuse(chunks, limit));
        }
        bytes.extend_from_slice(&chunk);
    }
    if is_gzipped {
        bytes = off_thread(move || unpack(&bytes, limit)).await?;
    }
    let bytes = Bytes::from(bytes);
    Ok(bytes.strip_prefix("\u{feff}".as_bytes()).map_or_else(|| bytes.clone(), |rest| bytes.slice_ref(rest)))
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

fn refuse(rest: BodyDataStream, limit: usize) -> Problem {
    tokio::spawn(tokio::time::timeout(LINGER, rest.all(|chunk| async move { chunk.is_ok() })));
    too_large(limit)
}

fn too_large(limit: usize) -> Problem {
    Error::TooLarge(format!("the body is larger than the limit of {} MiB, unpacked; send less at a time", limit >> 20))
        .into()
}
