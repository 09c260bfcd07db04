//! Joins the statements of a script, so that a chain through a temporary table is unbroken.

use std::collections::{BTreeSet, HashMap, HashSet};

use catchment_model::{
    Text,
    lineage::Derivation,
    naming::column_key,
    sql::{ColumnEdge, Output, Statement, StatementKind, TableName},
};

use crate::budget::Budget;

/// What a script leaves behind. A temporary table appears only if nothing read it.
pub(crate) fn over_temporary_tables(statements: &[Statement], budget: &Budget) -> Vec<Output> {
    Bridge::across(statements, false, budget)
}

/// Lineage from a script's first sources to its last targets, through every table that it writes and then reads.
pub fn end_to_end(statements: &[Statement]) -> Vec<Output> {
    Bridge::across(statements, true, &Budget::new())
}

struct Bridge<'b> {
    through_lasting_tables: bool,
    budget: &'b Budget,
    /// In the order of their first writes. None once dropped or replaced.
    made: Vec<Option<Made>>,
    current: HashMap<TableName, usize>,
}

struct Made {
    output: Output,
    /// Where the edges into each column are, by its key. Indirect edges are under None.
    edges_into: HashMap<Option<String>, Vec<usize>>,
    is_read: bool,
    columns_read: HashSet<String>,
}

impl<'b> Bridge<'b> {
    fn across(statements: &[Statement], through_lasting_tables: bool, budget: &'b Budget) -> Vec<Output> {
        if let [only] = statements
            && only.outputs.len() == 1
        {
            return only.outputs.clone();
        }
        let mut bridge = Self { through_lasting_tables, budget, made: Vec::new(), current: HashMap::new() };
        for statement in statements {
            if statement.kind == StatementKind::Rename {
                bridge.rename(&statement.outputs);
                continue;
            }
            // The tables of a joined update read each other as they were before it.
            if statement.outputs.iter().all(|output| output.kind == StatementKind::Update) {
                let resolved: Vec<_> = statement.outputs.iter().map(|output| bridge.resolve(output)).collect();
                resolved.into_iter().for_each(|output| bridge.record(output));
                continue;
            }
            for output in &statement.outputs {
                if output.kind == StatementKind::Other {
                    bridge.alter(output);
                    continue;
                }
                let output = bridge.resolve(output);
                bridge.record(output);
            }
        }
        bridge.finish()
    }

    /// All at once, so that two tables can swap names.
    fn rename(&mut self, renamed: &[Output]) {
        let mut moved = HashMap::new();
        let is_swap =
            matches!(renamed, [a, b] if a.sources.first() == b.table.as_ref() && b.sources.first() == a.table.as_ref());
        for output in renamed {
            let (Some(new), Some(old)) = (&output.table, output.sources.first()) else { continue };
            let place = if is_swap { None } else { moved.remove(old) }.or_else(|| self.current.remove(old));
            let place = place.unwrap_or_else(|| self.add(output.clone()));
            moved.insert(new.clone(), place);
        }
        for (table, place) in moved {
            if let Some(made) = &mut self.made[place] {
                made.output.table = Some(table.clone());
            }
            if let Some(replaced) = self.current.insert(table, place) {
                self.made[replaced] = None;
            }
        }
    }

    /// Gives a table its new columns. Each of the output's edges leads from an old column to a new one.
    fn alter(&mut self, altered: &Output) {
        let place = altered.table.as_ref().and_then(|table| self.current.get(table));
        let Some(made) = place.and_then(|&place| self.made[place].as_mut()) else { return };
        let mut edges: Vec<_> = made.edges(None).take_while(|edge| self.budget.spend_on_edge(edge)).cloned().collect();
        let mut read = std::mem::take(&mut made.columns_read);
        for edge in &altered.edges {
            made.extend_edge(edge, self.budget, &mut edges);
            if edge.how == Derivation::Identity && read.remove(&column_key(&edge.source_column)) {
                read.extend(edge.target_column.as_deref().map(column_key));
            }
        }
        made.columns_read = read;
        made.output.columns.clone_from(&altered.columns);
        made.output.edges.clear();
        made.edges_into.clear();
        made.add_edges(edges);
    }

    fn record(&mut self, output: Output) {
        let Some(table) = output.table.clone() else {
            self.add(output);
            return;
        };
        let empties = output.kind == StatementKind::Delete && output.sources.is_empty() && output.edges.is_empty();
        let starts_over = output.kind.replaces() || (empties && output.temporary) || output.kind == StatementKind::Drop;
        if let Some(&place) = self.current.get(&table) {
            match &mut self.made[place] {
                Some(made) if !starts_over && made.output.kind != StatementKind::Drop => return made.absorb(output),
                earlier => *earlier = None,
            }
        }
        if output.kind == StatementKind::Drop && output.temporary {
            self.current.remove(&table);
        } else {
            let place = self.add(output);
            self.current.insert(table, place);
        }
    }

    fn add(&mut self, mut output: Output) -> usize {
        let edges = std::mem::take(&mut output.edges);
        let mut made = Made { output, edges_into: HashMap::new(), is_read: false, columns_read: HashSet::new() };
        made.add_edges(edges);
        self.made.push(Some(made));
        self.made.len() - 1
    }

    /// What the script has put in a table, if that table is to be bridged on the way to `target`.
    fn bridged(&mut self, table: &TableName, target: Option<&TableName>) -> Option<&mut Made> {
        let made = self.made[*self.current.get(table)?].as_mut()?;
        let has_sources = !made.output.sources.is_empty() && made.output.kind != StatementKind::Rename;
        let is_bridged = made.output.temporary || (self.through_lasting_tables && has_sources && target != Some(table));
        is_bridged.then_some(made)
    }

    /// The output, with each bridged source replaced by what that was made from.
    fn resolve(&mut self, output: &Output) -> Output {
        let (budget, target) = (self.budget, output.table.as_ref());
        let mut resolved = Output { sources: Vec::new(), copies: Vec::new(), edges: Vec::new(), ..output.clone() };
        for source in &output.sources {
            let Some(made) = self.bridged(source, target) else {
                resolved.sources.push(source.clone());
                continue;
            };
            made.is_read = true;
            resolved
                .sources
                .extend(made.output.sources.iter().take_while(|table| budget.spend_on_table(table)).cloned());
            resolved.edges.extend(made.edges(None).take_while(|edge| budget.spend_on_edge(edge)).cloned());
        }
        for source in &output.copies {
            match self.bridged(source, target) {
                Some(made) => resolved
                    .copies
                    .extend(made.output.copies.iter().take_while(|table| budget.spend_on_table(table)).cloned()),
                None => resolved.copies.push(source.clone()),
            }
        }
        for edge in &output.edges {
            match self.bridged(&edge.source, target) {
                Some(made) => made.extend_edge(edge, budget, &mut resolved.edges),
                None => resolved.edges.push(edge.clone()),
            }
        }
        tidy(&mut resolved);
        resolved
    }

    fn finish(self) -> Vec<Output> {
        let kept = self.made.into_iter().flatten().filter(|made| !(made.output.temporary && made.is_read));
        kept.map(|Made { mut output, columns_read, .. }| {
            let is_read = |column: &Text| !columns_read.is_empty() && columns_read.contains(&column_key(column));
            output.edges.retain(|edge| !edge.target_column.as_ref().is_some_and(is_read));
            tidy(&mut output);
            output
        })
        .collect()
    }
}

impl Made {
    fn absorb(&mut self, later: Output) {
        if self.output.kind == StatementKind::Delete && self.output.sources.is_empty() {
            self.output.kind = later.kind;
        }
        self.output.sources.extend(later.sources);
        self.output.copies.extend(later.copies);
        self.output.open |= later.open && !self.output.kind.creates();
        if !self.output.kind.creates() {
            self.output.columns.extend(later.columns);
        }
        self.add_edges(later.edges);
    }

    fn add_edges(&mut self, edges: Vec<ColumnEdge>) {
        for edge in edges {
            let places = self.edges_into.entry(edge.target_column.as_deref().map(column_key)).or_default();
            places.push(self.output.edges.len());
            self.output.edges.push(edge);
        }
    }

    fn edges(&self, column_key: Option<String>) -> impl Iterator<Item = &ColumnEdge> {
        self.edges_into.get(&column_key).into_iter().flatten().map(|&place| &self.output.edges[place])
    }

    /// Continues an edge that starts at this table back to the table's own sources.
    fn extend_edge(&mut self, edge: &ColumnEdge, budget: &Budget, into: &mut Vec<ColumnEdge>) {
        if !budget.spend(self.output.columns.len() / 16) {
            return;
        }
        let key = column_key(&edge.source_column);
        let has_own = || {
            self.output.kind.creates()
                && self.output.open
                && self.output.columns.iter().any(|name| column_key(name) == key)
        };
        let is_copied = !self.output.copies.is_empty() && !has_own();
        let copied = self
            .output
            .copies
            .iter()
            .filter(|_| is_copied)
            .map(|source| ColumnEdge { source: source.clone(), ..edge.clone() });
        let computed = self.edges(Some(key.clone())).map(|earlier| edge.after(earlier));
        into.extend(computed.chain(copied).take_while(|edge| budget.spend_on_edge(edge)));
        if edge.how.is_direct() {
            self.columns_read.insert(key);
        }
    }
}

/// Removes repeats and keeps the order.
fn tidy(output: &mut Output) {
    fn first_of_each<T, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
        let mut seen = BTreeSet::new();
        items.retain(|item| seen.insert(key(item)));
    }
    first_of_each(&mut output.sources, Clone::clone);
    first_of_each(&mut output.copies, Clone::clone);
    first_of_each(&mut output.edges, |edge| {
        (edge.source_column.clone(), edge.target_column.clone(), edge.how, edge.source.clone())
    });
    if output.table.is_some() {
        first_of_each(&mut output.columns, Clone::clone);
    }
}
