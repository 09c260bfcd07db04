//! Completes a reading with what its source said before. A harvest states everything afresh, so what it could not look at
//! is stated again as it was, and what it no longer finds is dropped.

use std::collections::BTreeSet;

use catchment_graph::NodeId;
use catchment_model::{
    Result,
    harvest::{Description, Reading},
    naming::{Name, Reference, System, column_key},
    observation::{ColumnSource, Lifecycle, Slot},
};
use foldhash::{HashMap, HashSet};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::{
    StoredSource,
    said::{self, NOW},
    writer_of,
};
use crate::{
    commit::Commit,
    store::{Among, OPEN, tables::claim},
};

/// `nodes` has the node of each slot that the catalog knows already.
pub async fn carry_over(
    commit: &Commit<'_>,
    source: &StoredSource,
    reading: &mut Reading,
    nodes: &[Option<NodeId>],
) -> Result<()> {
    let (writer, is_scanned) = (writer_of(&source.name), source.settings.kind.is_scanned());
    let mut missing = said::items(&commit.txn, writer, NOW).await?;
    let mut slots = HashMap::default();
    for ((slot, report), node) in reading.nodes.iter_mut().zip(nodes) {
        slots.extend(node.map(|node| (node, slot)));
        if Description::of(report).item.is_some() {
            let is_new = node.is_none_or(|node| missing.remove(&node).is_none());
            // A file that goes on defining a table is no sign that the table is still there.
            report.lifecycle = (is_scanned || is_new && !reading.partial.contains(&slot)).then_some(Lifecycle::Exists);
        }
    }
    let (kept, gone): (Vec<_>, Vec<_>) =
        missing.iter().partition(|(_, item)| item.part.is_empty() || item.is_within(&reading.unread));
    let [kept, mut gone] = [kept, gone].map(|items| Vec::from_iter(items.into_iter().map(|(&node, _)| node)));
    if !is_scanned {
        gone.retain(|node| slots.get(node).is_none_or(|slot| reading.dropped.contains(slot)));
        let vouched_for = vouched_for(commit, writer, &gone).await?;
        gone.retain(|node| !vouched_for.contains(node));
    }
    let partial = reading.partial.iter().filter_map(|slot| nodes[slot.index()]);
    let sayings = said::load(&commit.txn, &[writer], &Vec::from_iter(partial.chain(kept.iter().copied())), NOW).await?;
    let texts = said::expressions(&commit.txn, &sayings).await?;

    let mut slot_of = |reading: &mut Reading, node: NodeId| -> Option<Slot> {
        let Reference::Dataset { kind, connection, path, .. } = commit.draft.with_node(node, |node| node.reference())
        else {
            return None;
        };
        let name = Name::Dataset { system: System::Connection { name: connection, kind }, path };
        Some(*slots.entry(node).or_insert_with(|| reading.nodes.slot(name)))
    };
    for node in gone {
        let Some(slot) = slot_of(reading, node) else { continue };
        let report = &mut reading.nodes[slot];
        // What a pattern now leaves out is still there.
        let is_looked_for =
            matches!(&report.name, Name::Dataset { path, .. } if source.settings.patterns.admits(path.segments()));
        report.lifecycle = is_looked_for.then_some(Lifecycle::Dropped);
    }
    for ((_, node), said) in sayings {
        let Some(slot) = slot_of(reading, node) else { continue };
        if kept.binary_search(&node).is_ok() {
            reading.nodes[slot].facts = said.facts.into_iter().map(|fact| fact.what).collect();
        }
        let mut sources = reading.into.remove(&slot).unwrap_or_default();
        sources.nodes.extend(said.sources.iter().filter_map(|source| slot_of(reading, source.what)));
        let stated: BTreeSet<_> = sources.columns.iter().map(ends).collect();
        for edge in said.columns.into_iter().map(|edge| edge.what) {
            let Some(source) = slot_of(reading, edge.source) else { continue };
            let expression = edge.expression.as_ref().and_then(|key| texts.get(key)).cloned();
            let edge = ColumnSource { expression, ..edge.map(|_| source) };
            sources.columns.extend(Some(edge).filter(|edge| !stated.contains(&ends(edge))));
        }
        reading.into.insert(slot, sources);
    }
    Ok(())
}

fn ends(edge: &ColumnSource<Slot>) -> (Slot, String, Option<String>, &'static str) {
    (edge.source, column_key(&edge.source_column), edge.target_column.as_deref().map(column_key), edge.how.into())
}

/// Those of these nodes whose columns another writer gives. A file's removal does not drop a table that is seen elsewhere.
async fn vouched_for(commit: &Commit<'_>, writer: i64, nodes: &[NodeId]) -> Result<HashSet<NodeId>> {
    let names: HashMap<i32, NodeId> = nodes
        .iter()
        .flat_map(|&node| commit.draft.names(node).into_iter().map(move |name| (name.into(), node)))
        .collect();
    let open = claim::Entity::find().filter(claim::Column::Ended.eq(OPEN)).filter(claim::Column::Aspect.eq("columns"));
    let claims = open.among(&commit.txn, claim::Column::Node, names.keys().copied()).await?;
    Ok(claims.into_iter().filter(|row| row.writer != writer).map(|row| names[&row.node]).collect())
}
