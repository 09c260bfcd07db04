use std::sync::Arc;

use catchment_graph::NodeId;
use catchment_model::{Result, Timestamp};
use futures_util::future::join;
use sea_orm::{ColumnTrait, DatabaseTransaction, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select};

use super::{Connection, Connections, Link, Node, Retirement, Rule, Rules};
use crate::{
    fault,
    store::{
        OPEN, ROWS_A_PAGE,
        tables::{connection, edge, link, node, retirement, rule},
    },
};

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
    /// Reads what was revised after `since`, and hands it over in parts, each of which rests only on those before it.
    pub async fn read(
        txn: &DatabaseTransaction,
        since: Timestamp,
        mut take: impl FnMut(Self) -> Result<()>,
    ) -> Result<()> {
        let mut connections = Connections::default();
        for row in
            connection::Entity::find().order_by_asc(connection::Column::Id).all(txn).await.map_err(fault::store)?
        {
            connections.put(Connection::from_row(row)?);
        }
        let rules = rule::Entity::find().all(txn).await.map_err(fault::store)?;
        let rules = Rules::new(rules.into_iter().map(Rule::from_row).collect::<Result<_>>()?);
        take(Self { connections: Some(Arc::new(connections)), rules: Some(Arc::new(rules)), ..Self::default() })?;
        let nodes = node::Entity::find().filter(node::Column::Revised.gt(since.0));
        let of_nodes = |rows: Vec<node::Model>| {
            let nodes = rows.into_iter().map(|row| Ok((row.id.into(), Node::from_row(row)?)));
            take(Self { nodes: nodes.collect::<Result<_>>()?, ..Self::default() })
        };
        each_page(txn, nodes, node::Column::Id, |row| row.id.into(), of_nodes).await?;
        let links = link::Entity::find().filter(link::Column::Revised.gt(since.0)).order_by_asc(link::Column::Id);
        let links =
            links.all(txn).await.map_err(fault::store)?.into_iter().map(Link::from_row).collect::<Result<_>>()?;
        let retirements = retirement::Entity::find().filter(retirement::Column::Revised.gt(since.0));
        let retirements =
            retirements.all(txn).await.map_err(fault::store)?.into_iter().map(Retirement::from_row).collect();
        take(Self { links, retirements, ..Self::default() })?;
        // A first load has no use for ended edges.
        let edges = edge::Entity::find().filter(if since.0 == 0 {
            edge::Column::Ended.eq(OPEN)
        } else {
            edge::Column::Revised.gt(since.0)
        });
        each_page(txn, edges, edge::Column::Id, |row| row.id, |edges| take(Self { edges, ..Self::default() })).await
    }

    pub fn absorb(&mut self, later: Self) {
        self.connections = later.connections.or(self.connections.take());
        self.rules = later.rules.or(self.rules.take());
        self.nodes.extend(later.nodes);
        self.links.extend(later.links);
        self.retirements.extend(later.retirements);
        self.edges.extend(later.edges);
    }
}

/// The database reads each page while the one before is dealt with.
async fn each_page<E: EntityTrait>(
    txn: &DatabaseTransaction,
    rows: Select<E>,
    id: E::Column,
    id_of: fn(&E::Model) -> i64,
    mut take: impl FnMut(Vec<E::Model>) -> Result<()>,
) -> Result<()> {
    let page = |after: i64| rows.clone().filter(id.gt(after)).order_by_asc(id).limit(ROWS_A_PAGE as u64).all(txn);
    let mut rows = page(-1).await.map_err(fault::store)?;
    while let Some(last) = rows.last().map(id_of) {
        let (next, taken) = join(page(last), async { take(rows) }).await;
        rows = taken.and(next.map_err(fault::store))?;
    }
    Ok(())
}
