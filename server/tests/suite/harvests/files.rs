use serde_json::json;

use super::{PAID, TABLES, TOTALS};
use crate::support::*;

fn columns(server: &Server, name: &str) -> Vec<String> {
    let record = server.fetch(&table(name));
    each(&record["columns"], "name")
        .iter()
        .zip(each(&record["columns"], "type"))
        .map(|(name, own)| format!("{name} {own}"))
        .collect()
}

#[test]
fn a_folder_is_read_in_any_order_however_its_files_were_saved() {
    let server = Server::with_database();
    let utf16 = |text: &str| Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    server.write("sql/z/tables.SQL", utf16(TABLES.1));
    server.write("sql/a.sql", "\u{feff}-- Totals\r\nCREATE VIEW top AS SELECT * FROM every;\r\n\r\n-- All\r\nCREATE VIEW every AS SELECT *, id::text AS code FROM orders;\r\n");
    server.write("sql/.git/stale.sql", "CREATE VIEW stale AS SELECT 1");
    server.write("sql/README.md", "Our views");
    let (status, printed) =
        server.command("harvest views --from sql --connection db:5432 --catalog dw --version-id v1");
    assert_eq!(
        (status, &*printed),
        (0, "views: version v1 is recorded\n  3 items, 14 columns, 2 edges, 10 column edges\n")
    );
    assert_eq!(columns(&server, "top"), ["id int", "amount numeric(10,2)", "status text", "region text", "code text"]);
    assert_eq!(server.edges(&column("top", "code"), &[]), ["every.code>top.code", "orders.id>every.code"]);
    assert_eq!(server.fetch(&table("top"))["sql"]["text"], "CREATE VIEW top AS SELECT * FROM every;");

    let (status, printed) = server.command("harvest views --from sql --exclude top");
    assert!(status == 0 && printed.contains("1 node removed"), "{printed}");
    assert!(server.fetch(&table("top"))["retired"].is_null());
    assert!(server.command("harvest views").1.contains("--from"));
    assert!(server.command("harvest others --from sql").1.contains("--connection"));
    assert!(server.command("harvest others --from sql --connection nowhere").1.contains("no connection named"));
    assert_eq!(server.command("harvest views --from sql/README.md").0, 1);
}

#[test]
fn migrations_and_scripts_leave_their_last_state() {
    let server = Server::with_database();
    let files = [
        (
            "001.sql",
            "CREATE TABLE raw (id int, cost int, junk int); CREATE TABLE gone (n int); CREATE TABLE t AS SELECT id, cost, junk FROM raw;",
        ),
        (
            "002.sql",
            "ALTER TABLE t RENAME COLUMN cost TO price; ALTER TABLE t DROP COLUMN junk, ADD COLUMN note varchar(20); DROP TABLE gone;",
        ),
        ("003.sql", "ALTER TABLE t ALTER COLUMN id TYPE bigint; ALTER TABLE t RENAME TO prices;"),
        (
            "load.sql",
            "CREATE TEMP TABLE s AS SELECT price FROM prices; INSERT INTO report (total) SELECT sum(price) FROM s;",
        ),
    ];
    server.harvest_files("v1", &files).ok();
    assert_eq!(columns(&server, "prices"), ["id bigint", "price int", "note varchar(20)"]);
    assert_eq!(server.edges(&column("report", "total"), &[]), ["prices.price>report.total", "raw.cost>prices.price"]);
    assert_eq!(server.diff("views", "", "v1")["tally"]["nodes"]["added"], 3);
}

#[test]
fn a_file_that_cannot_be_read_is_reported_and_loses_nothing() {
    let server = Server::with_database();
    [TABLES, PAID, TOTALS].iter().for_each(|(path, text)| server.write(&format!("sql/{path}"), text));
    server.command("harvest views --from sql --connection db:5432 --catalog dw --version-id v1");
    server.write("sql/paid.sql", "CREATE VIEW paid AS SELECT id,, FROM");
    server.write("sql/tables.sql", b"-- caf\xe9\nCREATE TABLE orders (id int);");
    let (status, printed) = server.command("harvest views --from sql --version-id v2");
    assert!(
        status == 3
            && printed.contains("paid.sql: line 1")
            && printed.contains("tables.sql: it could not be read as UTF-8"),
        "{printed}"
    );
    assert_eq!(server.differences("views", "v1", "v2"), [""; 0]);
    assert_eq!(
        server.edges(&column("totals", "total"), &[]),
        ["orders.amount>paid.amount", "paid.amount>totals.total"]
    );
    assert_eq!(server.fetch(&table("paid"))["sql"]["text"], PAID.1);
}

#[test]
fn a_removed_file_does_not_drop_a_table_that_others_see() {
    let server = Server::with_database();
    server.emit(described("orders", 1, json!({ "schema": schema(&["id"]) })));
    server.harvest_files("v1", &[TABLES, PAID]).ok();
    server.harvest_files("v2", &[]).ok();
    assert!(server.fetch(&table("orders"))["retired"].is_null() && server.fetch(&table("paid"))["retired"].is_object());
}

#[test]
fn a_query_log_only_adds_edges() {
    let server = Server::with_database();
    let snowflake = "QUERY_TEXT;DATABASE_NAME;SCHEMA_NAME;SESSION_ID;START_TIME;EXECUTION_STATUS\n\
        \"INSERT INTO daily (n) SELECT n FROM s\";dw;public;7;2;SUCCESS\n\
        \"CREATE TEMP TABLE s AS SELECT n FROM raw WHERE ssn = '123-45'\";dw;public;7;1;SUCCESS\n\
        \"INSERT INTO daily (n) SELECT n FROM failed\";dw;public;8;3;FAIL\n\
        \"SELECT * FROM only_read\";dw;public;8;4;SUCCESS\n\
        \"DROP TABLE daily\";dw;public;8;5;SUCCESS\n";
    server.write("monday.csv", snowflake);
    assert_eq!(server.command("harvest history --from monday.csv --connection db:5432").0, 0);
    assert_eq!(server.edges(&table("daily"), &[]), ["raw>daily"]);
    assert!(!server.walk(&column("daily", "n"), &[("indirect", "true")]).to_string().contains("123-45"));

    let lines = [
        json!({ "dbname": "dw", "message": "duration: 2.1 ms  statement: INSERT INTO daily (m) SELECT m FROM raw" }),
        json!({ "dbname": "dw", "message": "checkpoint starting: time" }),
        json!({ "project_id": "dw", "query": "SELECT n FROM daily", "error_result": null, "destination_table": { "project_id": "dw", "dataset_id": "public", "table_id": "weekly" } }),
        json!({ "project_id": "dw", "query": "SELECT n FROM daily", "destination_table": { "project_id": "dw", "dataset_id": "_cache", "table_id": "anon" } }),
    ];
    server.write("tuesday.jsonl", lines.map(|line| line.to_string()).join("\n") + "\n{\"cut");
    let (status, printed) = server.command("harvest history --from tuesday.jsonl");
    assert!(status == 3 && printed.contains("line 5"), "{printed}");
    assert_eq!(server.edges(&table("daily"), &[]), ["daily>weekly", "raw>daily"]);
    assert_eq!(server.edges(&column("daily", "n"), &[]), ["daily.n>weekly.n", "raw.n>daily.n"]);
    assert_eq!(server.edges(&column("daily", "m"), &[]), ["raw.m>daily.m"]);

    server.write("prices.csv", "sku,price\n1,2\n");
    let (status, printed) = server.command("harvest history --from prices.csv");
    assert!(status == 1 && printed.contains("no column holds the statements"), "{printed}");
    assert!(server.get("/api/v1/sources/history", &[]).ok()["failure"].is_object());
    assert_eq!(server.edges(&table("daily"), &[]).len(), 2);
}

#[test]
#[ignore = "needs the public samples in CATCHMENT_SHARED"]
fn every_public_dbt_project_is_harvested_and_passes_its_own_check() {
    let server = Server::start();
    for project in std::fs::read_dir(crate::outside::shared("dbt"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
    {
        let (name, path) = (project.file_name().unwrap().to_str().unwrap(), project.display());
        let harvest = format!("harvest {name} --from {path} --connection {name} --version-id v1");
        assert_eq!(server.command(&harvest).0, 0);
        assert!(server.command(&harvest).1.contains("there already"), "{name}");
        let (status, printed) = server.command(&format!("check {name} --from {path}"));
        assert!(status == 0 && !printed.contains("used by nothing"), "{name}: {printed}");
    }
}

#[test]
fn credentials_in_harvested_sql_are_never_stored() {
    let server = Server::with_database();
    let view = "CREATE VIEW v AS SELECT fetch_from('postgres://ann:hunter2@db/shop', id) AS far FROM orders;";
    server.harvest_files("v1", &[TABLES, ("v.sql", view)]).ok();
    let walk = server.get("/api/v1/walk", &[("reference", &column("v", "far"))]).body;
    for told in [server.fetch(&table("v")).to_string(), walk] {
        assert!(told.contains("postgres://db/shop") && !told.contains("hunter2"), "{told}");
    }
}

#[test]
fn migrations_are_in_the_order_of_their_numbers() {
    let server = Server::with_database();
    let view = |name| format!("CREATE OR REPLACE VIEW v AS SELECT 1 AS {name}");
    let names = ["V3__c.sql", "V3_1__b.sql", "V3.2__2020.sql", "V10__a.sql", "V010.1.sql"];
    let texts = ["a", "b", "c", "d", "e"].map(view);
    for count in 2..=names.len() {
        let files = Vec::from_iter(names.into_iter().zip(texts.iter().map(String::as_str)).take(count).rev());
        server.harvest_files(&format!("v{count}"), &files).ok();
        assert!(texts[count - 1].ends_with(&each(&server.fetch(&table("v"))["columns"], "name")[0]), "{count}");
    }
}

#[test]
fn views_follow_renames_and_cascades_and_tables_are_seen_through_their_own_rewrites() {
    let server = Server::with_database();
    let files = [
        ("1.sql", "CREATE TABLE raw (id int, email text); CREATE TABLE old (n int);"),
        ("2.sql", "CREATE VIEW mails AS SELECT email FROM raw; CREATE TABLE t AS SELECT id, 0 AS twice FROM raw;"),
        ("3.sql", "CREATE VIEW near AS SELECT n FROM old; CREATE VIEW far AS SELECT n FROM near;"),
        ("4.sql", "UPDATE t SET twice = id * 2; CREATE OR REPLACE TABLE t AS SELECT twice AS doubled FROM t;"),
    ];
    server.harvest_files("v1", &files).ok();
    assert_eq!(server.edges(&column("t", "doubled"), &[]), ["raw.id>t.doubled"]);
    let later =
        "ALTER TABLE raw RENAME TO people; ALTER TABLE people RENAME COLUMN email TO mail; DROP TABLE old CASCADE;";
    server.harvest_files("v2", &[&files[..], &[("5.sql", later)]].concat()).ok();
    assert_eq!(server.edges(&column("mails", "email"), &[]), ["people.mail>mails.email"]);
    assert!(["near", "far"].iter().all(|view| !server.fetch(&table(view))["retired"].is_null()));
}

#[test]
fn a_drop_that_makes_way_goes_with_its_definition() {
    let server = Server::with_database();
    let files = [
        ("a.sql", "DROP VIEW IF EXISTS w CASCADE; CREATE VIEW w AS SELECT n FROM v;"),
        ("s.sql", "DROP TABLE IF EXISTS s CASCADE; CREATE TABLE s (n int);"),
        ("v.sql", "DROP VIEW IF EXISTS v CASCADE; CREATE VIEW v AS SELECT n FROM s;"),
    ];
    server.harvest_files("v1", &files).ok();
    assert_eq!(server.edges(&column("w", "n"), &[]), ["s.n>v.n", "v.n>w.n"]);
}

#[test]
fn a_query_log_follows_a_rename_whatever_the_format_of_its_times() {
    let server = Server::with_database();
    let log = "query_text;database_name;session_id;start_time\n\
        CREATE TABLE sales_new AS SELECT n FROM raw;dw;7;1/1/2026 9:59:00\n\
        ALTER TABLE sales_new RENAME TO sales;dw;7;1/1/2026 10:00:00\n";
    server.write("log.csv", log);
    assert_eq!(server.command("harvest history --from log.csv --connection db:5432").0, 0);
    assert_eq!(server.edges(&column("sales", "n"), &[]), ["raw.n>sales.n"]);
}
