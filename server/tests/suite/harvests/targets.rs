use std::sync::{Arc, Mutex};

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
};
use ring::hmac;
use serde_json::{Value, json};

use super::{PAID, TABLES, TOTALS};
use crate::{ownership::owned, support::*};

const SECRET: &str = "signing-secret";
const RANKED: (&str, &str) = (
    "ranked.sql",
    "CREATE VIEW \"Ranked.v2\" AS SELECT rank() OVER (ORDER BY t.total) AS place, CASE WHEN o.id > 1 THEN t.total END AS big \
     FROM totals t JOIN orders o ON o.region = t.region ORDER BY o.id",
);

#[derive(Default)]
struct Inbox {
    is_down: bool,
    messages: Vec<Value>,
}

/// Takes only messages whose signature holds.
fn webhook(server: &Server, mut settings: Value) -> (Mock, Arc<Mutex<Inbox>>) {
    let inbox = Arc::<Mutex<Inbox>>::default();
    let shared = inbox.clone();
    let mock = Mock::serve(Router::new().fallback(async move |headers: HeaderMap, body: String| {
        let [seconds, signature] =
            ["x-catchment-timestamp", "x-catchment-signature"].map(|name| headers[name].to_str().unwrap());
        let expected =
            hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, SECRET.as_bytes()), format!("{seconds}.{body}").as_bytes());
        let mut inbox = shared.lock().unwrap();
        if inbox.is_down || signature != format!("sha256={}", hex::encode(expected)) {
            return StatusCode::BAD_GATEWAY;
        }
        inbox.messages.push(serde_json::from_str(&body).unwrap());
        StatusCode::NO_CONTENT
    }));
    (settings["url"], settings["password"]) =
        (format!("http://{}/hook", mock.address).into(), server.secret(SECRET).into());
    server.put("/api/v1/targets/hook", settings).ok();
    (mock, inbox)
}

/// All that the two catalogs should agree on.
fn graph(client: &Client) -> Vec<String> {
    let mut facts = Vec::new();
    for node in list(&client.walk(&table("orders"), &[("depth", "20")])["nodes"]) {
        let record = client.fetch(node["reference"].as_str().unwrap());
        facts.extend(list(&record["upstream"]).iter().map(|edge| format!("{} > {}", edge["source"], edge["target"])));
        for own in list(&record["columns"]) {
            facts.push(format!("{} {} {} {}", record["reference"], record["type"], own["name"], own["type"]));
            let reference = catchment_model::naming::Reference::column_of(
                record["reference"].as_str().unwrap(),
                own["name"].as_str().unwrap(),
            );
            let walk =
                client.walk(&reference.unwrap(), &[("direction", "upstream"), ("depth", "1"), ("indirect", "true")]);
            facts.extend(
                list(&walk["edges"]).iter().map(|edge| {
                    format!("{} > {} {} {}", edge["source"], edge["target"], edge["how"], edge["expression"])
                }),
            );
        }
    }
    facts.sort();
    facts
}

#[test]
fn a_push_into_a_second_catchment_gives_the_same_graph() {
    for route in ["lineage", "lineage/batch"] {
        let (first, second) = (Server::with_database(), Server::start());
        first.harvest_files("v1", &[TABLES, PAID, TOTALS, RANKED]).ok();
        let token = first.secret(second.token.as_ref().unwrap());
        first.put("/api/v1/targets/twin", json!({ "kind": "openlineage", "persona": "admin", "url": format!("{}/api/v1/{route}", second.url), "password": token })).ok();
        first.await_delivery("twin");
        assert!(graph(&first).len() > 30);
        assert_eq!(graph(&second), graph(&first));

        first
            .harvest_files(
                "v2",
                &[
                    TABLES,
                    ("paid.sql", "CREATE VIEW paid AS SELECT 1 AS amount"),
                    ("totals.sql", "CREATE VIEW totals AS SELECT max(amount) AS top FROM orders"),
                ],
            )
            .ok();
        first.await_delivery("twin");
        assert_eq!(graph(&second), graph(&first));
        assert!(
            second.fetch(&table("\"Ranked.v2\""))["retired"].is_object()
                && second.edges(&table("paid"), &[]).is_empty()
        );
    }
}

#[test]
fn a_webhook_gets_each_version_in_order_through_outages_and_restarts() {
    let server = Server::with_database();
    server.harvest_files("v0", &[TABLES]).ok();
    server.user("partner", &["db:5432", "!db:5432/*.totals"], &["read"]);
    let (_mock, inbox) = webhook(&server, json!({ "kind": "webhook", "persona": "partner" }));
    inbox.lock().unwrap().is_down = true;
    server.harvest_files("v1", &[TABLES, PAID, TOTALS]).ok();
    server.harvest_files("v2", &[TABLES]).ok();
    eventually(|| server.target("hook")["failures"] == 2);
    let failing = server.target("hook");
    assert!(
        failing["error"].as_str().unwrap().contains("502")
            && failing["next_try_at"].is_string()
            && failing["is_up_to_date"] == false
    );

    let server = server.crash_and_restart();
    inbox.lock().unwrap().is_down = false;
    server.await_delivery("hook");
    let messages = Value::from(inbox.lock().unwrap().messages.clone());
    assert_eq!(each(&messages, "version_id"), ["v1", "v2"]);
    assert_eq!(each(&messages[0]["diff"]["changes"], "name"), ["paid"]);
    assert!(!messages.to_string().contains("totals"));
    assert!(server.target("hook")["error"].is_null());
    server.user("steward", &["*"], &["read", "curate", "ingest"]).get("/api/v1/targets", &[]).problem(403);
}

#[test]
fn an_owner_hears_of_trouble_upstream_of_what_they_own() {
    let server = Server::with_database();
    server.harvest_files("v1", &[TABLES, PAID, TOTALS]).ok();
    server.emit_all([
        made("orders", &["landing"], 1),
        owned(made("board", &["paid"], 1), "finance"),
        made("aside", &["other"], 1),
    ]);
    let (_mock, inbox) = webhook(&server, json!({ "kind": "alerts", "persona": "admin", "owner": "finance" }));

    server.emit_all([run("make_orders", "2", "FAIL", 2), run("make_aside", "2", "FAIL", 2)]);
    server.emit(run("make_orders", "2", "FAIL", 2));
    let check = json!({ "dataQualityAssertions": { "assertions": [{ "assertion": "not_null", "column": "id", "success": false }] } });
    server.emit_all([described("landing", 3, check.clone())]);
    server.emit_all([described("landing", 4, check)]);
    ["orders", "totals"].iter().for_each(|name| server.curate(&table(name), "deprecation", json!("Use sales.")));
    server.curate(&table("orders"), "description", json!("No trouble."));
    server.harvest_files("v2", &[TABLES, ("paid.sql", "CREATE VIEW paid AS SELECT id FROM orders")]).ok();
    server.await_delivery("hook");

    let line = |message: &Value| {
        format!(
            "{} {} {}",
            message["alert"]["change"], message["alert"]["node"]["name"], message["alert"]["affects"]["name"]
        )
        .replace('"', "")
    };
    let alerts = Vec::from_iter(inbox.lock().unwrap().messages.iter().map(line));
    assert_eq!(
        alerts,
        ["run_failed make_orders board", "checks_failed landing board", "curation orders board", "columns paid board"]
    );
}

#[test]
fn an_alert_reaches_as_far_upstream_as_the_limit() {
    let server = Server::with_database();
    let feed = |sink: &str, thousands: std::ops::Range<usize>| {
        let inputs = |part| Value::from_iter((0..1_000).map(|n| dataset(&format!("s{part}_{n}"))));
        let job = |part| run(&format!("j{part}"), "1", "COMPLETE", 1).with("/inputs", inputs(part)).writes(&[sink]);
        server.emit_all(thousands.map(job));
    };
    server.emit_all([
        owned(made("board", &["near"], 1), "finance"),
        made("near", &["middle"], 1),
        made("middle", &["far"], 1),
    ]);
    let (_mock, inbox) = webhook(&server, json!({ "kind": "alerts", "persona": "admin", "owner": "finance" }));
    let heard_of = |why: &str| {
        ["near", "far"].iter().for_each(|name| server.curate(&table(name), "deprecation", json!(why)));
        server.await_delivery("hook");
        let messages = std::mem::take(&mut inbox.lock().unwrap().messages);
        Vec::from_iter(messages.iter().map(|message| message["alert"]["node"]["name"].as_str().unwrap().to_owned()))
    };
    let thousands = catchment_model::limits::DOWNSTREAM_NODES / 1_000;
    feed("near", 0..thousands - 1);
    assert_eq!(heard_of("Just within."), ["near", "far"]);
    feed("near", thousands..thousands * 3 / 2);
    assert_eq!(heard_of("Well past."), ["near"]);
}

#[test]
fn the_mart_is_exported_for_any_version() {
    let server = Server::with_database();
    server.harvest_files("v1", &[TABLES, PAID]).ok();
    server.harvest_files("v2", &[TABLES]).ok();
    let lines = |query: &[(&str, &str)]| server.get("/api/v1/mart", query).body.lines().count() - 1;
    assert_eq!(
        [
            lines(&[("table", "items")]),
            lines(&[("table", "items"), ("version_id", "v1")]),
            lines(&[("table", "item_spans")])
        ],
        [5, 9, 9]
    );
    assert_eq!(
        [
            lines(&[("table", "bases")]),
            lines(&[("table", "bases"), ("version_id", "v1")]),
            lines(&[("table", "versions")])
        ],
        [0, 5, 2]
    );
    assert!(server.get("/api/v1/mart", &[("table", "expressions"), ("format", "parquet")]).body.starts_with("PAR1"));
    server.get("/api/v1/mart", &[("table", "items"), ("version_id", "v3")]).problem(404);
    server.get("/api/v1/mart", &[("table", "users")]).problem(400);
}

#[test]
fn the_owner_of_a_job_hears_of_trouble_in_what_it_reads() {
    let server = Server::with_database();
    server.emit_all([made("input", &["raw"], 1), made("output", &["input"], 1)]);
    server.curate(&job("make_output"), "owners", json!(["finance"]));
    let (_mock, inbox) = webhook(&server, json!({ "kind": "alerts", "persona": "admin", "owner": "finance" }));
    ["raw", "input", "output"].iter().for_each(|name| server.curate(&table(name), "deprecation", json!("Old.")));
    server.await_delivery("hook");
    let names = |message: &Value| ["node", "affects"].map(|end| message["alert"][end]["name"].clone());
    let alerts = Vec::from_iter(inbox.lock().unwrap().messages.iter().map(names));
    assert_eq!(json!(alerts), json!([["raw", "make_output"], ["input", "make_output"]]));
}
