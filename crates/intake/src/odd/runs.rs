//! The runs of transformers and quality tests.

use std::collections::BTreeMap;

use catchment_model::{
    NodeKind,
    limits::RUN_ID_BYTES,
    observation::{Flow, Lineage, Nodes, Observation, RunReport, WriterIdentity},
    run::RunState,
};

use super::{
    describing::mention,
    entity::{Entity, Status},
    observation,
};

/// Its start, and what has come of it.
pub fn observe(entity: Entity) -> Vec<Observation> {
    let kind = entity.data_quality_test_run.is_some().then_some(NodeKind::QualityTest);
    let Some(run) = entity.data_quality_test_run.or(entity.data_transformer_run) else { return Vec::new() };
    let oddrn = entity.oddrn.oddrn;
    let id = &oddrn[oddrn.ceil_char_boundary(oddrn.len().saturating_sub(RUN_ID_BYTES))..];
    let state = match run.status {
        Status::Success => RunState::Succeeded,
        Status::Failed | Status::Broken => RunState::Failed,
        Status::Skipped | Status::Aborted => RunState::Aborted,
        Status::Running => RunState::Running,
        Status::Unknown => RunState::Unknown,
    };
    let event = |(at, state)| {
        let mut nodes = Nodes::default();
        let slot = mention(&mut nodes, &run.of);
        nodes[slot].kind = kind;
        let report = RunReport {
            id: id.to_owned(),
            state,
            continuous: false,
            snapshot: false,
            parent_run: None,
            error: run.status_reason.clone().filter(|_| matches!(state, RunState::Failed | RunState::Aborted)),
            facets: BTreeMap::new(),
            flow: Flow::default(),
        };
        Observation { at, ..observation(WriterIdentity::Node(slot), nodes, Lineage::Run(report)) }
    };
    [(run.start_time, RunState::Started), (run.end_time.unwrap_or(run.start_time), state)].map(event).into()
}
