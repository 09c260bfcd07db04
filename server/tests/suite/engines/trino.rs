use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::mpsc,
};

use serde_json::json;

use crate::support::{Server, Warehouse};

#[test]
#[ignore = "needs the Trino that .ci/engines starts"]
fn a_statement_keeps_to_the_listed_catalogs_even_through_a_view() {
    let wh = Warehouse::trino();
    let mut wider = wh.settings.clone();
    wider["catalogs"] = json!(["lake", "tpch"]);
    wh.put("/api/v1/connections/wider", wider).ok();
    let create = json!({ "connection": "wider", "sql": "CREATE VIEW nations AS SELECT name FROM tpch.tiny.nation" });
    wh.post("/api/v1/execute", create).ok();
    for sql in [
        "SELECT * FROM tpch.tiny.nation",
        "SELECT * FROM nations",
        "EXPLAIN SELECT * FROM nations",
        "CREATE TABLE copied AS SELECT * FROM nations",
        "DESCRIBE tpch.tiny.nation",
        "SHOW SCHEMAS FROM tpch",
        "SHOW CREATE TABLE tpch.tiny.nation",
        "SELECT * FROM system.runtime.queries",
        "CREATE TABLE memory.default.t (n integer)",
        "CREATE TABLE memory.default.t AS SELECT 1 AS n",
        "CREATE TABLE copied WITH (format = CAST('ORC' AS varchar)) AS (SELECT * FROM nations) WITH NO DATA",
        "CREATE SCHEMA memory.other",
        "COMMENT ON TABLE memory.default.t IS 'x'",
    ] {
        assert!(wh.execute(sql).problem(403).contains("lake"), "{sql}");
    }
    wh.execute("EXECUTE IMMEDIATE 'SELECT * FROM tpch.tiny.nation'").problem(400);
    assert_eq!(wh.rows("SHOW TABLES"), json!([["nations"]]));
    assert!(wh.query("SELECT\n  missing").problem(400).starts_with("line 2:3"));
}

#[test]
#[ignore = "needs the Trino that .ci/engines starts"]
fn checking_a_new_tables_query_does_not_create_the_table() {
    let wh = Warehouse::trino();
    wh.connect("wh", "memory");
    wh.run(&format!("CREATE SCHEMA {}", wh.settings["schema"].as_str().unwrap()));
    wh.execute("EXPLAIN CREATE TABLE made AS SELECT 1 AS n").problem(400);
    wh.run("CREATE TABLE made AS SELECT 1 AS n");
    wh.run("INSERT INTO made VALUES (2)");
    wh.run("create table if not exists copied (m) as with data as (select n from made) select * from data with data");
    wh.run("CREATE TABLE bare AS TABLE made WITH NO DATA");
    assert_eq!(wh.rows("SELECT sum(m), (SELECT count(*) FROM bare) FROM copied"), json!([[3, 0]]));
    assert!(wh.execute("CREATE TABLE\n  wrong AS SELECT missing").problem(400).starts_with("line 2:19"));
}

#[test]
fn a_write_whose_answer_is_lost_is_not_sent_again_and_its_outcome_is_unknown() {
    let (listener, (sent, statements)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let url = format!("http://{}", listener.local_addr().unwrap());
    // Stands in for a Trino behind a proxy that loses the answer to every write.
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let mut request = BufReader::new(stream.unwrap());
            let head: Vec<String> =
                request.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap();
            let sql = std::io::read_to_string(request.by_ref().take(length)).unwrap();
            let status = if sql.starts_with("INSERT") { 503 } else { 200 };
            sent.send(sql).unwrap();
            write!(request.into_inner(), "HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: 2\r\n\r\n{{}}")
                .unwrap();
        }
    });
    let server = Server::start();
    server
        .put("/api/v1/connections/wh", json!({ "kind": "trino", "url": url, "user": "test", "catalogs": ["lake"] }))
        .ok();
    assert!(server.execute("INSERT INTO t VALUES (1)").problem(409).contains("may or may not"));
    assert_eq!(server.last_call()["outcome"], "unknown");
    assert_eq!(statements.try_iter().filter(|sql| sql.starts_with("INSERT")).count(), 1);
}
