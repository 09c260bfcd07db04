//! One table is one node, whoever reports it.

use serde_json::json;

use crate::support::*;

#[test]
fn spellings_meet_in_one_node_that_keeps_the_first() {
    let server = Server::start();
    let snowflake = |name: &str| json!([{ "namespace": "snowflake://acme-eu", "name": name }]);
    server.emit(made("x", &["a"], 1).with("/outputs", snowflake("DW.PUBLIC.Orders")));
    server.emit(made("b", &[], 2).with("/inputs", snowflake("dw.public.orders")));
    assert_eq!(server.edges("mcp:dataset:(snowflake,acme-eu,dw.PUBLIC.ORDERS)", &[]), ["Orders>b", "a>Orders"]);
}

#[test]
fn connections_are_named_after_their_authority_and_a_clash_gets_its_kind() {
    let server = Server::start();
    for namespace in ["s3://lake", "gs://lake", "bigquery", "postgresql://DB", "MyStore", "://"] {
        server.emit(described("t", 1, json!({})).with("/dataset/namespace", json!(namespace)));
    }
    let connections = server.get("/api/v1/connections", &[]).ok();
    assert_eq!(each(&connections, "name"), ["://", "bigquery", "db:5432", "gs:lake", "lake", "MyStore"]);
    assert_eq!(each(&connections, "kind"), ["://", "bigquery", "postgres", "gs", "s3", "MyStore"]);
    server.fetch("mcp:dataset:(MyStore,MyStore,dw.public.t)");
}

#[test]
fn a_late_symlink_joins_two_graphs_with_their_columns() {
    let server = Server::start();
    let (file, file_reference) =
        (json!({ "namespace": "s3://lake", "name": "t.parquet" }), "mcp:dataset:(s3,lake,t.parquet)");
    let written = made("x", &["a"], 1).with("/outputs", json!([file])).output("schema", schema(&["id int"]));
    server.emit(written.clone().output("columnLineage", copies(&[("id", "a.id")])));
    server.emit(made("report", &["t"], 2).output("columnLineage", copies(&[("id", "t.id")])));
    let before = now();
    server.emit(written.output("symlinks", json!({ "identifiers": [dataset("t")] })));

    assert_eq!(server.edges(&table("a"), &[]), ["a>t", "t>report"]);
    assert_eq!(server.edges(&column("report", "id"), &[]), ["a.id>t.id", "t.id>report.id"]);
    let record = server.fetch(file_reference);
    assert_eq!((&record["reference"], &record["columns"][0]["type"]), (&json!(table("t")), &json!("int")));
    assert_eq!(each(&record["also_known_as"], "name"), ["t.parquet"]);
    assert_eq!(server.search("parquet"), ["t"]);
    assert_eq!(server.edges(&table("a"), &[("as_of", &before)]), ["a>t.parquet"]);
}

#[test]
fn an_address_learned_later_joins_two_graphs_until_it_is_taken_away() {
    let server = Server::start();
    let set = |addresses: &[&str]| {
        server.put("/api/v1/connections/warehouse", json!({ "kind": "postgres", "addresses": addresses }))
    };
    set(&["postgres://db"]).ok();
    server.emit_all([made("t", &["a"], 1), made("replica/report", &["replica/t"], 2)]);
    let t = "mcp:dataset:(postgres,warehouse,dw.public.t)";
    assert_eq!(server.edges(t, &[]), ["a>t"]);

    set(&["postgres://db", "postgres://replica"]).ok();
    server.emit(made("replica/late", &["replica/t"], 3));
    assert_eq!(server.edges(t, &[]), ["a>t", "t>late", "t>report"]);
    assert_eq!(server.fetch(&table("replica/late"))["reference"], "mcp:dataset:(postgres,warehouse,dw.public.late)");
    assert_eq!(each(&server.get("/api/v1/connections", &[]).ok(), "name"), ["etl", "warehouse"]);

    set(&["postgres://db"]).ok();
    assert_eq!(server.edges(t, &[]), ["a>t"]);
    assert_eq!(server.edges(&table("replica/t"), &[]), ["t>late", "t>report"]);
    assert!(
        server
            .put("/api/v1/connections/warehouse", json!({ "kind": "mysql" }))
            .problem(409)
            .contains("kind cannot change")
    );
}

#[test]
fn one_table_is_one_node_whoever_reports_it() {
    let server = Server::start();
    server.emit(made("t", &["by_openlineage"], 1));
    server.collect([transformer("by_odd", &[], &["t"])]).ok();
    server.trace("by_trace", [statement("INSERT INTO t VALUES (1)")]).ok();
    server.harvest_files("v1", &[("t.sql", "CREATE TABLE dw.public.t AS SELECT * FROM dw.public.by_harvest")]).ok();
    let model = json!({
        "resource_type": "model", "name": "t", "database": "dw", "schema": "public", "config": { "materialized": "table" },
        "compiled_code": "SELECT n FROM dw.public.by_dbt",
    });
    let metadata =
        json!({ "adapter_type": "postgres", "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json" });
    server
        .post(
            "/api/v1/dbt",
            json!({ "connection": "db:5432", "manifest": { "metadata": metadata, "nodes": { "model.p.t": model } } }),
        )
        .ok();
    server.service("by_trace");
    let mut writers = each(&server.fetch(&table("t"))["upstream"], "writer_kind");
    writers.sort();
    assert_eq!(writers, ["dbt", "harvest", "odd", "openlineage", "trace"]);
    assert_eq!(server.search("t kind:table").iter().filter(|name| *name == "t").count(), 1);
}

#[test]
fn a_connection_counts_each_dataset_once_and_none_that_is_gone() {
    let server = Server::start();
    // What is not wholly in reach is counted node by node.
    let partial = server.user("partial", &["*", "!*/nothing"], &["read"]);
    let counts = |expected: i64| {
        for client in [&*server, &partial] {
            let all = client.get("/api/v1/connections", &[]).ok();
            assert_eq!(list(&all).iter().map(|own| own["datasets"].as_i64().unwrap()).sum::<i64>(), expected);
        }
    };
    let written = made("x", &["a"], 1).with("/outputs", json!([{ "namespace": "s3://lake", "name": "t.parquet" }]));
    server.emit_all([written.clone(), made("report", &["t"], 2)]);
    counts(4);
    server.emit(written.output("symlinks", json!({ "identifiers": [dataset("t")] })));
    counts(3);
    server.emit(made("report", &[], 3).dropping());
    counts(2);
    server.emit(made("t", &[], 4).dropping());
    counts(1);
    server.emit(made("report", &["a"], 5));
    counts(2);
}

#[test]
fn an_exclusion_outlasts_a_new_name_for_its_connection() {
    let server = Server::start();
    server.emit(made("pay", &["open"], 1));
    let token = server.user("outsider", &["*", "!db:5432/*.pay"], &["read"]).token;
    server.put("/api/v1/connections/people", json!({ "kind": "postgres", "addresses": ["postgres://db"] })).ok();
    let check = |server: &Server| {
        let outsider = Client::new(&server.url, token.as_deref());
        outsider.get("/api/v1/fetch", &[("reference", "mcp:dataset:(postgres,people,dw.public.pay)")]).problem(404);
        assert_eq!(outsider.fetch(&table("open"))["downstream"], json!([]));
    };
    check(&server);
    check(&server.crash_and_restart());
}

#[test]
fn a_location_that_is_used_again_is_not_shown_to_its_old_tables_readers() {
    let server = Server::start();
    let at_location = |name: &str, at| {
        let written = made(name, &[], at).with("/outputs", json!([{ "namespace": "s3://lake", "name": "place" }]));
        written.output("symlinks", json!({ "identifiers": [dataset(name)] }))
    };
    for event in [at_location("old", 1), at_location("old", 2).dropping(), at_location("pay", 3)] {
        server.emit(event);
    }
    server
        .user("before", &["db:5432/*.old"], &["read"])
        .get("/api/v1/fetch", &[("reference", &table("old"))])
        .problem(404);
    server.user("after", &["db:5432/*.pay"], &["read"]).fetch(&table("pay"));
    server.emit_all([at_location("old", 5), at_location("pay", 4).dropping()]);
    assert_eq!(server.fetch("mcp:dataset:(s3,lake,place)")["name"], "old");
}
