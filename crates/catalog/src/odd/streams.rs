//! The lineage of an entity, and that within a group.

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::{NodeId, components};
use catchment_model::{
    Error, NodeKind, Result,
    limits::ODD_LINEAGE_NODES,
    lineage::{Side, WriterKind},
    odd::{DataSource, Stream, StreamNode},
};

use super::{id_of, node_of};
use crate::{
    Catalog, Viewer,
    reading::{Extent, Sight},
};

type Edges = BTreeSet<(NodeId, NodeId)>;

impl Catalog {
    /// The root, and one side of its lineage. Each of the `expanded` adds its own next hop, if it is visible.
    pub async fn entity_lineage(
        &self,
        viewer: &Viewer,
        id: i64,
        side: Side,
        depth: u64,
        expanded: Vec<i64>,
    ) -> Result<(StreamNode, Stream)> {
        let (viewer, root) = (viewer.clone(), self.locate_entity(viewer, id)?);
        if depth == 0 {
            return Err(Error::Invalid("lineage_depth must be a positive number".into()));
        }
        let extent = Extent::new(side.into(), Some(depth), ODD_LINEAGE_NODES as u32)?;
        self.apart(async move |catalog| {
            let (edges, truncated) = catalog.see(&viewer, None, |sight| {
                let (mut edges, truncated) = sight.edges_within(extent, root);
                for near in expanded.into_iter().filter_map(|id| sight.visible(node_of(id)?)) {
                    edges.extend(sight.next_to(&near, side, true).map(|far| side.ends(near, far)));
                }
                (edges, truncated)
            });
            let nodes =
                Vec::from_iter(BTreeSet::from_iter(edges.iter().flat_map(|&(source, target)| [source, target])));
            let groups = catalog
                .see(&viewer, None, |sight| BTreeSet::from_iter(nodes.iter().flat_map(|node| sight.groups(node))));
            let sources = catalog.data_sources(&viewer).await?;
            let stream = Stream {
                nodes: catalog.stream_nodes(&viewer, &sources, &nodes, true).await?,
                edges: edges.into_iter().map(|(source, target)| (id_of(source), id_of(target))).collect(),
                groups: catalog.stream_nodes(&viewer, &sources, &Vec::from_iter(groups), false).await?,
                truncated,
            };
            Ok((
                catalog.stream_nodes(&viewer, &sources, &[root], false).await?.pop().ok_or_else(|| missing(id))?,
                stream,
            ))
        })
        .await
    }

    /// A stream for each set of members that edges join, groups within it opened.
    pub async fn group_lineage(&self, viewer: &Viewer, id: i64) -> Result<Vec<Stream>> {
        let (viewer, group) = (viewer.clone(), self.locate_entity(viewer, id)?);
        self.apart(async move |catalog| {
            let (members, edges, truncated) = catalog.see(&viewer, None, |sight| {
                let mut members = sight.all_members(group);
                let truncated = members.len() > ODD_LINEAGE_NODES;
                members.truncate(ODD_LINEAGE_NODES);
                let mut edges = BTreeSet::new();
                for (source, member) in members.iter().enumerate() {
                    let targets = sight
                        .next_to(member, Side::Downstream, false)
                        .filter_map(|far| members.binary_search(&far).ok());
                    edges.extend(targets.map(|target| (source, target)));
                }
                (members, edges, truncated)
            });
            if members.is_empty() {
                return Err(Error::NotFound(format!("a member of the group {id}")));
            }
            let (labels, mut streams) =
                (components(members.len(), edges.iter().copied()), BTreeMap::<usize, Stream>::new());
            let sources = catalog.data_sources(&viewer).await?;
            for node in catalog.stream_nodes(&viewer, &sources, &members, false).await? {
                if let Some(Ok(place)) = node_of(node.entity.id).map(|member| members.binary_search(&member)) {
                    streams
                        .entry(labels[place])
                        .or_insert_with(|| Stream { truncated, ..Stream::default() })
                        .nodes
                        .push(node);
                }
            }
            for (source, target) in edges {
                streams.entry(labels[source]).or_default().edges.push((id_of(members[source]), id_of(members[target])));
            }
            Ok(streams.into_values().collect())
        })
        .await
    }

    fn locate_entity(&self, viewer: &Viewer, id: i64) -> Result<NodeId> {
        let visible = |sight: &Sight| sight.visible(node_of(id).filter(|&name| sight.reaches(name))?);
        self.see(viewer, None, visible).ok_or_else(|| missing(id))
    }

    async fn stream_nodes(
        &self,
        viewer: &Viewer,
        sources: &[DataSource],
        nodes: &[NodeId],
        counts: bool,
    ) -> Result<Vec<StreamNode>> {
        let entities = self.entities(viewer, nodes).await?;
        let sources = BTreeMap::from_iter(sources.iter().map(|source| (&source.oddrn, source)));
        Ok(self.see(viewer, None, |sight| {
            let nodes = entities.into_iter().filter_map(|entity| {
                let node = node_of(entity.id)?;
                let count = |side| BTreeSet::from_iter(sight.next_to(&node, side, false)).len() as u32;
                Some(StreamNode {
                    data_source: entity
                        .identity
                        .data_source
                        .as_ref()
                        .and_then(|oddrn| sources.get(oddrn).copied().cloned()),
                    groups: sight.groups(&node).map(id_of).collect(),
                    neighbours: counts.then(|| (count(Side::Upstream), count(Side::Downstream))),
                    entity,
                })
            });
            nodes.collect()
        }))
    }
}

impl Sight<'_> {
    /// Also says whether the limit left any out.
    fn edges_within(&self, extent: Extent, root: NodeId) -> (Edges, bool) {
        let (nodes, crossings, truncated) =
            self.traverse(root, extent, |near, side| self.next_to(&near, side, near == root).collect());
        let node = |place: u32| nodes[place as usize].key;
        (crossings.iter().map(|crossing| (node(crossing.source), node(crossing.target))).collect(), truncated)
    }

    /// A transformer stands between its inputs and its outputs, so the edges that carry its column lineage past it are
    /// left out.
    fn next_to<'a>(&'a self, near: &'a NodeId, side: Side, is_root: bool) -> impl Iterator<Item = NodeId> {
        self.hops_now(near, side, is_root).filter_map(move |(far, claim)| {
            let writer = claim.node.and_then(|writer| self.visible(writer));
            (claim.kind != WriterKind::Odd || writer.is_none_or(|writer| [*near, far].contains(&writer))).then_some(far)
        })
    }

    fn groups<'a>(&'a self, node: &'a NodeId) -> impl Iterator<Item = NodeId> {
        let holders = self.holders(node).chain(self.memory.links.parents(*node).iter().copied());
        holders
            .filter_map(|holder| self.visible(holder))
            .filter(|&holder| self.node(holder).link.kind == NodeKind::Group)
    }
}

fn missing(id: i64) -> Error {
    Error::NotFound(format!("data entity {id}"))
}
