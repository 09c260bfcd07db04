use catchment_model::{Error, Result, access::Action};

use crate::{Catalog, Viewer};

/// How much one server holds, whoever may see it.
pub struct Vitals {
    pub nodes: usize,
    pub edges: usize,
    pub last_change: usize,
    pub queued_writes: usize,
}

impl Catalog {
    pub fn vitals(&self, viewer: &Viewer) -> Result<Vitals> {
        viewer.require(Action::Read)?;
        if !viewer.reaches_everything() {
            return Err(Error::Forbidden(
                "this counts everything, so it needs a persona that reaches everything".into(),
            ));
        }
        let memory = self.memory.read();
        Ok(Vitals {
            nodes: memory.graph.node_count(),
            edges: memory.graph.edge_count(),
            last_change: memory.last_change as usize,
            queued_writes: self.queue.length(),
        })
    }
}
