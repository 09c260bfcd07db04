//! The demo's chain, from four tables and a price sheet through a script to a table over its export.

use serde_json::{Value, json};

use crate::support::*;

pub const MARGIN: &str = "mcp:dataset:(embedded,scratch,scratch.uploads.admin_supplier_margin_by_category)";

fn upstream(client: &Client) -> Vec<String> {
    let record = client.fetch(MARGIN);
    let edge = |edge: &Value| {
        let source = list(&record["neighbours"]).iter().find(|link| link["reference"] == edge["source"]).unwrap();
        format!("{} {} {}", edge["depth"], edge["writer_kind"].as_str().unwrap(), source["name"].as_str().unwrap())
    };
    let mut edges: Vec<String> = list(&record["upstream"]).iter().map(edge).collect();
    edges.sort();
    edges
}

#[test]
fn the_demo_is_made_by_its_writers_and_follows_a_new_run() {
    let server = Server::on(Store::new(), &["--demo"]);
    let chain = [
        "1 registration supplier-margin-by-category",
        "2 script admin_supplier_price_sheet",
        "2 script categories",
        "2 script products",
        "2 script transaction_items",
        "2 script transactions",
        "3 registration blue-harbor-quotes.csv",
    ];
    assert_eq!(upstream(&server), chain);
    let edges = server.fetch(MARGIN)["upstream"].clone();
    assert!(
        edges[0]["writer_ref"].as_str().unwrap().starts_with("reg_")
            && edges[0]["source"].as_str().unwrap().starts_with("mcp:asset:")
    );
    assert_eq!(
        each(&server.fetch("mcp:dataset:(embedded,acme,warehouse.reports.store_scorecard)")["upstream"], "writer_kind"),
        ["sql"; 3]
    );

    let sql = "SELECT department, margin_now_pct FROM scratch.uploads.admin_supplier_margin_by_category WHERE category = 'Snacks'";
    let ask = |client: &Client| client.post("/api/v1/query", json!({ "connection": "scratch", "sql": sql })).ok();
    let (before, categories) = (ask(&server), "mcp:dataset:(embedded,acme,warehouse.public.categories)");
    let lender = &before["column_context"]["department"]["inherited_from"];
    assert_eq!(
        (&lender["source_dataset"], &lender["hops"], &lender["match_method"]),
        (&json!(categories), &json!(2), &json!("name_exact"))
    );
    assert_eq!(before["inheritance_sources"], json!([categories]));

    server
        .post("/api/v1/execute", json!({ "connection": "acme", "sql": "UPDATE products SET unit_cost = price / 2" }))
        .ok();
    assert_eq!(
        server.post("/api/v1/script/runs", json!({ "reference": edges[1]["writer_ref"] })).ok()["state"],
        "succeeded"
    );
    assert!(before["rows"][0]["margin_now_pct"].as_f64().unwrap() < 45.0);
    assert_eq!(
        (ask(&server)["rows"][0]["margin_now_pct"].as_f64().unwrap().round(), upstream(&server)),
        (50.0, chain.map(String::from).into())
    );

    let token = server.post("/api/v1/users/analyst/tokens", json!({ "name": "test" })).ok();
    let analyst = Client::new(&server.url, token["token"].as_str());
    assert_eq!(
        (upstream(&analyst), &ask(&analyst)["inheritance_sources"]),
        ([chain[0], chain[1], chain[6]].map(String::from).into(), &json!([]))
    );
}
