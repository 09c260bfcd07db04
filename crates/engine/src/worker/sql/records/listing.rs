//! The rows that a walk has met, as the result of SHOW LINEAGE.

use std::borrow::Cow;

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
    /// Each with the number of rows in a run that share it.
    runs: Vec<(Thread, usize)>,
    pub references: Vec<String>,
}

/// The row that a row was reached from, and its own table.
type Thread = (Option<usize>, usize);

impl Threads {
    pub fn of_rows(&self) -> impl Iterator<Item = Thread> {
        self.runs.iter().flat_map(|&(thread, rows)| std::iter::repeat_n(thread, rows))
    }
}

impl Run<'_> {
    /// Each step comes before those that were reached from it. `names_roots` says whether `via` names where the walk began.
    pub fn listed<'s>(&self, steps: &'s [Step], names_roots: bool, warnings: Vec<String>) -> Outcome {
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
        let row = |step: &'s Step| {
            let table = &leaves[step.leaf];
            let layer = match step.kind {
                StepKind::Untraced => "untraced",
                StepKind::Original => "original",
                _ if table.definition.entity().is_some() => "record",
                _ if table.definition.is_cleaned() => "cleaned",
                _ => "source",
            };
            let parent = step.parent.map(|parent| &steps[parent]).filter(|_| step.kind != StepKind::Original);
            let via = parent.filter(|parent| names_roots || parent.parent.is_some()).map(|parent| &*parent.id);
            let id = Some(&*step.id).filter(|id| step.kind != StepKind::Untraced || !id.is_empty());
            let source_key = id.filter(|_| table.definition.is_landed()).map(|id| table.id.source_key(id));
            let [layer, name, id, via, title] = [Some(layer), Some(&names[step.leaf]), id, via, step.title.as_deref()]
                .map(|text| text.map(Cow::Borrowed));
            [layer, name, id, source_key.map(Cow::Owned), via, title]
        };
        let rows = table_of_texts(COLUMNS, order.iter().copied().map(row), self.job.limit);
        let thread = |step: &&Step| (step.parent.map(|parent| rows_of_steps[parent]), step.leaf);
        let runs = order[..rows.values.len()].chunk_by(|a, b| (a.parent, a.leaf) == (b.parent, b.leaf));
        let threads = Threads {
            runs: runs.map(|run| (thread(&run[0]), run.len())).collect(),
            references: leaves.iter().map(|table| table.id.dataset().reference().to_string()).collect(),
        };
        Outcome { rows, threads, warnings, ..Outcome::default() }
    }
}
