//! The OpenLineage routes: what they take, and how they refuse.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

use crate::support::*;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn an_event_becomes_edges_that_say_what_wrote_them() {
    let server = Server::start();
    server.emit(made("c", &["a", "b"], 5));
    assert_eq!(server.edges(&table("c"), &[]), ["a>c", "b>c"]);
    let edge = json!({
        "source": table("a"), "target": table("c"), "depth": 1, "direction": "downstream",
        "writer_kind": "openlineage", "writer_ref": job("make_c"), "written_by": "admin", "written_at": minute(5),
    });
    assert_eq!(server.fetch(&table("a"))["downstream"], json!([edge]));
    assert_eq!(server.fetch(&table("c"))["last_written"]["at"], minute(5));
}

#[test]
fn a_bad_event_is_refused_with_its_field() {
    let server = Server::start();
    let good = || made("b", &["a"], 1);
    for (event, expected) in [
        (good().with("/eventTime", json!("yesterday")).0, "eventTime: \"yesterday\" is not a time"),
        (good().with("/eventType", json!("DONE")).0, "eventType: unknown variant `DONE`"),
        (good().with("/run", json!({})).0, "run: missing field `runId`"),
        (good().with("/job/name", json!("")).0, "job.name: must not be empty"),
        (good().with("/inputs/0/name", json!(7)).0, "inputs[0].name: invalid type"),
        (good().with("/inputs/0/name", json!("a\0b")).0, "inputs[0].name: must not hold a NUL"),
        (good().with("/inputs/0/name", json!("x".repeat(3000))).0, "inputs[0].name: is longer than the limit of 2048"),
        (
            good().output("schema", json!({ "fields": [{}] })).0,
            "outputs[0].facets.schema.fields[0]: missing field `name`",
        ),
        (json!({ "eventTime": minute(1), "run": { "runId": "1" } }), "missing field `job`"),
        (json!({ "job": { "namespace": "n", "name": "j" } }), "missing field `eventTime`"),
        (json!([good().0]), "lists go to /api/v1/lineage/batch"),
    ] {
        let detail = server.post("/api/v1/lineage", event).problem(400);
        assert!(detail.contains(expected), "{detail}");
    }
    assert!(server.send("POST", "/api/v1/lineage", &[], b"{\"a\":").problem(400).contains("not valid JSON"));
    let deep = good()
        .output("deep", json!("here"))
        .0
        .to_string()
        .replace("\"here\"", &["[", "]"].map(|bracket| bracket.repeat(50_000)).concat());
    assert!(server.send("POST", "/api/v1/lineage", &[], deep.as_bytes()).problem(400).contains("recursion limit"));
    assert_eq!(server.get("/api/v1/connections", &[]).ok(), json!([]));
}

#[test]
fn a_batch_keeps_its_good_events_and_lists_the_others() {
    let server = Server::start();
    let batch = json!([made("b", &["a"], 1).0, { "eventTime": 3 }, made("c", &["b"], 2).0, null]);
    let reply = server.post("/api/v1/lineage/batch", batch).ok();
    assert_eq!(reply["status"], "partial_success");
    assert_eq!(
        reply["summary"],
        json!({ "received": 4, "successful": 2, "failed": 2, "retriable": 0, "non_retriable": 2 })
    );
    assert_eq!((&reply["failed_events"][0]["index"], &reply["failed_events"][1]["index"]), (&json!(1), &json!(3)));
    assert!(each(&reply["failed_events"], "reason")[0].starts_with("eventTime"));
    assert_eq!(server.edges(&table("b"), &[]), ["a>b", "b>c"]);
}

#[test]
fn gzip_is_undone_and_what_is_too_large_is_refused() {
    let server = Server::start();
    let post = |body: &[u8], encoding| server.send("POST", "/api/v1/lineage", &[("content-encoding", encoding)], body);
    post(&gzip(made("b", &["a"], 1).0.to_string().as_bytes()), "gzip").ok();
    assert_eq!(server.edges(&table("b"), &[]), ["a>b"]);

    assert!(post(b"not gzip at all", "gzip").problem(400).contains("not valid gzip"));
    assert!(server.send("POST", "/api/v1/lineage", &[], &gzip(b"{}")).problem(400).contains("Content-Encoding: gzip"));
    assert!(post(b"{}", "br").problem(415).contains("use gzip"));
    assert!(post(&vec![b' '; (64 << 20) + 1], "identity").problem(413).contains("64 MiB"));
    assert!(post(&gzip(&vec![b' '; 1 << 20]).repeat(500), "gzip").problem(413).contains("64 MiB"));
}

#[test]
fn credentials_in_uris_are_never_stored() {
    let server = Server::start();
    let uri = "postgres://etl:hunter2@db:5432";
    server.emit(
        made("b", &["a"], 1)
            .with("/inputs/0/namespace", json!(uri))
            .output("dataSource", json!({ "uri": format!("{uri}/dw?password=hunter2") }))
            .with("/run/facets/errorMessage", json!({ "message": format!("retried {uri}") })),
    );
    assert_eq!(server.edges(&table("a"), &[]), ["a>b"]);
    assert_eq!(server.fetch(&table("b"))["facets"]["dataSource"]["uri"], "postgres://db:5432/dw?password=***");
    assert_eq!(
        server.get("/api/v1/runs", &[("reference", &job("make_b"))]).ok()["runs"][0]["error"],
        "retried postgres://db:5432"
    );
}

#[test]
fn credentials_in_a_dbt_projects_addresses_are_never_stored() {
    let server = Server::start();
    let exposure = json!({ "name": "sales", "url": "https://ann:hunter2@bi.example/d?token=hunter2" });
    let manifest = json!({
        "metadata": { "dbt_schema_version": "/manifest/v12.json", "adapter_type": "postgres", "project_name": "shop" },
        "nodes": {},
        "exposures": { "exposure.shop.sales": exposure },
    });
    server.post("/api/v1/dbt", json!({ "manifest": manifest })).ok();
    assert_eq!(server.fetch("mcp:dataset:(dbt,dbt,shop.sales)")["properties"]["url"], "https://bi.example/d?token=***");
}

#[test]
fn names_that_mean_something_to_a_database_are_stored_as_they_are() {
    let server = Server::start();
    let names = ["NULL", "a\"b", "a\\b\\", "{a,b}", "'); --", " é🌊 "];
    server.emit_all(names.map(|name| run(name, name, "COMPLETE", 1).reads(&["hub"]).writes(&["t"])));
    let server = server.crash_and_restart();
    let edges = server.get("/api/v1/walk", &[("reference", &table("t"))]).ok()["edges"].take();
    let mut stored = Vec::new();
    for job in each(&edges, "writer_ref") {
        let runs = server.get("/api/v1/runs", &[("reference", &job)]).ok();
        assert_eq!(runs["runs"][0]["id"], server.fetch(&job)["name"]);
        stored.extend(each(&runs["runs"], "id"));
    }
    stored.sort();
    assert_eq!(stored, [" é🌊 ", "'); --", "NULL", "a\"b", "a\\b\\", "{a,b}"]);
}

#[test]
fn concurrent_writers_each_see_their_own_write() {
    let server = Server::start();
    let admin: &Client = &server;
    std::thread::scope(|threads| {
        for writer in 0..8 {
            threads.spawn(move || {
                for step in 0..10 {
                    let name = format!("t{writer}_{step}");
                    admin.emit(made(&name, &["hub"], step));
                    assert_eq!(admin.edges(&table(&name), &[]), [format!("hub>{name}")]);
                }
            });
        }
    });
    assert_eq!(server.edges(&table("hub"), &[]).len(), 80);
}

#[test]
fn awkward_names_come_back_as_references_that_work() {
    let server = Server::start();
    let names = ["a,b", "say \"hi\"", "f(x)", "🕷", "<b>", "100%", " padded ", "a\"b"];
    let inputs: Value = names.iter().map(|name| json!({ "namespace": "odd, (name)", "name": name })).collect();
    server.emit(made("t", &[], 1).with("/inputs", inputs));
    let record = server.fetch(&table("t"));
    let mut found: Vec<String> = each(&record["upstream"], "source")
        .iter()
        .map(|source| server.fetch(source)["name"].as_str().unwrap().into())
        .collect();
    let mut expected = names.to_vec();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}
