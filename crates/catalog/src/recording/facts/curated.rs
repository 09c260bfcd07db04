//! Stewards' claims, which are written one by one and read back within their commit.

use catchment_graph::NodeId;
use catchment_model::{
    Result,
    curation::Aspect,
    facts::{Authority, Fact},
};
use sea_orm::{ColumnTrait, QueryFilter};
use serde_json::Value;

use super::{
    STEWARDS,
    book::{Book, Statement},
    open_claims, save,
};
use crate::{
    commit::Commit,
    fault,
    reading::Profiles,
    store::{Among, tables::claim},
};

/// Ready to load these nodes' profiles as the commit has left them so far.
pub fn profiles_in(commit: &Commit, nodes: &[NodeId]) -> Profiles {
    let draft = &commit.draft;
    let named =
        |&id: &NodeId| (draft.with_node(id, Clone::clone), draft.names(id).into_iter().map(i32::from).collect());
    Profiles {
        nodes: nodes.iter().map(named).collect(),
        as_of: None,
        connections: draft.connections.clone(),
        rules: draft.rules.clone(),
        memory: draft.memory.clone(),
    }
}

/// Sets one aspect of a node or column. None withdraws what stewards set, so that sources speak again.
pub async fn set_curated(
    commit: &mut Commit<'_>,
    node: NodeId,
    column: Option<String>,
    aspect: Aspect,
    value: Option<Value>,
) -> Result<()> {
    let is_set = value.is_some();
    let names = commit.draft.names(node);
    let stored: Vec<i32> = names.iter().map(|&name| name.into()).collect();
    let fact = Fact::Curated { column, aspect, value: value.unwrap_or_default(), names: stored.clone() };
    let (authority, at) = (Authority::Steward as i32, commit.moment);
    let statement = Statement {
        node,
        aspect: fact.aspect().into(),
        writer: STEWARDS,
        authority,
        value: fault::to_json(&fact),
        has_history: true,
        at,
    };

    let same_aspect = open_claims().filter(claim::Column::Aspect.eq(&statement.aspect));
    let mut book = Book::new(commit.moment);
    book.add(same_aspect.among(&commit.txn, claim::Column::Node, stored).await?);
    // A new claim outranks those under the node's other names, which stay for when a merge is undone.
    for name in if is_set { vec![node] } else { names } {
        book.withdraw(name, &statement.key().1);
    }
    if is_set {
        book.state(statement, None, || commit.next_row());
    }
    book.elect();
    save(commit, book).await
}
