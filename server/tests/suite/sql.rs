//! SQL through the server: pasted, carried by events, and in dbt projects.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn pasted_sql_is_analysed_with_the_columns_that_the_reader_may_see() {
    let server = Server::start();
    server.emit(described("orders", 1, json!({ "schema": schema(&["id", "total"]) })));
    let question = json!({ "sql": "SELEC 1;\nCREATE VIEW v AS SELECT * FROM orders", "dialect": "postgres", "default_catalog": "dw", "default_schema": "public", "connection": "db:5432" });
    let found = server.post("/api/v1/sql", question.clone()).ok();
    assert_eq!(found["lineage"][0]["columns"], json!(["id", "total"]));
    assert_eq!(found["statements"][0]["diagnostics"][0]["position"], json!({ "line": 1, "column": 1 }));
    server.get("/api/v1/fetch", &[("reference", &table("v"))]).problem(404);
    server.user("outsider", &["etl"], &["read"]).post("/api/v1/sql", question).problem(404);
    assert!(
        server
            .post("/api/v1/sql", json!({ "sql": "SELECT 1", "dialect": "cobol" }))
            .problem(400)
            .contains("not a dialect")
    );
    assert!(server.post("/api/v1/sql", json!({ "sql": " ".repeat(5 << 20) })).problem(413).contains("4 MiB"));
}

#[test]
fn pasted_sql_has_its_connections_defaults() {
    let wh = Warehouse::embedded();
    wh.run("CREATE TABLE orders AS SELECT 1 AS id, 2 AS total");
    let found = wh.post("/api/v1/sql", json!({ "sql": "SELECT * FROM orders", "connection": "wh" })).ok();
    assert_eq!(found["lineage"][0]["columns"], json!(["id", "total"]));
}

#[test]
fn the_sql_command_needs_no_server() {
    let store = Store::new();
    let file = store.path().join("daily.sql");
    fs::write(&file, "\u{feff}CREATE TABLE daily AS\r\nSELECT sum(amount) AS total FROM sales").unwrap();
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_catchment"))
        .arg("sql")
        .arg(file)
        .args(["--dialect", "trino"])
        .output()
        .unwrap();
    assert!(text(&output.stdout).contains("total   sales.amount  aggregation  sum(amount)"), "{output:?}");
}

#[test]
fn an_event_with_sql_and_no_column_lineage_gets_it_from_the_analyser() {
    let server = Server::start();
    let running = |event: Event, query: &str| event.with("/job/facets/sql", json!({ "query": query }));
    server.emit(running(
        made("daily", &["sales"], 1),
        "INSERT INTO daily (total) SELECT sum(amount) FROM public.sales; nonsense here",
    ));
    assert_eq!(server.edges(&column("daily", "total"), &[]), ["sales.amount>daily.total"]);
    assert_eq!(list(&server.fetch(&job("make_daily"))["sql"]["problems"]).len(), 1);

    server.emit(running(
        made("copy", &["sales"], 1).with("/inputs/0/facets/schema", schema(&["amount"])),
        "SELECT * FROM dw.public.sales",
    ));
    assert_eq!(server.edges(&column("copy", "amount"), &[]), ["sales.amount>copy.amount"]);

    server.emit(running(
        made("stated", &["sales"], 1).output("columnLineage", copies(&[("x", "sales.y")])),
        "SELECT amount AS x FROM sales",
    ));
    assert_eq!(server.edges(&column("stated", "x"), &[]), ["sales.y>stated.x"]);
    server.emit(running(made("unknown", &["sales"], 1), "INSERT INTO unknown SELECT amount FROM sales"));
    assert_eq!(server.fetch(&table("unknown"))["columns"], json!([]), "the target's columns would be a guess");
}

#[test]
fn a_dbt_project_meets_openlineage_and_a_second_import_ends_what_went_away() {
    let server = Server::start();
    server.emit(made("orders", &["upstream"], 1));
    let import = |from: &str, description: &str, connection: &str| {
        let relation = |kind: &str, name: &str| json!({ "resource_type": kind, "name": name, "package_name": "shop", "database": "dw", "schema": "public" });
        let model = Event(relation("model", "totals"))
            .with("/config/materialized", json!("view"))
            .with("/description", json!(description))
            .with("/depends_on/nodes", json!([format!("source.shop.{from}")]))
            .with("/compiled_code", json!(format!("select sum(amount) as total from dw.public.{from}")));
        let manifest: Value = json!({
            "metadata": { "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "adapter_type": "postgres", "project_name": "shop", "generated_at": minute(5) },
            "nodes": { "model.shop.totals": model.0 },
            "sources": { format!("source.shop.{from}"): relation("source", from) },
        });
        fs::create_dir_all(server.store.path().join("target")).unwrap();
        fs::write(server.store.path().join("target/manifest.json"), manifest.to_string()).unwrap();
        text(&server.cli(&["import", "target/", "--connection", connection]).stdout)
    };
    assert_eq!(
        import("orders", "Z first.", "db:5432"),
        "Imported the dbt project shop: 1 model, 1 source, 1 edge, 1 column edge.\n"
    );
    assert_eq!(server.edges(&table("totals"), &[]), ["orders>totals", "upstream>orders"]);
    let view = server.fetch(&table("totals"));
    assert_eq!(
        (&view["type"], &view["upstream"][0]["writer_kind"], &view["last_written"]),
        (&json!("view"), &json!("dbt"), &Value::Null)
    );
    assert!(view["sql"]["text"].as_str().unwrap().starts_with("select sum"));

    import("refunds", "A second.", "db:5432");
    import("orders", "Elsewhere.", "staging");
    assert_eq!(server.edges(&column("totals", "total"), &[]), ["refunds.amount>totals.total"]);
    assert_eq!(server.fetch(&table("totals"))["description"], "A second.");
    assert_eq!(server.fetch("mcp:dataset:(postgres,staging,dw.public.totals)")["description"], "Elsewhere.");
}

#[test]
fn inferred_column_lineage_ends_with_the_use_of_a_column_and_invents_none() {
    let server = Server::start();
    let running = |name: &str, at, query: &str| {
        let event =
            made(name, &["s"], at).output("schema", schema(&["x"])).with("/inputs/0/facets/schema", schema(&["a"]));
        server.emit(event.with("/job/facets/sql", json!({ "query": query })));
        server.fetch(&table(name))["columns"].clone()
    };
    assert_eq!(list(&running("t", 1, "INSERT INTO t SELECT a FROM s")[0]["sources"]).len(), 1);
    assert_eq!(running("t", 2, "INSERT INTO t SELECT 'redacted' FROM s")[0]["sources"], json!([]));
    assert_eq!(each(&running("renamed", 3, "SELECT a FROM s"), "name"), ["x"]);
}
