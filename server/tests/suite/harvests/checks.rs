use serde_json::{Value, json};

use super::{PAID, TABLES, TOTALS};
use crate::{ownership::owned, support::*};

/// Each breaking change, and what it reaches.
fn breaking(report: &Value) -> Vec<String> {
    let line = |breakage: &Value| {
        let reached =
            list(&breakage["downstream"]["nodes"]).iter().map(|node| format!("{} {}", node["name"], node["effect"]));
        let what = format!(
            "{}.{} {}{}",
            breakage["node"]["name"],
            breakage["column"],
            breakage["change"],
            breakage["to"].as_str().map_or_default(|to| format!(" {to}"))
        );
        format!("{what}: {}", Vec::from_iter(reached).join(", ")).replace('"', "").replace(".null", "")
    };
    list(&report["breaking"]).iter().map(line).collect()
}

fn check(server: &Server, files: &[(&str, &str)]) -> Vec<String> {
    breaking(&server.post("/api/v1/check", json!({ "source": "views", "from": sql_files(files) })).ok())
}

fn harvested() -> Server {
    let server = Server::with_database();
    server.harvest_files("v1", &[TABLES, PAID, TOTALS]).ok();
    server
}

#[test]
fn a_check_needs_a_harvest() {
    let told =
        Server::with_database().post("/api/v1/check", json!({ "source": "views", "from": sql_files(&[TABLES]) }));
    assert!(told.problem(404).contains("a harvest of the source"));
}

#[test]
fn only_what_something_still_uses_breaks() {
    let server = harvested();
    let tables = |columns: &str| format!("CREATE TABLE orders ({columns});");
    let with_table = |columns: &str| check(&server, &[("tables.sql", &tables(columns)), PAID, TOTALS]);
    assert_eq!(with_table("id INTEGER, amount DECIMAL(10, 2), status text, region text, note text"), [""; 0]);
    assert_eq!(
        with_table("id int, amount numeric(10,2), region text"),
        ["orders.status dropped: paid indirect, totals indirect"]
    );
    assert_eq!(
        with_table("id int, amount text, status text, region text"),
        ["orders.amount retyped: paid direct, totals direct", "paid.amount retyped: totals direct"]
    );
    assert_eq!(
        with_table("key int, amount numeric(10,2), status text, region text"),
        ["orders.id renamed key: paid direct"]
    );

    let renamed = ("paid.sql", "CREATE VIEW paid AS SELECT amount AS net, region FROM orders WHERE status = 'paid';");
    assert_eq!(check(&server, &[TABLES, renamed, TOTALS]), ["paid.amount renamed net: totals direct"]);
    assert_eq!(check(&server, &[TABLES, renamed, ("a_totals.sql", &TOTALS.1.replace("amount", "net"))]), [""; 0]);
    assert_eq!(check(&server, &[TABLES, TOTALS]), ["paid dropped: totals direct"]);
    assert_eq!(check(&server, &[TABLES]), [""; 0]);
    assert_eq!(server.get("/api/v1/versions", &[]).ok()["total"], 1);
    assert_eq!(each(&server.fetch(&table("paid"))["columns"], "name"), ["id", "amount", "region"]);
}

#[test]
fn the_command_names_dashboards_and_owners_and_its_status_tells() {
    let server = harvested();
    server.emit(
        owned(made("<b>board|pack", &["totals"], 1), "@finance")
            .output("datasetType", json!({ "datasetType": "DASHBOARD" })),
    );
    [TABLES, PAID, TOTALS].iter().for_each(|(path, text)| server.write(&format!("sql/{path}"), text));
    assert_eq!(server.command("check views --from sql"), (0, "No breaking change in 3 items\n".into()));

    server.write("sql/a_totals.sql", "CREATE VIEW totals AS SELECT region FROM paid GROUP BY region;");
    let expected = "1 breaking change in 3 items\n\ncolumn dw.public.totals.total is dropped\n  used by: dashboard <b>board|pack (may be affected)\n  owners:  @finance\n";
    assert_eq!(server.command("check views --from sql"), (1, expected.into()));
    let (status, markdown) = server.command("check views --from sql --markdown");
    assert!(
        status == 1 && markdown.contains("| dashboard \\<b\\>board\\|pack (may be affected) | @\u{200b}finance |"),
        "{markdown}"
    );
    let report: Value = serde_json::from_str(&server.command("check views --from sql --json").1).unwrap();
    assert_eq!(report["breaking"][0]["downstream"]["owners"], json!(["@finance"]));

    server.write("sql/a_totals.sql", "CREATE VIEW totals AS SELECT (");
    let (status, printed) = server.command("check views --from sql");
    assert!(status == 2 && printed.contains("a_totals.sql: line 1"), "{printed}");
    assert_eq!(server.command("check unknown --from sql").0, 2);
}

#[test]
fn a_migration_is_checked_against_a_scanned_database() {
    let wh = Warehouse::embedded();
    wh.run("CREATE TABLE t (a int, b varchar, c int)");
    wh.run("CREATE VIEW v AS SELECT a FROM t WHERE b = 'x'");
    wh.harvest(&["wh"], "v1").ok();
    let check = |sql: &str| {
        let from = json!({ "kind": "sql_files", "files": [{ "path": "next.sql", "text": sql }] });
        breaking(&wh.post("/api/v1/check", json!({ "source": "wh", "from": from })).ok())
    };
    assert_eq!(check("ALTER TABLE t DROP COLUMN c; CREATE TABLE u (n int)"), [""; 0]);
    assert_eq!(check("CREATE OR REPLACE TABLE t (a integer, b text)"), [""; 0]);
    assert_eq!(check("ALTER TABLE t DROP COLUMN b"), ["t.b dropped: v indirect"]);
    assert_eq!(check("ALTER TABLE t RENAME COLUMN a TO z"), ["t.a renamed z: v direct"]);
    assert_eq!(check("ALTER TABLE t ALTER COLUMN a TYPE date"), ["t.a retyped: v direct"]);
    assert_eq!(check("DROP TABLE t"), ["t dropped: v direct"]);
    assert_eq!(check("DROP VIEW v; DROP TABLE t"), [""; 0]);
}

#[test]
fn dbt_models_match_by_id_in_whatever_schema_they_are_built() {
    let server = Server::with_database();
    let project = |schema: &str, staged: &str, used: &str| {
        let model = |name: &str, depends_on: Value, sql: String| json!({ "resource_type": "model", "name": name, "package_name": "shop", "relation_name": format!("dw.{schema}.{name}"), "depends_on": { "nodes": depends_on }, "compiled_code": sql });
        let manifest = json!({
            "metadata": { "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "adapter_type": "postgres", "project_name": "shop" },
            "nodes": {
                "model.shop.staged": model("staged", json!([]), format!("select {staged} from dw.raw.orders")),
                "model.shop.mart": model("mart", json!(["model.shop.staged"]), format!("select {used} from dw.{schema}.staged")),
            },
            "exposures": { "exposure.shop.sales": { "name": "sales", "type": "dashboard", "owner": { "name": "Sales" }, "depends_on": { "nodes": ["model.shop.mart"] } } },
        });
        server.write("shop/target/manifest.json", manifest.to_string());
    };
    let check = || breaking(&serde_json::from_str(&server.command("check shop --from shop --json").1).unwrap());
    project("public", "id, amount, spare", "id, amount");
    assert_eq!(server.command("harvest shop --from shop --connection db:5432").0, 0);
    assert_eq!(
        server.edges(&column("mart", "amount"), &[]),
        ["orders.amount>staged.amount", "staged.amount>mart.amount"]
    );

    project("pr_17", "id, amount", "id, amount");
    assert_eq!(check(), [""; 0]);
    project("pr_17", "id, spare", "id, amount");
    assert_eq!(check(), ["staged.amount dropped: sales possible, mart direct"]);
    project("pr_17", "id, spare", "id");
    assert_eq!(check(), ["mart.amount dropped: sales possible"]);
}

#[test]
fn a_lost_column_that_sql_still_names_does_not_pass() {
    let server = Server::with_database();
    let view = ("v.sql", "CREATE VIEW v AS WITH c AS (SELECT id, spare FROM t) SELECT id FROM c");
    server.harvest_files("v1", &[("t.sql", "CREATE TABLE t (id int, spare int)"), view]).ok();
    for reader in [view, ("new.sql", "CREATE VIEW new AS SELECT spare FROM t")] {
        let from = sql_files(&[("t.sql", "CREATE TABLE t (id int)"), reader]);
        let report = server.post("/api/v1/check", json!({ "source": "views", "from": from })).ok();
        assert!(report["unread"][0].as_str().is_some_and(|line| line.contains("spare")), "{report}");
    }
}
