//! Walks along column edges, a level at a time in the store.

use catchment_graph::{Level, NodeId};
use catchment_model::{
    Error, NodeKind, NodeLink, Result,
    lineage::{Side, Walk, WalkQuery},
    naming::{Reference, column_key},
};
use foldhash::HashMap;

use super::{
    column_edges::ColumnEdge,
    walk::{Attribution, Extent, answer, distinct},
};
use crate::{Catalog, Viewer};

/// A dataset and a column key. The empty key is the whole dataset, when none of its columns is known.
type Place = (NodeId, String);

/// How each column that the walk has met is spelt.
#[derive(Default)]
struct Spellings(HashMap<Place, String>);

impl Spellings {
    fn place(&mut self, node: NodeId, column: &str) -> Place {
        let place = (node, column_key(column));
        self.0.entry(place.clone()).or_insert_with(|| column.to_owned());
        place
    }
}

impl Catalog {
    pub(super) async fn walk_columns(
        &self,
        viewer: &Viewer,
        root: NodeId,
        column: String,
        extent: Extent,
        query: &WalkQuery,
    ) -> Result<Walk> {
        let mut spellings = Spellings::default();
        let profile = self.full_profiles(&[root], query.as_of).await?.pop().unwrap_or_default();
        let known = profile.column(&column).ok_or_else(|| Error::NotFound(query.reference.clone()))?;
        let mut traversal = extent.start(spellings.place(root, &known.name));
        while let Some(level) = traversal.next_level() {
            let hops = self.column_hops(viewer, &level, query, &mut spellings).await?;
            for near in &level.nodes {
                // Influence on a whole dataset bears on each of its columns.
                let whole = (level.side == Side::Upstream).then(|| hops.get(&(near.0, String::new()))).flatten();
                traversal.cross(
                    &level,
                    near,
                    distinct(hops.get(near).into_iter().chain(whole).flatten().cloned().collect()),
                );
            }
        }
        Ok(self.see(viewer, query.as_of, |sight| {
            let link = |place: &Place| {
                let dataset = &sight.node(place.0).link;
                let column = spellings
                    .0
                    .get(place)
                    .and_then(|name| Some((Reference::column_of(&dataset.reference, name)?, name)));
                column.map_or_else(
                    || dataset.clone(),
                    |(reference, name)| NodeLink {
                        reference: reference.into(),
                        name: name.as_str().into(),
                        kind: NodeKind::Column,
                    },
                )
            };
            answer(traversal, link).0
        }))
    }

    /// The hops that leave a level's columns, by where they leave from.
    async fn column_hops(
        &self,
        viewer: &Viewer,
        level: &Level<Place>,
        query: &WalkQuery,
        spellings: &mut Spellings,
    ) -> Result<HashMap<Place, Vec<(Place, Attribution)>>> {
        let nodes: Vec<NodeId> = level.nodes.iter().map(|place| place.0).collect();
        let keys = level.nodes.iter().map(|place| place.1.as_str()).chain(query.indirect.then_some("")).collect();
        let mut edges = self.column_edges(viewer, query.as_of, level.side, &nodes, Some(keys)).await?;
        edges.retain(|edge| query.indirect || edge.target_column.is_some());

        let is_influenced = |edge: &&ColumnEdge| level.side == Side::Downstream && edge.target_column.is_none();
        let influenced: Vec<NodeId> = edges.iter().filter(is_influenced).map(|edge| edge.target).collect();
        let profiles = self.full_profiles(&influenced, query.as_of).await?;
        let columns_of: HashMap<NodeId, _> =
            influenced.into_iter().zip(profiles.into_iter().map(|p| p.columns)).collect();

        let mut hops: HashMap<Place, Vec<(Place, Attribution)>> = HashMap::default();
        for edge in edges {
            let source = spellings.place(edge.source, &edge.source_column);
            let targets: Vec<Place> = match (&edge.target_column, columns_of.get(&edge.target)) {
                (Some(column), _) => vec![spellings.place(edge.target, column)],
                (None, Some(all)) if !all.is_empty() => {
                    all.iter().map(|c| spellings.place(edge.target, &c.name)).collect()
                }
                (None, _) => vec![(edge.target, String::new())],
            };
            let mut attribution = edge.attribution;
            attribution.column = Some(Box::new((edge.how, edge.expression)));
            for target in targets {
                let (near, far) = level.side.ends(source.clone(), target);
                hops.entry(near).or_default().push((far, attribution.clone()));
            }
        }
        Ok(hops)
    }
}
