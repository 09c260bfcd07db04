//! Exasol and MicroStrategy, through the real clients and mocks of their servers.

use serde_json::{Value, json};

use super::{exasol, microstrategy};
use crate::support::*;

const DASHBOARD: &str = "mcp:dataset:(microstrategy,bi,Retail.dashboards.Sales Overview)";
const TAKINGS: &str = "mcp:column:(microstrategy,bi,Retail.dashboards.Sales Overview,Takings)";

fn warehouse() -> exasol::Database {
    let sales = "CREATE OR REPLACE VIEW mart.sales (gross COMMENT IS 'With tax', area) AS\n\
        SELECT price * quantity AS total, region FROM orders WHERE LOCAL.total > 0";
    let views = vec![
        json!(["MART", "SALES", "Paid orders.", "STAGE", sales]),
        json!(["MART", "FORCED", null, null, "CREATE FORCE VIEW forced AS SELECT gross FROM sales"]),
        json!(["MART", "ODD", null, "MART", "CREATE VIEW odd AS SELECT ~~ FROM"]),
    ];
    let column = |table: &str, name: &str| {
        json!([if table == "SALES" { "MART" } else { "STAGE" }, table, name, "DECIMAL(18,0)", null])
    };
    let columns = ["ID", "PRICE", "QUANTITY", "REGION"].map(|name| column("ORDERS", name)).into_iter();
    let columns = columns
        .chain((0..1_500).map(|number| column("WIDE", &format!("C{number}"))))
        .chain(["GROSS", "AREA"].map(|name| column("SALES", name)));
    let system_tables = vec![
        ("EXA_ALL_TABLES", vec![json!(["STAGE", "ORDERS", null]), json!(["STAGE", "WIDE", null])]),
        ("EXA_ALL_VIEWS", views),
        ("EXA_ALL_COLUMNS", columns.collect()),
        ("EXA_ALL_DEPENDENCIES", vec![json!(["MART", "ODD", "STAGE", "WIDE"])]),
        ("EXA_ALL_SCHEMAS", vec![json!(["MART"]), json!(["STAGE"])]),
    ];
    exasol::Database { system_tables, ..Default::default() }
}

fn exasol_source(server: &Server, mock: &Mock, password: &str) -> Value {
    json!({ "kind": "exasol", "connection": "dwh", "url": format!("exasol://{}?tls=false", mock.address), "user": "reader", "password": server.secret(password) })
}

fn bi_source(server: &Server, mock: &Mock, password: &str) -> Value {
    let url = format!("http://{}/MicroStrategyLibrary", mock.address);
    json!({ "kind": "microstrategy", "connection": "bi", "warehouse": "dwh", "url": url, "user": "reader", "password": server.secret(password), "exclude": ["sandbox"] })
}

#[test]
fn one_column_trace_runs_from_a_dashboard_to_a_base_table() {
    let (server, (database, exasol), (bi, library)) =
        (Server::start(), exasol::serve(warehouse()), microstrategy::serve(microstrategy::retail()));
    server.put("/api/v1/sources/dwh", exasol_source(&server, &database, exasol::PASSWORD)).ok();
    server.put("/api/v1/sources/bi", bi_source(&server, &bi, microstrategy::PASSWORD)).ok();
    (exasol.lock().unwrap().hang_ups, library.lock().unwrap().outages) = (1, 1);
    let (status, printed) = server.command("harvest bi dwh --version-id 41");
    assert!(status == 0 && printed.contains("MART.ODD: line 1"), "{printed}");

    let trace = [
        "Amount.Amount>Revenue.Revenue",
        "By Region.Net Revenue>Sales Overview.Takings",
        "Net Revenue.Net Revenue>Sales Cube.Net Revenue",
        "ORDERS.PRICE>SALES.GROSS",
        "ORDERS.QUANTITY>SALES.GROSS",
        "Revenue.Revenue>Net Revenue.Net Revenue",
        "SALES.GROSS>Amount.Amount",
        "Sales Cube.Net Revenue>By Region.Net Revenue",
    ];
    let all = [("direction", "upstream"), ("depth", "20")];
    assert_eq!(server.edges(TAKINGS, &all), trace);
    let region = server.edges(&TAKINGS.replace("Takings", "Region"), &all);
    assert!(
        ["LU_REGION.REGION>Region.Region@ID", "SALES.AREA>LU_REGION.REGION", "ORDERS.REGION>SALES.AREA"]
            .iter()
            .all(|edge| region.contains(&edge.to_string())),
        "{region:?}"
    );
    assert_eq!(
        server.edges(&TAKINGS.replace("Takings", "Orders"), &all),
        ["ORDERS.ID>Order Count.Orders", "Order Count.Orders>Sales Overview.Orders"]
    );
    let filtered = server.walk(TAKINGS, &[("direction", "upstream"), ("indirect", "true")]);
    assert!(each(&filtered["edges"], "how").contains(&"filter".to_owned()));

    let of_warehouse = |name: &str| server.fetch(&format!("mcp:dataset:(exasol,dwh,{name})"));
    assert_eq!(list(&of_warehouse("stage.wide")["columns"]).len(), 1_500);
    assert_eq!(each(&of_warehouse("mart.forced")["columns"], "type"), ["DECIMAL(18,0)"]);
    assert_eq!(short(&of_warehouse("mart.odd")["upstream"][0]["source"]), "WIDE");
    assert_eq!(
        (&of_warehouse("mart.sales")["description"], &server.fetch(DASHBOARD)["type"]),
        (&json!("Paid orders."), &json!("dashboard"))
    );
    let versions = server.get("/api/v1/versions", &[]).ok();
    assert_eq!(versions["versions"][0]["as_of"], versions["versions"][1]["as_of"]);
    let library = library.lock().unwrap();
    assert!(library.sessions > 1 && library.is_signed_out);
}

#[test]
fn what_cannot_be_read_stands_and_a_failure_changes_nothing() {
    let (server, (database, exasol), (bi, library)) =
        (Server::start(), exasol::serve(warehouse()), microstrategy::serve(microstrategy::retail()));
    server.put("/api/v1/sources/dwh", exasol_source(&server, &database, exasol::PASSWORD)).ok();
    let mut settings = bi_source(&server, &bi, microstrategy::PASSWORD);
    settings["exclude"] = json!([]);
    server.put("/api/v1/sources/bi", settings).ok();
    let first = server.harvest(&["dwh", "bi"], "1").ok();
    assert_eq!(first[1]["report"]["unread"]["first"], json!(["Sandbox: No access to this project"]));

    library.lock().unwrap().definitions.retain(|path, _| !["/A1", "/T1", "/R1"].iter().any(|id| path.ends_with(id)));
    assert_eq!(server.harvest(&["bi"], "2").ok()[0]["report"]["unread"]["total"], 4);
    assert_eq!(server.differences("bi", "1", "2"), [""; 0]);

    exasol.lock().unwrap().system_tables[1].1.clear();
    library.lock().unwrap().outages = 100;
    assert!(server.harvest(&["dwh", "bi"], "3").problem(503).starts_with("bi: MicroStrategy is unavailable"));
    assert_eq!(server.edges(TAKINGS, &[("depth", "20")]).len(), 8);
    let source = server.get("/api/v1/sources/bi", &[]).ok();
    assert!(source["failure"]["cause"].as_str().unwrap().contains("503") && source["latest"]["version_id"] == "2");

    *library.lock().unwrap() = microstrategy::retail();
    library.lock().unwrap().listed.remove(0);
    server.harvest(&["bi"], "3").ok();
    assert!(
        server.fetch(DASHBOARD)["retired"].is_object()
            && server.get("/api/v1/sources/bi", &[]).ok()["failure"].is_null()
    );
}

#[test]
fn a_connection_is_tested_before_it_is_saved_and_only_by_an_admin() {
    let (server, (database, exasol), (bi, _)) =
        (Server::start(), exasol::serve(warehouse()), microstrategy::serve(microstrategy::retail()));
    let test = |settings: Value| server.post("/api/v1/source-test", settings);
    assert_eq!(test(exasol_source(&server, &database, exasol::PASSWORD)).ok(), "Connected, and found 2 schemas.");
    assert!(test(bi_source(&server, &bi, microstrategy::PASSWORD)).problem(400).starts_with("warehouse"));
    server.put("/api/v1/sources/dwh", exasol_source(&server, &database, "wrong")).ok();
    assert_eq!(test(bi_source(&server, &bi, microstrategy::PASSWORD)).ok(), "Connected, and found 2 projects.");
    assert!(test(bi_source(&server, &bi, "wrong")).problem(400).contains("Login failure"));
    assert!(server.harvest(&["dwh"], "1").problem(400).contains("authentication failed"));
    assert_eq!(exasol.lock().unwrap().sign_ins, 2, "a wrong password is not tried again");

    let mut settings = exasol_source(&server, &database, exasol::PASSWORD);
    let pipeline = server.user("pipeline", &["*"], &["read", "ingest"]);
    pipeline.put("/api/v1/sources/dwh", settings.clone()).problem(403);
    pipeline.post("/api/v1/source-test", settings.clone()).problem(403);
    assert!(pipeline.get("/api/v1/sources/dwh", &[]).ok()["settings"].is_null());
    settings["password"] = "plain".into();
    assert!(server.put("/api/v1/sources/dwh", settings).problem(400).contains("env:NAME"));
}

#[test]
fn the_mart_is_written_to_exasol_in_one_transaction() {
    let (server, (database, exasol)) = (Server::with_database(), exasol::serve(warehouse()));
    server.harvest_files("v1", &[("a.sql", "CREATE VIEW a AS SELECT n || 'it''s?' AS n FROM b")]).ok();
    let mut target = exasol_source(&server, &database, exasol::PASSWORD);
    (target["kind"], target["persona"], target["connection"]) = ("mart".into(), "admin".into(), Value::Null);
    server.put("/api/v1/targets/mart", target).ok();
    server.await_delivery("mart");
    let written = exasol.lock().unwrap().written.clone();
    assert_eq!([&written[0], written.last().unwrap()], ["CREATE SCHEMA lineage_mart", "COMMIT"]);
    assert!(
        written.iter().any(|sql| sql.contains("lineage_mart.expressions") && sql.contains("''it''''s?''")),
        "{written:#?}"
    );
    assert_eq!(written.iter().filter(|sql| sql.starts_with("CREATE VIEW")).count(), 2);
}
