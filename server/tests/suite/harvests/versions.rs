use serde_json::{Value, json};

use super::{PAID, TABLES, TOTALS};
use crate::support::*;

const WIDER: (&str, &str) = (
    "tables.sql",
    "CREATE TABLE orders (id int, amount numeric(14,4), status text, region text); CREATE TABLE fx (rate real);",
);
const CONVERTED: (&str, &str) = (
    "paid.sql",
    "CREATE VIEW paid AS SELECT amount * rate AS amount, region, rate FROM orders, fx WHERE status = 'paid';",
);

fn two_versions() -> Server {
    let server = Server::with_database();
    server.harvest_files("v1", &[TABLES, PAID, TOTALS, ("old.sql", "CREATE VIEW old AS SELECT id FROM paid")]).ok();
    server.harvest_files("v2", &[WIDER, CONVERTED, TOTALS]).ok();
    server
}

#[test]
fn a_diff_has_each_change_side_by_side_with_what_lies_downstream() {
    let server = two_versions();
    let expected = [
        "removed old",
        "removed paid>old",
        "changed orders",
        "changed orders.amount",
        "changed paid",
        "removed paid.id",
        "changed paid.amount",
        "added paid.rate",
        "added fx>paid",
        "added fx",
    ];
    assert_eq!(server.differences("views", "v1", "v2"), expected);
    let diff = server.diff("views", "v1", "v2");
    let (retyped, paid) = (&diff["changes"][1]["columns"][0], &diff["changes"][2]);
    assert_eq!([&retyped["old"]["type"], &retyped["new"]["type"]], ["numeric(10,2)", "numeric(14,4)"]);
    assert_eq!(each(&retyped["downstream"]["nodes"], "name"), ["paid", "totals"]);
    assert_eq!(each(&paid["columns"][0]["downstream"]["nodes"], "name"), ["old"]);
    assert_eq!(paid["columns"][1]["new"]["sources"][0]["expression"], "amount * rate");
    assert_eq!([&paid["sql"]["old"], &paid["sql"]["new"]], [PAID.1, CONVERTED.1]);
    assert_eq!(diff["tally"]["nodes"], json!({ "added": 1, "removed": 1, "changed": 2 }));
    assert_eq!(server.differences("views", "v2", "v1")[0], "removed fx");
    assert!(server.differences("views", "v2", "v2").is_empty());
    server.get("/api/v1/diff", &[("source", "views"), ("from", "v0")]).problem(404);

    let (status, printed) = server.command("diff views v1 v2");
    assert_eq!(status, 0);
    for line in
        ["- view old", "~ column amount  numeric(10,2) -> numeric(14,4)", "| amount * rate", "downstream: view totals"]
    {
        assert!(printed.contains(line), "{line} is not in\n{printed}");
    }
}

#[test]
fn everything_reads_as_of_a_version_and_a_node_tells_its_life() {
    let server = two_versions();
    let then = server.get("/api/v1/fetch", &[("reference", &table("paid")), ("as_of", "v1")]).ok();
    assert_eq!(
        (each(&then["columns"], "name"), &then["sql"]["text"]),
        (vec!["id".into(), "amount".into(), "region".into()], &json!(PAID.1))
    );
    assert_eq!(server.edges(&table("paid"), &[("as_of", "views@v1")]), ["orders>paid", "paid>old", "paid>totals"]);
    assert_eq!(server.edges(&table("paid"), &[]), ["fx>paid", "orders>paid", "paid>totals"]);
    assert!(
        server
            .get("/api/v1/walk", &[("reference", &table("paid")), ("as_of", "v9")])
            .problem(400)
            .contains("or a version")
    );
    let (status, tree) = server.command(&format!("lineage {} --as-of v1", table("paid")));
    assert!(status == 0 && tree.contains("old") && !tree.contains("fx"), "{tree}");
    let page = server.get("/node", &[("ref", &table("paid")), ("as_of", "v1")]);
    assert!(
        page.status == 303
            && server.send("GET", page.header("location"), &[], b"").body.contains("as the catalog knew it")
    );
    assert!(server.fetch(&table("old"))["retired"].is_object());

    server
        .harvest_files("v3", &[WIDER, CONVERTED, TOTALS, ("old.sql", "CREATE VIEW old AS SELECT region FROM paid")])
        .ok();
    let life = server.get("/api/v1/life", &[("reference", &table("old"))]).ok();
    let step = |event: &Value| format!("{} {}", event["version_id"], event["change"]["fate"]).replace('"', "");
    assert_eq!(Vec::from_iter(list(&life["events"]).iter().map(step)), ["v3 added", "v2 removed", "v1 added"]);
    assert!(server.fetch(&table("old"))["retired"].is_null());
}

#[test]
fn an_id_can_be_repeated_only_with_the_same_content() {
    let server = Server::with_database();
    let first = server.harvest_files("v1", &[TABLES, PAID]).ok();
    let again = server.harvest_files("v1", &[PAID, TABLES]).ok();
    assert_eq!((&again[0]["is_repeat"], &again[0]["as_of"]), (&json!(true), &first[0]["as_of"]));
    assert!(server.harvest_files("v1", &[TABLES]).problem(409).contains("other content"));
    assert_eq!(server.edges(&table("paid"), &[]), ["orders>paid"]);

    let same = server.harvest_files("v2", &[TABLES, PAID]).ok();
    assert_eq!((&same[0]["is_unchanged"], &same[0]["change_number"]), (&json!(true), &first[0]["change_number"]));
    assert_eq!(each(&server.get("/api/v1/versions", &[]).ok()["versions"], "version_id"), ["v2", "v1"]);
}

#[test]
fn layout_and_comments_do_not_make_another_expression() {
    let server = Server::with_database();
    let id = || server.fetch(&table("paid"))["sql"]["expression_id"].as_str().unwrap().to_owned();
    server.harvest_files("v1", &[TABLES, PAID]).ok();
    let before = id();
    let tidied =
        "create view paid as\n  select id, amount, /* net */ region\n  from orders -- all\n  where status='paid'";
    server.harvest_files("v2", &[TABLES, ("paid.sql", tidied)]).ok();
    assert_eq!((id(), &server.fetch(&table("paid"))["sql"]["text"]), (before.clone(), &json!(tidied)));
    assert!(server.differences("views", "v1", "v2").is_empty());
    server.harvest_files("v3", &[TABLES, ("paid.sql", &PAID.1.replace("'paid'", "'PAID'"))]).ok();
    assert_ne!(id(), before);
}

#[test]
fn unchanged_harvests_write_only_their_versions() {
    let server = Server::with_database();
    server.harvest_files("v0", &[TABLES, PAID]).ok();
    let seen = || server.fetch(&table("paid"))["upstream"].clone();
    let (before, changes) = (seen(), server.changes(&table("paid")));
    (1..5).for_each(|number| drop(server.harvest_files(&format!("v{number}"), &[TABLES, PAID]).ok()));
    assert_eq!((seen(), server.changes(&table("paid"))), (before, changes));
}

#[test]
fn cycles_are_kept_and_reported_and_duplicates_merged() {
    let server = Server::with_database();
    let loads =
        "INSERT INTO a (n) SELECT n FROM b; INSERT INTO a (n) SELECT n FROM b; INSERT INTO b (n) SELECT n FROM a;";
    let report = server.harvest_files("v1", &[("loads.sql", loads)]).ok()[0]["report"].clone();
    assert_eq!((&report["edges"], &report["cycles"]["first"]), (&json!(2), &json!(["dw.public.a, dw.public.b"])));
    assert_eq!(server.edges(&table("a"), &[("direction", "upstream")]), ["a>b", "b>a"]);
}

#[test]
fn a_harvest_takes_all_of_its_connection_and_a_diff_shows_only_what_is_in_reach() {
    let server = two_versions();
    let partial = server.user("partial", &["db:5432", "!db:5432/*.fx"], &["read", "ingest"]);
    partial.harvest_files("v3", &[TABLES]).problem(403);
    let shown = partial.diff("views", "v1", "v2");
    assert!(!shown.to_string().contains("fx") && shown["to"]["report"].is_null(), "{shown}");
    assert_eq!(shown["tally"]["nodes"]["added"], 0);
    let outsider = server.user("outsider", &["other"], &["read", "ingest"]);
    outsider.get("/api/v1/diff", &[("source", "views")]).problem(404);
    assert_eq!(outsider.get("/api/v1/sources", &[]).ok(), json!([]));
    server.user("reader", &["*"], &["read"]).harvest_files("v3", &[TABLES]).problem(403);
    server.user("pipeline", &["db:5432"], &["ingest"]).harvest_files("v3", &[TABLES]).ok();
}

#[test]
fn deleting_a_source_ends_its_edges_and_keeps_curation() {
    let server = two_versions();
    server.curate(&table("paid"), "description", json!("Mine."));
    server.delete("/api/v1/sources/views").ok();
    assert!(server.edges(&table("paid"), &[]).is_empty());
    assert_eq!(server.fetch(&table("paid"))["description"], "Mine.");
    server.harvest_files("v1", &[WIDER, CONVERTED, TOTALS]).ok();
    assert_eq!(server.edges(&table("paid"), &[]).len(), 3);
}

#[test]
fn a_schedule_harvests_once_for_all_the_times_that_were_missed() {
    let wh = Warehouse::embedded();
    wh.run("CREATE TABLE t AS SELECT 1 AS n");
    let source = |cron: &str| json!({ "kind": "database", "connection": "wh", "schedule": { "cron": cron } });
    assert!(wh.put("/api/v1/sources/nightly", source("often")).problem(400).contains("cron"));
    wh.put("/api/v1/sources/nightly", source("0 3 1 1 *")).ok();
    wh.store.execute("UPDATE sources SET next_run_at = 1");
    eventually(|| wh.get("/api/v1/sources/nightly", &[]).ok()["latest"]["report"]["items"] == 1);
    assert!(wh.get("/api/v1/sources/nightly", &[]).ok()["next_run_at"].as_str().unwrap() > now().as_str());
    assert_eq!(wh.get("/api/v1/versions", &[]).ok()["total"], 1);
}
