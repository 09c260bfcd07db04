use serde_json::{Value, json};

use crate::support::{Client, Store, Warehouse, text};

#[test]
fn the_command_line_prints_tables_csv_and_json() {
    let wh = Warehouse::embedded();
    let query = |args: &[&str]| wh.cli(&[&["query", "--connection", "wh"], args].concat());
    let create = "CREATE TABLE t AS SELECT * FROM (VALUES (-1, '=1+1'), (20, NULL), (300, 'a,b')) AS v (n, note)";
    assert!(text(&query(&[create]).stderr).contains("execute"));
    assert_eq!(text(&query(&[create, "--execute"]).stderr), format!("3 rows affected\nrecorded {}\n", wh.table("t")));

    let all = "SELECT * FROM t ORDER BY n";
    let cut = query(&[all, "--limit", "2"]);
    assert_eq!(text(&cut.stdout), " n  note\n--  ----\n-1  =1+1\n20  NULL\n");
    assert!(text(&cut.stderr).contains("only the first 2 rows"));
    assert_eq!(text(&query(&[all, "--csv"]).stdout), "\u{feff}n,note\n-1,'=1+1\n20,\n300,\"a,b\"\n");
    let answer: Value = serde_json::from_slice(&query(&[all, "--json"]).stdout).unwrap();
    assert_eq!(answer["rows"][0], json!({ "n": -1, "note": "=1+1" }));
    assert!(!query(&["SELECT * FROM missing"]).status.success());
}

#[test]
fn faulty_settings_are_refused_with_their_cause() {
    let wh = Warehouse::embedded();
    for (settings, cause) in [
        (json!({ "kind": "postgres", "url": "postgres://u:hunter2@127.0.0.1/db" }), "must not hold a password"),
        (json!({ "kind": "postgres", "url": "postgres://u@127.0.0.1/db?password=hunter2" }), "only options"),
        (json!({ "kind": "postgres", "url": "postgres://u@127.0.0.1/db", "password": "hunter2" }), "env:NAME"),
        (json!({ "kind": "postgres", "url": "postgres://u@127.0.0.1" }), "database"),
        (json!({ "kind": "postgres", "read_only": true }), "url"),
        (json!({ "kind": "trino", "url": "http://127.0.0.1", "user": "u" }), "catalogs"),
        (json!({ "kind": "trino", "url": "http://trino.invalid", "user": "u", "password": "env:P" }), "https"),
        (json!({ "kind": "embedded", "url": "file:///" }), "no url"),
        (json!({ "kind": "kafka", "catalogs": ["a"] }), "only embedded"),
    ] {
        let problem = wh.put("/api/v1/connections/new", settings).problem(400);
        assert!(problem.contains(cause) && !problem.contains("hunter2"), "{problem}");
    }
    wh.put("/api/v1/connections/new", json!({ "kind": "postgres" })).ok();
    assert!(
        wh.post("/api/v1/query", json!({ "connection": "new", "sql": "SELECT 1" }))
            .problem(400)
            .contains("does not run SQL")
    );

    wh.run("CREATE TABLE t AS SELECT 1 AS n");
    wh.put("/api/v1/connections/wh", json!({ "kind": "embedded" })).ok();
    assert!(
        wh.put("/api/v1/connections/wh", json!({ "kind": "embedded", "catalogs": ["other"] }))
            .problem(409)
            .contains("dw")
    );
    let settings = |client: &Client| client.get("/api/v1/connections", &[]).ok()[1]["sql"].clone();
    assert_eq!(settings(&wh)["catalogs"], json!(["dw"]));
    assert_eq!(settings(&wh.user("reader", &["*"], &["read", "query"])), json!(null));
}

#[test]
fn s3_is_not_used_without_keys() {
    let store = Store::new();
    let mut serve = store.command(&["serve", "--listen", "127.0.0.1:0", "--objects", "s3://bucket"]);
    assert!(text(&serve.env_clear().output().unwrap().stderr).contains("AWS_ACCESS_KEY_ID"));
}
