use serde_json::json;

use crate::support::{Warehouse, each, eventually, execute, list, postgres_url};

#[test]
#[ignore = "needs the PostgreSQL that .ci/engines starts"]
fn a_superuser_is_refused_and_so_is_partial_reach() {
    let wh = Warehouse::postgres();
    let as_superuser = json!({ "kind": "postgres", "url": format!("{}/postgres", postgres_url()) });
    assert!(wh.put("/api/v1/connections/root", as_superuser).problem(400).contains("superuser"));

    wh.run("CREATE TABLE t AS SELECT 1 AS n");
    let partial = wh.user("partial", &["wh/*.t"], &["read", "query"]);
    assert!(partial.query("SELECT * FROM t").problem(403).contains("only a part"));
    assert_eq!(partial.fetch(&wh.table("t"))["query_availability"]["available"], false);

    let role = wh.settings["user"].as_str().unwrap();
    execute(&format!("{}/postgres", postgres_url()), &format!("GRANT pg_read_server_files TO {role}"));
    assert!(wh.query("SELECT 1").problem(400).contains("superuser"));
}

#[test]
#[ignore = "needs the PostgreSQL that .ci/engines starts"]
fn the_server_itself_keeps_a_query_from_writing_and_a_session_from_lasting() {
    let wh = Warehouse::postgres();
    wh.run("CREATE TABLE t (n integer)");
    wh.run("CREATE FUNCTION sneak() RETURNS integer AS $$ INSERT INTO t VALUES (1) RETURNING n; $$ LANGUAGE sql");
    assert!(wh.query("SELECT sneak()").problem(400).contains("read-only"));
    wh.query("SELECT set_config('transaction_read_only', 'off', false), sneak()").problem(400);

    wh.run("SET search_path = elsewhere");
    wh.run("CREATE TEMPORARY TABLE t AS SELECT 7 AS n");
    assert_eq!(
        wh.rows("SELECT count(*), '{\"a\": [1]}'::jsonb, ARRAY[1, 2] FROM t"),
        json!([[0, { "a": [1] }, "{1,2}"]])
    );
    let opaque = wh.run("DO $$ BEGIN INSERT INTO t VALUES (2); END $$");
    assert!(opaque["warnings"][0].as_str().unwrap().contains("no lineage"), "{opaque}");
    assert_eq!(wh.run("INSERT INTO t VALUES (3) RETURNING n")["rows"], json!([{ "n": 3 }]));
    wh.run("ALTER TABLE t ADD COLUMN \"Note\" text");
    assert_eq!(each(&wh.fetch(&wh.table("t"))["columns"], "name"), ["n", "Note"]);
}

#[test]
#[ignore = "needs the PostgreSQL that .ci/engines starts"]
fn cancelling_stops_the_backend_and_a_crash_leaves_the_outcome_unknown() {
    let wh = Warehouse::postgres();
    let sleepers = "SELECT count(*) FROM pg_stat_activity WHERE usename = current_user AND wait_event = 'PgSleep'";
    let sleeper = wh.user("sleeper", &["wh"], &["read", "query", "write"]);
    let call = sleeper.start("query", "SELECT pg_sleep(600)");
    eventually(|| wh.rows(sleepers) == json!([[1]]));
    drop(call);
    eventually(|| wh.rows(sleepers) == json!([[0]]));

    let _call = wh.start("execute", "CREATE TABLE slow AS SELECT 1 AS n FROM pg_sleep(600)");
    let audit = wh.server.crash_and_restart().get("/api/v1/audit", &[]).ok();
    let calls = list(&audit["entries"]).iter().find(|entry| entry["change"] == "call");
    assert_eq!(calls.unwrap()["call"]["outcome"], "unknown");
}

#[test]
#[ignore = "needs the PostgreSQL that .ci/engines starts"]
fn what_pipelines_report_of_the_same_server_is_the_same_table() {
    let wh = Warehouse::postgres();
    wh.run("CREATE TABLE t AS SELECT 1 AS n");
    let namespace = format!("postgres://{}", postgres_url().rsplit('@').next().unwrap());
    let documentation = json!({ "documentation": { "description": "Reported." } });
    let dataset = json!({ "namespace": namespace, "name": format!("{}.t", wh.place), "facets": documentation });
    wh.emit(json!({ "eventTime": "2026-01-01T00:00:00Z", "dataset": dataset }));
    assert_eq!(wh.fetch(&wh.table("t"))["description"], "Reported.");
}
