//! Checks a flow against its tables, or runs it.

mod compiling;
mod copying;
mod loading;
mod stamping;

use std::{collections::HashMap, path::PathBuf};

use catchment_model::{
    NodeKind, Result, Timestamp,
    sql::{ColumnEdge, Output},
};
use serde::{Deserialize, Serialize};

pub use self::compiling::source_name;
use self::{compiling::Compiler, loading::Load, stamping::Stamper};
use super::{Attempt, Outcome, Run, Runner, creating::require_plain};
use crate::{
    flows::Graph,
    tables::{Definition, StoredTable},
    worker::files,
};

#[derive(Serialize, Deserialize)]
pub struct FlowJob {
    pub flow: String,
    pub source: String,
    /// One for each node.
    pub places: Vec<Place>,
    pub run: String,
    pub started_at: Timestamp,
    pub is_check: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Place {
    Nowhere,
    SourceTable(StoredTable),
    SourceFile(files::Job),
    /// As it stands.
    TargetTable(Option<StoredTable>),
    TargetPostgres,
}

/// On the way to PostgreSQL.
#[derive(Serialize, Deserialize)]
pub enum Delivery {
    /// The rows that follow are this node's, and have columns of these names and types.
    Table { node: usize, columns: Vec<(String, String)> },
    /// A file, which the server is to delete.
    Rows(PathBuf),
}

#[derive(Serialize, Deserialize)]
pub struct Loaded {
    pub rows: u64,
    pub lineage: Output,
    /// What an embedded table is to become.
    pub table: Option<Definition>,
}

/// The table that each source file was read into, and the heading of each of its columns.
pub type Files = HashMap<usize, (Definition, HashMap<String, String>)>;

impl Runner {
    /// Reading blocks, so it comes before anything runs.
    pub fn read_sources(&self, job: &FlowJob) -> Result<Files> {
        let (graph, mut files) = (Graph::parse(&job.source)?, Files::new());
        for (place, node) in graph.nodes.iter().enumerate() {
            if let Place::SourceFile(file) = &job.places[place] {
                let (outline, table) = file.table(&self.runtime, &self.store).map_err(|error| node.blame(error))?;
                files.insert(
                    place,
                    (table, outline.columns.into_iter().map(|column| (column.name, column.heading)).collect()),
                );
            }
        }
        Ok(files)
    }
}

impl Run<'_> {
    pub async fn flow(&self, job: &FlowJob, files: &Files) -> Attempt<Outcome> {
        let (graph, mut compiler, mut loads) =
            (Graph::parse(&job.source)?, Compiler::new(self, job.is_check), Vec::new());
        let blame = |place: usize| {
            let node = &graph.nodes[place];
            move |failure: super::Failure| node.blame(failure.explained(self.runner.mebibytes))
        };
        for (place, node) in graph.nodes.iter().enumerate() {
            let compile = async {
                let rows = match &job.places[place] {
                    Place::SourceTable(table) => Some(self.provider(table, 0).await?),
                    _ => files.get(&place).map(|(table, _)| self.files(table)).transpose()?,
                };
                let Some((stage, sink)) = compiler.add(&graph, rows).await?.zip(node.sink()) else { return Ok(None) };
                let load = Load { run: self, node: place, sink, stamper: Stamper::new(job, &graph, &stage), stage };
                let table = match &job.places[place] {
                    Place::TargetTable(before) => {
                        before.iter().try_for_each(|table| require_plain(table, NodeKind::Table))?;
                        Some(load.definition(before.as_ref().map(|table| &table.definition))?)
                    }
                    _ => load.schema().map(|_| None)?,
                };
                Ok(Some((load, table)))
            };
            loads.extend(compile.await.map_err(blame(place))?);
        }
        let mut outcome = Outcome::default();
        for (mut load, table) in loads.into_iter().filter(|_| !job.is_check) {
            let table = match table {
                Some(table) => load.fill_table(&compiler.scope, table).await.map(Some),
                None => load.fill_postgres(&compiler.scope).await.map(|()| None),
            };
            let (table, mut lineage) = (table.map_err(blame(load.node))?, compiler.lineage(&load.stage));
            lineage.sources = load.stage.sources.iter().map(|&source| source_name(source)).collect();
            lineage.edges.iter_mut().for_each(|edge| name_by_heading(edge, files));
            outcome.loads.push(Loaded { rows: load.stamper.rows, lineage, table });
        }
        Ok(outcome)
    }
}

/// The catalog knows a file's columns by their headings.
fn name_by_heading(edge: &mut ColumnEdge, files: &Files) {
    let file = files.iter().find(|(place, _)| source_name(**place) == edge.source);
    if let Some(heading) = file.and_then(|(_, (_, headings))| headings.get(&*edge.source_column)) {
        edge.source_column = heading.as_str().into();
    }
}
