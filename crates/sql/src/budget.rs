//! Bounds the work on one script, since a few lines of `SELECT *, *` can ask for more columns than memory holds.

use std::cell::Cell;

use catchment_model::{
    limits::SQL_STEPS,
    sql::{ColumnEdge, Diagnostic, DiagnosticKind, Statement, TableName},
};

/// Text in an answer costs a step for this many bytes.
const BYTES_PER_STEP: usize = 16;

pub struct Budget {
    left: Cell<usize>,
}

impl Budget {
    pub fn new() -> Self {
        Self { left: Cell::new(SQL_STEPS) }
    }

    /// Whether the work may be done.
    pub fn spend(&self, steps: usize) -> bool {
        self.left.set(self.left.get().saturating_sub(steps));
        !self.is_spent()
    }

    pub fn spend_on_text(&self, text: &str) -> bool {
        self.spend(1 + text.len() / BYTES_PER_STEP)
    }

    pub fn spend_on_table(&self, table: &TableName) -> bool {
        table.segments().iter().all(|segment| self.spend_on_text(segment))
    }

    pub fn spend_on_edge(&self, edge: &ColumnEdge) -> bool {
        let mut texts = [&edge.source_column].into_iter().chain(&edge.target_column).chain(&edge.expression);
        self.spend(size_of::<ColumnEdge>() / BYTES_PER_STEP)
            && self.spend_on_table(&edge.source)
            && texts.all(|text| self.spend_on_text(text))
    }

    pub fn is_spent(&self) -> bool {
        self.left.get() == 0
    }

    /// Says on a statement that its lineage was cut short.
    pub fn report(&self, statement: &mut Statement) {
        let message = format!("lineage is incomplete: the script needs more than the limit of {SQL_STEPS} steps");
        let diagnostic = Diagnostic { kind: DiagnosticKind::Limit, position: statement.position, message };
        if !statement.diagnostics.contains(&diagnostic) {
            statement.diagnostics.push(diagnostic);
        }
    }
}
