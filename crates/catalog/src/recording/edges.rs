//! Makes each writer's stored edges equal to what it now states.

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{
    Result, Timestamp,
    history::Change,
    observation::{ColumnSource, Scope, Sources},
};
use foldhash::HashMap;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::{
    column_edges::{Refinement, refine},
    in_bulk,
    writer::{Writer, digest, first_forbidden},
};
use crate::{
    Viewer,
    commit::Commit,
    fault,
    store::{Among, OPEN, tables::edge},
};

/// A source and a target.
pub type Ends = (NodeId, NodeId);

/// One writer's edges as they should stand after this commit.
pub struct Statement {
    pub writer: Writer,
    /// An edge changes only if one of these may record on both its ends.
    pub reporters: Vec<Viewer>,
    pub edges: BTreeMap<Ends, Sighting>,
    /// The targets whose unstated edges end; None for all.
    pub replaced: Option<BTreeSet<NodeId>>,
}

#[derive(Default)]
pub struct Sighting {
    pub at: Timestamp,
    pub columns: BTreeSet<ColumnSource<NodeId>>,
    /// To add to those on record.
    pub calls: u64,
}

impl Statement {
    pub fn new(writer: &Writer) -> Self {
        Self { writer: writer.clone(), reporters: Vec::new(), edges: BTreeMap::new(), replaced: Some(BTreeSet::new()) }
    }

    pub fn add_calls(&mut self, writer: &Writer, at: Timestamp, ends: Ends, count: u64) {
        self.reporters.push(writer.viewer.clone());
        let sighting = self.edges.entry(ends).or_default();
        (sighting.at, sighting.calls) = (at, sighting.calls + count);
    }

    /// Adds a later observation by the same writer.
    pub fn add(
        &mut self,
        writer: &Writer,
        at: Timestamp,
        into: impl Iterator<Item = (NodeId, Sources<NodeId>)>,
        scope: Scope,
    ) {
        self.writer = writer.clone();
        self.reporters.push(writer.viewer.clone());
        let into: Vec<_> = into.collect();
        let targets: BTreeSet<NodeId> = into.iter().map(|&(target, _)| target).collect();
        match scope {
            Scope::Nothing => {}
            Scope::Targets => {
                self.edges.retain(|(_, target), _| !targets.contains(target));
                self.replaced.iter_mut().for_each(|replaced| replaced.extend(&targets));
            }
            Scope::Everything => (self.edges, self.replaced) = (BTreeMap::new(), None),
        }
        for (target, sources) in into {
            for source in sources.nodes.into_iter().chain(sources.columns.iter().map(|column| column.source)) {
                self.edges.entry((source, target)).or_default().at = at;
            }
            // They are in order of their sources, and a set is far quicker to make from what is in order.
            let mut columns = sources.columns.into_iter().peekable();
            while let Some(source) = columns.peek().map(|column| column.source) {
                let mut own =
                    BTreeSet::from_iter(std::iter::from_fn(|| columns.next_if(|column| column.source == source)));
                self.edges.entry((source, target)).or_default().columns.append(&mut own);
            }
        }
    }
}

pub async fn reconcile(commit: &mut Commit<'_>, statements: BTreeMap<i64, Statement>) -> Result<()> {
    let with_past =
        statements.values().map(|statement| &statement.writer).filter(|writer| writer.has_past(&commit.draft));
    let open = edge::Entity::find().filter(edge::Column::Ended.eq(OPEN));
    let mut stored: HashMap<i64, BTreeMap<Ends, edge::Model>> = HashMap::default();
    for row in open.among(&commit.txn, edge::Column::Writer, with_past.map(|writer| writer.id)).await? {
        stored.entry(row.writer).or_default().insert((row.source.into(), row.target.into()), row);
    }
    let mut refinements = Vec::new();
    for (writer, statement) in statements {
        reconcile_writer(commit, statement, stored.remove(&writer).unwrap_or_default(), &mut refinements);
    }
    refine(commit, refinements).await
}

fn reconcile_writer(
    commit: &mut Commit,
    statement: Statement,
    mut stored: BTreeMap<Ends, edge::Model>,
    refinements: &mut Vec<Refinement>,
) {
    let Statement { writer, reporters, edges, replaced } = statement;
    let (author, moment) = (writer.author(), commit.moment.0);
    let may_touch = |commit: &Commit, (source, target): Ends| {
        reporters.iter().any(|viewer| first_forbidden(viewer, &commit.draft, &[source, target]).is_none())
    };
    let digests = in_bulk(edges.values().collect(), |Sighting { columns, .. }| {
        if columns.is_empty() { 0 } else { digest(&[fault::to_json(columns).as_bytes()]) }
    });
    for ((ends @ (source, target), Sighting { at, columns, calls }), columns_digest) in edges.into_iter().zip(digests) {
        let before = stored.remove(&ends);
        let is_unchanged = |row: &edge::Model| {
            (row.written_at, row.columns_digest, &row.writer_ref) == (at.0, columns_digest, &writer.reference)
        };
        if calls == 0 && before.as_ref().is_some_and(is_unchanged) || !may_touch(commit, ends) {
            continue;
        }
        let row = edge::Model {
            id: before.as_ref().map_or_else(|| commit.next_row(), |row| row.id),
            source: source.into(),
            target: target.into(),
            writer: writer.id,
            writer_kind: <&str>::from(writer.kind).to_owned(),
            writer_node: writer.node.map(i32::from),
            writer_ref: writer.reference.clone(),
            written_by: author.user.to_string(),
            written_at: at.0,
            columns_digest,
            calls: before.as_ref().map_or(0, |row| row.calls) + calls as i64,
            began: before.as_ref().map_or(moment, |row| row.began),
            ended: OPEN,
            revised: moment,
        };
        if before.is_none() && !writer.is_quiet {
            commit.log(&author, target, Some(source), &Change::EdgeBegan);
        }
        if before.as_ref().map_or(0, |row| row.columns_digest) != columns_digest {
            refinements.push(Refinement { edge: row.clone(), wanted: columns, writer: before.map(|_| writer.clone()) });
        }
        commit.edges.push(row);
    }
    for (ends @ (source, target), row) in stored {
        if replaced.as_ref().is_none_or(|replaced| replaced.contains(&target)) && may_touch(commit, ends) {
            let row = edge::Model { ended: moment, revised: moment, ..row };
            if !writer.is_quiet {
                commit.log(&author, target, Some(source), &Change::EdgeEnded);
            }
            if row.columns_digest != 0 {
                refinements.push(Refinement { edge: row.clone(), wanted: BTreeSet::new(), writer: None });
            }
            commit.edges.push(row);
        }
    }
}
