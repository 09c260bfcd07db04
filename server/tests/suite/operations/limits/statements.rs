//! Statements, and their results.

use super::*;

fn query(client: &Client, sql: &str, limit: Option<u32>) -> Reply {
    client.post("/api/v1/query", json!({ "connection": "wh", "sql": sql, "limit": limit }))
}

#[test]
fn what_is_asked() {
    let wh = capped(&[]);
    wh.run("CREATE ENTITY e KEY k AS SELECT 'a' AS k");
    refused_past_the_edge(&[
        ("rows of a result", RESULT_ROWS as usize, 400, "100000", &|n| query(&wh, "SELECT 1", Some(n as u32))),
        // One parameter, used so often that the request is far smaller than the statement.
        ("a statement", STATEMENT_BYTES, 413, "statement is longer than the limit of 2 MiB", &|n| {
            let sql = format!("SELECT 'b' IN ({}) AS found", ["$1"; 16].join(","));
            wh.post("/api/v1/query", json!({ "connection": "wh", "sql": sql, "params": [letters(n / 16 - 10)] }))
        }),
        ("keys of a trace", TRACE_ROWS, 413, "10000 keys", &|n| {
            let keys = Vec::from_iter((0..n).map(|key| format!("'{key}'")));
            wh.query(&format!("SHOW LINEAGE OF e IN ({})", keys.join(",")))
        }),
    ]);
}

#[test]
fn what_is_answered() {
    let wh = capped(&[]);
    let series = |n: usize| format!("SELECT n FROM generate_series(1, {n}) s (n)");
    cut_past_the_edge(
        FAR,
        &[
            ("rows", RESULT_ROWS as usize, &|n| listed(&query(&wh, &series(n), Some(RESULT_ROWS)).ok(), "rows")),
            ("rows by default", DEFAULT_RESULT_ROWS as usize, &|n| listed(&wh.query(&series(n)).ok(), "rows")),
            ("mebibytes", RESULT_BYTES >> 20, &|n| {
                let sql = format!("SELECT repeat('a', {}) AS a FROM ({})", (1 << 20) - 100, series(n));
                listed(&wh.query(&sql).ok(), "rows")
            }),
            ("the Rows tab", SAMPLE_ROWS as usize, &|n| {
                wh.run(&format!("CREATE OR REPLACE TABLE t AS {}", series(n)));
                let rows = wh.post("/portal/sample", json!({ "reference": wh.table("t") })).ok()[1]["rows"].take();
                let rows: catchment_model::query::Rows = serde_json::from_value(rows).unwrap();
                (rows.values.len(), rows.truncated)
            }),
            ("the audit log", AUDITED_TEXT_BYTES, &|n| {
                wh.query(&commented("SELECT 1", n)).ok();
                let kept = wh.last_call()["sql"].as_str().unwrap().trim_end_matches('…').len();
                (kept, kept < n)
            }),
            ("rows in a step of a trace", TRACE_ROWS, &|n| {
                wh.run(&format!("CREATE OR REPLACE TABLE t AS {}", series(n)));
                wh.run("CREATE OR REPLACE ENTITY total KEY k AS SELECT 'all' AS k, sum(n) AS n FROM t");
                let trace = query(&wh, "SHOW LINEAGE OF total 'all'", Some(RESULT_ROWS)).ok();
                let count = |layer| each(&trace["rows"], "layer").iter().filter(|own| *own == layer).count();
                assert_eq!(trace["warnings"].to_string().contains("10,000"), count("untraced") == 1);
                (count("source"), count("untraced") == 1)
            }),
        ],
    );
}

#[test]
fn tables_beside_the_editor() {
    let wh = capped(&[]);
    wh.run("CREATE TABLE t (n int)");
    cut_past_the_edge(
        FAR,
        &[("tables", LISTED_TABLES, &|n| {
            // Making each by a statement would take minutes.
            wh.store.execute(&format!(
                "WITH RECURSIVE s (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM s WHERE n < {n}) \
                 INSERT INTO embedded_tables SELECT connection, path || n, version, definition FROM embedded_tables, s \
                 WHERE path = 'dw.public.t' ON CONFLICT DO NOTHING"
            ));
            listed(&wh.post("/portal/tables", json!({ "connection": "wh" })).ok(), "tables")
        })],
    );
}

#[test]
fn views_inside_one_another() {
    let wh = capped(&[]);
    let view = |n: usize, from: &str| wh.run(&format!("CREATE OR REPLACE VIEW v{n} AS SELECT n FROM {from}"));
    wh.run("CREATE TABLE t AS SELECT 1 AS n");
    // From the outside in, so that no statement meets the limit while they are made.
    view(1, "t");
    for depth in 2..=VIEW_DEPTH * 3 {
        view(depth, "t");
        view(depth - 1, &format!("v{depth}"));
        if depth == VIEW_DEPTH {
            assert_eq!(wh.rows("SELECT n FROM v1"), json!([[1]]));
        }
    }
    assert!(wh.query("SELECT n FROM v1").problem(400).contains("32 views deep"));
}

#[test]
fn levels_of_entities() {
    let wh = capped(&[]);
    wh.run("CREATE TABLE e0 AS SELECT 1 AS n");
    for level in 1..=TRACE_LEVELS * 3 {
        wh.run(&format!("CREATE ENTITY e{level} KEY n AS SELECT n FROM e{}", level - 1));
    }
    for (level, last) in [(TRACE_LEVELS, "source"), (TRACE_LEVELS * 3, "untraced")] {
        let trace = wh.query(&format!("SHOW LINEAGE OF e{level} '1'")).ok();
        assert_eq!(each(&trace["rows"], "layer").last().unwrap(), last);
        assert_eq!(trace["warnings"].to_string().contains("4 levels"), last == "untraced");
    }
}

#[test]
fn what_the_analyser_reads() {
    let server = capped_on(Store::new(), &[]);
    let is_limited =
        |sql: String| server.post("/api/v1/sql", json!({ "sql": sql })).ok().to_string().contains("limit of");
    // The statement's own levels and words count too.
    let nested = |n: usize| format!("SELECT {}a{} FROM t", "(".repeat(n - 10), ")".repeat(n - 10));
    let chained = |n: usize| format!("SELECT a{} FROM t", "+a".repeat(n - 10));
    assert_eq!([SQL_NESTING, SQL_NESTING * FAR].map(nested).map(is_limited), [false, true]);
    assert_eq!([SQL_CHAIN, SQL_CHAIN * FAR].map(chained).map(is_limited), [false, true]);
}

#[test]
fn a_workers_memory() {
    let wh = capped(&["--worker-memory", "400"]);
    let hold = |mebibytes: usize| {
        let texts =
            format!("SELECT repeat(CAST(n % 10 AS text), 1048576) AS a FROM generate_series(1, {mebibytes}) s (n)");
        wh.query(&format!("SELECT sum(octet_length(a)) AS n FROM ({texts})"))
    };
    // The program itself takes a good part of it.
    assert_eq!(hold(100).ok()["rows"][0]["n"], 100 << 20);
    let growing = "SELECT count(DISTINCT repeat(CAST(n AS text), 2000)) FROM generate_series(1, 1000000) s (n)";
    assert!(wh.query(growing).problem(413).contains("400 MiB"));
    assert_eq!(wh.rows("SELECT 1"), json!([[1]]));
}

#[test]
fn an_agent_gets_a_cursor_or_a_cut_value() {
    let wh = capped(&[]);
    // The helper checks the length of every reply. A tenth is left for what surrounds the rows.
    let ask = |rows: usize, width: usize| {
        let sql = format!("SELECT repeat('a', {width}) AS a FROM generate_series(1, {rows})");
        wh.tool("query", json!({ "connection": "wh", "sql": sql })).unwrap()
    };
    let rows = AGENT_REPLY_CHARS * 9 / 10 / 1_050;
    let (edge, far) = (ask(rows, 1_000), ask(rows * FAR, 1_000));
    assert_eq!((each(&edge["rows"], "a"), &edge["next_cursor"]), (vec![letters(1_000); rows], &Value::Null));
    assert!(far["next_cursor"].is_string() && list(&far["rows"]).len() >= rows);
    assert!(ask(1, AGENT_REPLY_CHARS * FAR)["rows"].to_string().contains("more characters cut]"));
}
