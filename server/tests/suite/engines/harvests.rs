//! Harvests of real engines, and the mart on them.

use serde_json::json;

use crate::support::{Warehouse, each, eventually, list};

/// A Trino's catalog holds the schemas of other tests too.
fn add_source(wh: &Warehouse) {
    let settings = json!({ "kind": "database", "connection": "wh", "include": [wh.place], "exclude": ["tmp_*"] });
    assert!(wh.post("/api/v1/source-test", settings.clone()).ok().as_str().unwrap().starts_with("Connected"));
    wh.put("/api/v1/sources/live", settings).ok();
}

pub fn a_database_is_harvested_changed_and_diffed(wh: &Warehouse) {
    wh.run("CREATE TABLE orders (id bigint, amount decimal(10, 2), status varchar)");
    wh.run("CREATE TABLE tmp_load (n integer)");
    wh.run("CREATE VIEW paid AS SELECT id, amount * 2 AS doubled FROM orders WHERE status = 'paid'");
    wh.run("CREATE VIEW old AS SELECT id FROM paid");
    if wh.kind != "embedded" {
        wh.run("COMMENT ON TABLE orders IS 'All orders.'");
        wh.run("COMMENT ON COLUMN orders.amount IS 'In euros.'");
        wh.run("CREATE MATERIALIZED VIEW kept AS SELECT sum(amount) AS total FROM orders");
    }
    add_source(wh);
    let report = wh.harvest(&["live"], "v1").ok()[0]["report"].clone();
    assert_eq!(
        (&report["items"], &report["problems"]["total"]),
        (&json!(if wh.kind == "embedded" { 3 } else { 4 }), &json!(0)),
        "{report}"
    );
    let harvested = |table: &str, column: &str| {
        let walk = wh.walk(&wh.column(table, column), &[("direction", "upstream")]);
        Vec::from_iter(
            list(&walk["edges"]).iter().filter(|edge| edge["writer_ref"] == "live").map(|edge| edge["source"].clone()),
        )
    };
    assert_eq!(harvested("paid", "doubled"), [wh.column("orders", "amount")]);
    if wh.kind != "embedded" {
        let orders = wh.fetch(&wh.table("orders"));
        assert_eq!([&orders["description"], &orders["columns"][1]["description"]], ["All orders.", "In euros."]);
        assert_eq!(harvested("kept", "total"), [wh.column("orders", "amount")]);
        assert_eq!(wh.fetch(&wh.table("kept"))["type"], "view");
    }
    assert_eq!(wh.harvest(&["live"], "v1").ok()[0]["is_repeat"], true);

    wh.run("DROP VIEW old");
    wh.run("DROP VIEW paid");
    wh.run("CREATE TABLE fx (rate real)");
    wh.run("CREATE VIEW paid AS SELECT amount * rate AS doubled FROM orders, fx WHERE status = 'paid'");
    wh.harvest(&["live"], "v2").ok();
    let mut differences = wh.differences("live", "v1", "v2");
    differences.retain(|line| !line.ends_with('*'));
    assert_eq!(
        differences,
        [
            "removed old",
            "removed paid>old",
            "changed paid",
            "removed paid.id",
            "changed paid.doubled",
            "added fx>paid",
            "added fx"
        ]
    );
    let then = wh.get("/api/v1/fetch", &[("reference", &wh.table("paid")), ("as_of", "v1")]).ok();
    assert_eq!(each(&then["columns"], "name"), ["id", "doubled"]);
}

fn the_mart_answers_for_each_version(wh: &Warehouse) {
    wh.run("CREATE TABLE t (a integer, b integer)");
    wh.run("CREATE VIEW v AS SELECT a + 1 AS n FROM t");
    add_source(wh);
    wh.put("/api/v1/targets/mart", json!({ "kind": "mart", "persona": "admin", "connection": "wh" })).ok();
    for (version, change) in
        [("v1", "SELECT 1"), ("v2", "SELECT 1"), ("v3", "CREATE OR REPLACE VIEW v AS SELECT b + 1 AS n FROM t")]
    {
        wh.run(change);
        wh.harvest(&["live"], version).ok();
        wh.await_delivery("mart");
    }
    let bases = "SELECT version_id, base_id, expression_text FROM lineage_mart.bases JOIN lineage_mart.expressions USING (expression_id) ORDER BY 1";
    let without_table = |rows: serde_json::Value| rows.to_string().replace("(t.", "").replace(" + 1)", " + 1");
    let (a, b) = (wh.column("t", "a"), wh.column("t", "b"));
    assert_eq!(
        without_table(wh.rows(bases)),
        json!([["v1", a, "a + 1"], ["v2", a, "a + 1"], ["v3", b, "b + 1"]]).to_string()
    );
    assert_eq!(wh.rows("SELECT count(*) FROM lineage_mart.items WHERE version_id = 'v2'"), json!([[5]]));
    assert_eq!(wh.rows("SELECT count(*) FROM lineage_mart.item_spans"), json!([[6]]));

    wh.run("CREATE TABLE versions AS SELECT 7 AS precious");
    wh.put(
        "/api/v1/targets/careless",
        json!({ "kind": "mart", "persona": "admin", "connection": "wh", "schema": "public" }),
    )
    .ok();
    eventually(|| wh.target("careless")["error"].is_string());
    assert_eq!(wh.rows("SELECT * FROM versions"), json!([[7]]));
}

#[test]
fn the_mart_on_the_embedded_engine() {
    the_mart_answers_for_each_version(&Warehouse::embedded());
}

#[test]
#[ignore = "needs the PostgreSQL that .ci/engines starts"]
fn the_mart_on_postgres() {
    the_mart_answers_for_each_version(&Warehouse::postgres());
}

#[test]
#[ignore = "needs the Trino that .ci/engines starts"]
fn a_catalog_that_trino_cannot_read_is_reported() {
    let wh = Warehouse::trino();
    wh.connect("sample", "tpch");
    wh.put("/api/v1/sources/sample", json!({ "kind": "database", "connection": "sample", "exclude": ["sf*"] })).ok();
    assert_eq!(wh.harvest(&["sample"], "v1").ok()[0]["report"]["items"], 8);
    // A catalog that has gone since it was listed could not be saved as it is.
    wh.store.execute("UPDATE connections SET sql = replace(sql, '[\"tpch\"]', '[\"tpch\",\"gone\"]')");
    let report = wh.server.crash_and_restart().harvest(&["sample"], "v2").ok()[0]["report"].clone();
    assert!(report["items"] == 8 && report["unread"]["first"][0].as_str().unwrap().starts_with("gone: "), "{report}");
}
