//! Files that are sent as they are made.

use axum::{
    body::Body,
    http::header,
    response::{IntoResponse, Response},
};
use catchment_engine::Download;
use catchment_model::{
    Result,
    formats::{csv_heading, csv_rows},
};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};

/// A CSV file of this name, from pages of rows.
pub fn csv<const N: usize>(
    name: &'static str,
    heading: [&str; N],
    pages: impl Stream<Item = Result<Vec<[String; N]>>> + Send + 'static,
) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}.csv\"")),
    ];
    (headers, Body::from_stream(stream::iter([Ok(csv_heading(heading))]).chain(pages.map_ok(csv_rows)))).into_response()
}

/// A stored file. It is never offered as something for a browser to show.
pub fn file(Download { name, bytes, content }: Download) -> Response {
    let name =
        String::from_iter(form_urlencoded::byte_serialize(name.as_bytes())).replace('+', "%20").replace('*', "%2A");
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
        (header::CONTENT_LENGTH, bytes.to_string()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{name}")),
    ];
    (headers, Body::from_stream(content)).into_response()
}
