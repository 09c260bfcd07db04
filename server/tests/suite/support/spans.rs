//! Spans, as OTLP's JSON.

use serde_json::{Value, json};

use super::{Client, Reply, each, eventually, list};

pub const SERVER: u8 = 2;
pub const CLIENT: u8 = 3;

/// Numbers and booleans keep their type.
pub fn span(kind: u8, id: u64, parent: u64, attributes: Value) -> Value {
    let attribute = |(key, value): (&String, &Value)| {
        let member = if value.is_number() {
            "intValue"
        } else if value.is_boolean() {
            "boolValue"
        } else {
            "stringValue"
        };
        json!({ "key": key, "value": { member: value } })
    };
    let attributes = Value::from_iter(attributes.as_object().unwrap().iter().map(attribute));
    let parent = if parent == 0 { String::new() } else { format!("{parent:016x}") };
    json!({ "traceId": "ab".repeat(16), "spanId": format!("{id:016x}"), "parentSpanId": parent, "kind": kind, "attributes": attributes })
}

/// A span of the database that `table` names.
pub fn statement(sql: &str) -> Value {
    span(
        CLIENT,
        1,
        0,
        json!({ "db.system.name": "postgresql", "server.address": "db", "db.namespace": "dw", "db.query.text": sql }),
    )
}

pub fn export(service: &str, spans: impl IntoIterator<Item = Value>) -> Value {
    let resource = json!({ "attributes": [{ "key": "service.name", "value": { "stringValue": service } }] });
    json!({ "resourceSpans": [{ "resource": resource, "scopeSpans": [{ "spans": Value::from_iter(spans) }] }] })
}

impl Client {
    pub fn trace(&self, service: &str, spans: impl IntoIterator<Item = Value>) -> Reply {
        self.post("/v1/traces", export(service, spans))
    }

    /// The reference of a service, once it has been written.
    pub fn service(&self, name: &str) -> String {
        let find = || {
            let hits = self.get("/api/v1/search", &[("q", name), ("kind", "service")]).ok()["hits"].take();
            list(&hits).iter().find(|hit| hit["name"] == name).map(|hit| hit["reference"].as_str().unwrap().to_owned())
        };
        eventually(|| find().is_some());
        find().unwrap()
    }

    /// The edges around a node as `source > target × calls`, by name and sorted.
    pub fn calls(&self, reference: &str) -> Vec<String> {
        let walk = self.walk(reference, &[("depth", "9")]);
        let (references, names) = (each(&walk["nodes"], "reference"), each(&walk["nodes"], "name"));
        let name = |end: &Value| &names[references.iter().position(|reference| end == reference).unwrap()];
        let mut edges = Vec::from_iter(
            list(&walk["edges"])
                .iter()
                .map(|edge| format!("{} > {} × {}", name(&edge["source"]), name(&edge["target"]), edge["calls"])),
        );
        edges.sort();
        edges.dedup();
        edges
    }

    #[track_caller]
    pub fn await_calls(&self, service: &str, expected: &[&str]) {
        let reference = self.service(service);
        let mut tries = 0..300;
        eventually(|| self.calls(&reference) == expected || tries.next().is_none());
        assert_eq!(self.calls(&reference), expected);
    }
}
