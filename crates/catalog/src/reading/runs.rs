//! A job's runs.

use catchment_graph::NodeId;
use catchment_model::{
    Result,
    access::Action,
    limits::page_size,
    run::{Run, Runs, RunsQuery},
};
use sea_orm::{ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect};

use super::Sight;
use crate::{
    Catalog, Viewer, fault,
    recording::runs::{DECLARATION, RunRecord},
    store::tables::run,
};

impl Catalog {
    pub async fn runs(&self, viewer: &Viewer, query: &RunsQuery) -> Result<Runs> {
        let size = page_size(query.limit)?;
        let (job, _) = self.locate(viewer, None, &query.reference)?;
        let all =
            run::Entity::find().filter(run::Column::Job.eq(i32::from(job))).filter(run::Column::Id.ne(DECLARATION));
        let total = all.clone().count(&self.store.reader).await.map_err(fault::store)?;
        let page = all.order_by_desc(run::Column::At).order_by_desc(run::Column::Id);
        let page = page.offset(u64::from(query.offset.unwrap_or(0))).limit(size as u64);
        let rows = page.all(&self.store.reader).await.map_err(fault::store)?;
        let may_read_logs = viewer.may(Action::Query);
        self.see(viewer, None, |sight| {
            let run = |row: run::Model| Ok(sight.run(job, row.id, fault::from_json(&row.record)?, may_read_logs));
            Ok(Runs { runs: rows.into_iter().map(run).collect::<Result<_>>()?, total })
        })
    }
}

impl Sight<'_> {
    fn run(&self, job: NodeId, id: String, record: RunRecord, may_read_logs: bool) -> Run {
        let (state, flow) = (record.state(), record.flow());
        let explicit_sources = flow.explicit.values().flat_map(|sources| &sources.nodes);
        let inputs: Vec<NodeId> =
            flow.inputs.iter().chain(explicit_sources).copied().filter(|&node| node != job).collect();
        let outputs: Vec<NodeId> =
            flow.outputs.keys().chain(flow.explicit.keys()).copied().filter(|&node| node != job).collect();
        // A failed run often names no datasets, while its error names those that the job always uses.
        let usual = self.memory.graph.authored_by(job).flat_map(|(source, target, _)| [source, target]);
        let concerned = inputs.iter().chain(&outputs).copied().chain(usual).chain([job]);
        let error = record.error.map(|error| error.value);
        let error_withheld = error.as_ref().is_some_and(|text| !(may_read_logs && self.may_read_text(text, concerned)));
        let facets = record.facets.into_iter().filter(|_| may_read_logs && self.reach.is_everything());
        Run {
            id,
            state,
            started_at: record.started_at,
            ended_at: record.ending.map(|(at, _)| at),
            last_event_at: record.last_event_at,
            parent_run: record
                .parent_run
                .filter(|_| self.memory.links.parents(job).iter().all(|&parent| self.reaches(parent))),
            inputs: self.links(inputs),
            outputs: self.links(outputs),
            error: error.filter(|_| !error_withheld),
            error_withheld,
            facets: facets.map(|(name, facet)| (name, facet.value)).collect(),
        }
    }
}
