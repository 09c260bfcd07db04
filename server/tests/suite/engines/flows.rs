//! Flows from the embedded connection `in` into `wh`, which is embedded or PostgreSQL.

use serde_json::{Value, json};

use crate::support::*;

fn fill(warehouse: &Warehouse, statements: &[&str]) {
    warehouse.put("/api/v1/connections/in", json!({ "kind": "embedded", "catalogs": ["raw"] })).ok();
    for sql in statements {
        warehouse.post("/api/v1/execute", json!({ "connection": "in", "sql": sql })).ok();
    }
}

fn save(client: &Client, nodes: Value) -> Reply {
    client.put("/api/v1/flows", json!({ "connection": "wh", "name": "load", "graph": { "nodes": nodes } }))
}

#[track_caller]
fn run(client: &Client, nodes: Value) -> Value {
    client.post("/api/v1/script/runs", json!({ "reference": save(client, nodes).ok()["reference"] })).ok()
}

#[track_caller]
fn load(client: &Client, nodes: Value) -> Value {
    let ran = run(client, nodes);
    assert_eq!(ran["state"], "succeeded", "{ran}");
    ran
}

fn copy(source: &str, mode: &str) -> Value {
    let key = Vec::from_iter((mode == "upsert").then_some("id"));
    json!([
        { "id": source, "kind": "source", "connection": "in", "table": source },
        { "id": "tgt", "kind": "target", "input": source, "table": "ds_people", "loadMode": mode, "upsertKey": key },
    ])
}

fn stamps(client: &Client, limit: &str) -> Reply {
    client.get("/api/v1/lineage", &[("schema", "public"), ("table", "ds_people"), ("limit", limit)])
}

pub fn a_flow_stamps_joined_rows_and_keeps_rejects(warehouse: &Warehouse) {
    fill(warehouse, &["CREATE TABLE cities AS SELECT 1 AS id, 'a\\b\tc' AS city"]);
    let file =
        warehouse.send("POST", "/api/v1/files?connection=in&name=p.csv", &[], b"Id,Full Name\n1,ada\n2,bob\n3,\n").ok();
    let nodes = json!([
        { "id": "src", "kind": "source", "file": file["reference"] },
        { "id": "cities", "kind": "source", "connection": "in", "table": "cities" },
        { "id": "t", "kind": "transform", "input": "src", "ops": [{ "op": "expression", "column": "name", "sql": "upper(full_name) -- loud" }, { "op": "drop", "columns": ["full_name"] }] },
        { "id": "j", "kind": "join", "left": "t", "right": "cities", "on": { "id": "id" }, "type": "left" },
        { "id": "v", "kind": "validate", "input": "j", "rules": { "named": "name <> ''" }, "rejects": "ds_rejects" },
        { "id": "tgt", "kind": "target", "input": "v", "table": "ds_people" },
    ]);
    let ran = load(warehouse, nodes.clone());
    assert_eq!(warehouse.rows("SELECT id, _rejected_by FROM ds_rejects"), json!([[3, "named"]]));
    let answer = stamps(warehouse, "100").ok();
    assert_eq!(
        [&answer["table"], &answer["lineageColumn"], &answer["schema"]["displayName"]],
        ["public.ds_people", "_catchment_lineage", "People"]
    );
    let row = |id: i64| list(&answer["rows"]).iter().find(|row| row["row"]["id"] == id).unwrap();
    assert_eq!(
        (&row(1)["row"], &row(1)["lineage"]["runId"]),
        (&json!({ "id": 1, "name": "ADA", "city": "a\\b\tc" }), &ran["id"])
    );
    assert_eq!(
        [&row(1)["lineage"]["sourceNodeIds"], &row(2)["lineage"]["sourceNodeIds"]],
        [&json!(["src", "cities"]), &json!(["src"])]
    );
    assert_eq!(row(1)["path"]["chains"], json!([["src", "t", "j", "v", "tgt"], ["cities", "j", "v", "tgt"]]));
    assert_eq!(each(&warehouse.fetch(&warehouse.table("ds_people"))["upstream"], "writer_kind"), ["flow"; 2]);
    let column = warehouse.walk(&warehouse.column("ds_people", "name"), &[("direction", "upstream")]);
    assert!(column["edges"][0]["source"].as_str().unwrap().ends_with("Full Name)"), "{column}");

    let broken = serde_json::from_str(&nodes.to_string().replace("upper(full_name)", "upper(nope)")).unwrap();
    assert!(save(warehouse, broken).problem(400).starts_with("line 4: node \"t\""));
    save(warehouse, copy("cities", "nonsense")).problem(400);
    let reader = warehouse.user("reader", &["wh"], &["read", "query"]);
    stamps(&reader, "1").problem(404);
    reader.query("SELECT * FROM ds_people").problem(403);
    reader.query("SELECT CAST(name AS int) FROM ds_people").problem(403);
    let writer = warehouse.user("writer", &["wh"], &["read", "query", "write"]);
    writer.execute("UPDATE ds_people SET id = id").problem(403);
    writer.execute("DELETE FROM ds_people WHERE name = 'ADA'").problem(403);
    if warehouse.settings["kind"] == "postgres" {
        for sql in [
            "SELECT table_to_xml('ds_people', true, false, '')",
            "DO $$ BEGIN RAISE '%', (SELECT max(name) FROM DS_People); END $$",
            "CREATE FUNCTION peek() RETURNS text AS 'SELECT max(name) FROM \"ds_people\"' LANGUAGE sql",
            "DROP TABLE ds_people",
        ] {
            writer.execute(sql).problem(403);
        }
        writer.query("SELECT peek()").problem(400);
        assert_eq!(writer.rows("SELECT 1 AS ds_people_count"), json!([[1]]));
    }
    warehouse
        .put(
            "/api/v1/script/publication",
            json!({ "reference": row(1)["lineage"]["pipelineId"], "is_published": true }),
        )
        .ok();
    assert_eq!(stamps(&reader, "-5").ok()["count"], 1);
}

pub fn each_load_mode_is_whole_or_nothing(warehouse: &Warehouse) {
    fill(
        warehouse,
        &[
            "CREATE TABLE one AS SELECT * FROM (VALUES (1, 'a'), (2, 'b')) v (id, name)",
            "CREATE TABLE two AS SELECT * FROM (VALUES (2, 'B'), (3, 'C')) v (id, name)",
            "CREATE TABLE twins AS SELECT 1 AS id, name FROM one",
            "CREATE TABLE nobody AS SELECT * FROM one WHERE false",
        ],
    );
    warehouse.run("CREATE TABLE ds_people AS SELECT CAST(0 AS bigint) AS id, 'old' AS name");
    stamps(warehouse, "9").problem(404);
    save(warehouse, copy("one", "append")).ok();
    assert!(stamps(warehouse, "9").problem(400).contains("run a flow"));
    let names = || {
        String::from_iter(
            list(&stamps(warehouse, "9").ok()["rows"]).iter().map(|row| row["row"]["name"].as_str().unwrap()),
        )
    };
    load(warehouse, copy("one", "append"));
    assert_eq!(names(), "baold");
    load(warehouse, copy("two", "upsert"));
    assert_eq!(names(), "CBaold");
    assert!(
        stamps(warehouse, "9").ok()["rows"][2]["path"]["notes"][0]
            .as_str()
            .unwrap()
            .contains("one is no longer in the flow")
    );
    for (nodes, why) in [(copy("twins", "upsert"), "same key"), (copy("nobody", "truncate"), "allowEmpty")] {
        assert!(run(warehouse, nodes)["report"]["error"].as_str().unwrap().contains(why));
    }
    let dry = json!({ "reference": save(warehouse, copy("one", "truncate")).ok()["reference"], "dry_run": true });
    assert_eq!(warehouse.post("/api/v1/script/runs", dry).ok()["report"]["exports"][0]["rows"], 2);
    assert_eq!(names(), "CBaold");
    load(warehouse, copy("one", "truncate"));
    assert_eq!((names(), warehouse.sources("ds_people")), ("ba".to_owned(), vec!["one".to_owned()]));
}

pub fn an_adopted_table_shows_kaireons_stamps(warehouse: &Warehouse) {
    let json = if warehouse.kind == "postgres" { "::jsonb" } else { "" };
    warehouse.run(&format!(r#"CREATE TABLE ds_people AS SELECT 1 AS id, '{{"runId": "r", "sourceNodeId": "src"}}'{json} AS _kaireon_lineage"#));
    warehouse.put("/api/v1/managed-tables", json!({ "connection": "wh", "table": "ds_people" })).ok();
    let expected = json!({ "row": { "id": 1 }, "lineage": { "runId": "r", "sourceNodeId": "src" }, "path": null });
    assert_eq!(stamps(warehouse, "5000").ok()["rows"][0], expected);
    warehouse.delete("/api/v1/managed-tables?connection=wh&table=ds_people").ok();
    stamps(warehouse, "1").problem(404);
}

#[test]
#[ignore = "needs the PostgreSQL that .ci/engines starts"]
fn killing_the_server_during_a_load_leaves_the_target_as_it_was() {
    let warehouse = Warehouse::postgres();
    fill(
        &warehouse,
        &[
            "CREATE TABLE one AS SELECT 1 AS id",
            "CREATE VIEW endless AS SELECT id FROM generate_series(1, 1000000000) s (id)",
        ],
    );
    load(&warehouse, copy("one", "append"));
    let flow = save(&warehouse, copy("endless", "truncate")).ok()["reference"].clone();
    warehouse.post("/api/v1/script/runs", json!({ "reference": flow, "detach": true })).ok();
    eventually(|| {
        warehouse.rows(
            "SELECT count(*) FROM pg_stat_progress_copy WHERE tuples_processed > 0 AND datname = current_database()",
        ) == json!([[1]])
    });
    assert_eq!(warehouse.server.crash_and_restart().rows("SELECT id FROM ds_people"), json!([[1]]));
}

pub fn a_load_does_not_cut_fractions_off(warehouse: &Warehouse) {
    fill(warehouse, &["CREATE TABLE sums AS SELECT 1 AS id, 19.99 AS amount"]);
    warehouse.run("CREATE TABLE ds_people (id integer, amount integer)");
    let ran = run(warehouse, copy("sums", "append"));
    let cause = if warehouse.kind == "postgres" { "19.99" } else { "fraction" };
    assert!(ran["state"] == "failed" && ran["report"]["error"].as_str().unwrap().contains(cause), "{ran}");
    assert_eq!(warehouse.rows("SELECT count(*) FROM ds_people"), json!([[0]]));
}

pub fn a_random_value_is_drawn_once_for_all_targets(warehouse: &Warehouse) {
    fill(warehouse, &["CREATE TABLE many AS SELECT value AS id FROM generate_series(1, 100)"]);
    let nodes = |rule: &str| {
        json!([
            { "id": "src", "kind": "source", "connection": "in", "table": "many" },
            { "id": "drawn", "kind": "transform", "input": "src", "ops": [{ "op": "expression", "column": "u", "sql": "random()" }] },
            { "id": "v", "kind": "validate", "input": "drawn", "rules": { "low": rule }, "rejects": "ds_high" },
            { "id": "tgt", "kind": "target", "input": "v", "table": "ds_low", "loadMode": "append" },
        ])
    };
    assert!(save(warehouse, nodes("random() < 0.5")).problem(400).contains("in a column first"));
    load(warehouse, nodes("u < 0.5"));
    let both =
        "SELECT count(*), count(DISTINCT id) FROM (SELECT id FROM ds_low UNION ALL SELECT id FROM ds_high) AS rows";
    assert_eq!(warehouse.rows(both), json!([[100, 100]]));
}
