//! What a statement means for the lineage that earlier ones left.

use catchment_model::{
    NodeKind,
    naming::column_key,
    sql::{ColumnEdge, Output, TableName},
};
use foldhash::{HashMap, HashMapExt};

use super::{Folder, Table};
use crate::sql_lineage;

impl Folder {
    /// What a table takes from itself comes from wherever that came from.
    pub(super) fn see_through_itself(&self, output: &mut Output) {
        let Some(name) = output.table.clone() else { return };
        let earlier = self.tables.get(&self.shapes.key(&name.path())).map(|table| &table.lineage);
        let Some(earlier) = earlier.filter(|earlier| !earlier.sources.is_empty()) else { return };
        let mut continued = Vec::new();
        for step in sql_lineage::own_steps(output) {
            let key = Some(column_key(&step.source_column));
            let before = earlier.edges.iter().filter(|edge| edge.target_column.as_deref().map(column_key) == key);
            continued.extend(before.map(|edge| step.after(edge)));
        }
        if output.kind.creates() && output.sources.contains(&name) {
            output.sources.retain(|source| *source != name);
            output.edges.retain(|edge| edge.source != name);
            output.sources.extend(earlier.sources.iter().cloned());
            continued.extend(earlier.edges.iter().filter(|edge| edge.target_column.is_none()).cloned());
        }
        output.edges.extend(continued);
    }

    pub(super) fn follow_rename(&mut self, old: &TableName, new: &TableName) {
        for view in self.bound_views(old) {
            let sources = view.lineage.sources.iter_mut();
            let sources = sources.chain(view.lineage.edges.iter_mut().map(|edge| &mut edge.source));
            sources.filter(|source| *source == old).for_each(|source| *source = new.clone());
        }
    }

    /// Each of the alteration's edges leads from an old column to a new one.
    pub(super) fn follow_columns(&mut self, table: &TableName, alteration: &Output) {
        let mut successors = HashMap::new();
        for edge in &alteration.edges {
            successors.entry(column_key(&edge.source_column)).or_insert(&edge.target_column);
        }
        let successor = |column: &str| successors.get(&column_key(column)).copied().cloned();
        if let Some(own) = self.tables.get_mut(&self.shapes.key(&table.path())) {
            own.lineage.edges.retain_mut(|edge| {
                let Some(column) = &edge.target_column else { return true };
                successor(column).map(|name| edge.target_column = name).is_some()
            });
        }
        let read = self.bound_views(table).flat_map(|view| &mut view.lineage.edges);
        for ColumnEdge { source_column, .. } in read.filter(|edge| edge.source == *table) {
            if let Some(Some(name)) = successor(source_column) {
                *source_column = name;
            }
        }
    }

    /// Drops the views that rest on a table, and those that rest on them.
    pub(super) fn cascade(&mut self, dropped: TableName) {
        let mut pending = vec![dropped];
        while let Some(name) = pending.pop() {
            for view in Vec::from_iter(self.bound_views(&name).map(|view| view.name.clone())) {
                self.remove(&view);
                pending.push(view);
            }
        }
    }

    fn bound_views(&mut self, table: &TableName) -> impl Iterator<Item = &mut Table> {
        let tables = self.binds_views.then(|| self.tables.values_mut()).into_iter().flatten();
        tables.filter(move |view| view.kind == NodeKind::View && view.lineage.sources.contains(table))
    }
}

/// Whether the last word of a `DROP` is `CASCADE`.
pub fn cascades(statement: &str) -> bool {
    let clause = statement.split(';').next().unwrap_or(statement).trim_end();
    let last = clause.rsplit(|letter: char| letter.is_whitespace() || letter == '/').next();
    last.is_some_and(|last| last.eq_ignore_ascii_case("cascade"))
}
