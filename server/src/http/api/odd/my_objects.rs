//! The my-objects triplet.

use axum::{
    Json,
    extract::State,
    response::{AppendHeaders, IntoResponse, Response},
};
use catchment_catalog::{Catalog, Viewer};
use catchment_model::{limits::DEFAULT_PAGE_ITEMS, ownership::MyList};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, IntoResponses};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::EntityRef;
use crate::http::{
    extract::{Caller, Query},
    problem::Answer,
};

pub fn routes() -> OpenApiRouter<Catalog> {
    OpenApiRouter::new().routes(routes!(my_objects)).routes(routes!(my_upstream)).routes(routes!(my_downstream))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Page {
    /// From 1.
    page: Option<u32>,
    size: Option<u32>,
}

/// A page of the list, the most recently discovered first.
#[derive(Serialize, IntoResponses)]
#[response(status = OK, headers(("X-Empty-Reason" = String, description = "Why the whole list is empty: `no_owner`, `owns_nothing` or `no_neighbours`")))]
struct Entities(Vec<EntityRef>);

/// The nodes that the caller's owners own.
#[utoipa::path(get, path = "/api/dataentities/my", tag = "My objects", params(Page), responses(Entities))]
async fn my_objects(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(page): Query<Page>,
) -> Answer<Response> {
    list(&catalog, &viewer, MyList::Owned, page).await
}

/// Upstream dependents: the nodes that the caller does not own, one hop upstream of those that the caller does.
#[utoipa::path(get, path = "/api/dataentities/my/upstream", tag = "My objects", params(Page), responses(Entities))]
async fn my_upstream(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(page): Query<Page>,
) -> Answer<Response> {
    list(&catalog, &viewer, MyList::Upstream, page).await
}

/// Downstream dependents: the nodes that the caller does not own, one hop downstream of those that the caller does.
#[utoipa::path(get, path = "/api/dataentities/my/downstream", tag = "My objects", params(Page), responses(Entities))]
async fn my_downstream(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(page): Query<Page>,
) -> Answer<Response> {
    list(&catalog, &viewer, MyList::Downstream, page).await
}

async fn list(catalog: &Catalog, viewer: &Viewer, list: MyList, page: Page) -> Answer<Response> {
    let found =
        catalog.my_objects(viewer, list, page.page.unwrap_or(1), page.size.unwrap_or(DEFAULT_PAGE_ITEMS)).await?;
    let reason = AppendHeaders(found.empty_reason.map(|reason| ("x-empty-reason", <&str>::from(reason))));
    Ok((reason, Json(Entities(found.nodes.into_iter().map(EntityRef::from).collect()))).into_response())
}
