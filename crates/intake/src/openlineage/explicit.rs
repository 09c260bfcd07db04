//! The `lineage` facet, which spells out each target's sources.

use std::collections::BTreeMap;

use catchment_model::{
    Error, Result,
    observation::{Nodes, Slot, Sources},
};
use serde::Deserialize;

use super::{
    column_lineage::{Transformation, column_sources},
    event::{Identifier, dataset_slot, job_slot},
};
use crate::json::or_empty;

/// The facet as a job carries it.
#[derive(Default, Deserialize)]
pub struct JobLineage {
    #[serde(default, deserialize_with = "or_empty")]
    entries: Vec<Entry>,
}

/// One target and its sources. The facet on a dataset has the same shape, without the target's name.
#[derive(Default, Deserialize)]
pub struct Entry {
    #[serde(rename = "type")]
    kind: Option<EntityKind>,
    namespace: Option<Identifier>,
    name: Option<Identifier>,
    #[serde(default, deserialize_with = "or_empty")]
    inputs: Vec<Input>,
    #[serde(default, deserialize_with = "or_empty")]
    fields: BTreeMap<Identifier, FieldEntry>,
}

#[derive(Deserialize)]
struct FieldEntry {
    #[serde(default, deserialize_with = "or_empty")]
    inputs: Vec<Input>,
}

#[derive(Deserialize)]
struct Input {
    #[serde(rename = "type")]
    kind: Option<EntityKind>,
    namespace: Option<Identifier>,
    name: Option<Identifier>,
    field: Option<Identifier>,
    #[serde(default, deserialize_with = "or_empty")]
    transformations: Vec<Transformation>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum EntityKind {
    Dataset,
    Job,
}

impl JobLineage {
    pub fn into_sources(self, nodes: &mut Nodes, job: Slot) -> Result<BTreeMap<Slot, Sources<Slot>>> {
        let mut by_target: BTreeMap<Slot, Sources<Slot>> = BTreeMap::new();
        for (place, mut entry) in self.entries.into_iter().enumerate() {
            let path = format!("job.facets.lineage.entries[{place}]");
            let target = entity(nodes, entry.kind, entry.namespace.take(), entry.name.take(), Some(job), &path)?;
            by_target.entry(target).or_default().absorb(entry.into_sources(nodes, Some(job), &path)?);
        }
        Ok(by_target)
    }
}

impl Entry {
    pub fn into_sources(self, nodes: &mut Nodes, own_job: Option<Slot>, path: &str) -> Result<Sources<Slot>> {
        let mut sources = Sources::default();
        let whole = [(None, self.inputs)];
        let by_column = self.fields.into_iter().map(|(column, field)| (Some(column.0), field.inputs));
        for (column, inputs) in whole.into_iter().chain(by_column) {
            for input in inputs {
                let path = format!("{path}, an input");
                let source = entity(nodes, input.kind, input.namespace, input.name, own_job, &path)?;
                sources.nodes.insert(source);
                if let Some(field) = input.field {
                    sources.columns.extend(column_sources(source, &field.0, column.as_deref(), input.transformations));
                }
            }
        }
        Ok(sources)
    }
}

fn entity(
    nodes: &mut Nodes,
    kind: Option<EntityKind>,
    namespace: Option<Identifier>,
    name: Option<Identifier>,
    own_job: Option<Slot>,
    path: &str,
) -> Result<Slot> {
    match (kind, namespace, name, own_job) {
        (Some(EntityKind::Job), None, None, Some(job)) => Ok(job),
        (Some(EntityKind::Job), Some(namespace), Some(name), _) => Ok(job_slot(nodes, namespace, name)),
        (_, Some(namespace), Some(name), _) => Ok(dataset_slot(nodes, &namespace, &name)),
        _ => Err(Error::Invalid(format!("{path}: needs both `namespace` and `name`"))),
    }
}
