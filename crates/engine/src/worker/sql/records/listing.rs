//! The rows that a walk has met, as the result of SHOW LINEAGE.

use serde::{Deserialize, Serialize};

use super::super::{Outcome, Run, reading::table_of_texts};

const COLUMNS: [&str; 6] = ["layer", "table", "row_id", "source_key", "via", "title"];

pub struct Step {
    pub leaf: usize,
    pub id: String,
    /// The step that it was reached from.
    pub parent: Option<usize>,
    pub title: Option<String>,
    pub kind: StepKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum StepKind {
    Row,
    Original,
    /// Its title says why the walk stops here.
    Untraced,
    /// A member of a group that has since been deleted.
    Gone,
}

/// What the six columns leave out, and a drawing needs.
#[derive(Default, Serialize, Deserialize)]
pub struct Threads {
    /// For each row, the row that it was reached from, and its table.
    pub rows: Vec<(Option<usize>, usize)>,
    pub references: Vec<String>,
}

impl Run<'_> {
    /// Each step comes before those that were reached from it. `names_roots` says whether `via` names where the walk began.
    pub fn listed(&self, steps: &[Step], names_roots: bool, warnings: Vec<String>) -> Outcome {
        let leaves = self.leaves.borrow();
        let names: Vec<String> = leaves.iter().map(|table| self.short_name(table)).collect();
        let mut children = vec![Vec::new(); steps.len() + 1];
        for (place, step) in steps.iter().enumerate().rev().filter(|(_, step)| step.kind != StepKind::Gone) {
            children[step.parent.unwrap_or(steps.len())].push(place);
        }
        let (mut pending, mut order) = (children.pop().unwrap_or_default(), Vec::new());
        let mut rows_of_steps = vec![0; steps.len()];
        while let Some(place) = pending.pop() {
            rows_of_steps[place] = order.len();
            order.push(&steps[place]);
            pending.append(&mut children[place]);
        }
        let row = |step: &&Step| {
            let table = &leaves[step.leaf];
            let layer = match step.kind {
                StepKind::Untraced => "untraced",
                StepKind::Original => "original",
                _ if table.definition.entity().is_some() => "record",
                _ if table.definition.is_cleaned() => "cleaned",
                _ => "source",
            };
            let parent = step.parent.map(|parent| &steps[parent]).filter(|_| step.kind != StepKind::Original);
            let via = parent.filter(|parent| names_roots || parent.parent.is_some()).map(|parent| parent.id.clone());
            let id = Some(step.id.clone()).filter(|id| step.kind != StepKind::Untraced || !id.is_empty());
            let source_key = id.as_ref().filter(|_| table.definition.is_landed()).map(|id| table.id.source_key(id));
            vec![Some(layer.to_owned()), Some(names[step.leaf].clone()), id, source_key, via, step.title.clone()]
        };
        let rows = table_of_texts(&COLUMNS, order.iter().map(row), self.job.limit);
        let thread = |step: &&Step| (step.parent.map(|parent| rows_of_steps[parent]), step.leaf);
        let threads = Threads {
            rows: order.iter().take(rows.values.len()).map(thread).collect(),
            references: leaves.iter().map(|table| table.id.dataset().reference().to_string()).collect(),
        };
        Outcome { rows, threads, warnings, ..Outcome::default() }
    }
}
