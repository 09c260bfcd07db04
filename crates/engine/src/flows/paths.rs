//! The way that each stamped row came through its flow.

use std::{collections::HashMap, sync::Arc};

use catchment_catalog::Viewer;
use catchment_model::{
    Error, Result,
    records::StampPath,
    scripts::{Script, ScriptQuery},
};
use serde::Deserialize;

use super::{Graph, Sink};
use crate::{Engine, connections::Dataset, tables::in_full};

/// The paths into one table. Its rows share a few origins, and those a few versions, so each is worked out once.
pub struct Paths<'a> {
    engine: &'a Engine,
    viewer: &'a Viewer,
    table: &'a Dataset,
    by_origin: HashMap<Origin, Option<StampPath>>,
    versions: HashMap<(String, Option<u32>), Option<Arc<Version>>>,
}

#[derive(PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    run_id: String,
    source_node_id: String,
    source_node_ids: Option<Vec<String>>,
}

struct Version {
    flow: Script,
    graph: Graph,
}

impl<'a> Paths<'a> {
    pub fn new(engine: &'a Engine, viewer: &'a Viewer, table: &'a Dataset) -> Self {
        Self { engine, viewer, table, by_origin: HashMap::new(), versions: HashMap::new() }
    }

    /// None unless the stamp names a run of a flow whose source the viewer may read.
    pub async fn of(&mut self, stamp: &str) -> Result<Option<StampPath>> {
        let Ok(origin) = serde_json::from_str::<Origin>(stamp) else { return Ok(None) };
        if let Some(known) = self.by_origin.get(&origin) {
            return Ok(known.clone());
        }
        let path = match self.trace(&origin).await {
            Err(Error::NotFound(_)) => None,
            path => path?,
        };
        self.by_origin.insert(origin, path.clone());
        Ok(path)
    }

    async fn trace(&mut self, origin: &Origin) -> Result<Option<StampPath>> {
        let run = self.engine.run_row(&origin.run_id).await?;
        let Some(used) = self.version(&run.script, run.version.map(|number| number as u32)).await? else {
            return Ok(None);
        };
        let (Script { summary, shown, .. }, graph) = (&used.flow, &used.graph);
        let target = graph
            .nodes
            .iter()
            .position(|node| node.sink().is_some_and(|sink| self.is_table(&sink, &summary.connection)));
        let Some(target) = target else { return Ok(None) };
        let sources = origin.source_node_ids.clone().unwrap_or_else(|| vec![origin.source_node_id.clone()]);
        let (newest, version) = (self.version(&run.script, None).await?, shown.number);
        let gone = sources.iter().filter(|id| newest.as_ref().is_some_and(|newest| newest.graph.find(id).is_none()));
        let notes = gone
            .map(|id| format!("source node {id} is no longer in the flow; this row was loaded by version {version}"));
        Ok(Some(StampPath {
            flow: summary.link.clone(),
            version,
            notes: notes.collect(),
            chains: graph.chains(&sources, target),
        }))
    }

    /// Without a number, the newest. None if its source is withheld.
    async fn version(&mut self, flow: &str, number: Option<u32>) -> Result<Option<Arc<Version>>> {
        let key = (flow.to_owned(), number);
        if let Some(known) = self.versions.get(&key) {
            return Ok(known.clone());
        }
        let flow =
            self.engine.script(self.viewer, &ScriptQuery { reference: flow.to_owned(), version: number }).await?;
        let graph = flow.shown.source.as_deref().and_then(|source| Graph::parse(source).ok());
        let version = graph.map(|graph| Arc::new(Version { flow, graph }));
        self.versions.insert(key, version.clone());
        Ok(version)
    }

    /// `home` is the flow's own connection.
    fn is_table(&self, sink: &Sink, home: &str) -> bool {
        let connection = self.engine.catalog.sql_connection(self.viewer, sink.connection.unwrap_or(home));
        let id = connection.and_then(|connection| in_full(&connection, sink.table));
        id.is_ok_and(|id| (&id.connection, &id.name) == (&self.table.connection, &self.table.name))
    }
}
