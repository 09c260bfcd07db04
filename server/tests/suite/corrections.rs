//! Manual and hidden edges, merges, and rules between schemas.

use serde_json::{Value, json};

use crate::support::*;

fn correct(client: &Client, source: &str, target: &str, action: Option<&str>) -> Reply {
    let correction = action.map(|action| json!({ "action": action, "reason": "I checked." }));
    client.put("/api/v1/corrections", json!({ "source": source, "target": target, "correction": correction }))
}

/// A table as a tool reports it that knows neither the host nor the database.
fn bare(name: &str) -> Value {
    json!({ "namespace": "dw", "name": format!("public.{name}") })
}

fn bare_table(name: &str) -> String {
    format!("mcp:dataset:(dw,dw,public.{name})")
}

#[test]
fn added_and_hidden_edges_outlast_ingestion_until_a_person_takes_them_back() {
    let server = Server::start();
    let nightly = |at| made("t", &["a", "wrong"], at).output("columnLineage", copies(&[("x", "a.x"), ("y", "a.y")]));
    server.emit_all([nightly(1), made("sheet", &[], 1).output("schema", schema(&["z"]))]);
    let (steward, before) = (server.user("steward", &["*"], &["read", "curate"]), now());
    correct(&steward, &column("sheet", "z"), &column("t", "x"), Some("add")).ok();
    correct(&steward, &column("a", "Y"), &column("t", "y"), Some("hide")).ok();
    correct(&steward, &table("wrong"), &table("t"), Some("hide")).ok();
    server.emit(nightly(2));
    let around = |reference: &str| server.edges(reference, &[("depth", "1")]);
    assert_eq!(around(&table("t")), ["a>t", "sheet>t"]);
    assert_eq!(
        (around(&column("t", "x")), around(&column("t", "y"))),
        (vec!["a.x>t.x".into(), "sheet.z>t.x".into()], vec![])
    );
    assert_eq!(server.edges(&table("t"), &[("as_of", &before)]), ["a>t", "wrong>t"]);
    let manual = &server.fetch(&table("sheet"))["downstream"][0];
    assert_eq!(
        (&manual["writer_kind"], &manual["writer_ref"], &manual["written_by"]),
        (&json!("manual"), &json!("I checked."), &json!("steward"))
    );

    steward.roll_back(&table("t"), 0).ok();
    steward.roll_back(&table("t"), 1).problem(409);
    correct(&steward, &column("sheet", "z"), &column("t", "x"), None).ok();
    assert_eq!(around(&table("t")), ["a>t", "wrong>t"]);
    correct(&steward, &table("a"), &column("t", "x"), Some("add")).problem(400);
    let unexplained =
        json!({ "source": table("a"), "target": table("t"), "correction": { "action": "hide", "reason": " " } });
    assert!(steward.put("/api/v1/corrections", unexplained).problem(400).contains("say why"));
}

#[test]
fn a_proposed_merge_can_take_its_siblings_along_and_be_undone() {
    let server = Server::start();
    let reads_bare = |output: &str, input: &str| made(output, &[], 2).with("/inputs", json!([bare(input)]));
    server.emit_all([
        made("orders", &["a"], 1),
        made("items", &["a"], 1),
        reads_bare("x", "orders"),
        reads_bare("y", "items"),
    ]);
    server.emit(made("other/orders", &["orders"], 3));
    let proposed = || {
        list(&server.get("/api/v1/duplicates", &[]).ok()["duplicates"])
            .iter()
            .map(|pair| pair["keep"]["reference"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(proposed(), [table("items"), table("orders"), table("other/orders")]);

    let verdict = |keep: &str, same: bool| json!({ "keep": table(keep), "other": bare_table("orders"), "same": same, "with_siblings": same });
    server.post("/api/v1/duplicates", verdict("other/orders", false)).ok();
    server
        .user("steward", &["*"], &["read", "curate"])
        .post("/api/v1/duplicates", verdict("orders", true))
        .problem(403);
    server.post("/api/v1/duplicates", verdict("orders", true)).ok();
    server.emit_all([made("late", &["a"], 4), reads_bare("z", "late")]);
    let reached = || {
        each(&server.walk(&table("a"), &[])["nodes"], "name")
            .into_iter()
            .filter(|name| name.len() == 1)
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!((Vec::from_iter(reached()), proposed()), (["a", "x", "y", "z"].map(String::from).into(), vec![]));

    server.roll_back(&table("items"), 0).ok();
    server.emit(reads_bare("y", "items"));
    assert_eq!(Vec::from_iter(reached()), ["a", "x", "z"]);
    let rule = &server.get("/api/v1/rules", &[]).ok()[0];
    server.delete(&format!("/api/v1/rules/{}", rule["id"])).ok();
    assert_eq!(Vec::from_iter(reached()), ["a"]);
}

#[test]
fn curation_keeps_the_name_it_was_made_under() {
    let server = Server::start();
    server.emit(made("t", &[], 1).with("/inputs", json!([bare("t")])));
    server.curate(&bare_table("t"), "description", json!("Of the bare name."));
    let judge = |same: bool| {
        server.post("/api/v1/duplicates", json!({ "keep": table("t"), "other": bare_table("t"), "same": same })).ok()
    };
    judge(true);
    assert_eq!(server.fetch(&table("t"))["description"], "Of the bare name.");
    server.curate(&bare_table("t"), "description", json!("Of both."));
    judge(false);
    assert_eq!(
        [table("t"), bare_table("t")].map(|name| server.fetch(&name)["description"].take()),
        ["Of both.", "Of the bare name."]
    );
}

#[test]
fn a_replication_rule_links_namesakes_now_and_later_until_it_is_deleted() {
    let server = Server::start();
    let with = |name: &str, columns: &[&str], at| described(name, at, json!({ "schema": schema(columns) }));
    server.emit_all([with("a", &["id", "secret"], 1), with("copy/a", &["ID", "loaded_at"], 1), with("b", &["id"], 1)]);
    let side = |connection: &str| json!({ "connection": connection, "path": "dw.public" });
    let rule = server
        .post("/api/v1/rules", json!({ "kind": "replication", "from": side("db:5432"), "to": side("copy:5432") }))
        .ok();
    assert_eq!(each(&server.fetch(&table("copy/a"))["columns"][0]["sources"], "column"), ["id"]);
    server.emit_all([with("copy/b", &["id"], 2), with("copy/a", &["ID", "secret"], 2)]);
    assert_eq!(
        [server.edges(&table("b"), &[]), server.edges(&column("a", "secret"), &[])],
        [["b>b"], ["a.secret>a.secret"]]
    );
    server.delete(&format!("/api/v1/rules/{}", rule["id"])).ok();
    assert_eq!(server.edges(&table("a"), &[]), [""; 0]);
}

#[test]
fn corrections_and_rollbacks_follow_a_rename() {
    let server = Server::start();
    server.emit_all([made("old", &["wrong"], 1), made("sheet", &["x"], 1)]);
    correct(&server, &table("wrong"), &table("old"), Some("hide")).ok();
    correct(&server, &table("sheet"), &table("old"), Some("add")).ok();
    ["One.", "Two."].into_iter().for_each(|text| server.curate(&table("old"), "description", json!(text)));
    server.emit(run("move", "1", "COMPLETE", 2).writes(&["new"]).renaming("old"));
    assert_eq!(server.edges(&table("new"), &[("depth", "1")]), ["sheet>new"]);

    let changes = server.get("/api/v1/history", &[("reference", &table("new"))]).ok();
    server
        .roll_back(&table("new"), each(&changes["changes"], "old").iter().position(|old| old == "One.").unwrap())
        .ok();
    assert_eq!(server.fetch(&table("new"))["description"], "One.");
}

#[test]
fn a_merge_shows_the_curation_of_both_names_until_a_steward_changes_it() {
    let server = Server::start();
    server.emit(made("t", &[], 1).with("/inputs", json!([bare("t")])));
    server.curate(&table("t"), "tags", json!(["gdpr", "both"]));
    server.curate(&bare_table("t"), "tags", json!(["both", "gold"]));
    server.post("/api/v1/duplicates", json!({ "keep": table("t"), "other": bare_table("t"), "same": true })).ok();
    assert_eq!(server.fetch(&table("t"))["tags"], json!(["both", "gold", "gdpr"]));
    server.curate(&table("t"), "tags", json!(["gdpr"]));
    assert_eq!(server.fetch(&table("t"))["tags"], json!(["gdpr"]));
}
