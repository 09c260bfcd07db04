use super::*;

const ALL: [&str; 3] = ["read", "query", "write"];
/// Everything on the connection but `t`.
const NOT_T: [&str; 2] = ["wh", "!wh/dw.public.t"];

fn publish(client: &Client, script: &str, is_published: bool) -> Reply {
    client.put("/api/v1/script/publication", json!({ "reference": script, "is_published": is_published }))
}

#[test]
fn a_script_runs_with_the_present_rights_of_whoever_saved_it_last() {
    let warehouse = warehouse();
    let (ann, bob) = (warehouse.user("ann", &["wh"], &ALL), warehouse.user("bob", &["wh"], &ALL));
    let script = save(&ann, COPY);
    assert_eq!(start(&bob, &script)["ran_as"], "ann");
    save(&bob, COPY);
    warehouse.put("/api/v1/personas/bob", json!({ "connections": NOT_T, "can": ALL })).ok();
    let run = start(&warehouse, &script);
    assert_eq!((&run["ran_as"], &run["state"]), (&json!("bob"), &json!("failed")));
    warehouse.delete("/api/v1/users/bob").ok();
    assert!(start(&warehouse, &script)["report"]["error"].as_str().unwrap().contains("no longer a user"));

    let reader = warehouse.user("reader", &["wh"], &["read", "query"]);
    reader.post("/api/v1/script/runs", json!({ "reference": script })).problem(403);
    reader.put("/api/v1/scripts", json!({ "connection": "wh", "name": "mine", "source": "" })).problem(403);
    let outsider = warehouse.user("outsider", &["elsewhere"], &ALL);
    outsider.get("/api/v1/script", &[("reference", &script)]).problem(404);
    assert_eq!(outsider.get("/api/v1/scripts", &[]).ok()["total"], 0);
}

#[test]
fn nobody_inherits_a_deleted_users_script_by_taking_their_name() {
    let warehouse = warehouse();
    let script = save(&warehouse.user("bob", &NOT_T, &ALL), COPY);
    warehouse.delete("/api/v1/users/bob").ok();
    warehouse.delete("/api/v1/personas/bob").ok();
    let warehouse = warehouse.server.crash_and_restart();
    assert!(warehouse.put("/api/v1/users/bob", json!({ "persona": "admin" })).problem(409).contains("deleted user"));
    assert_eq!(each(&warehouse.get("/api/v1/users", &[]).ok(), "name"), ["admin"]);
    warehouse.post("/api/v1/users/bob/tokens", json!({ "name": "again" })).problem(404);
    warehouse.delete("/api/v1/users/bob").problem(404);
    assert!(start(&warehouse, &script)["report"]["error"].as_str().unwrap().contains("no longer a user"));

    save(&warehouse, COPY);
    assert_eq!(start(&warehouse, &script)["state"], "succeeded");
}

#[test]
fn what_a_script_made_is_guarded_by_what_it_read_until_its_owner_publishes_it() {
    let warehouse = warehouse();
    warehouse.run("CREATE VIEW v AS SELECT * FROM t");
    let script =
        save(&warehouse, r#"let rows = query("wh", "SELECT * FROM v"); print(rows[0].n); export("out", rows);"#);
    let file = export(&start(&warehouse, &script), 0).to_owned();
    register(&warehouse, &file, "copy");
    let (insider, outsider) = (warehouse.user("insider", &["wh"], &ALL), warehouse.user("outsider", &NOT_T, &ALL));
    let seen = |client: &Client| {
        let source = &client.get("/api/v1/script", &[("reference", &script)]).ok()["shown"]["source"];
        let log = &runs(client, &script)[0]["report"]["log"];
        [
            content(client, &file).status == 200,
            client.query("SELECT * FROM copy").status == 200,
            log == "1\n",
            source.is_string(),
        ]
    };
    assert_eq!((seen(&insider), seen(&outsider)), ([true; 4], [false; 4]));
    outsider.put("/api/v1/scripts", json!({ "connection": "wh", "name": "job", "source": "" })).problem(403);
    outsider.execute("CREATE TABLE laundered AS SELECT * FROM copy").problem(403);

    publish(&insider, &script, true).problem(403);
    publish(&warehouse, &script, true).ok();
    assert_eq!(seen(&outsider), [true, true, true, false]);
    start(&warehouse, &script);
    assert_eq!(seen(&outsider), [true, true, true, false]);

    // A new owner has not published it.
    ran(&insider, r#"print(1); export("out", query("wh", "SELECT * FROM t"));"#);
    assert_eq!(seen(&outsider), [false; 4]);
}
