use std::sync::Arc;

use catchment_graph::NodeId;
use catchment_model::{Result, Timestamp};
use sea_orm::{ColumnTrait, DatabaseTransaction, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select};

use super::{Connection, Connections, Link, Node, Retirement, Rule, Rules};
use crate::{
    fault,
    store::{
        OPEN,
        tables::{connection, edge, link, node, retirement, rule},
    },
};

const ROWS_A_PAGE: u64 = 20_000;

/// What one or more commits changed in memory, whether this process made them or read them from the store.
#[derive(Default)]
pub struct Revision {
    /// All of them, if any changed.
    pub connections: Option<Arc<Connections>>,
    /// All of them, if any changed.
    pub rules: Option<Arc<Rules>>,
    /// In the order of their numbers.
    pub nodes: Vec<(NodeId, Node)>,
    pub links: Vec<Link>,
    pub retirements: Vec<Retirement>,
    pub edges: Vec<edge::Model>,
}

impl Revision {
    /// Reads what was revised after `since`, but for the edges.
    pub async fn of_nodes(txn: &DatabaseTransaction, since: Timestamp) -> Result<Self> {
        let mut connections = Connections::default();
        for row in
            connection::Entity::find().order_by_asc(connection::Column::Id).all(txn).await.map_err(fault::store)?
        {
            connections.put(Connection::from_row(row)?);
        }
        let rules = rule::Entity::find().all(txn).await.map_err(fault::store)?;
        let rules = Rules::new(rules.into_iter().map(Rule::from_row).collect::<Result<_>>()?);
        let mut revision =
            Self { connections: Some(Arc::new(connections)), rules: Some(Arc::new(rules)), ..Self::default() };
        let nodes = node::Entity::find().filter(node::Column::Revised.gt(since.0));
        let mut after = -1;
        while let Some(rows) = page(txn, &nodes, node::Column::Id, after).await? {
            for row in rows {
                after = row.id.into();
                revision.nodes.push((row.id.into(), Node::from_row(row)?));
            }
        }
        let links = link::Entity::find().filter(link::Column::Revised.gt(since.0)).order_by_asc(link::Column::Id);
        revision.links =
            links.all(txn).await.map_err(fault::store)?.into_iter().map(Link::from_row).collect::<Result<_>>()?;
        let retirements = retirement::Entity::find().filter(retirement::Column::Revised.gt(since.0));
        revision.retirements =
            retirements.all(txn).await.map_err(fault::store)?.into_iter().map(Retirement::from_row).collect();
        Ok(revision)
    }

    /// The next page of edges revised after `since`. A first load has no use for ended ones.
    pub async fn edges(txn: &DatabaseTransaction, since: Timestamp, after: i64) -> Result<Option<Vec<edge::Model>>> {
        let wanted = match since.0 {
            0 => edge::Column::Ended.eq(OPEN),
            since => edge::Column::Revised.gt(since),
        };
        page(txn, &edge::Entity::find().filter(wanted), edge::Column::Id, after).await
    }
}

async fn page<E: EntityTrait>(
    txn: &DatabaseTransaction,
    rows: &Select<E>,
    id: E::Column,
    after: i64,
) -> Result<Option<Vec<E::Model>>> {
    let rows =
        rows.clone().filter(id.gt(after)).order_by_asc(id).limit(ROWS_A_PAGE).all(txn).await.map_err(fault::store)?;
    Ok(Some(rows).filter(|rows| !rows.is_empty()))
}
