use std::collections::BTreeMap;

use catchment_graph::NodeId;
use catchment_model::{
    Result,
    observation::{Scope, Sources},
};

use super::{
    Writer,
    edges::{self, Statement},
};
use crate::commit::Commit;

impl Commit<'_> {
    /// Records edges between nodes that are resolved already, as a steward's correction or rule has them.
    pub async fn state_edges(
        &mut self,
        writer: &Writer,
        into: BTreeMap<NodeId, Sources<NodeId>>,
        replaces: Scope,
    ) -> Result<()> {
        let mut statement = Statement::new(writer);
        statement.add(writer, self.moment, into.into_iter(), replaces);
        edges::reconcile(self, BTreeMap::from([(writer.id, statement)])).await
    }
}
