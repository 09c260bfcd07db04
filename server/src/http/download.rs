//! Files that are sent as they are made.

use axum::{
    body::Body,
    http::header,
    response::{IntoResponse, Response},
};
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
