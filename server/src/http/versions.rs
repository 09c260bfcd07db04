//! Lets the name of a version stand wherever a route or a page takes a moment.

use axum::{
    extract::Request,
    http::Uri,
    response::{IntoResponse, Redirect, Response},
};
use catchment_catalog::{Catalog, Viewer, fault};
use catchment_model::{Error, Result, Timestamp};

use super::is_page;

const MOMENTS: [&str; 2] = ["as_of", "compare"];

/// Puts each version's moment in its place. A page is redirected instead, since the browser reads its address too.
pub async fn resolve(catalog: &Catalog, request: &mut Request) -> Result<Option<Response>> {
    let query = request.uri().query().unwrap_or_default();
    let is_version =
        |name: &str, value: &str| MOMENTS.contains(&name) && !value.is_empty() && value.parse::<Timestamp>().is_err();
    let pairs = || form_urlencoded::parse(query.as_bytes());
    let names_one =
        MOMENTS.iter().any(|name| query.contains(name)) && pairs().any(|(name, value)| is_version(&name, &value));
    let Some(viewer) = request.extensions().get::<Viewer>().filter(|_| names_one).cloned() else { return Ok(None) };
    let (mut pairs, path): (Vec<(String, String)>, String) =
        (pairs().into_owned().collect(), request.uri().path().to_owned());
    for (name, value) in pairs.iter_mut().filter(|(name, value)| is_version(name, value)) {
        *value = match catalog.moment_of_version(&viewer, value).await {
            Ok(moment) => moment.to_string(),
            // The page itself says what is wrong with its address.
            Err(_) if is_page(&path) => return Ok(None),
            Err(Error::Invalid(cause)) => return Err(Error::Invalid(format!("{name}: {cause}"))),
            Err(other) => return Err(other),
        };
    }
    let resolved = format!(
        "/{}?{}",
        path.trim_start_matches(['/', '\\']),
        serde_urlencoded::to_string(pairs).map_err(fault::internal)?
    );
    if is_page(&path) {
        return Ok(Some(Redirect::to(&resolved).into_response()));
    }
    *request.uri_mut() = resolved.parse::<Uri>().map_err(fault::internal)?;
    Ok(None)
}
