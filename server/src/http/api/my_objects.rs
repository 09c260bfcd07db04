//! The my-objects triplet, in the shapes of the Open Data Discovery platform.

use axum::{
    Json,
    extract::State,
    response::{AppendHeaders, IntoResponse, Response},
};
use catchment_catalog::{Catalog, Viewer};
use catchment_model::{
    NodeKind, Text,
    limits::DEFAULT_PAGE_ITEMS,
    ownership::{MyList, MyObject},
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, IntoResponses, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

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

#[derive(Serialize, ToSchema)]
pub struct EntityRef {
    id: i64,
    /// Catchment's reference, under a prefix that makes it an ODDRN.
    oddrn: String,
    /// What `/api/v1/fetch` takes.
    reference: Text,
    entity_classes: Vec<EntityClass>,
    internal_name: Option<String>,
    external_name: Text,
    url: &'static str,
    /// It has failing quality checks.
    has_alerts: bool,
    manually_created: bool,
    status: Status,
    is_stale: bool,
}

#[derive(Serialize, ToSchema)]
struct Status {
    status: &'static str,
    status_switch_time: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct EntityClass {
    id: u8,
    name: &'static str,
    /// Every type of the class, as ODD gives them.
    types: Vec<EntityType>,
}

#[derive(Serialize, ToSchema)]
struct EntityType {
    id: u8,
    name: &'static str,
}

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

impl From<MyObject> for EntityRef {
    fn from(object: MyObject) -> Self {
        Self {
            id: object.id,
            oddrn: format!("//catchment/{}", object.link.reference),
            reference: object.link.reference,
            entity_classes: classes(object.link.kind),
            internal_name: None,
            external_name: object.link.name,
            url: "",
            has_alerts: object.has_failing_checks,
            manually_created: false,
            status: Status {
                status: if object.is_deprecated { "DEPRECATED" } else { "UNASSIGNED" },
                status_switch_time: None,
            },
            is_stale: object.is_stale,
        }
    }
}

fn classes(kind: NodeKind) -> Vec<EntityClass> {
    type Class = (u8, &'static str, &'static [(u8, &'static str)]);
    const DATA_SET: Class = (
        1,
        "DATA_SET",
        &[
            (1, "TABLE"),
            (2, "FILE"),
            (3, "FEATURE_GROUP"),
            (4, "KAFKA_TOPIC"),
            (11, "VIEW"),
            (18, "GRAPH_NODE"),
            (23, "VECTOR_STORE"),
            (24, "LOOKUP_TABLE"),
        ],
    );
    const TRANSFORMER: Class = (
        2,
        "DATA_TRANSFORMER",
        &[(5, "JOB"), (7, "ML_MODEL_TRAINING"), (8, "ML_MODEL_INSTANCE"), (11, "VIEW"), (13, "MICROSERVICE")],
    );
    const CONSUMER: Class = (6, "DATA_CONSUMER", &[(9, "DASHBOARD"), (10, "ML_MODEL_ARTIFACT")]);
    let classes: &[Class] = match kind {
        NodeKind::View => &[DATA_SET, TRANSFORMER],
        NodeKind::Job | NodeKind::Script | NodeKind::Flow | NodeKind::Service => &[TRANSFORMER],
        NodeKind::Dashboard
        | NodeKind::Report
        | NodeKind::Metric
        | NodeKind::Attribute
        | NodeKind::Fact
        | NodeKind::MlModel => &[CONSUMER],
        _ => &[DATA_SET],
    };
    let class = |&(id, name, types): &Class| EntityClass {
        id,
        name,
        types: types.iter().map(|&(id, name)| EntityType { id, name }).collect(),
    };
    classes.iter().map(class).collect()
}
