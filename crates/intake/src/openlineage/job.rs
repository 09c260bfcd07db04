//! Run events and job events.

use std::collections::BTreeMap;

use catchment_model::{
    Error, Result,
    facts::{Authority, Fact},
    limits,
    observation::{Flow, Lineage, Nodes, RunReport, Slot},
    run::RunState,
};
use serde::Deserialize;

use super::{
    dataset,
    event::{Event, EventType, Identifier, Job, Mention, Run, job_slot},
    explicit::JobLineage,
    facets::{Facets, non_empty},
    shared_facets,
};
use crate::sql_inference::{self, KnownColumns};

pub fn observe(nodes: &mut Nodes, job: Job, event: Event) -> Result<(Slot, Lineage)> {
    let slot = job_slot(nodes, job.namespace, job.name);
    let mut facets = Facets::new(job.facets, || "job.facets".to_owned());
    let mut facts = shared_facets::take(&mut facets)?;
    let job_type = facets.take::<JobType>("jobType")?;
    facts.extend(job_type.as_ref().map(JobType::fact));
    let sql = facets.take::<Sql>("sql")?;
    let explicit = facets.take::<JobLineage>("lineage")?;
    facets.take::<Parent>("parent")?.unwrap_or_default().adopt(nodes, slot);
    facts.extend(facets.into_facts()?);
    nodes[slot].facts.extend(facts.into_iter().map(|fact| (Authority::Event, fact)));

    let says_nothing = event.inputs.is_none() && event.outputs.is_none() && explicit.is_none();
    let mut flow = Flow::default();
    if let Some(explicit) = explicit {
        flow.explicit = explicit.into_sources(nodes, slot)?;
    }
    let state = state(event.event_type);
    // A run's schema gains its full authority when the run succeeds, which the catalog sees to.
    let output_authority = match (&event.run, state) {
        (None, _) => Some(Authority::Event),
        (Some(_), RunState::Succeeded) => None,
        (Some(_), _) => Some(Authority::Glimpse),
    };
    let mut run_facets = BTreeMap::new();
    for (place, input) in event.inputs.into_iter().flatten().enumerate() {
        let input = dataset::describe(nodes, input, &|| format!("inputs[{place}]"))?;
        let columns = input.output.columns.map(Fact::Columns);
        nodes[input.slot].facts.extend(columns.map(|columns| (Authority::Glimpse, columns)));
        flow.inputs.insert(input.slot);
        run_facets.extend(input.run_facets);
    }
    for (place, output) in event.outputs.into_iter().flatten().enumerate() {
        let output = dataset::describe(nodes, output, &|| format!("outputs[{place}]"))?;
        let columns = output_authority.and_then(|authority| Some((authority, output.output.columns.clone()?)));
        nodes[output.slot].facts.extend(columns.map(|(authority, columns)| (authority, Fact::Columns(columns))));
        flow.outputs.entry(output.slot).or_default().absorb(output.output);
        run_facets.extend(output.run_facets);
    }

    if let Some(Sql { query, dialect }) = sql {
        let sql =
            sql_inference::infer(query.unwrap_or_default(), dialect.as_deref(), nodes, &mut flow, &KnownColumns::new());
        nodes[slot].facts.push((Authority::Event, Fact::Sql(sql)));
    }

    let lineage = match event.run {
        Some(run) => {
            let mut report = report(nodes, slot, run, state, &job_type.unwrap_or_default(), flow)?;
            report.facets.append(&mut run_facets);
            Lineage::Run(report)
        }
        None if says_nothing => Lineage::Silent,
        None => Lineage::Declared(flow),
    };
    Ok((slot, lineage))
}

fn report(
    nodes: &mut Nodes,
    job: Slot,
    run: Run,
    state: RunState,
    job_type: &JobType,
    flow: Flow,
) -> Result<RunReport> {
    if run.run_id.0.len() > limits::RUN_ID_BYTES {
        return Err(Error::Invalid(format!("run.runId: is longer than the limit of {} bytes", limits::RUN_ID_BYTES)));
    }
    let mut facets = Facets::new(run.facets, || "run.facets".to_owned());
    let parent_run = facets.take::<Parent>("parent")?.unwrap_or_default().adopt(nodes, job);
    let error = facets.take::<ErrorMessage>("errorMessage")?.unwrap_or_default();
    let error: Vec<String> = [error.message, error.stack_trace].into_iter().filter_map(non_empty).collect();
    let content_mode = job_type.emission_pattern.as_ref().and_then(|pattern| pattern.event_content_mode.as_deref());
    Ok(RunReport {
        id: run.run_id.0,
        state,
        continuous: matches!(job_type.processing_type.as_deref(), Some("STREAMING" | "SERVICE")),
        snapshot: content_mode == Some("COMPLETE_SNAPSHOT"),
        parent_run,
        error: non_empty(Some(error.join("\n\n"))),
        facets: facets.rest().collect(),
        flow,
    })
}

fn state(event_type: Option<EventType>) -> RunState {
    match event_type {
        Some(EventType::Start) => RunState::Started,
        Some(EventType::Running) => RunState::Running,
        Some(EventType::Complete) => RunState::Succeeded,
        Some(EventType::Abort) => RunState::Aborted,
        Some(EventType::Fail) => RunState::Failed,
        Some(EventType::Other) | None => RunState::Unknown,
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct JobType {
    processing_type: Option<String>,
    integration: Option<String>,
    job_type: Option<String>,
    emission_pattern: Option<EmissionPattern>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EmissionPattern {
    event_content_mode: Option<String>,
}

impl JobType {
    fn fact(&self) -> Fact {
        let named =
            [("integration", &self.integration), ("type", &self.job_type), ("processing", &self.processing_type)];
        let known =
            named.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value.as_ref()?.to_lowercase())));
        Fact::Properties(known.collect())
    }
}

#[derive(Default, Deserialize)]
struct Sql {
    query: Option<String>,
    dialect: Option<String>,
}

#[derive(Default, Deserialize)]
struct Parent {
    run: Option<ParentRun>,
    job: Option<Mention>,
    root: Option<Box<Parent>>,
}

impl Parent {
    /// Puts `job` under its parent, and that under the root. Gives the parent's run.
    fn adopt(self, nodes: &mut Nodes, job: Slot) -> Option<String> {
        let mut child = job;
        for Mention { namespace, name } in [self.job, self.root.and_then(|root| root.job)].into_iter().flatten() {
            let ancestor = job_slot(nodes, namespace, name);
            if ancestor != child && ancestor != job {
                nodes[child].parent = Some(ancestor);
                child = ancestor;
            }
        }
        self.run.map(|run| run.run_id.0)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ParentRun {
    run_id: Identifier,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ErrorMessage {
    message: Option<String>,
    stack_trace: Option<String>,
}
