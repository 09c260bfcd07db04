use super::*;

const EVERY_YEAR: &str = "0 0 1 1 *";

fn sources(client: &Client, file: &str) -> Vec<String> {
    let mut names =
        each(&client.get("/api/v1/fetch", &[("reference", file), ("depth", "1")]).ok()["neighbours"], "name");
    names.sort();
    names
}

fn detached(client: &Client, script: &str) -> Value {
    client.post("/api/v1/script/runs", json!({ "reference": script, "detach": true })).ok()
}

#[test]
fn a_run_publishes_its_files_and_edges_together_or_not_at_all() {
    let warehouse = warehouse();
    warehouse.run("CREATE TABLE u AS SELECT 2 AS n");
    let script = save(
        &warehouse,
        r#"export("out", query("wh", "SELECT * FROM t")); export("other", query("wh", "SELECT * FROM u"));"#,
    );
    let first = start(&warehouse, &script);
    let (out, other) = (export(&first, 0), export(&first, 1));
    register(&warehouse, out, "copy");
    assert_eq!(
        (sources(&warehouse, out), sources(&warehouse, other)),
        (vec!["copy".into(), "t".into(), "u".into()], vec!["t".into(), "u".into()])
    );
    let edge = &warehouse.fetch(out)["upstream"][0];
    assert_eq!(
        (&edge["writer_kind"], &edge["writer_ref"], &edge["written_by"]),
        (&json!("script"), &json!(script), &json!("admin"))
    );

    let from_u = r#"export("out", query("wh", "SELECT * FROM u")); print("so far");"#;
    let failed = ran(&warehouse, &format!("{from_u} throw \"no\";"));
    let dry =
        warehouse.post("/api/v1/script/runs", json!({ "reference": script, "dry_run": true, "source": from_u })).ok();
    assert_eq!(
        (&failed["state"], &failed["report"]["log"], &dry["state"]),
        (&json!("failed"), &json!("so far\n"), &json!("succeeded"))
    );
    assert_eq!((warehouse.rows("SELECT * FROM copy"), sources(&warehouse, out).len()), (json!([[1]]), 3));
    assert_eq!(
        each(&warehouse.get("/api/v1/health", &[("reference", out)]).ok()["troubles"], "trouble"),
        ["failed_run"]
    );

    // It replaces only the edges into what it wrote.
    ran(&warehouse, from_u);
    assert_eq!(
        (warehouse.rows("SELECT * FROM copy"), sources(&warehouse, out), sources(&warehouse, other).len()),
        (json!([[2]]), vec!["copy".into(), "u".into()], 2)
    );
    assert_eq!(each(&runs(&warehouse, &script), "trigger"), ["manual", "dry_run", "manual", "manual"]);
    let older = warehouse.get("/api/v1/script", &[("reference", &script), ("version", "2")]).ok();
    assert!(older["version"] == 3 && older["shown"]["source"].as_str().unwrap().ends_with("throw \"no\";"));

    warehouse.delete(&format!("/api/v1/script?reference={script}")).ok();
    warehouse.post("/api/v1/script/runs", json!({ "reference": script })).problem(404);
    assert_eq!((content(&warehouse, out).body.as_str(), save(&warehouse, "")), ("n\n2\n", script));
}

#[test]
fn a_script_can_write_the_next_version_of_an_upload() {
    let warehouse = warehouse();
    let upload = warehouse.send("POST", "/api/v1/files?connection=wh&name=n.csv&table=loaded", &[], b"n\n7\n").ok();
    ran(&warehouse, &format!("export({}, query(\"wh\", \"SELECT * FROM t\"));", upload["reference"]));
    assert_eq!(
        (warehouse.rows("SELECT * FROM loaded"), sources(&warehouse, upload["reference"].as_str().unwrap()).len()),
        (json!([[1]]), 2)
    );
}

#[test]
fn a_run_can_be_cancelled_and_never_overlaps_another() {
    let warehouse = warehouse();
    let script = save(&warehouse, &format!("{COPY} sleep(600);"));
    let run = detached(&warehouse, &script);
    assert!(
        warehouse.post("/api/v1/script/runs", json!({ "reference": script })).problem(409).contains("running already")
    );
    warehouse.store.execute("UPDATE scripts SET next_run_at = 1");
    eventually(|| runs(&warehouse, &script)[0]["state"] == "skipped");
    let cancel = format!("/api/v1/script/runs/{}", run["id"].as_str().unwrap());
    warehouse.delete(&cancel).ok();
    warehouse.delete(&cancel).problem(409);
    assert_eq!(
        (each(&runs(&warehouse, &script), "state"), warehouse.search("out")),
        (vec!["skipped".into(), "cancelled".into()], vec![])
    );

    detached(&warehouse, &script);
    let server = warehouse.server.crash_and_restart();
    server.store.execute("UPDATE script_runs SET alive_at = 1");
    eventually(|| {
        runs(&server, &script)[0]["report"]["error"].as_str().is_some_and(|error| error.contains("server stopped"))
    });
}

#[test]
fn a_schedule_keeps_to_its_time_zone_and_runs_once_among_servers() {
    let warehouse = warehouse();
    let saved = |cron: &str, time_zone: &str| {
        let schedule = json!({ "cron": cron, "time_zone": time_zone });
        warehouse.put(
            "/api/v1/scripts",
            json!({ "connection": "wh", "name": "job", "source": "print(1)", "schedule": schedule }),
        )
    };
    for (cron, time_zone, cause) in
        [("* * * * * *", "UTC", "five fields"), ("0 0 30 2 *", "UTC", "ever come"), (EVERY_YEAR, "Mars", "not a zone")]
    {
        assert!(saved(cron, time_zone).problem(400).contains(cause), "{cron}");
    }
    let script = saved(EVERY_YEAR, "Asia/Kolkata").ok();
    assert!(script["next_run_at"].as_str().unwrap().ends_with("-12-31T18:30:00Z"), "{script}");

    // Only PostgreSQL takes a second server.
    let _replica = warehouse.store.database.as_ref().map(|_| Server::on(warehouse.store.with_own_directory(), &[]));
    let reference = script["reference"].as_str().unwrap();
    for count in 1..=3 {
        warehouse.store.execute("UPDATE scripts SET next_run_at = 1");
        eventually(|| each(&runs(&warehouse, reference), "state") == vec!["succeeded"; count]);
    }
    assert_eq!(warehouse.get("/api/v1/scripts", &[]).ok()["scripts"][0]["next_run_at"], script["next_run_at"]);
    let stale = json!({ "connection": "wh", "name": "job", "source": "", "expect": 7 });
    assert!(warehouse.put("/api/v1/scripts", stale).problem(409).contains("meantime"));
}
