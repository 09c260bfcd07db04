//! Scripts: what a run publishes, who may see it, and when it runs.

mod exports;
mod language;
mod rights;
mod runs;

use serde_json::{Value, json};

use crate::support::*;

const COPY: &str = r#"export("out", query("wh", "SELECT * FROM t"), "csv");"#;

/// With a table `t` of one row.
fn warehouse() -> Warehouse {
    let warehouse = Warehouse::embedded();
    warehouse.run("CREATE TABLE t AS SELECT 1 AS n");
    warehouse
}

/// Gives its reference.
#[track_caller]
fn save(client: &Client, source: &str) -> String {
    let saved = client.put("/api/v1/scripts", json!({ "connection": "wh", "name": "job", "source": source })).ok();
    saved["reference"].as_str().unwrap().to_owned()
}

#[track_caller]
fn start(client: &Client, script: &str) -> Value {
    client.post("/api/v1/script/runs", json!({ "reference": script })).ok()
}

#[track_caller]
fn ran(client: &Client, source: &str) -> Value {
    start(client, &save(client, source))
}

#[track_caller]
fn failure(client: &Client, source: &str) -> String {
    let run = ran(client, source);
    assert_eq!(run["state"], "failed", "{run}");
    run["report"]["error"].as_str().unwrap().to_owned()
}

fn runs(client: &Client, script: &str) -> Value {
    client.get("/api/v1/script/runs", &[("reference", script)]).ok()["runs"].clone()
}

#[track_caller]
fn export(run: &Value, place: usize) -> &str {
    run["report"]["exports"][place]["reference"].as_str().unwrap_or_else(|| panic!("{run}"))
}

fn content(client: &Client, file: &str) -> Reply {
    client.get("/api/v1/files/content", &[("reference", file)])
}

#[track_caller]
fn register(client: &Client, file: &str, table: &str) {
    client.post("/api/v1/registrations", json!({ "reference": file, "table": table })).ok();
}
