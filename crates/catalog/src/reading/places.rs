//! Hops between columns and whole nodes alike. Where column lineage runs out, they go on from node to node.

use std::hash::{Hash, Hasher};

use catchment_graph::NodeId;
use catchment_model::{
    Error, Result, Text, Timestamp,
    lineage::{Effect, Side},
    naming::{Reference, column_key},
};
use foldhash::HashMap;

use super::{Attribution, Course, Sight};
use crate::{Catalog, Viewer};

/// A node or one of its columns, and how surely it is related to where a walk began.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub node: NodeId,
    pub column: Option<ColumnName>,
    pub effect: Effect,
}

/// Equal to another whatever their case.
#[derive(Clone, Eq)]
pub struct ColumnName {
    key: Text,
    pub spelling: Text,
}

type Hops = Vec<(Place, Attribution)>;

impl Place {
    pub fn whole(node: NodeId) -> Self {
        Self { node, column: None, effect: Effect::Direct }
    }

    pub fn column(node: NodeId, name: &str) -> Self {
        Self { column: Some(ColumnName { key: column_key(name).into(), spelling: name.into() }), ..Self::whole(node) }
    }

    pub fn column_name(&self) -> Option<Text> {
        self.column.as_ref().map(|column| column.spelling.clone())
    }

    /// The effect of one hop from here, whatever came before it.
    pub fn effect_of(&self, hop: &Attribution) -> Effect {
        match (&self.column, hop.column.as_deref()) {
            (None, _) => self.effect,
            (Some(_), None) => Effect::Possible,
            (Some(_), Some((how, _))) if how.is_direct() => Effect::Direct,
            (Some(_), Some(_)) => Effect::Indirect,
        }
    }
}

impl PartialEq for ColumnName {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Hash for ColumnName {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl Sight<'_> {
    pub fn reference(&self, place: &Place) -> Text {
        let node = &self.node(place.node).link.reference;
        let column = place.column.as_ref().and_then(|column| Reference::column_of(node, &column.spelling));
        column.map_or_else(|| node.clone(), Text::from)
    }
}

impl Catalog {
    /// What a reference names, if that node has that column.
    pub(crate) async fn place(&self, viewer: &Viewer, as_of: Option<Timestamp>, reference: &str) -> Result<Place> {
        let (node, column) = self.locate(viewer, as_of, reference)?;
        let Some(column) = column else { return Ok(Place::whole(node)) };
        let profile = self.full_profiles(&[node], as_of).await?.pop().unwrap_or_default();
        let known = profile.column(&column).ok_or_else(|| Error::NotFound(reference.to_owned()))?;
        Ok(Place::column(node, &known.name))
    }

    /// For each place in turn, the hops on one side of it.
    pub(crate) async fn place_hops(&self, course: Course<'_>, side: Side, places: &[Place]) -> Result<Vec<Hops>> {
        let mut nodes: Vec<NodeId> = places.iter().map(|place| place.node).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let of_nodes: HashMap<NodeId, _> = nodes.iter().copied().zip(self.hops(course, side, &nodes).await?).collect();
        let of_columns = self.column_hops(course, side, places).await?;
        let hops = |near: &Place| {
            let along = |column| of_columns.get(&Place { node: near.node, column, effect: Effect::Direct });
            let own =
                near.column.as_ref().and_then(|column| along(Some(column.clone()))).map_or(&[][..], Vec::as_slice);
            // What chooses a dataset's rows bears on each of its columns.
            let shared = along(None).filter(|_| near.column.is_some()).into_iter().flatten();
            // A writer that says what this column is made from has left nothing open about it.
            let is_explained =
                |claim: &Attribution| side == Side::Upstream && own.iter().any(|(_, hop)| hop.writer == claim.writer);
            let is_followed =
                |claim: &Attribution| near.column.is_none() || !(claim.has_columns || is_explained(claim));
            let wholes = of_nodes[&near.node].iter().filter(|(_, claim)| is_followed(claim));
            let wholes = wholes.map(|(far, claim)| (Place::whole(*far), claim.clone()));
            let all = own.iter().chain(shared).cloned().chain(wholes);
            all.map(|(far, hop)| (Place { effect: near.effect.max(near.effect_of(&hop)), ..far }, hop)).collect()
        };
        Ok(places.iter().map(hops).collect())
    }

    /// The column edges that leave these places, by where they leave from.
    async fn column_hops(&self, course: Course<'_>, side: Side, places: &[Place]) -> Result<HashMap<Place, Hops>> {
        let columns = || places.iter().filter_map(|place| Some((place.node, &*place.column.as_ref()?.key)));
        let is_indirect_wanted = course.indirect == Some(true);
        let nodes: Vec<NodeId> = columns().map(|(node, _)| node).collect();
        let keys = columns().map(|(_, key)| key).chain(is_indirect_wanted.then_some("")).collect();
        let edges = self.column_edges(course.viewer, course.as_of, side, &nodes, Some(keys)).await?;
        let mut hops: HashMap<Place, Hops> = HashMap::default();
        for edge in edges.into_iter().filter(|edge| is_indirect_wanted || edge.target_column.is_some()) {
            let target = edge.target_column.map_or(Place::whole(edge.target), |name| Place::column(edge.target, &name));
            let (near, far) = side.ends(Place::column(edge.source, &edge.source_column), target);
            let mut attribution = edge.attribution;
            attribution.column = Some(Box::new((edge.how, edge.expression)));
            hops.entry(near).or_default().push((far, attribution));
        }
        Ok(hops)
    }
}
