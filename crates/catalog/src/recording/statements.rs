//! What a SQL statement means for the edges that earlier statements recorded, whoever ran those.

use catchment_graph::NodeId;
use catchment_model::{
    NodeKind, Result,
    connection::POSTGRES,
    history::Change,
    lineage::WriterKind,
    observation::{Lifecycle, Rework},
};
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter};

use super::{rework, writer::Writer};
use crate::{
    commit::Commit,
    fault,
    store::{
        Among, OPEN, save_all,
        tables::{column_edge, edge},
    },
};

pub enum Sequel {
    /// Its rows were replaced, so only what this statement read still feeds it.
    Emptied {
        by: Writer,
        table: NodeId,
    },
    Reworked {
        by: Writer,
        table: NodeId,
        rework: Rework,
    },
    Dropped {
        by: Writer,
        table: NodeId,
    },
    Renamed {
        by: Writer,
        old: NodeId,
        new: NodeId,
    },
}

impl Sequel {
    pub fn of(writer: &Writer, table: NodeId, event: Lifecycle<NodeId>) -> Option<Self> {
        match event {
            _ if writer.kind != WriterKind::Sql => None,
            Lifecycle::Dropped => Some(Self::Dropped { by: writer.clone(), table }),
            Lifecycle::RenamedFrom(old) if old != table => Some(Self::Renamed { by: writer.clone(), old, new: table }),
            _ => None,
        }
    }

    pub async fn apply(self, commit: &mut Commit<'_>) -> Result<()> {
        match self {
            Self::Emptied { by, table } => {
                let (own, others) = edges_into(commit, table).await?.into_iter().partition(|edge| edge.writer == by.id);
                forget_digests(commit, own).await?;
                end(commit, &by, others).await.map(drop)
            }
            Self::Reworked { by, table, rework } => rework::apply(commit, &by, table, rework).await,
            Self::Dropped { by, table } => {
                let edges = edges_into(commit, table).await?;
                end(commit, &by, edges).await.map(drop)
            }
            Self::Renamed { by, old, new } => carry(commit, &by, old, new).await,
        }
    }
}

pub(super) async fn edges_into(commit: &Commit<'_>, table: NodeId) -> Result<Vec<edge::Model>> {
    open_edges(commit, Condition::all().add(edge::Column::Target.is_in(names(commit, table)))).await
}

async fn edges_around(commit: &Commit<'_>, names: &[i32]) -> Result<Vec<edge::Model>> {
    let at = |end: edge::Column| end.is_in(names.to_vec());
    open_edges(commit, Condition::any().add(at(edge::Column::Source)).add(at(edge::Column::Target))).await
}

async fn open_edges(commit: &Commit<'_>, ends: Condition) -> Result<Vec<edge::Model>> {
    let by_sql = edge::Column::WriterKind.eq(<&str>::from(WriterKind::Sql));
    let edges = edge::Entity::find().filter(ends).filter(by_sql).filter(edge::Column::Ended.eq(OPEN));
    edges.all(&commit.txn).await.map_err(fault::store)
}

fn names(commit: &Commit, table: NodeId) -> Vec<i32> {
    commit.draft.names(table).into_iter().map(i32::from).collect()
}

pub(super) async fn columns_of(commit: &Commit<'_>, edges: &[edge::Model]) -> Result<Vec<column_edge::Model>> {
    let open = column_edge::Entity::find().filter(column_edge::Column::Ended.eq(OPEN));
    let targets = Vec::from_iter(edges.iter().map(|edge| edge.target));
    let mut columns = open.among(&commit.txn, column_edge::Column::Target, targets).await?;
    columns.retain(|column| edges.iter().any(|edge| edge.id == column.edge));
    Ok(columns)
}

/// Has the statement compared with its stored column edges, which a rework may have changed since it last ran.
async fn forget_digests(commit: &Commit<'_>, edges: Vec<edge::Model>) -> Result<()> {
    const UNKNOWN: i64 = 1;
    let with_columns = edges.into_iter().filter(|edge| edge.columns_digest != 0);
    save_all(&commit.txn, with_columns.map(|edge| edge::Model { columns_digest: UNKNOWN, ..edge }).collect()).await
}

/// Gives back the column edges that ended with them.
async fn end(commit: &mut Commit<'_>, by: &Writer, edges: Vec<edge::Model>) -> Result<Vec<column_edge::Model>> {
    let moment = commit.moment.0;
    let columns = columns_of(commit, &edges).await?;
    let ended = columns.iter().map(|column| column_edge::Model { ended: moment, ..column.clone() });
    save_all(&commit.txn, ended.collect()).await?;
    for edge in edges {
        commit.log(&by.author(), edge.target.into(), Some(edge.source.into()), &Change::EdgeEnded);
        commit.edges.push(edge::Model { ended: moment, revised: moment, ..edge });
    }
    Ok(columns)
}

/// Ends the edges at the old name, and begins the same ones at the new.
async fn carry(commit: &mut Commit<'_>, by: &Writer, old: NodeId, new: NodeId) -> Result<()> {
    let (moment, old_names) = (commit.moment.0, names(commit, old));
    let mut edges = edges_around(commit, &old_names).await?;
    edges.retain(|edge| old_names.contains(&edge.target) || !reads_by_name(commit, edge.target.into()));
    let standing = edges_around(commit, &[new.into()]).await?;
    let columns = end(commit, by, edges.clone()).await?;
    let mut carried = Vec::new();
    for edge in edges {
        let [source, target] =
            [edge.source, edge.target].map(|end| if old_names.contains(&end) { new.into() } else { end });
        let is_known =
            standing.iter().any(|other| (other.writer, other.source, other.target) == (edge.writer, source, target));
        if is_known || source == target {
            continue;
        }
        let id = commit.next_row();
        for column in columns.iter().filter(|column| column.edge == edge.id).cloned() {
            carried.push(column_edge::Model {
                id: commit.next_row(),
                edge: id,
                source,
                target,
                began: moment,
                ..column
            });
        }
        commit.log(&by.author(), target.into(), Some(source.into()), &Change::EdgeBegan);
        commit.edges.push(edge::Model { id, source, target, began: moment, revised: moment, ..edge });
    }
    save_all(&commit.txn, carried).await
}

/// A view goes on reading whatever has the old name. Only PostgreSQL's follow the table.
fn reads_by_name(commit: &Commit, node: NodeId) -> bool {
    let draft = &commit.draft;
    draft.with_node(node, |node| {
        node.link.kind == NodeKind::View && draft.connections.get(node.connection).kind != POSTGRES
    })
}
