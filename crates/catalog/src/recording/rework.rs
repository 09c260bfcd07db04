//! A table that SQL makes from itself has no edge from itself. The column edges into it lead on to its new columns.

use catchment_graph::NodeId;
use catchment_model::{
    Result,
    lineage::Derivation,
    naming::column_key,
    observation::{ColumnSource, Rework},
};

use super::{
    column_edges::{Difference, Expressions, column_row, compare, save},
    statements::{columns_of, edges_into},
    writer::Writer,
};
use crate::{
    commit::Commit,
    fault,
    store::tables::{column_edge, edge},
};

pub async fn apply(commit: &mut Commit<'_>, by: &Writer, table: NodeId, rework: Rework) -> Result<()> {
    let (moment, edges) = (commit.moment.0, edges_into(commit, table).await?);
    let (mut standing, mut differences) = (columns_of(commit, &edges).await?, Vec::new());
    for edge in edges {
        let stored = Vec::from_iter(standing.extract_if(.., |column| column.edge == edge.id));
        let (mut wanted, mut texts) = (Vec::new(), Expressions::default());
        for earlier in &stored {
            for step in rework.steps.iter().filter(|step| column_key(&step.source_column) == earlier.target_key) {
                wanted.push(continued(&edge, earlier, step, moment, &mut texts)?);
            }
        }
        // A statement that runs again says once more what it said. And what chose the old rows has chosen the new ones.
        let all_stay = !rework.is_whole || edge.writer == by.id;
        let (began, ended) = compare(stored, wanted, |row| all_stay || row.target_column.is_none());
        differences.push(Difference { edge, writer: Some(by.clone()), began, ended, texts });
    }
    save(commit, differences).await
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
