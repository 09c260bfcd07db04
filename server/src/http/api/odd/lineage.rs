use axum::{Json, extract::State};
use catchment_catalog::{Catalog, Viewer};
use catchment_model::{Error, lineage::Side, odd};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{EntityRef, sources::DataSourceRef};
use crate::http::{
    extract::{Caller, Path, Query},
    problem::Answer,
};

pub fn routes() -> OpenApiRouter<Catalog> {
    OpenApiRouter::new()
        .routes(routes!(find_entity))
        .routes(routes!(entity_upstream))
        .routes(routes!(entity_downstream))
        .routes(routes!(group_lineage))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ByOddrn {
    /// An ODDRN, or `//catchment/` and a reference.
    pub oddrn: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Depth {
    /// Edges to follow: any positive number, 1 by default.
    lineage_depth: Option<u64>,
}

#[derive(Serialize, ToSchema)]
struct EntityLineage {
    root: Node,
    /// The side that was not asked for is empty.
    upstream: Stream,
    downstream: Stream,
}

#[derive(Serialize, ToSchema)]
struct GroupLineage {
    items: Vec<Stream>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = EntityStream)]
struct Stream {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    groups: Vec<Node>,
    /// Whether the limit on nodes cut it short.
    truncated: bool,
}

#[derive(Serialize, ToSchema)]
#[schema(as = EntityNode)]
struct Node {
    #[serde(flatten)]
    entity: EntityRef,
    data_source: DataSourceRef,
    group_id_list: Vec<i64>,
    parents_count: Option<u32>,
    children_count: Option<u32>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = EntityEdge)]
struct Edge {
    source_id: i64,
    target_id: i64,
}

/// The entity that an ODDRN names, with the id that the other routes take.
#[utoipa::path(get, path = "/api/dataentities", tag = "ODD", params(ByOddrn), responses((status = OK, description = "The entity", body = EntityRef)))]
async fn find_entity(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Query(wanted): Query<ByOddrn>,
) -> Answer<Json<EntityRef>> {
    Ok(Json(catalog.entity(&viewer, &wanted.oddrn).await?.into()))
}

/// What an entity is made from.
#[utoipa::path(get, path = "/api/dataentities/{id}/lineage/upstream", tag = "ODD", params(("id" = i64, Path), Depth, ("expanded_entity_ids" = Option<String>, Query, description = "Ids, with commas between them. Each adds its next hop")), responses((status = OK, description = "The lineage", body = EntityLineage)))]
async fn entity_upstream(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Path(id): Path<i64>,
    Query(depth): Query<Depth>,
    Query(pairs): Query<Vec<(String, String)>>,
) -> Answer<Json<EntityLineage>> {
    lineage(&catalog, &viewer, id, Side::Upstream, depth, &pairs).await
}

/// What is made from an entity.
#[utoipa::path(get, path = "/api/dataentities/{id}/lineage/downstream", tag = "ODD", params(("id" = i64, Path), Depth, ("expanded_entity_ids" = Option<String>, Query, description = "Ids, with commas between them. Each adds its next hop")), responses((status = OK, description = "The lineage", body = EntityLineage)))]
async fn entity_downstream(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Path(id): Path<i64>,
    Query(depth): Query<Depth>,
    Query(pairs): Query<Vec<(String, String)>>,
) -> Answer<Json<EntityLineage>> {
    lineage(&catalog, &viewer, id, Side::Downstream, depth, &pairs).await
}

/// The edges among a group's members, as one stream for each set that they join.
#[utoipa::path(get, path = "/api/dataentitygroups/{id}/lineage", tag = "ODD", params(("id" = i64, Path)), responses((status = OK, description = "The lineage", body = GroupLineage)))]
async fn group_lineage(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Path(id): Path<i64>,
) -> Answer<Json<GroupLineage>> {
    Ok(Json(GroupLineage { items: catalog.group_lineage(&viewer, id).await?.into_iter().map(Stream::from).collect() }))
}

async fn lineage(
    catalog: &Catalog,
    viewer: &Viewer,
    id: i64,
    side: Side,
    depth: Depth,
    pairs: &[(String, String)],
) -> Answer<Json<EntityLineage>> {
    // Clients give a list with commas, or repeat the parameter.
    let expanded = pairs.iter().filter(|(name, _)| name == "expanded_entity_ids").flat_map(|(_, ids)| ids.split(','));
    let expanded = expanded
        .map(|id| id.trim().parse().map_err(|_| Error::Invalid(format!("expanded_entity_ids: {id:?} is not an id"))));
    let (root, stream) = catalog
        .entity_lineage(viewer, id, side, depth.lineage_depth.unwrap_or(1), expanded.collect::<Result<_, _>>()?)
        .await?;
    let (upstream, downstream) = side.ends(odd::Stream::default(), stream);
    Ok(Json(EntityLineage { root: root.into(), upstream: upstream.into(), downstream: downstream.into() }))
}

impl From<odd::Stream> for Stream {
    fn from(odd::Stream { nodes, edges, groups, truncated }: odd::Stream) -> Self {
        let [nodes, groups] = [nodes, groups].map(|all| all.into_iter().map(Node::from).collect());
        Self {
            nodes,
            edges: edges.into_iter().map(|(source_id, target_id)| Edge { source_id, target_id }).collect(),
            groups,
            truncated,
        }
    }
}

impl From<odd::StreamNode> for Node {
    fn from(odd::StreamNode { entity, data_source, groups, neighbours }: odd::StreamNode) -> Self {
        let data_source =
            data_source.map_or_else(|| DataSourceRef::of_connection(&entity.connection), DataSourceRef::from);
        let (parents_count, children_count) = neighbours.unzip();
        Self { entity: entity.into(), data_source, group_id_list: groups, parents_count, children_count }
    }
}
