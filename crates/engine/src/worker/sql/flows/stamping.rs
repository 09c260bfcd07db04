//! The stamp on each loaded row.

use std::{collections::HashMap, fmt::Write};

use catchment_catalog::fault;
use datafusion::arrow::array::{Array, ArrayRef, StringArray, StringBuilder};

use super::{FlowJob, compiling::Stage};
use crate::flows::Graph;

pub struct Stamper {
    /// What all the run's stamps begin with.
    opening: String,
    sources: Vec<String>,
    is_joined: bool,
    /// A stamp up to its `writeOrder`, by which of the sources have contributed.
    beginnings: HashMap<u128, String>,
    pub rows: u64,
}

impl Stamper {
    pub fn new(job: &FlowJob, graph: &Graph, stage: &Stage) -> Self {
        // Of one width, so that it sorts as text.
        let loaded_at = job.started_at.utc().to_rfc3339_opts(chrono::SecondsFormat::Micros, true);
        let [run, flow] = [&job.run, &job.flow].map(fault::to_json);
        Self {
            opening: format!(r#"{{"runId":{run},"pipelineId":{flow},"loadedAt":"{loaded_at}""#),
            sources: stage.sources.iter().map(|&source| graph.nodes[source].id.clone()).collect(),
            is_joined: stage.is_joined,
            beginnings: HashMap::new(),
            rows: 0,
        }
    }

    /// `flags` has a column for each source.
    pub fn stamp(&mut self, flags: &[ArrayRef]) -> StringArray {
        let (mut stamps, Self { opening, sources, is_joined, beginnings, rows }) = (StringBuilder::new(), self);
        for row in 0..flags[0].len() {
            let present = flags.iter().zip(0..).map(|(flag, place)| u128::from(flag.is_valid(row)) << place).sum();
            let beginning = beginnings.entry(present).or_insert_with(|| {
                let own: Vec<&String> =
                    sources.iter().zip(0..).filter(|(_, place)| present >> place & 1 == 1).map(|(id, _)| id).collect();
                let all =
                    if *is_joined { format!(r#","sourceNodeIds":{}"#, fault::to_json(&own)) } else { String::new() };
                format!(
                    r#"{opening},"sourceNodeId":{}{all},"writeOrder":"#,
                    fault::to_json(own.first().unwrap_or(&&sources[0]))
                )
            });
            *rows += 1;
            let _ = write!(stamps, "{beginning}{rows}");
            stamps.append_value("}");
        }
        stamps.finish()
    }
}
