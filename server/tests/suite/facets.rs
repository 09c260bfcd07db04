//! What facets say about datasets and columns.

use serde_json::{Value, json};

use crate::support::*;

fn columns(client: &Client, of: &str) -> Vec<String> {
    each(&client.fetch(&table(of))["columns"], "name")
}

#[test]
fn descriptive_facets_are_read_and_others_kept() {
    let server = Server::start();
    let address =
        json!({ "name": "address", "type": "struct", "fields": [{ "name": "city", "description": "Where." }] });
    server.emit(described("t", 1, json!({
        "schema": { "fields": [{ "name": "email", "type": "text" }, address] },
        "documentation": { "description": "People." },
        "ownership": { "owners": [{ "name": "team:crm" }] },
        "tags": { "tags": [{ "key": "tier", "value": "gold" }, { "key": "pii", "value": "true", "field": "EMAIL" }, { "key": "x", "field": "ghost" }] },
        "dataQualityAssertions": { "assertions": [{ "assertion": "not_null", "column": "email", "success": false, "actual": 3 }] },
        "datasetType": { "datasetType": "VIEW" },
        "ours": { "answer": 42 },
    })));
    let record = server.fetch(&table("t"));
    assert_eq!(each(&record["columns"], "name"), ["email", "address", "address.city"]);
    for (pointer, expected) in [
        ("/type", json!("view")),
        ("/description", json!("People.")),
        ("/owners", json!(["team:crm"])),
        ("/tags", json!(["tier:gold"])),
        ("/columns/0/tags", json!(["pii"])),
        ("/columns/2/description", json!("Where.")),
        ("/checks/0/passed", json!(false)),
        ("/checks/0/actual", json!("3")),
        ("/facets", json!({ "ours": { "answer": 42 } })),
        ("/last_written", Value::Null),
    ] {
        assert_eq!(record.pointer(pointer), Some(&expected), "{pointer}");
    }
}

#[test]
fn a_facet_is_replaced_whole_persists_when_omitted_and_can_be_deleted() {
    let server = Server::start();
    server.emit(described("t", 2, json!({ "documentation": { "description": "New." }, "ours": { "b": 2 } })));
    server.emit(described("t", 1, json!({ "documentation": { "description": "Old." }, "ours": { "a": 1 } })));
    server.emit(described("t", 3, json!({})));
    let record = server.fetch(&table("t"));
    assert_eq!((&record["description"], &record["facets"]["ours"]), (&json!("New."), &json!({ "b": 2 })));

    server.emit(
        made("t", &[], 4)
            .output("documentation", json!({ "_deleted": true }))
            .output("ours", json!({ "_deleted": true })),
    );
    let record = server.fetch(&table("t"));
    assert_eq!((&record["description"], &record["facets"]), (&Value::Null, &json!({})));
}

#[test]
fn only_a_successful_writer_changes_the_schema() {
    let server = Server::start();
    server.emit(made("t", &[], 1).output("schema", schema(&["id int", "name text"])));
    server.emit(made("report", &["t"], 2).with("/inputs/0/facets/schema", schema(&["id"])));
    server.emit(run("make_t", "bad", "START", 3).writes(&["t"]).output("schema", schema(&["oops"])));
    server.emit(run("make_t", "bad", "FAIL", 4));
    assert_eq!(columns(&server, "t"), ["id", "name"]);

    let before = now();
    server.emit(run("make_t", "good", "START", 5).writes(&["t"]).output("schema", schema(&["id bigint", "city text"])));
    server.emit(run("make_t", "good", "COMPLETE", 6));
    let change = &server.get("/api/v1/history", &[("reference", &table("t"))]).ok()["changes"][0];
    assert_eq!(
        (each(&change["added"], "name"), each(&change["dropped"], "name")),
        (vec!["city".into()], vec!["name".into()])
    );
    assert_eq!(change["retyped"], json!([{ "name": "id", "old": "int", "new": "bigint" }]));
    let then = server.get("/api/v1/fetch", &[("reference", &table("t")), ("as_of", &before)]).ok();
    assert_eq!(each(&then["columns"], "name"), ["id", "name"]);
}

#[test]
fn writers_who_disagree_do_not_take_turns() {
    let server = Server::start();
    let night = |at: u32| {
        for (place, (name, columns)) in [("spark", ["id string"]), ("trino", ["id varchar"])].into_iter().enumerate() {
            server.emit(
                run(name, &at.to_string(), "COMPLETE", at + place as u32)
                    .writes(&["t"])
                    .output("schema", schema(&columns)),
            );
        }
        (server.changes(&table("t")), server.fetch(&table("t"))["columns"][0]["type"].take())
    };
    assert_eq!(night(10), night(20));
}

#[test]
fn column_walks_follow_values_and_on_request_influence() {
    let server = Server::start();
    let filter = field("a.status", "INDIRECT", "FILTER", "status = 'paid'");
    let fields = json!({
        "total": { "inputFields": [field("a.amount", "DIRECT", "AGGREGATION", "sum(amount)"), filter] },
        "day": { "inputFields": [field("a.day", "DIRECT", "IDENTITY", ""), filter] },
    });
    server.emit(made("b", &["a"], 1).output("columnLineage", json!({ "fields": fields })));
    server.emit(made("c", &["b"], 2).output("columnLineage", copies(&[("revenue", "b.TOTAL")])));
    assert_eq!(columns(&server, "a"), ["amount", "day", "status"]);
    assert_eq!(server.edges(&column("c", "revenue"), &[]), ["a.amount>b.TOTAL", "b.TOTAL>c.revenue"]);
    assert_eq!(server.edges(&column("a", "status"), &[]), [""; 0]);
    assert_eq!(
        server.edges(&column("a", "status"), &[("indirect", "true")]),
        ["a.status>b.day", "a.status>b.total", "b.total>c.revenue"]
    );
    assert_eq!(server.edges(&column("b", "day"), &[("indirect", "true")]), ["a.day>b.day", "a.status>b.day"]);
    let edge = &server.walk(&column("a", "amount"), &[])["edges"][0];
    assert_eq!((&edge["how"], &edge["expression"]), (&json!("aggregation"), &json!("sum(amount)")));
    server.get("/api/v1/walk", &[("reference", &column("a", "ghost"))]).problem(404);
}

#[test]
fn column_lineage_outlives_its_run_but_not_its_edge() {
    let server = Server::start();
    server.emit(made("b", &["a"], 1).output("schema", schema(&["x"])).output("columnLineage", copies(&[("x", "a.x")])));
    server.emit(made("b", &["a"], 2));
    assert_eq!(server.edges(&column("b", "x"), &[]), ["a.x>b.x"]);
    let before = now();
    server.emit(made("b", &["a"], 3).output("columnLineage", copies(&[("x", "a.y")])));
    assert_eq!(server.edges(&column("b", "x"), &[]), ["a.y>b.x"]);
    server.emit(made("b", &["other"], 4));
    assert_eq!(server.edges(&column("b", "x"), &[]), [""; 0]);
    assert_eq!(server.edges(&column("b", "x"), &[("as_of", &before)]), ["a.x>b.x"]);
}

#[test]
fn explicit_lineage_replaces_the_pairing_of_inputs_with_outputs() {
    let server = Server::start();
    let entry =
        |target: &str, inputs: Value| Event(dataset(target)).with("/type", json!("DATASET")).with("/inputs", inputs);
    let with_entry = |event: Event, entry: Event| event.with("/job/facets/lineage", json!({ "entries": [entry.0] }));
    let start = run("j", "1", "START", 1).reads(&["a", "b", "config"]).writes(&["x", "y", "log"]);
    server.emit(with_entry(start, entry("x", json!([dataset("a")]))));
    let by_field =
        entry("y", json!([])).with("/fields/id", json!({ "inputs": [field("b.key", "DIRECT", "IDENTITY", "")] }));
    server.emit(with_entry(run("j", "1", "COMPLETE", 2), by_field));
    let around = |name| server.edges(&table(name), &[("depth", "1")]);
    assert_eq!(
        [around("x"), around("y"), around("config"), around("log")],
        [["a>x"], ["b>y"], ["config>j"], ["j>log"]]
    );
    assert_eq!(server.edges(&column("y", "id"), &[]), ["b.key>y.id"]);

    server.emit(described("view", 1, json!({ "lineage": { "inputs": [dataset("a")] } })));
    server.emit(described("view", 2, json!({ "lineage": { "inputs": [dataset("b")] } })));
    assert_eq!(around("view"), ["b>view"]);
    server.emit(described("view", 3, json!({ "lineage": { "inputs": [] } })));
    assert_eq!(around("view"), [""; 0]);
}

#[test]
fn a_table_made_anew_has_the_schema_that_it_was_made_with() {
    let server = Server::start();
    let writing = |job: &str, at: u32, column: &str| {
        run(job, &at.to_string(), "COMPLETE", at).writes(&["t"]).output("schema", schema(&[column]))
    };
    for event in [
        writing("create", 1, "old"),
        writing("alter", 2, "new"),
        made("t", &[], 3).dropping(),
        writing("create", 4, "old"),
        writing("create", 1, "old"),
    ] {
        server.emit(event);
    }
    assert_eq!(columns(&server, "t"), ["old"]);
}
