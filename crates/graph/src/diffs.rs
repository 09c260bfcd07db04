//! What differs in one item between two moments.

use std::collections::BTreeMap;

use catchment_model::{
    NodeLink,
    harvest::{ColumnChange, ColumnState, Downstream, Fate, ItemChange, Snapshot, TextChange},
    naming::column_key,
    record::ColumnOrigin,
};

/// By column key, with each one's place and name. The influence on all its rows has no key.
type Columns = BTreeMap<Option<String>, (usize, Option<String>, ColumnState)>;

/// None if nothing does. What lies downstream is left for the caller to fill in.
pub fn compare(
    link: &NodeLink,
    old: Option<&Snapshot>,
    new: Option<&Snapshot>,
    expressions: &BTreeMap<String, String>,
) -> Option<ItemChange> {
    if old == new {
        return None;
    }
    let sources = |of: Option<&Snapshot>| of.map_or_default(|snapshot| snapshot.made_from.nodes.clone());
    let (had, has) = (sources(old), sources(new));
    let [old_id, new_id] = [old, new].map(|snapshot| snapshot?.state.expression_id.as_ref());
    let [old_sql, new_sql] = [old_id, new_id].map(|id| expressions.get(id?).cloned());
    let [old_words, new_words] = [old, new].map(|snapshot| snapshot?.state.description.clone());
    let change = ItemChange {
        link: link.clone(),
        fate: fate(old.is_some(), new.is_some()),
        columns: column_changes(columns(old, expressions), columns(new, expressions)),
        edges_added: has.difference(&had).cloned().collect(),
        edges_removed: had.difference(&has).cloned().collect(),
        was: old.zip(new).and_then(|(old, new)| Some(old.state.kind).filter(|&kind| kind != new.state.kind)),
        sql: (old_id != new_id).then_some(TextChange { old: old_sql, new: new_sql }),
        description: (old_words != new_words).then_some(TextChange { old: old_words, new: new_words }),
        downstream: Downstream::default(),
    };
    // Columns that only changed places are the same columns.
    let is_same = change.fate == Fate::Changed
        && had == has
        && change.columns.is_empty()
        && (&change.was, &change.sql, &change.description) == (&None, &None, &None);
    (!is_same).then_some(change)
}

fn fate(was_there: bool, is_there: bool) -> Fate {
    match (was_there, is_there) {
        (true, true) => Fate::Changed,
        (true, false) => Fate::Removed,
        (false, _) => Fate::Added,
    }
}

/// With those that only lineage names.
fn columns(snapshot: Option<&Snapshot>, expressions: &BTreeMap<String, String>) -> Columns {
    let mut columns = Columns::new();
    for (place, column) in snapshot.iter().flat_map(|snapshot| &snapshot.state.columns).enumerate() {
        let (data_type, description) = (column.data_type.clone(), column.description.clone());
        let state = ColumnState { data_type, description, sources: Vec::new() };
        columns.insert(Some(column_key(&column.name)), (place, Some(column.name.clone()), state));
    }
    for edge in snapshot.iter().flat_map(|snapshot| &snapshot.made_from.columns) {
        let unlisted = || (usize::MAX, edge.target_column.clone(), ColumnState::default());
        let (_, _, state) = columns.entry(edge.target_column.as_deref().map(column_key)).or_insert_with(unlisted);
        state.sources.push(ColumnOrigin {
            dataset: edge.source.clone(),
            column: edge.source_column.clone(),
            how: edge.how,
            expression: edge.expression.as_ref().and_then(|id| expressions.get(id)).map(|text| text.as_str().into()),
        });
    }
    columns
}

fn column_changes(mut old: Columns, new: Columns) -> Vec<ColumnChange> {
    let mut changes = Vec::new();
    let mut note = |place: usize, name: Option<String>, old: Option<ColumnState>, new: Option<ColumnState>| {
        let fate = fate(old.is_some(), new.is_some());
        let order = (name.is_none(), fate, place);
        changes.extend(
            (old != new).then(|| (order, ColumnChange { name, fate, old, new, downstream: Downstream::default() })),
        );
    };
    for (key, (place, name, state)) in new {
        note(place, name, old.remove(&key).map(|(_, _, state)| state), Some(state));
    }
    old.into_values().for_each(|(place, name, state)| note(place, name, Some(state), None));
    changes.sort_by_key(|(order, _)| *order);
    changes.into_iter().map(|(_, change)| change).collect()
}
