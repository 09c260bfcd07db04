//! Plays out the company described in acme.json as the events that its pipelines would send.

use std::{collections::BTreeMap, time::Duration};

use catchment_model::Timestamp;
use serde::Deserialize;
use serde_json::{Map, Value, json};

const NIGHTS: u64 = 7;
const MINUTE: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
pub struct Company {
    pub systems: BTreeMap<String, System>,
    /// In the order in which they are made.
    datasets: Vec<Dataset>,
}

#[derive(Deserialize)]
pub struct System {
    pub kind: String,
    pub namespace: String,
}

#[derive(Deserialize)]
struct Dataset {
    id: String,
    system: String,
    name: String,
    about: String,
    owner: String,
    #[serde(default)]
    tags: Vec<String>,
    columns: Vec<Column>,
    job: Option<Job>,
    /// Each is an assertion, its column, and whether it holds.
    #[serde(default)]
    checks: Vec<(String, String, bool)>,
}

#[derive(Deserialize)]
struct Column {
    name: String,
    #[serde(rename = "type")]
    data_type: String,
    about: Option<String>,
    tag: Option<String>,
    /// Each is `dataset.column`.
    #[serde(default)]
    from: Vec<String>,
    /// How it is computed, unless it is copied.
    formula: Option<String>,
    /// The first night on which it exists.
    #[serde(default)]
    since: u64,
}

#[derive(Deserialize)]
struct Job {
    namespace: String,
    name: String,
    parent: Option<String>,
    sql: Option<String>,
    #[serde(default)]
    streams: bool,
    /// Each is `dataset.column`.
    #[serde(default)]
    joins: Vec<String>,
    /// The night on which it fails, and its error.
    fails: Option<(u64, String)>,
    /// It reports no column lineage.
    #[serde(default)]
    opaque: bool,
    /// Its week of runs ended this many days ago.
    #[serde(default)]
    idle_days: u32,
}

impl Company {
    pub fn acme() -> serde_json::Result<Self> {
        serde_json::from_str(include_str!("acme.json"))
    }

    /// The events of each night, oldest first, ending shortly before `now`.
    pub fn nights(&self, now: Timestamp) -> impl Iterator<Item = Vec<Value>> {
        (0..NIGHTS).map(move |night| {
            let dusk = now.minus(MINUTE * (24 * 60 * (NIGHTS - 1 - night) + 4 * 60) as u32);
            let starts = (0..).map(|place| dusk.plus(MINUTE * 7 * place));
            self.datasets.iter().zip(starts).flat_map(|(dataset, start)| self.events(dataset, night, start)).collect()
        })
    }

    fn events(&self, dataset: &Dataset, night: u64, start: Timestamp) -> Vec<Value> {
        let Some(job) = &dataset.job else {
            return vec![json!({ "eventTime": start, "dataset": self.described(dataset, night) })];
        };
        let start = start.minus(MINUTE * 24 * 60 * job.idle_days);
        let columns = dataset.columns.iter().filter(|column| column.since <= night);
        let sources = columns.flat_map(|column| &column.from).chain(&job.joins);
        let inputs: Vec<Value> = sources.map(|source| self.field(source, Value::Null)).collect();
        let mut job_facets = json!({
            "jobType": { "integration": job.namespace, "processingType": if job.streams { "STREAMING" } else { "BATCH" } },
            "ownership": { "owners": [{ "name": dataset.owner }] },
        });
        job_facets["sql"] = job.sql.as_ref().map_or(Value::Null, |query| json!({ "query": query }));
        let parent = job.parent.as_ref().map(|name| json!({ "job": { "namespace": job.namespace, "name": name } }));
        // A stream is one long run.
        let run = format!("{:08x}-0000-4000-8000-000000000000", if job.streams { 0 } else { start.0 / 1_000_000 });
        let event = |kind: &str, at: Timestamp, error: Option<&String>| {
            json!({
                "eventType": kind,
                "eventTime": at,
                "run": { "runId": run, "facets": { "parent": parent, "errorMessage": error.map(|text| json!({ "message": text })) } },
                "job": { "namespace": job.namespace, "name": job.name, "facets": job_facets },
                "inputs": inputs,
                "outputs": [self.described(dataset, night)],
            })
        };
        let end = start.plus(Duration::from_secs(40 + (night * 37 + dataset.name.len() as u64 * 11) % 200));
        let last = match &job.fails {
            _ if job.streams => event("RUNNING", end, None),
            Some((fails_on, error)) if *fails_on == night => event("FAIL", end, Some(error)),
            _ => event("COMPLETE", end, None),
        };
        vec![event("START", start, None), last]
    }

    fn described(&self, dataset: &Dataset, night: u64) -> Value {
        let columns = || dataset.columns.iter().filter(|column| column.since <= night);
        let fields: Vec<Value> = columns()
            .map(|column| json!({ "name": column.name, "type": column.data_type, "description": column.about }))
            .collect();
        let column_tags =
            columns().filter_map(|column| Some(json!({ "key": column.tag.as_ref()?, "field": column.name })));
        let tags: Vec<Value> = dataset.tags.iter().map(|tag| json!({ "key": tag })).chain(column_tags).collect();
        let lineage = dataset.job.as_ref().filter(|job| !job.opaque).map(|job| {
            let fields: Map<String, Value> =
                columns().map(|column| (column.name.clone(), self.column_lineage(column))).collect();
            let joins =
                job.joins.iter().map(|source| self.field(source, json!([{ "type": "INDIRECT", "subtype": "JOIN" }])));
            json!({ "fields": fields, "dataset": Vec::from_iter(joins) })
        });
        let checks = dataset
            .checks
            .iter()
            .map(|(name, column, holds)| json!({ "assertion": name, "column": column, "success": holds }));
        json!({
            "namespace": self.systems[&dataset.system].namespace,
            "name": dataset.name,
            "facets": {
                "schema": { "fields": fields },
                "documentation": { "description": dataset.about },
                "ownership": { "owners": [{ "name": dataset.owner }] },
                "tags": { "tags": tags },
                "columnLineage": lineage,
                "dataQualityAssertions": { "assertions": Vec::from_iter(checks) },
            },
        })
    }

    fn column_lineage(&self, column: &Column) -> Value {
        let subtype = match &column.formula {
            None => "IDENTITY",
            Some(formula) if ["sum(", "count(", "min(", "avg("].iter().any(|call| formula.contains(call)) => {
                "AGGREGATION"
            }
            Some(_) => "TRANSFORMATION",
        };
        let how = json!([{ "type": "DIRECT", "subtype": subtype, "description": column.formula }]);
        json!({ "inputFields": Vec::from_iter(column.from.iter().map(|source| self.field(source, how.clone()))) })
    }

    /// A mention of `dataset.column`, which also serves as a mention of its dataset.
    fn field(&self, source: &str, transformations: Value) -> Value {
        let (id, column) = source.split_once('.').expect("acme.json names columns as dataset.column");
        let dataset =
            self.datasets.iter().find(|dataset| dataset.id == id).expect("acme.json names only its own datasets");
        let namespace = &self.systems[&dataset.system].namespace;
        json!({ "namespace": namespace, "name": dataset.name, "field": column, "transformations": transformations })
    }
}
