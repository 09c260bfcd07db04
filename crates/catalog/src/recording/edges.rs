//! Makes each writer's stored edges and column edges equal to what it now states.

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{
    Result, Timestamp,
    history::Change,
    naming::column_key,
    observation::{ColumnSource, Scope, Sources},
};
use foldhash::HashMap;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use sha2::{Digest, Sha256};

use super::{
    in_bulk,
    writer::{Writer, digest, first_forbidden},
};
use crate::{
    Viewer,
    commit::Commit,
    fault,
    store::{
        Among, OPEN, Saves,
        tables::{column_edge, edge, expression},
    },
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

/// An edge whose column edges are about to change.
struct Refinement {
    edge: edge::Model,
    wanted: BTreeSet<ColumnSource<NodeId>>,
    /// Set when the edge itself stays, so that History should tell of its columns.
    writer: Option<Writer>,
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

/// What tells one column edge from the others under its edge.
fn identity(row: &column_edge::Model) -> (&str, &str, &str, Option<&str>) {
    (&row.source_key, &row.target_key, &row.how, row.expression.as_deref())
}

async fn refine(commit: &mut Commit<'_>, refinements: Vec<Refinement>) -> Result<()> {
    let moment = commit.moment.0;
    let with_past = refinements.iter().filter(|refinement| refinement.edge.began != moment);
    let open = column_edge::Entity::find().filter(column_edge::Column::Ended.eq(OPEN));
    let mut stored: HashMap<i64, Vec<column_edge::Model>> = HashMap::default();
    for row in open.among(&commit.txn, column_edge::Column::Target, with_past.map(|r| r.edge.target)).await? {
        stored.entry(row.edge).or_default().push(row);
    }
    let refinements = refinements.into_iter().map(|own| (stored.remove(&own.edge.id).unwrap_or_default(), own));
    let compared = in_bulk(refinements.collect(), |(stored, Refinement { edge, wanted, writer })| {
        let mut texts = Vec::new();
        let mut began =
            Vec::from_iter(wanted.into_iter().rev().map(|column| column_row(&edge, column, moment, &mut texts)));
        began.sort_by(|a, b| identity(a).cmp(&identity(b)));
        began.dedup_by(|a, b| identity(a) == identity(b));
        let place = |row: &column_edge::Model| began.binary_search_by(|own| identity(own).cmp(&identity(row))).is_ok();
        let (kept, ended): (Vec<_>, Vec<_>) = stored.into_iter().partition(place);
        let kept = BTreeSet::from_iter(kept.iter().map(identity));
        began.retain(|row| !kept.contains(&identity(row)));
        (edge, writer, began, ended, texts)
    });
    let (mut all_began, mut all_ended, mut expressions) = (Vec::new(), Vec::new(), BTreeMap::new());
    for (edge, writer, mut began, mut ended, texts) in compared {
        if let Some(writer) = writer.filter(|_| began.len() + ended.len() > 0) {
            let change = Change::ColumnLineage { began: began.len() as u32, ended: ended.len() as u32 };
            commit.log(&writer.author(), edge.target.into(), Some(edge.source.into()), &change);
        }
        began.iter_mut().for_each(|row| row.id = commit.next_row());
        ended.iter_mut().for_each(|row| row.ended = moment);
        all_began.push(began);
        all_ended.push(ended);
        expressions.extend(texts);
    }
    let saves =
        Saves::default().replacing(expressions.into_iter().map(|(hash, text)| expression::Model { hash, text }));
    saves.adding(all_began.into_iter().flatten()).replacing(all_ended.into_iter().flatten()).send(&commit.txn).await
}

fn column_row(
    edge: &edge::Model,
    column: ColumnSource<NodeId>,
    began: i64,
    expressions: &mut Vec<(String, String)>,
) -> column_edge::Model {
    let expression = column.expression.map(|text| {
        let hash = hex::encode(&Sha256::digest(&text)[..16]);
        expressions.push((hash.clone(), catchment_model::formats::without_nul(&text)));
        hash
    });
    column_edge::Model {
        id: 0,
        edge: edge.id,
        source: edge.source,
        source_key: column_key(&column.source_column),
        source_column: column.source_column,
        target: edge.target,
        target_key: column.target_column.as_deref().map_or_default(column_key),
        target_column: column.target_column,
        how: <&str>::from(column.how).to_owned(),
        expression,
        began,
        ended: OPEN,
    }
}
