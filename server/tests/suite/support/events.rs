//! OpenLineage events, briefly. A table `t` is `dw.public.t` on `postgres://db:5432`, and `host/t` is on that host.

use catchment_model::{Timestamp, naming::Reference};
use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Event(pub Value);

fn host_and_name(table: &str) -> (&str, &str) {
    table.split_once('/').unwrap_or(("db", table))
}

pub fn dataset(table: &str) -> Value {
    let (host, name) = host_and_name(table);
    json!({ "namespace": format!("postgres://{host}:5432"), "name": format!("dw.public.{name}") })
}

pub fn table(table: &str) -> String {
    let (host, name) = host_and_name(table);
    format!("mcp:dataset:(postgres,{host}:5432,dw.public.{name})")
}

pub fn column(of: &str, column: &str) -> String {
    Reference::column_of(&table(of), column).unwrap()
}

pub fn job(name: &str) -> String {
    format!("mcp:job:(etl,{name})")
}

/// A reference as `t`, `t.column` or the job's name.
pub fn short(reference: &Value) -> String {
    match reference.as_str().unwrap().parse().unwrap() {
        Reference::Dataset { path, column: Some(column), .. } => format!("{}.{column}", path.last()),
        other => other.name_and_place().0.to_owned(),
    }
}

/// So many minutes into 2026.
pub fn minute(minute: u32) -> String {
    Timestamp(1_767_225_600_000_000 + i64::from(minute) * 60_000_000).to_string()
}

pub fn now() -> String {
    Timestamp::now().to_string()
}

pub fn run(job: &str, id: &str, kind: &str, at: u32) -> Event {
    Event(
        json!({ "eventType": kind, "eventTime": minute(at), "run": { "runId": id }, "job": { "namespace": "etl", "name": job } }),
    )
}

/// A successful run of a job named after its output.
pub fn made(output: &str, inputs: &[&str], at: u32) -> Event {
    run(&format!("make_{}", host_and_name(output).1), &format!("run-{at}"), "COMPLETE", at)
        .reads(inputs)
        .writes(&[output])
}

pub fn declared(job: &str, at: u32) -> Event {
    Event(json!({ "eventTime": minute(at), "job": { "namespace": "etl", "name": job } }))
}

pub fn described(table: &str, at: u32, facets: Value) -> Event {
    let mut dataset = dataset(table);
    dataset["facets"] = facets;
    Event(json!({ "eventTime": minute(at), "dataset": dataset }))
}

/// Each column is `name` or `name type`.
pub fn schema(columns: &[&str]) -> Value {
    let field = |column: &&str| json!({ "name": column.split(' ').next(), "type": column.split(' ').nth(1) });
    json!({ "fields": Vec::from_iter(columns.iter().map(field)) })
}

/// A mention of `table.column` in column lineage.
pub fn field(source: &str, kind: &str, subtype: &str, description: &str) -> Value {
    let (table, column) = source.split_once('.').unwrap();
    let mut field = dataset(table);
    field["field"] = column.into();
    field["transformations"] = json!([{ "type": kind, "subtype": subtype, "description": description }]);
    field
}

/// Column lineage in which each output column is a copy of a `table.column`.
pub fn copies(columns: &[(&str, &str)]) -> Value {
    let copy = |(to, from): &(&str, &str)| {
        ((*to).to_owned(), json!({ "inputFields": [field(from, "DIRECT", "IDENTITY", "")] }))
    };
    json!({ "fields": Value::Object(columns.iter().map(copy).collect()) })
}

impl Event {
    pub fn reads(self, tables: &[&str]) -> Self {
        self.with("/inputs", tables.iter().map(|table| dataset(table)).collect())
    }

    pub fn writes(self, tables: &[&str]) -> Self {
        self.with("/outputs", tables.iter().map(|table| dataset(table)).collect())
    }

    /// Sets a facet of the first output.
    pub fn output(self, facet: &str, value: Value) -> Self {
        self.with(&format!("/outputs/0/facets/{facet}"), value)
    }

    pub fn dropping(self) -> Self {
        self.output("lifecycleStateChange", json!({ "lifecycleStateChange": "DROP" }))
    }

    pub fn renaming(self, old: &str) -> Self {
        self.output(
            "lifecycleStateChange",
            json!({ "lifecycleStateChange": "RENAME", "previousIdentifier": dataset(old) }),
        )
    }

    /// Sets what is at a JSON pointer, creating objects on the way.
    pub fn with(mut self, pointer: &str, value: Value) -> Self {
        let step = |at, key: &str| match key.parse::<usize>() {
            Ok(place) => std::ops::IndexMut::index_mut(at, place),
            Err(_) => std::ops::IndexMut::index_mut(at, key.to_owned()),
        };
        *pointer.split('/').skip(1).fold(&mut self.0, step) = value;
        self
    }
}

impl From<Event> for Value {
    fn from(event: Event) -> Self {
        event.0
    }
}
