//! Reads column edges from the store, as one viewer may see them.

use std::collections::BTreeSet;

use catchment_graph::NodeId;
use catchment_model::{
    Result, Text, Timestamp,
    lineage::{Derivation, Side, WriterKind},
};
use foldhash::{HashMap, HashSet};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::{Attribution, profiles::held};
use crate::{
    Catalog, Viewer, fault,
    store::{
        Among,
        tables::{column_edge, edge, expression},
    },
};

/// With more column names than this, it is quicker to read all of a node's column edges.
const KEYS_A_FILTER: usize = 200;

/// A column edge whose ends are both visible.
pub struct ColumnEdge {
    pub source: NodeId,
    pub source_column: String,
    pub target: NodeId,
    /// None for indirect influence.
    pub target_column: Option<String>,
    pub how: Derivation,
    pub expression: Option<Text>,
    pub attribution: Attribution,
}

impl Catalog {
    /// The column edges on one side of these nodes. With `keys`, others than those of these columns may be left out;
    /// the empty key stands for influence on a whole node.
    pub(super) async fn column_edges(
        &self,
        viewer: &Viewer,
        as_of: Option<Timestamp>,
        side: Side,
        nodes: &[NodeId],
        keys: Option<BTreeSet<&str>>,
    ) -> Result<Vec<ColumnEdge>> {
        use column_edge::Column::{Began, Ended, Source, SourceKey, Target, TargetKey};
        let db = &self.store.reader;
        let ((node_column, key_column), _) = side.ends((Source, SourceKey), (Target, TargetKey));
        let mut query = column_edge::Entity::find().filter(held(Began, Ended, as_of));
        if let Some(keys) = keys.filter(|keys| keys.len() <= KEYS_A_FILTER) {
            query = query.filter(key_column.is_in(keys));
        }
        let names: Vec<i32> =
            self.see(viewer, as_of, |sight| nodes.iter().flat_map(|&n| sight.stored_names(n)).collect());
        let mut rows = query.among(db, node_column, names).await?;
        rows.sort_by_key(|row| row.id);

        let edges = edge::Entity::find().among(db, edge::Column::Id, rows.iter().map(|row| row.edge)).await?;
        let hashes = rows.iter().filter_map(|row| row.expression.as_deref());
        let expressions = expression::Entity::find().among(db, expression::Column::Hash, hashes).await?;
        let expressions: HashMap<String, Text> =
            expressions.into_iter().map(|row| (row.hash, row.text.into())).collect();
        let computed = rows.iter().filter(|row| row.expression.is_some()).map(|row| row.target);
        let sources = self.sources_ever(viewer, computed.collect()).await?;

        self.see(viewer, as_of, |sight| {
            let mut attributions = HashMap::default();
            for edge in edges.iter().filter(|edge| edge.began <= sight.memory.moment.0) {
                attributions.insert(edge.id, sight.attribution(&sight.memory.claim(edge)?));
            }
            let mut visible = Vec::new();
            for row in rows {
                let ends = sight.visible(row.source.into()).zip(sight.visible(row.target.into()));
                let Some(((source, target), attribution)) = ends.zip(attributions.get(&row.edge)) else { continue };
                let columns = row.target_column.is_some().then_some((row.source_key.as_str(), row.target_key.as_str()));
                if attribution.kind != WriterKind::Manual && sight.is_hidden(source, target, columns) {
                    continue;
                }
                // An expression is SQL, and may name whatever its target was ever made from.
                let concerned = || sources.get(&row.target.into()).into_iter().flatten().copied().chain([target]);
                let expression = row
                    .expression
                    .and_then(|hash| expressions.get(&hash))
                    .filter(|text| sight.may_read_text(text, concerned()));
                visible.push(ColumnEdge {
                    source,
                    source_column: row.source_column,
                    target,
                    target_column: row.target_column,
                    how: fault::from_name(&row.how)?,
                    expression: expression.cloned(),
                    attribution: attribution.clone(),
                });
            }
            Ok(visible)
        })
    }

    /// The sources that each of these nodes has had at any time. Nobody who reaches everything needs to know.
    pub(crate) async fn sources_ever(
        &self,
        viewer: &Viewer,
        targets: Vec<i32>,
    ) -> Result<HashMap<NodeId, HashSet<NodeId>>> {
        let targets = targets.into_iter().filter(|_| !viewer.reaches_everything());
        let mut sources: HashMap<NodeId, HashSet<NodeId>> = HashMap::default();
        for edge in edge::Entity::find().among(&self.store.reader, edge::Column::Target, targets).await? {
            // A job at the end of its own edge is no table.
            if Some(edge.source) != edge.writer_node {
                sources.entry(edge.target.into()).or_default().insert(edge.source.into());
            }
        }
        Ok(sources)
    }
}
