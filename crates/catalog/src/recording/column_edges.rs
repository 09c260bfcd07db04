//! Makes the stored column edges under an edge equal to those that its writer now states.

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{Result, history::Change, naming::column_key, observation::ColumnSource};
use foldhash::HashMap;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use sha2::{Digest, Sha256};

use super::{in_bulk, writer::Writer};
use crate::{
    commit::Commit,
    store::{
        Among, OPEN, Saves,
        tables::{column_edge, edge, expression},
    },
};

/// The texts of expressions, by their hashes.
#[derive(Default)]
pub struct Expressions(BTreeMap<String, String>);

impl Expressions {
    fn add(&mut self, text: &str) -> String {
        let hash = hex::encode(&Sha256::digest(text)[..16]);
        self.0.insert(hash.clone(), catchment_model::formats::without_nul(text));
        hash
    }

    fn into_rows(self) -> impl Iterator<Item = expression::Model> {
        self.0.into_iter().map(|(hash, text)| expression::Model { hash, text })
    }
}

/// An edge whose column edges are about to change.
pub struct Refinement {
    pub edge: edge::Model,
    pub wanted: BTreeSet<ColumnSource<NodeId>>,
    /// Set when the edge itself stays, so that History should tell of its columns.
    pub writer: Option<Writer>,
}

/// What changes under one edge.
pub struct Difference {
    pub edge: edge::Model,
    /// Set if History should tell of it.
    pub writer: Option<Writer>,
    pub began: Vec<column_edge::Model>,
    pub ended: Vec<column_edge::Model>,
    pub texts: Expressions,
}

/// What tells one column edge from the others under its edge.
fn identity(row: &column_edge::Model) -> (&str, &str, &str, Option<&str>) {
    (&row.source_key, &row.target_key, &row.how, row.expression.as_deref())
}

pub async fn refine(commit: &mut Commit<'_>, refinements: Vec<Refinement>) -> Result<()> {
    let moment = commit.moment.0;
    let with_past = refinements.iter().filter(|refinement| refinement.edge.began != moment);
    let open = column_edge::Entity::find().filter(column_edge::Column::Ended.eq(OPEN));
    let mut stored: HashMap<i64, Vec<column_edge::Model>> = HashMap::default();
    for row in open.among(&commit.txn, column_edge::Column::Target, with_past.map(|r| r.edge.target)).await? {
        stored.entry(row.edge).or_default().push(row);
    }
    let refinements = refinements.into_iter().map(|own| (stored.remove(&own.edge.id).unwrap_or_default(), own));
    let compared = in_bulk(refinements.collect(), |(stored, Refinement { edge, wanted, writer })| {
        let mut texts = Expressions::default();
        let rows = wanted.into_iter().rev().map(|column| column_row(&edge, column, moment, &mut texts)).collect();
        let (began, ended) = compare(stored, rows, |_| false);
        Difference { edge, writer, began, ended, texts }
    });
    save(commit, compared).await
}

/// The wanted rows that are not stored, and the stored rows that are not wanted and for which `stays` is false.
pub fn compare(
    stored: Vec<column_edge::Model>,
    mut wanted: Vec<column_edge::Model>,
    stays: impl Fn(&column_edge::Model) -> bool,
) -> (Vec<column_edge::Model>, Vec<column_edge::Model>) {
    wanted.sort_by(|a, b| identity(a).cmp(&identity(b)));
    wanted.dedup_by(|a, b| identity(a) == identity(b));
    let is_wanted = |row: &column_edge::Model| wanted.binary_search_by(|own| identity(own).cmp(&identity(row))).is_ok();
    let (kept, ended): (Vec<_>, Vec<_>) = stored.into_iter().partition(|row| stays(row) || is_wanted(row));
    let kept = BTreeSet::from_iter(kept.iter().map(identity));
    wanted.retain(|row| !kept.contains(&identity(row)));
    (wanted, ended)
}

pub async fn save(commit: &mut Commit<'_>, differences: Vec<Difference>) -> Result<()> {
    let moment = commit.moment.0;
    let (mut all_began, mut all_ended, mut expressions) = (Vec::new(), Vec::new(), Expressions::default());
    for Difference { edge, writer, mut began, mut ended, texts } in differences {
        if let Some(writer) = writer.filter(|_| began.len() + ended.len() > 0) {
            let change = Change::ColumnLineage { began: began.len() as u32, ended: ended.len() as u32 };
            commit.log(&writer.author(), edge.target.into(), Some(edge.source.into()), &change);
        }
        began.iter_mut().for_each(|row| row.id = commit.next_row());
        ended.iter_mut().for_each(|row| row.ended = moment);
        all_began.push(began);
        all_ended.push(ended);
        expressions.0.extend(texts.0);
    }
    let saves = Saves::default().replacing(expressions.into_rows());
    saves.adding(all_began.into_iter().flatten()).replacing(all_ended.into_iter().flatten()).send(&commit.txn).await
}

pub fn column_row(
    edge: &edge::Model,
    column: ColumnSource<NodeId>,
    began: i64,
    expressions: &mut Expressions,
) -> column_edge::Model {
    let expression = column.expression.map(|text| expressions.add(&text));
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
