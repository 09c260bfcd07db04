//! A table that SQL makes from itself has no edge from itself. The column edges into it lead on to its new columns.

use std::collections::BTreeSet;

use catchment_graph::NodeId;
use catchment_model::{
    Result,
    history::Change,
    lineage::Derivation,
    naming::column_key,
    observation::{ColumnSource, Rework},
};

use super::{
    column_edges::{Expressions, column_row, identity},
    statements::{columns_of, edges_into},
    writer::Writer,
};
use crate::{
    commit::Commit,
    fault,
    store::{
        Saves,
        tables::{column_edge, edge},
    },
};

pub async fn apply(commit: &mut Commit<'_>, by: &Writer, table: NodeId, rework: Rework) -> Result<()> {
    let (moment, edges) = (commit.moment.0, edges_into(commit, table).await?);
    let standing = columns_of(commit, &edges).await?;
    let (mut all_began, mut all_ended, mut expressions) = (Vec::new(), Vec::new(), Expressions::default());
    for edge in &edges {
        let stored = Vec::from_iter(standing.iter().filter(|column| column.edge == edge.id));
        let mut began = Vec::new();
        for earlier in &stored {
            for step in rework.steps.iter().filter(|step| column_key(&step.source_column) == earlier.target_key) {
                began.push(continued(edge, earlier, step, moment, &mut expressions)?);
            }
        }
        began.sort_by(|a, b| identity(a).cmp(&identity(b)));
        began.dedup_by(|a, b| identity(a) == identity(b));
        let wanted = BTreeSet::from_iter(began.iter().map(identity));
        // A statement that runs again says once more what it said. And what chose the old rows has chosen the new ones.
        let stays = !rework.is_whole || edge.writer == by.id;
        let (kept, ended): (Vec<&column_edge::Model>, Vec<_>) =
            stored.into_iter().partition(|row| stays || row.target_column.is_none() || wanted.contains(&identity(row)));
        let kept = BTreeSet::from_iter(kept.into_iter().map(identity));
        began.retain(|row| !kept.contains(&identity(row)));
        if began.len() + ended.len() > 0 {
            let change = Change::ColumnLineage { began: began.len() as u32, ended: ended.len() as u32 };
            commit.log(&by.author(), edge.target.into(), Some(edge.source.into()), &change);
        }
        all_began.extend(began.into_iter().map(|row| column_edge::Model { id: commit.next_row(), ..row }));
        all_ended.extend(ended.into_iter().map(|row| column_edge::Model { ended: moment, ..row.clone() }));
    }
    let saves = Saves::default().replacing(expressions.into_rows());
    saves.adding(all_began.into_iter()).replacing(all_ended.into_iter()).send(&commit.txn).await
}

/// From where `earlier` starts to where `step` ends.
fn continued(
    edge: &edge::Model,
    earlier: &column_edge::Model,
    step: &ColumnSource<()>,
    moment: i64,
    expressions: &mut Expressions,
) -> Result<column_edge::Model> {
    let whole = ColumnSource { source_column: earlier.source_column.clone(), ..step.clone() };
    let row = column_row(edge, whole.map(|()| edge.source.into()), moment, expressions);
    Ok(if step.how.outweighs(fault::from_name::<Derivation>(&earlier.how)?) {
        row
    } else {
        column_edge::Model { how: earlier.how.clone(), expression: earlier.expression.clone(), ..row }
    })
}
