use serde_json::json;

use crate::support::{Client, Reply, Warehouse, each};

fn on(client: &Client, connection: &str, sql: &str) -> Reply {
    client.post("/api/v1/execute", json!({ "connection": connection, "sql": sql }))
}

#[test]
fn what_is_out_of_reach_looks_like_what_is_missing() {
    let wh = Warehouse::embedded();
    wh.run("CREATE TABLE open AS SELECT 1 AS id");
    let analyst = wh.user("analyst", &["wh/dw.public.*"], &["read", "query", "write"]);
    let answers = || {
        let statements = [
            "SELECT * FROM hr.pay",
            "SELECT (SELECT max(id) FROM vault.public.keys) FROM open",
            "SELECT * FROM over_pay",
            "DESCRIBE hr.pay",
            "SHOW TABLES",
            "SELECT * FROM information_schema.columns",
            "SELECT * FROM vault.information_schema.schemata",
            "CREATE TABLE copied AS SELECT * FROM hr.pay",
            "DELETE FROM open WHERE id IN (SELECT id FROM hr.pay)",
            "INSERT INTO hr.pay VALUES (1)",
            "DROP TABLE IF EXISTS vault.public.keys",
            "ALTER TABLE open RENAME TO hr.pay",
        ];
        let replies = statements.map(|sql| analyst.execute(sql)).into_iter().chain([on(&analyst, "vault", "SELECT 1")]);
        replies
            .map(|reply| (reply.status, reply.json()["detail"].clone(), reply.json()["rows"].clone()))
            .collect::<Vec<_>>()
    };
    wh.run("CREATE TABLE hr.pay AS SELECT 1 AS id");
    wh.run("CREATE VIEW over_pay AS SELECT * FROM hr.pay");
    wh.run("DROP TABLE hr.pay");
    let when_missing = answers();
    wh.run("CREATE TABLE hr.pay AS SELECT 1 AS id");
    wh.put("/api/v1/connections/vault", json!({ "kind": "embedded" })).ok();
    wh.run("CREATE TABLE vault.public.keys AS SELECT 1 AS id");
    assert_eq!(answers(), when_missing);
    assert_eq!(when_missing[0].0, 404);
    assert!(!when_missing[2].1.as_str().unwrap().contains("hr"), "{when_missing:?}");
    assert_eq!(wh.rows("SELECT * FROM over_pay"), json!([[1]]));
}

#[test]
fn a_statement_joins_catalogs_across_connections_and_a_view_keeps_its_meaning() {
    let wh = Warehouse::embedded();
    wh.put("/api/v1/connections/scratch", json!({ "kind": "embedded", "catalogs": ["play"] })).ok();
    wh.run("CREATE TABLE t AS SELECT 1 AS n");
    wh.run("CREATE VIEW v AS SELECT (SELECT max(n) FROM t) AS n");
    on(&wh, "scratch", "CREATE TABLE t AS SELECT 2 AS n").ok();
    on(&wh, "scratch", "CREATE TABLE both_ AS SELECT v.n AS theirs, (SELECT max(n) FROM t) AS ours FROM dw.public.v")
        .ok();
    assert_eq!(wh.rows("SELECT * FROM play.public.both_"), json!([[1, 2]]));
    let record = wh.fetch("mcp:dataset:(embedded,scratch,play.public.both_)");
    assert_eq!(record["columns"][0]["sources"][0]["dataset"]["reference"], wh.table("v"));

    // Tenants may use the same names without meeting.
    wh.put("/api/v1/connections/tenant", json!({ "kind": "embedded", "catalogs": ["dw"] })).ok();
    let tenant = wh.user("tenant", &["tenant", "scratch"], &["read", "query", "write"]);
    on(&tenant, "tenant", "CREATE TABLE t AS SELECT 3 AS n").ok();
    assert_eq!(on(&tenant, "scratch", "SELECT * FROM dw.public.t").ok()["rows"], json!([{ "n": 3 }]));
    assert!(on(&wh, "scratch", "SELECT * FROM dw.public.t").problem(400).contains("both"));
    assert_eq!(wh.rows("SELECT * FROM t"), json!([[1]]));
}

#[test]
fn writing_is_not_reading_and_rows_are_not_metadata() {
    let wh = Warehouse::embedded();
    wh.run("CREATE TABLE t AS SELECT 'confidential' AS word");
    let loader = wh.user("loader", &["wh"], &["read", "write"]);
    loader.run("INSERT INTO t VALUES ('more')");
    for sql in ["SELECT * FROM t", "CREATE TABLE u AS SELECT * FROM t", "DELETE FROM t WHERE CAST(word AS int) = 1"] {
        assert!(loader.execute(sql).problem(403).contains("query"), "{sql}");
    }
    let record = loader.fetch(&wh.table("t"));
    assert!(!record.to_string().contains("confidential") && record["query_availability"]["available"] == false);
}

#[test]
fn calls_are_for_their_makers_and_for_admins() {
    let wh = Warehouse::embedded();
    let (ann, bob) = (wh.user("ann", &["wh"], &["read", "query"]), wh.user("bob", &["wh"], &["read", "query"]));
    let call = ann.query("SELECT 'hello'").ok()["call"].as_str().unwrap().to_owned();
    ann.execute("DROP TABLE t").problem(403);
    assert_eq!(each(&ann.get("/api/v1/calls", &[]).ok()["calls"], "outcome"), ["failed", "succeeded"]);
    let first = ann.get("/api/v1/calls", &[("limit", "1")]).ok();
    assert_eq!(
        ann.get("/api/v1/calls", &[("before", first["next"].as_str().unwrap())]).ok()["calls"][0]["reference"],
        call
    );
    bob.get(&format!("/api/v1/calls/{call}"), &[]).problem(404);

    let audited = |admin: &Client| admin.get("/api/v1/audit", &[("user", "ann")]).ok()["entries"][1]["call"].clone();
    assert_eq!((&audited(&wh)["sql"], &audited(&wh)["rows"]), (&json!("SELECT 'hello'"), &json!(1)));
    let local = audited(&wh.user("local", &["wh"], &["admin"]));
    assert_eq!((&local["reference"], &local["sql"]), (&json!(call), &json!(null)));
    assert_eq!(audited(&wh.user("foreign", &["other"], &["admin"])), json!(null));
}
