//! Reads back what sources have said, whoever may see it.

use std::{collections::BTreeMap, ops::RangeInclusive};

use catchment_graph::NodeId;
use catchment_model::{
    Result, Timestamp,
    facts::{Authority, Fact},
    harvest::{Held, Item},
    observation::ColumnSource,
};
use foldhash::{HashMap, HashSet};
use sea_orm::{ColumnTrait, Condition, ConnectionTrait, EntityTrait, QueryFilter};

use crate::{
    fault,
    store::{
        Among, OPEN,
        tables::{claim, column_edge, edge, expression},
    },
};

/// The moments of interest.
pub type Window = RangeInclusive<i64>;

pub const NOW: Window = OPEN - 1..=OPEN - 1;

/// What one source said of one node.
#[derive(Default)]
pub struct Said {
    pub facts: Vec<Held<(Authority, Fact)>>,
    pub sources: Vec<Held<NodeId>>,
    /// Their expressions are keys.
    pub columns: Vec<Held<ColumnSource<NodeId>>>,
}

/// By writer and node.
pub type Sayings = BTreeMap<(i64, NodeId), Said>;

/// The nodes that a source has described at some moment of the window.
pub async fn items(db: &impl ConnectionTrait, writer: i64, window: Window) -> Result<BTreeMap<NodeId, Item>> {
    use claim::Column::{Aspect, Began, Ended, Writer};
    let claims = claim::Entity::find().filter(Writer.eq(writer)).filter(Aspect.eq("item"));
    let mut items = BTreeMap::new();
    for row in claims.filter(within(Began, Ended, &window)).all(db).await.map_err(fault::store)? {
        if let Fact::Item(item) = fault::from_json(&row.value)? {
            items.insert(row.node.into(), item);
        }
    }
    Ok(items)
}

/// Writers are told apart here and not in the queries, which would otherwise read all that a writer has said.
pub async fn load(db: &impl ConnectionTrait, writers: &[i64], nodes: &[NodeId], window: Window) -> Result<Sayings> {
    let (mut all, nodes) = (Sayings::new(), || nodes.iter().map(|&node| i32::from(node)));
    let claims = claim::Entity::find().filter(within(claim::Column::Began, claim::Column::Ended, &window));
    for row in
        claims.among(db, claim::Column::Node, nodes()).await?.into_iter().filter(|row| writers.contains(&row.writer))
    {
        let fact = (Authority::from_repr(row.authority).unwrap_or(Authority::Sql), fault::from_json(&row.value)?);
        all.entry((row.writer, row.node.into())).or_default().facts.push(held(row.began, row.ended, fact));
    }
    let edges = edge::Entity::find().filter(within(edge::Column::Began, edge::Column::Ended, &window));
    let mut writer_of_edge = HashMap::default();
    for row in
        edges.among(db, edge::Column::Target, nodes()).await?.into_iter().filter(|row| writers.contains(&row.writer))
    {
        writer_of_edge.insert(row.id, row.writer);
        all.entry((row.writer, row.target.into())).or_default().sources.push(held(
            row.began,
            row.ended,
            row.source.into(),
        ));
    }
    let columns =
        column_edge::Entity::find().filter(within(column_edge::Column::Began, column_edge::Column::Ended, &window));
    for row in columns.among(db, column_edge::Column::Target, nodes()).await? {
        let Some(&writer) = writer_of_edge.get(&row.edge) else { continue };
        let column_edge::Model { source, source_column, target_column, how, expression, .. } = row;
        let edge = ColumnSource {
            source: source.into(),
            source_column,
            target_column,
            how: fault::from_name(&how)?,
            expression,
        };
        all.entry((writer, row.target.into())).or_default().columns.push(held(row.began, row.ended, edge));
    }
    Ok(all)
}

/// The text under each key that their SQL and column edges have.
pub async fn expressions(db: &impl ConnectionTrait, sayings: &Sayings) -> Result<HashMap<String, String>> {
    let mut keys: HashSet<&str> = HashSet::default();
    for said in sayings.values() {
        keys.extend(said.columns.iter().filter_map(|edge| edge.what.expression.as_deref()));
        keys.extend(
            said.facts
                .iter()
                .filter_map(|fact| if let Fact::Sql(sql) = &fact.what.1 { sql.stored_as.as_deref() } else { None }),
        );
    }
    let rows = expression::Entity::find().among(db, expression::Column::Hash, keys).await?;
    Ok(rows.into_iter().map(|row| (row.hash, row.text)).collect())
}

fn within<C: ColumnTrait>(began: C, ended: C, window: &Window) -> Condition {
    Condition::all().add(began.lte(*window.end())).add(ended.gt(*window.start()))
}

fn held<T>(began: i64, ended: i64, what: T) -> Held<T> {
    Held { began: Timestamp(began), ended: Timestamp(ended), what }
}
