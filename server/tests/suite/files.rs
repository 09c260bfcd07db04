//! Uploads, their versions, and the tables that follow them.

use std::io::{Read, Write};

use serde_json::{Value, json};

use crate::support::*;

const PRICES: &str = "SKU;Unit Price\n00123;1,50\n00456;2,25\n";
const TABLE: &str = "mcp:dataset:(embedded,scratch,scratch.public.prices)";

fn server() -> Server {
    let server = Server::start();
    for name in ["scratch", "vault"] {
        server.put(&format!("/api/v1/connections/{name}"), json!({ "kind": "embedded", "catalogs": [name] })).ok();
    }
    server
}

/// `more` is the rest of the query string.
fn upload(client: &Client, more: &str, file: &str) -> Reply {
    client.send("POST", &format!("/api/v1/files?connection=scratch&name=prices.csv{more}"), &[], file.as_bytes())
}

#[track_caller]
fn reference(uploaded: Reply) -> String {
    uploaded.ok()["reference"].as_str().unwrap().to_owned()
}

fn register(client: &Client, request: Value) -> Reply {
    client.post("/api/v1/registrations", request)
}

fn sql(client: &Client, route: &str, sql: &str) -> Reply {
    client.post(&format!("/api/v1/{route}"), json!({ "connection": "scratch", "sql": sql }))
}

#[track_caller]
fn skus(client: &Client, table: &str) -> Vec<String> {
    each(&sql(client, "query", &format!("SELECT sku FROM {table} ORDER BY unit_price")).ok()["rows"], "sku")
}

fn about(route: &str, reference: &str) -> String {
    format!("/api/v1/{route}?{}", serde_urlencoded::to_string([("reference", reference)]).unwrap())
}

#[test]
fn registering_records_the_edge_and_its_columns_before_it_returns() {
    let server = server();
    let file = reference(upload(&server, "", PRICES));
    let registered = register(&server, json!({ "reference": file, "table": "Prices" })).ok();
    assert!(file.starts_with("mcp:resource:") && registered["id"].as_str().unwrap().starts_with("reg_"));

    let server = server.crash_and_restart();
    let record = server.fetch(TABLE);
    assert_eq!((&record["type"], &record["neighbours"][0]["name"]), (&json!("registered_table"), &json!("prices.csv")));
    let edge = &record["upstream"][0];
    assert_eq!(
        json!([edge["source"], edge["writer_kind"], edge["writer_ref"], edge["written_by"]]),
        json!([file, "registration", registered["id"], "admin"])
    );
    assert_eq!(skus(&server, "prices"), ["00123", "00456"]);

    let walk = server.walk("mcp:column:(embedded,scratch,scratch.public.prices,unit_price)", &[]);
    assert_eq!(each(&walk["nodes"], "name"), ["unit_price", "Unit Price"]);
    server.curate(walk["edges"][0]["source"].as_str().unwrap(), "description", json!("Net, in euros"));
    let borrower = &server.fetch(TABLE)["columns"][1];
    assert_eq!(borrower["description"], "Net, in euros");
    assert_eq!(borrower["inherited_from"]["source_name"], "prices.csv");
    assert!(text(&server.cli(&["lineage", TABLE]).stdout).contains("prices.csv"));
}

#[test]
fn a_table_follows_its_file_and_keeps_its_rows_when_it_cannot() {
    let server = server();
    let file = reference(upload(&server, "&table=prices&date_order=mdy", PRICES));
    let id = server.fetch(TABLE)["upstream"][0]["writer_ref"].clone();

    assert_eq!(upload(&server, "", "sku,unit price,due\n007,1,03/04/2026\n").ok()["version"], 2);
    assert_eq!(sql(&server, "query", "SELECT due FROM prices").ok()["rows"], json!([{ "due": "2026-03-04" }]));
    let record = server.fetch(TABLE);
    assert_eq!(each(&record["columns"], "name"), ["sku", "unit_price", "due"]);
    assert_eq!(each(&record["upstream"], "writer_ref"), [id.as_str().unwrap()]);

    let broken = "sku,unit price\n1,\"2\n";
    let behind = &upload(&server, "", broken).ok()["tables"][0];
    assert!(behind["problem"].as_str().unwrap().contains("cannot take version 3: the quote"), "{behind}");
    assert_eq!((&behind["version"], skus(&server, "prices")), (&json!(2), vec!["007".to_owned()]));
    assert_eq!(&server.get("/api/v1/registrations", &[("reference", TABLE)]).ok(), behind);
    for (version, content) in [("1", PRICES), ("", broken)] {
        assert_eq!(server.get("/api/v1/files/content", &[("reference", &file), ("version", version)]).body, content);
    }
    server.get("/api/v1/files/content", &[("reference", &file), ("version", "4")]).problem(404);
    let first = server.get("/api/v1/files/preview", &[("reference", &file), ("version", "1")]).ok();
    assert_eq!(first["first_rows"][1], json!(["00456", "2.25"]));

    assert_eq!(upload(&server, "", PRICES).ok()["tables"][0]["problem"], Value::Null);
    assert_eq!(skus(&server, "prices"), ["00123", "00456"]);
    upload(&server, "", "sku,unit price\n").ok();
    assert_eq!(each(&server.fetch(TABLE)["columns"], "type"), ["varchar", "decimal(18,2)"]);
    assert_eq!(sql(&server, "query", "SELECT sum(unit_price) AS s FROM prices").ok()["rows"], json!([{ "s": null }]));
    upload(&server, "", PRICES).ok();
    register(&server, json!({ "reference": file, "table": "prices", "text_columns": "*" })).ok();
    assert_eq!(each(&server.fetch(TABLE)["columns"], "type"), ["varchar", "varchar"]);
}

#[test]
fn an_upload_whose_table_cannot_be_made_changes_nothing() {
    let server = server();
    sql(&server, "execute", "CREATE TABLE taken AS SELECT 'x' AS sku, 1 AS unit_price").ok();
    assert!(upload(&server, "&table=prices", "id,due\n1,03/04/2026\n").problem(400).contains("date_order"));
    assert!(upload(&server, "&table=taken", PRICES).problem(409).contains("already"));
    upload(&server, "&table=vault.public.t", PRICES).problem(403);
    upload(&server, "&date_order=dmy", PRICES).problem(400);
    upload(&server, "&table=a..b", PRICES).problem(400);
    assert_eq!((server.search("prices.csv"), skus(&server, "taken")), (vec![], vec!["x".to_owned()]));
}

#[test]
fn sql_reads_a_registered_table_but_cannot_change_it() {
    let server = server();
    upload(&server, "&table=prices", PRICES).ok();
    for statement in [
        "DELETE FROM prices",
        "CREATE OR REPLACE TABLE prices AS SELECT 1 AS a",
        "DROP TABLE prices",
        "ALTER TABLE prices RENAME TO other",
    ] {
        assert!(sql(&server, "execute", statement).problem(400).contains("follows a file"), "{statement}");
    }
    sql(&server, "execute", "CREATE VIEW cheap AS SELECT * FROM prices WHERE unit_price < 2").ok();
    assert_eq!(skus(&server, "cheap"), ["00123"]);
}

#[test]
fn uploads_at_the_same_time_all_become_versions_and_the_table_holds_the_last() {
    let server = server();
    let file = reference(upload(&server, "&table=prices", PRICES));
    let mut versions: Vec<(u64, String)> = std::thread::scope(|scope| {
        let client: &Client = &server;
        let send = move |sku: String| {
            (upload(client, "", &format!("sku,unit price\n{sku},1\n")).ok()["version"].as_u64().unwrap(), sku)
        };
        ["a", "b", "c", "d", "e", "f"]
            .map(|sku| scope.spawn(move || send(sku.into())))
            .map(|sent| sent.join().unwrap())
            .into()
    });
    versions.sort();
    assert_eq!(Vec::from_iter(versions.iter().map(|(number, _)| *number)), [2, 3, 4, 5, 6, 7]);
    assert_eq!(skus(&server, "prices"), [versions[5].1.clone()]);
    let page = server.get("/api/v1/files", &[("reference", &file), ("offset", "5")]).ok();
    assert_eq!((&page["newest"]["number"], list(&page["versions"]).len()), (&json!(7), 2));
}

#[test]
fn unregistering_keeps_the_file_and_deleting_it_drops_its_tables() {
    let server = server();
    let file = reference(upload(&server, "&table=prices", PRICES));
    server.delete(&about("registrations", TABLE)).ok();
    assert!(sql(&server, "query", "SELECT * FROM prices").status >= 400);
    assert_eq!((&server.fetch(&file)["downstream"], server.fetch(TABLE)["retired"].is_object()), (&json!([]), true));

    register(&server, json!({ "reference": file, "table": "prices" })).ok();
    assert_eq!(server.fetch(TABLE)["retired"], Value::Null);
    server.delete(&about("files", &file)).ok();
    server.get("/api/v1/files/content", &[("reference", &file)]).problem(404);
    assert!(sql(&server, "query", "SELECT * FROM prices").status >= 400);
    assert_eq!(upload(&server, "", PRICES).ok()["tables"], json!([]));
    assert_eq!(server.fetch(&file)["retired"], Value::Null);
}

#[test]
fn rights_and_reach_decide_who_uploads_downloads_and_registers() {
    let server = server();
    let file = reference(upload(&server, "&table=prices", "sku,unit price\n1,2\nsecret,3\n"));
    let download = |client: &Client| client.get("/api/v1/files/content", &[("reference", &file)]);
    let request = json!({ "reference": file, "table": "copy" });

    let reader = server.user("reader", &["scratch"], &["read"]);
    upload(&reader, "", PRICES).problem(403);
    download(&reader).problem(403);
    reader.delete(&about("files", &file)).problem(403);
    assert!(server.get("/api/v1/files", &[("reference", &file)]).body.contains("secret"));
    assert!(!reader.get("/api/v1/files", &[("reference", &file)]).ok().to_string().contains("secret"));

    let blind = server.user("blind", &["scratch"], &["read", "write"]);
    register(&blind, request.clone()).problem(403);

    let outsider = server.user("outsider", &["scratch", "!scratch/uploads/pri*"], &["read", "query", "write"]);
    for reply in [download(&outsider), register(&outsider, request), upload(&outsider, "", PRICES)] {
        reply.problem(404);
    }
    assert_eq!(outsider.get("/api/v1/registrations", &[("reference", TABLE)]).ok()["file"], Value::Null);
    assert_eq!((outsider.search("csv"), &outsider.fetch(TABLE)["upstream"]), (vec![], &json!([])));
}

#[test]
fn a_table_out_of_the_uploaders_reach_follows_unseen_while_its_registrar_may_read_the_file() {
    let server = server();
    let supplier = server.user("supplier", &["scratch/uploads/*"], &["read", "query", "write"]);
    let file = reference(upload(&supplier, "", PRICES));
    let request = json!({ "reference": file, "table": "prices", "connection": "vault" });
    register(&supplier, request.clone()).problem(404);
    register(&server.user("keeper", &["*"], &["read", "query", "write"]), request).ok();

    assert_eq!(upload(&supplier, "", "sku,unit price\na,1\n").ok()["tables"], json!([]));
    assert_eq!(skus(&server, "vault.public.prices"), ["a"]);

    server.put("/api/v1/personas/keeper", json!({ "connections": ["vault"], "can": ["read", "query", "write"] })).ok();
    upload(&supplier, "", "sku,unit price\nb,1\n").ok();
    let table = &server.get("/api/v1/files", &[("reference", &file)]).ok()["tables"][0];
    assert!(table["problem"].as_str().unwrap().contains("register it again"), "{table}");
    supplier.delete(&about("files", &file)).ok();
    assert_eq!(skus(&server, "vault.public.prices"), ["a"]);
}

#[test]
fn a_guarded_version_and_its_table_show_their_rows_only_to_those_who_reach_the_guards() {
    let server = server();
    let file = reference(upload(&server, "", PRICES));
    server.post("/api/v1/execute", json!({ "connection": "vault", "sql": "CREATE TABLE costs (n int)" })).ok();
    server.store.execute(r#"UPDATE file_versions SET guards = '["mcp:dataset:(embedded,vault,vault.public.costs)"]'"#);
    register(&server, json!({ "reference": file, "table": "prices" })).ok();
    sql(&server, "execute", "CREATE VIEW seen AS SELECT * FROM prices").ok();

    for (name, reach, status) in [("inside", &["scratch", "vault"][..], 200), ("outside", &["scratch"], 403)] {
        let user = server.user(name, reach, &["read", "query", "write"]);
        for reply in [
            user.get("/api/v1/files/content", &[("reference", &file)]),
            user.get("/api/v1/files/preview", &[("reference", &file)]),
            register(&user, json!({ "reference": file, "table": "copy" })),
            sql(&user, "query", "SELECT * FROM prices"),
            sql(&user, "query", "SELECT * FROM seen"),
            sql(&user, "execute", "CREATE OR REPLACE TABLE taken AS SELECT * FROM prices"),
        ] {
            assert!(reply.status == status && !reply.body.contains("costs"), "{name}: {reply:?}");
        }
    }
}

#[test]
fn a_files_name_stays_text() {
    let server = server();
    let query = serde_urlencoded::to_string([("name", "../<b>\"é\";.csv")]).unwrap();
    let file = reference(server.send("POST", &format!("/api/v1/files?connection=scratch&{query}"), &[], b"a\n1\n"));
    let download = server.get("/api/v1/files/content", &[("reference", &file)]);
    assert_eq!(download.header("content-type"), "application/octet-stream");
    assert_eq!(download.header("content-disposition"), "attachment; filename*=UTF-8''..%2F%3Cb%3E%22%C3%A9%22%3B.csv");
    let page = server.get("/node", &[("ref", &file)]).body;
    assert!(page.contains("&lt;b&gt;") && !page.contains("<b>"));
    server.send("POST", "/api/v1/files?connection=scratch&name=a%0D%0Ab.csv", &[], b"a\n").problem(400);
}

#[test]
fn a_body_that_is_too_large_cut_short_or_wrapped_is_not_kept() {
    let server = server();
    let answer = |length: u64, body: &str| {
        let mut socket = std::net::TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        let token = server.token.as_ref().unwrap();
        let head = format!("host: x\r\nauthorization: Bearer {token}\r\ncontent-length: {length}\r\n\r\n");
        write!(socket, "POST /api/v1/files?connection=scratch&name=a.csv HTTP/1.1\r\n{head}{body}").unwrap();
        if !body.is_empty() {
            socket.shutdown(std::net::Shutdown::Write).unwrap();
        }
        let mut status = String::new();
        socket.take(12).read_to_string(&mut status).unwrap();
        status
    };
    assert_eq!(answer(5 << 30, ""), "HTTP/1.1 413");
    assert_ne!(answer(100, "a,b\n1,2\n"), "HTTP/1.1 200");
    let form = [("content-type", "multipart/form-data; boundary=x")];
    server.send("POST", "/api/v1/files?connection=scratch&name=a.csv", &form, b"--x").problem(415);
    assert_eq!(server.search("csv"), [""; 0]);
}

#[test]
fn the_command_line_uploads_and_says_what_became_of_the_tables() {
    let server = server();
    let run = |content: &str, more: &[&str]| {
        std::fs::write(server.store.path().join("prices.csv"), content).unwrap();
        let output = server.cli(&[&["upload", "prices.csv", "--connection", "scratch"], more].concat());
        (output.status.success(), text(&output.stdout), text(&output.stderr))
    };
    let ambiguous = "sku;unit price\na;1.234\n";
    let (succeeded, _, told) = run(ambiguous, &["--table", "prices"]);
    assert!(!succeeded && told.contains("decimal_mark"), "{told}");
    let (succeeded, printed, _) = run(ambiguous, &["--table", "prices", "--decimal-mark", "comma"]);
    assert!(succeeded && printed.contains(&format!("{TABLE} holds 1 row of 2 columns")), "{printed}");
    let (_, printed, _) = run(ambiguous, &["--table", "prices", "--json"]);
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap()["tables"][0]["version"], 2);
    let (succeeded, printed, _) = run("", &[]);
    assert!(!succeeded && printed.contains("stays at version 2"), "{printed}");
}

#[test]
fn a_heading_keeps_its_column_when_a_new_version_moves_it() {
    let server = server();
    upload(&server, "&table=prices", "SKU,Price ($),Price (€)\na,10,9\n").ok();
    upload(&server, "", "SKU,Price (€),Price ($)\na,90,100\n").ok();
    assert_eq!(
        sql(&server, "query", "SELECT price, price_2 FROM prices").ok()["rows"],
        json!([{ "price": 100, "price_2": 90 }])
    );
    upload(&server, "", "sku,price (€)\na,900\n").ok();
    assert_eq!(sql(&server, "query", "SELECT * FROM prices").ok()["rows"], json!([{ "sku": "a", "price_2": 900 }]));
    upload(&server, "", "sku,price (€),price ($)\na,9,10\n").ok();
    assert_eq!(sql(&server, "query", "SELECT price FROM prices").ok()["rows"], json!([{ "price": 10 }]));
}
