use serde_json::json;

use crate::support::{Server, Store, Warehouse, each, eventually};

fn parquet_files(server: &Server) -> usize {
    let all = walkdir::WalkDir::new(server.store.path().join("objects")).into_iter().flatten();
    all.filter(|entry| entry.file_type().is_file()).count()
}

#[test]
fn tables_survive_a_crash_and_keep_every_type() {
    let wh = Warehouse::embedded();
    let values = "SELECT 1.5 AS \"Mixed Case\", [1, 2] AS list, named_struct('a', 'x') AS nested, NULL AS nothing, \
                  TIMESTAMP '2026-01-02 03:04:05.678' AS at, CAST('03:04' AS time) AS clock, X'00ff' AS bytes";
    wh.run(&format!("CREATE TABLE \"Other\".\"a.b\" AS {values}"));
    wh.run("INSERT INTO other.\"A.B\" SELECT * FROM other.\"a.b\"");
    wh.run("UPDATE other.\"a.b\" SET nothing = NULL");
    let (row, server) = (wh.rows(values)[0].clone(), wh.server.crash_and_restart());
    assert_eq!(row, json!([1.5, [1, 2], { "a": "x" }, null, "2026-01-02T03:04:05.678", "03:04:00", "00ff"]));
    let name = &server.fetch("mcp:dataset:(embedded,wh,dw.other.\"a.b\")")["query_availability"]["query_table"];
    assert_eq!(server.rows(&format!("SELECT * FROM {}", name.as_str().unwrap())), json!([row, row]));
}

#[test]
fn keys_required_columns_and_defaults_are_enforced() {
    let wh = Warehouse::embedded();
    wh.run("CREATE TABLE t (id int PRIMARY KEY, code text UNIQUE, name text NOT NULL DEFAULT 'none')");
    wh.run("INSERT INTO t (id) VALUES (1), (2)");
    wh.run("MERGE INTO t USING (SELECT 3 AS id) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)");
    for (sql, cause) in [
        ("INSERT INTO t (id) VALUES (2)", "same key (id)"),
        ("UPDATE t SET code = 'same'", "same key (code)"),
        ("UPDATE t SET name = NULL WHERE id = 1", "NOT NULL"),
        ("UPDATE t SET id = 1e12", "Int32"),
        ("UPDATE t SET missing = 1", "no column missing"),
        ("CREATE TABLE u AS SELECT 1 AS a, 2 AS \"A\"", "two columns"),
        ("CREATE TABLE u (a int CHECK (a > 0))", "heck"),
        ("DROP VIEW t", "not a view"),
    ] {
        let problem = wh.execute(sql).problem(400);
        assert!(problem.contains(cause), "{sql}: {problem}");
    }
    wh.execute("CREATE TABLE t (a int)").problem(409);
    assert_eq!(wh.rows("SELECT id, name FROM t ORDER BY id"), json!([[1, "none"], [2, "none"], [3, "none"]]));
}

#[test]
fn rewrites_reach_every_batch_of_every_file() {
    let wh = Warehouse::embedded();
    wh.run("CREATE TABLE t AS SELECT value AS id, 0 AS n FROM generate_series(1, 20000)");
    wh.run("INSERT INTO t SELECT value, 0 FROM generate_series(20001, 30000)");
    wh.run("CREATE TABLE s AS SELECT value AS id FROM generate_series(15001, 35000)");
    assert_eq!(wh.run("DELETE FROM t AS x WHERE x.id % 2 = 0")["rows_affected"], 15_000);
    assert_eq!(wh.run("UPDATE t SET N = s.id FROM s WHERE s.id = t.id AND s.id < 15005")["rows_affected"], 2);
    wh.run(
        "MERGE INTO t USING s ON t.id = s.id WHEN MATCHED AND n > 0 THEN UPDATE SET n = 15001 / n \
         WHEN NOT MATCHED AND s.id > 34998 THEN INSERT VALUES (s.id, 10) WHEN NOT MATCHED BY SOURCE AND t.id > 1 THEN DELETE",
    );
    assert_eq!(wh.rows("SELECT count(*), min(id), max(id), sum(n) FROM t"), json!([[7_503, 1, 35_000, 21]]));
    wh.run("UPDATE t SET n = (SELECT count(*) FROM s WHERE s.id = t.id)");
    assert_eq!(wh.rows("SELECT sum(n) FROM t"), json!([[7_502]]));
    assert_eq!(wh.run("TRUNCATE TABLE t")["rows_affected"], 7_503);
    assert_eq!(wh.rows("SELECT count(*) FROM t"), json!([[0]]));
}

#[test]
fn replacing_a_table_replaces_its_edges_and_columns_unless_it_is_made_from_itself() {
    let wh = Warehouse::embedded();
    wh.run("CREATE TABLE a AS SELECT 1 AS x");
    wh.run("CREATE TABLE b AS SELECT 2 AS y");
    let other = wh.user("other", &["wh", "!wh/dw.public.a"], &["read", "query", "write"]);
    for (user, source, column) in [(&**wh, "a", "x"), (&other, "b", "y"), (&**wh, "a", "x")] {
        user.run(&format!("CREATE OR REPLACE TABLE t AS SELECT * FROM {source}"));
        assert_eq!(wh.sources("t"), [source]);
        assert_eq!(each(&wh.fetch(&wh.table("t"))["columns"], "name"), [column]);
    }
    wh.run("CREATE VIEW v AS SELECT * FROM t");
    wh.run("CREATE OR REPLACE TABLE t AS SELECT x, 5 AS z FROM t");
    assert_eq!((wh.sources("t"), wh.rows("SELECT * FROM v")), (vec!["a".to_owned()], json!([[1]])));
    wh.run("INSERT OVERWRITE t SELECT y, y FROM b");
    assert_eq!((wh.sources("t"), wh.rows("SELECT * FROM t")), (vec!["b".to_owned()], json!([[2, 2]])));
    wh.run("CREATE VIEW w AS SELECT * FROM v");
    assert!(wh.execute("CREATE OR REPLACE VIEW v AS SELECT * FROM w").problem(400).contains("itself"));
}

#[test]
fn concurrent_writes_all_land_and_superseded_files_are_collected() {
    let wh = Warehouse::embedded();
    wh.run("CREATE TABLE t AS SELECT 0 AS id, 0 AS n");
    std::thread::scope(|threads| {
        for id in 1..=20 {
            let client = (**wh).clone();
            threads.spawn(move || client.run(&format!("INSERT INTO t VALUES ({id}, 0)")));
        }
        for _ in 0..4 {
            let client = (**wh).clone();
            threads.spawn(move || client.run("UPDATE t SET n = n + 1 WHERE id = 0"));
        }
    });
    let (before, store) = (parquet_files(&wh), wh.store.clone());
    drop(wh);
    let sweeping = Server::on(store, &["--statement-timeout", "1"]);
    eventually(|| parquet_files(&sweeping) < 16);
    assert_eq!(before, 25);
    assert_eq!(sweeping.crash_and_restart().rows("SELECT count(*), sum(id), sum(n) FROM t"), json!([[21, 210, 4]]));
}

#[test]
fn the_worst_statement_stops_only_itself() {
    let wh = Warehouse::embedded_on(Server::on(Store::new(), &["--worker-memory", "256"]));
    let hungry = "CREATE TABLE t AS SELECT repeat(CAST(value AS text), 10000000) AS text FROM generate_series(1, 90)";
    assert!(wh.execute(hungry).problem(413).contains("256 MiB"));
    wh.query(&format!("SELECT {}1{}", "(".repeat(5_000), ")".repeat(5_000))).problem(400);
    assert_eq!((wh.rows("SELECT 1"), parquet_files(&wh)), (json!([[1]]), 0));

    let hurried = Warehouse::embedded_on(Server::on(Store::new(), &["--statement-timeout", "1"]));
    assert!(hurried.query("SELECT sum(value) FROM range(1000000000000)").problem(400).contains("limit of 1 s"));
}

#[test]
fn one_user_cannot_take_every_worker() {
    let wh = Warehouse::embedded();
    let other = wh.user("other", &["wh"], &["query"]);
    let _calls = [(); 5].map(|()| wh.start("query", "SELECT sum(value) FROM range(1000000000000)"));
    assert_eq!(other.rows("SELECT 1"), json!([[1]]));
}

#[test]
fn sql_cannot_touch_paths_urls_or_settings() {
    let wh = Warehouse::embedded();
    let file = wh.store.path().join("private.csv");
    std::fs::write(&file, "a\nsecret\n").unwrap();
    let (file, folder) = (file.display(), wh.store.path().display());
    for sql in [
        format!("SELECT * FROM '{file}'"),
        format!("SELECT * FROM read_csv('{file}')"),
        format!("CREATE EXTERNAL TABLE t STORED AS CSV LOCATION '{file}'"),
        format!("COPY (SELECT 1) TO '{folder}/out.csv'"),
        format!("EXPLAIN ANALYZE COPY (SELECT 1) TO '{folder}/out.csv'"),
        "SET datafusion.execution.batch_size = 1".into(),
        "SHOW ALL".into(),
        "SELECT * FROM information_schema.df_settings".into(),
    ] {
        assert!(matches!(wh.execute(&sql).status, 400 | 404), "{sql}");
    }
    assert!(!wh.store.path().join("out.csv").exists());
    wh.run("CREATE TABLE t AS SELECT 1 AS n");
    assert!(!wh.query("EXPLAIN SELECT * FROM t").body.contains(folder.to_string().trim_start_matches('/')));
    assert_eq!(wh.rows("DESCRIBE t")[0][0], "n");
}

#[test]
fn numbers_keep_their_digits_on_the_way_into_decimals() {
    let wh = Warehouse::embedded();
    wh.run("CREATE TABLE t (id int, m decimal(38, 15) DEFAULT 1.1)");
    wh.run(
        "INSERT INTO t VALUES (1, 99999999999999.99), (2, -12345678901234567890123), (3, 1234567.89), (4, 1e-7 * 1)",
    );
    wh.run("INSERT INTO t (m, id) SELECT 12345678901234567.1, 5");
    wh.run("INSERT INTO t (id) VALUES (6), (7), (8)");
    wh.run("UPDATE t SET m = 7654321.98 WHERE id = 7");
    let body = br#"{"connection": "wh", "sql": "UPDATE t SET m = $1 WHERE id = 8", "params": [1234567890.1234567891]}"#;
    wh.send("POST", "/api/v1/execute", &[], body).ok();
    let expected = [
        "99999999999999.99",
        "-12345678901234567890123.",
        "1234567.89",
        "0.0000001",
        "12345678901234567.1",
        "1.1",
        "7654321.98",
        "1234567890.1234567891",
    ];
    assert_eq!(wh.rows("SELECT rtrim(m::varchar, '0') FROM t ORDER BY id"), json!(expected.map(|text| [text])));
    assert_eq!(wh.rows("SELECT id FROM t WHERE m = coalesce(CAST(99999999999999.99 AS decimal(20, 2)))"), json!([[1]]));
    assert_eq!(wh.rows("VALUES (0.10000000000000001), (6.6e-34)"), json!([[0.1], [6.6e-34]]));
    let pi = "3.14159265358979323846264";
    assert_eq!(wh.rows(&format!("SELECT round({pi} * {pi}, 2), 1.0 / 8")), json!([[9.87, 0.125]]));
}

#[test]
fn a_missing_file_is_an_error_and_not_an_empty_table() {
    let wh = Warehouse::embedded();
    wh.run("CREATE TABLE t (id int PRIMARY KEY)");
    wh.run("INSERT INTO t VALUES (1)");
    let file = wh.send("POST", "/api/v1/files?connection=wh&name=a.csv", &[], b"n\n1\n").ok();
    let (objects, away) = (wh.store.path().join("objects"), wh.store.path().join("away"));
    std::fs::rename(&objects, &away).unwrap();
    for sql in
        ["SELECT count(*) FROM t", "CREATE TABLE u AS SELECT * FROM t", "INSERT INTO t VALUES (1)", "DELETE FROM t"]
    {
        assert!(wh.execute(sql).problem(503).contains("--objects"), "{sql}");
    }
    for route in ["/api/v1/files/content", "/api/v1/files/preview"] {
        assert!(
            wh.get(route, &[("reference", file["reference"].as_str().unwrap())]).problem(503).contains("--objects")
        );
    }
    std::fs::rename(&away, &objects).unwrap();
    assert_eq!(wh.rows("SELECT * FROM t"), json!([[1]]));
}

#[test]
fn set_operations_with_all_count_copies() {
    let wh = Warehouse::embedded();
    wh.run("CREATE TABLE t AS SELECT * FROM (VALUES (1, 'a'), (1, 'a'), (1, 'a'), (2, NULL), (2, NULL)) AS v (n, s)");
    let with = |operator| {
        wh.rows(&format!("SELECT * FROM t {operator} VALUES (1.0, 'a'), (2.0, NULL), (3.0, 'c') ORDER BY 1"))
    };
    assert_eq!(with("EXCEPT ALL"), json!([[1, "a"], [1, "a"], [2, null]]));
    assert_eq!(with("INTERSECT ALL"), json!([[1, "a"], [2, null]]));
    assert_eq!(with("EXCEPT"), json!([]));
    let nested =
        "SELECT (SELECT count(*) FROM (SELECT n FROM t EXCEPT ALL SELECT n FROM t WHERE n = 2 EXCEPT ALL SELECT 1))";
    assert_eq!(wh.rows(nested), json!([[2]]));
}
