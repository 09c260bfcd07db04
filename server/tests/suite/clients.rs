//! Other people's clients, unchanged. They run only with `--ignored`, in the Python that `CATCHMENT_TEST_PYTHON` names.

use std::process::Command;

use serde_json::Value;

use crate::support::*;

fn run_client(server: &Server, script: &str, arguments: &[&str]) -> String {
    let python =
        std::env::var("CATCHMENT_TEST_PYTHON").expect("CATCHMENT_TEST_PYTHON names a Python with .ci/requirements.txt");
    let token = server.token.as_ref().unwrap();
    let output = Command::new(python)
        .arg(format!("{}/tests/clients/{script}", env!("CARGO_MANIFEST_DIR")))
        .args(arguments)
        .envs([("CATCHMENT_URL", &*server.url), ("CATCHMENT_TOKEN", token), ("NO_PROXY", "127.0.0.1")])
        .envs([
            ("OPENLINEAGE__TRANSPORT__TYPE", "http"),
            ("OPENLINEAGE__TRANSPORT__URL", &server.url),
            ("OPENLINEAGE__TRANSPORT__COMPRESSION", "gzip"),
        ])
        .envs([("OPENLINEAGE__TRANSPORT__AUTH__TYPE", "api_key"), ("OPENLINEAGE__TRANSPORT__AUTH__APIKEY", token)])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}{}", text(&output.stdout), text(&output.stderr));
    text(&output.stdout)
}

#[test]
#[ignore = "needs openlineage-python"]
fn the_openlineage_client_emits() {
    let server = Server::start();
    run_client(&server, "openlineage_events.py", &[]);
    assert_eq!(server.edges(&table("totals"), &[]), ["orders>totals", "totals>report"]);
    assert_eq!(server.edges(&column("totals", "total"), &[]), ["orders.amount>totals.total"]);
    assert_eq!(server.fetch(&table("orders"))["description"], "One row for each order.");
}

#[test]
#[ignore = "needs mcp"]
fn the_mcp_client_walks_the_demos_chain_by_fetch_alone() {
    let server = Server::on(Store::new(), &["--demo"]);
    let chain = [
        "admin_supplier_margin_by_category",
        "admin_supplier_price_sheet",
        "blue-harbor-quotes.csv",
        "categories",
        "products",
        "supplier-margin-by-category",
        "transaction_items",
        "transactions",
    ];
    for revision in ["auto", "legacy"] {
        let walked: Value =
            serde_json::from_str(&run_client(&server, "mcp_walk.py", &[revision, crate::demo::MARGIN])).unwrap();
        assert_eq!((list(&walked["names"]), list(&walked["tools"]).len()), (&chain.map(Value::from)[..], 10));
    }
}

#[test]
#[ignore = "needs odd-models"]
fn odds_client_collects() {
    let server = Server::start();
    run_client(&server, "odd_collector.py", &[]);
    assert_eq!(server.edges(&column("totals", "total"), &[]), ["orders.amount>totals.total"]);
    assert_eq!(each(&server.get("/api/datasources", &[]).ok()["items"], "name"), ["Warehouse"]);
}

#[test]
#[ignore = "needs opentelemetry-exporter-otlp-proto-http"]
fn the_otlp_exporter_traces() {
    let server = Server::start();
    run_client(&server, "otlp_services.py", &[]);
    server.await_calls(
        "orders",
        &["orders > orders PUT /orders/<id> × 3", "orders > orders × 3", "orders PUT /orders/<id> > web × 3"],
    );
    assert_eq!(server.fetch(&table("orders"))["upstream"][0]["source"], server.service("orders"));
}

#[test]
#[ignore = "needs schemathesis"]
fn no_generated_request_breaks_the_server_or_its_document() {
    let server = Server::on(Store::new(), &["--demo"]);
    for routes in ["others", "access"] {
        run_client(&server, "generated_requests.py", &[routes]);
    }
}
