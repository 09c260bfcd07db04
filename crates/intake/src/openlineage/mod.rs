//! Reads OpenLineage run, job and dataset events.

mod column_lineage;
mod dataset;
mod event;
mod explicit;
mod facets;
mod job;
mod shared_facets;

use catchment_model::{
    Error, Result,
    lineage::WriterKind,
    observation::{Nodes, Observation, Writer, WriterIdentity},
};
use serde_json::value::RawValue;

use self::event::Event;

/// Reads one event, or says which field is wrong.
pub fn observe(json: &[u8]) -> Result<Observation> {
    let json: &RawValue =
        serde_json::from_slice(json).map_err(|error| Error::Invalid(format!("not valid JSON: {error}")))?;
    if json.get().starts_with('[') {
        return Err(Error::Invalid("expected one event, not a list; lists go to /api/v1/lineage/batch".into()));
    }
    let mut event: Event = crate::json::read("", json)?;
    let at = event.event_time;
    let mut nodes = Nodes::default();
    // Events carry no mark of their kind, so their shape decides.
    let (writer, lineage) = match (event.job.take(), event.dataset.take()) {
        (Some(job), _) => job::observe(&mut nodes, job, event)?,
        (None, Some(dataset)) if event.run.is_none() => dataset::observe_alone(&mut nodes, dataset)?,
        (None, _) => return Err(Error::Invalid("missing field `job`; only a dataset event goes without".into())),
    };
    let writer = Writer { kind: WriterKind::OpenLineage, identity: WriterIdentity::Node(writer) };
    Ok(Observation { writer, at, nodes, lineage })
}
