//! Keeps the `labels` and `dependents` tables level with the change log. Doing this apart from recording keeps intake
//! quick; whoever reads them brings them up to date first.

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{Result, labels::LabelKind, limits::LABEL_CHARS};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::label_key;
use crate::{
    Catalog, Viewer,
    commit::Commit,
    fault,
    memory::Rules,
    ownership::Pairs,
    profile::Profile,
    recording::profiles_in,
    store::{
        Among, OPEN, delete_among, save_all,
        tables::{change, label},
    },
};

/// Each step holds the write lock, so none does more than this.
const CHANGES_A_STEP: u64 = 10_000;
const NODES_A_STEP: i64 = 5_000;
/// So many at once may turn a good plan for reading them into a bad one.
const LABELS_IN_BULK: usize = 100;

/// What some changes have put in doubt.
#[derive(Default)]
struct Doubts {
    labels: BTreeSet<NodeId>,
    /// Nodes that came, went, or changed their names or owners, so that all their hops need another look.
    hops: BTreeSet<NodeId>,
    pairs: Pairs,
}

impl Catalog {
    pub(crate) async fn refresh_labels(&self) -> Result<()> {
        let wanted = self.memory.read().last_change;
        loop {
            let head = self.head().await?;
            if head.labelled_change >= wanted && head.relabelled_nodes == OPEN {
                return Ok(());
            }
            self.apart(async |catalog| catalog.label_a_step().await).await?;
        }
    }

    async fn label_a_step(&self) -> Result<()> {
        let mut commit = self.begin().await?;
        let mut doubts = if commit.head.relabelled_nodes == OPEN {
            next_changes(&mut commit).await?
        } else {
            next_nodes(&mut commit)
        };
        let catalog = Viewer::acting_for("");
        // A dataset's labels move between its names as they are merged, parted and retired.
        let (named, present): (Vec<i32>, Vec<NodeId>) = self.see(&catalog, None, |sight| {
            let names: BTreeSet<NodeId> = doubts.labels.iter().flat_map(|id| sight.names(id)).copied().collect();
            (
                names.iter().map(|&name| name.into()).collect(),
                names.into_iter().filter(|&name| sight.is_present(name)).collect(),
            )
        });
        let profiles = profiles_in(&commit, &present).load_full(&commit.txn).await?;
        let new: Vec<label::Model> =
            present.iter().zip(&profiles).flat_map(|(&id, profile)| rows(id, profile, &commit.draft.rules)).collect();
        let old = label::Entity::find().among(&commit.txn, label::Column::Node, named.clone()).await?;
        let owned = |rows: &[label::Model]| -> BTreeSet<(i32, String)> {
            rows.iter()
                .filter(|row| row.kind == "owner" && row.column_name.is_empty())
                .map(|row| (row.node, row.key.clone()))
                .collect()
        };
        doubts.hops.extend(owned(&old).symmetric_difference(&owned(&new)).map(|&(node, _)| NodeId::from(node)));
        delete_among::<label::Entity, _>(
            &commit.txn,
            label::Column::Node,
            &Vec::from_iter(old.iter().map(|row| row.node)),
        )
        .await?;
        let is_bulk = new.len() >= LABELS_IN_BULK;
        save_all(&commit.txn, new).await?;

        self.see(&catalog, None, |sight| doubts.hops.iter().for_each(|&node| doubts.pairs.add_around(sight, node)));
        self.derive_dependents(&commit, doubts.pairs).await?;
        commit.finish().await?;
        if is_bulk {
            self.store.note_growth(&["labels", "dependents", "bindings", "nodes"]).await.map_err(fault::store)?;
        }
        Ok(())
    }
}

async fn next_changes(commit: &mut Commit<'_>) -> Result<Doubts> {
    use change::Column::{Kind, Node, Number, Other, WriterNode};
    let rows = change::Entity::find().select_only().columns([Number, Kind, Node, Other, WriterNode]);
    let rows = rows.filter(Number.gt(commit.head.labelled_change)).order_by_asc(Number).limit(CHANGES_A_STEP);
    let rows = rows
        .into_tuple::<(i64, String, Option<i32>, Option<i32>, Option<i32>)>()
        .all(&commit.txn)
        .await
        .map_err(fault::store)?;
    let has_defaults = commit.draft.rules.owners.values().any(|owner| !owner.default_for.is_empty());
    let mut doubts = Doubts::default();
    for (number, kind, node, other, writer) in rows {
        commit.head.labelled_change = number;
        let ends = || [node, other].into_iter().flatten().map(NodeId::from);
        match kind.as_str() {
            "edge_began" | "edge_ended" | "correction" => {
                let all: Vec<NodeId> = ends().chain(writer.map(NodeId::from)).collect();
                all.iter().for_each(|&one| ends().for_each(|another| doubts.pairs.add(one, another)));
            }
            "merged" | "parted" | "dropped" | "recreated" | "renamed" => {
                doubts.labels.extend(ends());
                doubts.hops.extend(ends());
            }
            "discovered" if !has_defaults => {}
            _ => doubts.labels.extend(node.map(NodeId::from)),
        }
    }
    Ok(doubts)
}

fn next_nodes(commit: &mut Commit) -> Doubts {
    let (first, count) = (commit.head.relabelled_nodes, commit.draft.memory.read().graph.node_count() as i64);
    let end = count.min(first + NODES_A_STEP);
    commit.head.relabelled_nodes = if end == count { OPEN } else { end };
    Doubts { labels: (first..end).map(|id| NodeId(id as u32)).collect(), ..Doubts::default() }
}

fn rows(node: NodeId, profile: &Profile, rules: &Rules) -> Vec<label::Model> {
    let of_columns =
        profile.column_notes.iter().filter_map(|(key, notes)| Some((profile.column(key)?.name.as_str(), notes)));
    let mut rows = BTreeMap::new();
    for (column, notes) in [("", &profile.notes)].into_iter().chain(of_columns) {
        for kind in LabelKind::ALL {
            // A source may report any text, and an index entry has to be short.
            for name in
                notes.names(kind.aspect()).into_iter().flatten().filter(|name| name.chars().count() <= LABEL_CHARS)
            {
                rows.insert((<&str>::from(kind), label_key(rules, kind, name), column), name.replace('\0', ""));
            }
        }
    }
    let row = |((kind, key, column), name): ((&str, String, &str), String)| label::Model {
        kind: kind.into(),
        key,
        node: node.into(),
        column_name: column.into(),
        name,
    };
    rows.into_iter().map(row).collect()
}
