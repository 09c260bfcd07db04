//! Ends the traced edges that have not been seen for long.

use std::collections::BTreeSet;

use catchment_graph::NodeId;
use catchment_model::{Result, Timestamp, connection::SERVICES, history::Change, lineage::WriterKind};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use crate::{
    Catalog,
    commit::Author,
    store::{Among, OPEN, tables::edge},
};

impl Catalog {
    pub async fn end_calls_unseen_since(&self, moment: Timestamp) -> Result<()> {
        let writers = self.tracers_silent_since(moment);
        if writers.is_empty() {
            return Ok(());
        }
        let mut commit = self.begin().await?;
        let unseen =
            edge::Entity::find().filter(edge::Column::Ended.eq(OPEN)).filter(edge::Column::WrittenAt.lt(moment.0));
        for row in unseen.among(&commit.txn, edge::Column::Writer, writers).await? {
            let (writer_kind, writer_node) = (Some(WriterKind::Trace), row.writer_node.map(NodeId::from));
            let author = Author { user: row.written_by.as_str().into(), writer_kind, writer_node };
            commit.log(&author, row.target.into(), Some(row.source.into()), &Change::EdgeEnded);
            commit.edges.push(edge::Model { ended: commit.moment.0, revised: commit.moment.0, ..row });
        }
        commit.finish().await
    }

    /// The writers that have such an edge.
    fn tracers_silent_since(&self, moment: Timestamp) -> BTreeSet<i64> {
        let memory = self.memory.read();
        let services =
            memory.connections.named(SERVICES).into_iter().flat_map(|connection| memory.nodes_of(connection.id));
        let claims = services.flat_map(|service| memory.graph.authored_by(service)).map(|(.., claim)| claim);
        claims
            .filter(|claim| claim.writer_kind == WriterKind::Trace && claim.written_at < moment)
            .map(|claim| claim.writer)
            .collect()
    }
}
