//! Finds the tables and files that a flow names, with its user's rights.

use std::sync::Arc;

use catchment_catalog::{SqlConnection, Viewer};
use catchment_model::{
    Error, Result, Timestamp,
    connection::EMBEDDED,
    files::VersionQuery,
    naming::{Name, Titled},
};

use super::{Graph, Sink, Step, graph::Node};
use crate::{
    Engine,
    connections::{Dataset, Embedded},
    files::{LocalFile, Pending},
    tables::{FOLDER, TableId, in_full},
    worker::{
        files::{self, Target},
        sql::{FlowJob, Place, Work},
    },
};

/// What the name of a PostgreSQL table that is loaded or adopted begins with.
pub const MANAGED_PREFIX: &str = "ds_";

/// A flow whose names are all found.
pub struct Placed {
    pub graph: Arc<Graph>,
    pub session: Embedded,
    /// By the place of their nodes.
    pub sources: Vec<(usize, Name)>,
    pub targets: Vec<(usize, Dataset)>,
    pub postgres: Option<SqlConnection>,
    /// The references of the files that it reads, and of their guards.
    pub file_needs: Vec<String>,
    places: Vec<Place>,
    /// Source files are read into tables that last as long as these.
    held: Vec<(LocalFile, Pending)>,
}

impl Engine {
    /// Unless it `is_check`, this waits for its turn at the embedded tables that the flow writes.
    pub(super) async fn place(&self, viewer: &Viewer, flow: &Titled, source: &str, is_check: bool) -> Result<Placed> {
        let (graph, home) = (Arc::new(Graph::parse(source)?), self.catalog.sql_connection(viewer, &flow.connection)?);
        let mut placed = Placed {
            graph: graph.clone(),
            session: Embedded::new(self, viewer, &home),
            sources: Vec::new(),
            targets: Vec::new(),
            postgres: None,
            file_needs: Vec::new(),
            places: graph.nodes.iter().map(|_| Place::Nowhere).collect(),
            held: Vec::new(),
        };
        let mut written = Vec::new();
        for (place, node) in graph.nodes.iter().enumerate() {
            let Some(sink) = node.sink() else { continue };
            let target = self.place_target(viewer, &home, &sink, &mut placed).map_err(|error| node.blame(error))?;
            match target.kind == EMBEDDED {
                true => written.push((place, TableId::new(&target.connection, &target.name)?)),
                false => placed.places[place] = Place::TargetPostgres,
            }
            placed.targets.push((place, target));
        }
        let standing = placed.session.hold(written.iter().map(|(_, id)| id.clone()).collect(), !is_check).await?;
        for ((place, _), table) in written.into_iter().zip(standing) {
            if let Some(table) = &table {
                let passed = self.pass_guards(viewer, &table.id.name, &table.definition.guards);
                passed.map_err(|error| graph.nodes[place].blame(error))?;
            }
            placed.places[place] = Place::TargetTable(table);
        }
        for (place, node) in graph.nodes.iter().enumerate() {
            self.place_source(viewer, &home, (place, node), is_check, &mut placed)
                .await
                .map_err(|error| node.blame(error))?;
        }
        Ok(placed)
    }

    fn place_target(&self, viewer: &Viewer, home: &SqlConnection, sink: &Sink, placed: &mut Placed) -> Result<Dataset> {
        let connection = self.loadable(viewer, sink.connection.unwrap_or(&home.name))?;
        let id = in_full(&connection, sink.table)?;
        let target = Dataset { kind: connection.kind.clone(), ..id.dataset() };
        if connection.kind == EMBEDDED {
            self.may_fill(viewer, &id)?;
        } else if !id.name.segments()[2].starts_with(MANAGED_PREFIX) || !connection.has_catalog(&id.name.segments()[0])
        {
            return Err(Error::Invalid(format!(
                "on PostgreSQL a flow loads only tables named {MANAGED_PREFIX}…, in its database"
            )));
        } else if placed.postgres.get_or_insert(connection).name != id.connection {
            return Err(Error::Invalid("a flow loads one PostgreSQL connection, so that it can commit once".into()));
        }
        if placed.targets.iter().any(|(_, other)| *other == target) {
            return Err(Error::Invalid(format!("another node loads {} too", id.name)));
        }
        Ok(target)
    }

    async fn place_source(
        &self,
        viewer: &Viewer,
        home: &SqlConnection,
        (place, node): (usize, &Node),
        is_check: bool,
        placed: &mut Placed,
    ) -> Result<()> {
        match &node.step {
            Step::Source { table: Some(table), connection, .. } => {
                let connection = self.catalog.sql_connection(viewer, connection.as_ref().unwrap_or(&home.name))?;
                if connection.kind != EMBEDDED {
                    return Err(Error::Invalid(format!(
                        "a source's table is an embedded one, and {:?} is {}",
                        connection.name, connection.kind
                    )));
                }
                let id = in_full(&connection, table)?;
                let table = placed
                    .session
                    .lend(id.clone())
                    .await?
                    .ok_or_else(|| Error::NotFound(format!("table {}", id.name)))?;
                placed.sources.push((place, id.dataset().node()));
                placed.places[place] = Place::SourceTable(table);
            }
            Step::Source { file: Some(file), options, .. } => {
                let (titled, local, guards) =
                    self.open_file(viewer, &VersionQuery { reference: file.clone(), version: None }).await?;
                let (pending, folder) = Pending::new(self, FOLDER);
                let target = (!is_check).then_some(Target { folder, before: None, columns: Vec::new() });
                placed.places[place] = Place::SourceFile(files::Job::new(&local, options.clone(), target));
                placed.file_needs.extend(guards.into_iter().chain([file.clone()]));
                placed.sources.push((place, Name::Titled(titled)));
                placed.held.push((local, pending));
            }
            _ => {}
        }
        Ok(())
    }

    /// Gives the tables that it loads.
    pub(crate) async fn check_flow(&self, viewer: &Viewer, flow: &Titled, source: &str) -> Result<Vec<Dataset>> {
        let mut placed = self.place(viewer, flow, source, true).await?;
        let job = placed.job("", source, "", Timestamp::now(), true);
        self.in_time(placed.session.work(job)).await?;
        Ok(placed.targets.into_iter().map(|(_, target)| target).collect())
    }
}

impl Placed {
    pub fn job(&mut self, flow: &str, source: &str, run: &str, started_at: Timestamp, is_check: bool) -> Work {
        let (flow, source, run, places) =
            (flow.to_owned(), source.to_owned(), run.to_owned(), std::mem::take(&mut self.places));
        Work::Flow(FlowJob { flow, source, places, run, started_at, is_check })
    }
}
