//! What is out of reach looks like what does not exist.

use serde_json::{Value, json};

use crate::support::*;

const OPEN: &[&str] = &["db:*", "etl"];

#[test]
fn a_walk_stops_at_the_edge_of_reach() {
    let server = Server::start();
    server.emit_all([made("vault/b", &["a"], 1), made("c", &["vault/b"], 2), made("d", &["c"], 3)]);
    let analyst = server.user("analyst", OPEN, &["read"]);
    assert_eq!(analyst.edges(&table("d"), &[("depth", "9")]), ["c>d"]);
    assert_eq!(analyst.walk(&table("c"), &[("limit", "2")])["truncated"], false);
    assert_eq!(analyst.search("vault b"), [""; 0]);
    let refusal = |name: &str| {
        analyst.get("/api/v1/fetch", &[("reference", &table(name))]).problem(404).replace(&table(name), "")
    };
    assert_eq!(refusal("vault/b"), refusal("vault/ghost"));
}

#[test]
fn globs_cover_paths_and_exclude() {
    let server = Server::start();
    server.emit(made("t", &["sales", "salaries", "other/sales"], 1));
    for (place, (globs, expected)) in [
        (&["*", "!*/*.salaries"][..], &["sales>t", "sales>t"][..]),
        (&["db:5432/dw.public.*", "!db:5432/dw.public.sal*ies"], &["sales>t"]),
        (&["*", "!other:*"], &["salaries>t", "sales>t"]),
        (&["*/*.t", "*sales"], &[]),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(server.user(&format!("u{place}"), globs, &["read"]).edges(&table("t"), &[]), expected, "{globs:?}");
    }
    server.user("nothing", &[], &["read"]).get("/api/v1/fetch", &[("reference", &table("t"))]).problem(404);
    server.user("blind", &["*"], &["ingest"]).get("/api/v1/fetch", &[("reference", &table("t"))]).problem(404);
}

#[test]
fn hidden_writers_are_neither_named_nor_counted() {
    let server = Server::start();
    server.emit_all(["one", "two"].map(|name| run(name, "1", "COMPLETE", 1).reads(&["a"]).writes(&["b"])));
    let record = server.user("analyst", &["db:*"], &["read"]).fetch(&table("b"));
    assert_eq!(each(&record["upstream"], "writer_ref"), ["null"]);
    assert_eq!((&record["upstream"][0]["written_by"], &record["last_written"]["by"]), (&Value::Null, &Value::Null));
}

#[test]
fn recording_needs_ingest_on_everything_it_touches() {
    let server = Server::start();
    server.emit(made("t", &["vault/secret"], 1));
    let tenant = server.user("tenant", OPEN, &["read", "ingest"]);
    let refusal = |event: Event| tenant.post("/api/v1/lineage", event.0).problem(403);
    assert_eq!(
        refusal(made("x", &["vault/secret"], 2)).replace("secret", "ghost"),
        refusal(made("x", &["vault/ghost"], 2))
    );
    refusal(made("x", &["elsewhere/t"], 2));
    refusal(made("x", &[], 2).output("symlinks", json!({ "identifiers": [dataset("vault/secret")] })));
    refusal(made("x", &[], 2).renaming("vault/secret"));
    server.get("/api/v1/fetch", &[("reference", &table("x"))]).problem(404);
    assert_eq!(each(&server.get("/api/v1/connections", &[]).ok(), "name"), ["db:5432", "etl", "vault:5432"]);

    tenant.emit(made("t", &["own"], 3));
    assert_eq!(server.edges(&table("t"), &[]), ["own>t", "secret>t"], "the tenant may not end what it cannot see");
    assert!(
        server
            .user("reader", &["*"], &["read"])
            .post("/api/v1/lineage", made("x", &[], 1).0)
            .problem(403)
            .contains("ingest")
    );
}

#[test]
fn sql_and_expressions_stay_withheld_when_no_current_edge_shows_what_they_name() {
    let server = Server::start();
    let running = |event: Event, query: &str| event.with("/job/facets/sql", json!({ "query": query }));
    let subquery = "INSERT INTO t (y) SELECT a.x + (SELECT max(pay) FROM salaries) FROM a";
    server.emit(running(made("t", &["a"], 1), subquery));
    server.emit(running(made("u", &["a", "vault/salaries"], 1), &subquery.replace("INTO t", "INTO u")));
    server.emit(made("u", &["a"], 2));
    server.emit(running(
        run("failed", "1", "FAIL", 1).reads(&["vault/salaries"]).writes(&["t"]),
        "SELECT * FROM salaries",
    ));
    let (partial, whole) =
        (server.user("partial", &["db:*", "etl", "!*/*.salaries"], &["read"]), server.user("whole", OPEN, &["read"]));
    for (client, reference) in
        [(&partial, table("t")), (&whole, table("u")), (&whole, job("make_u")), (&whole, job("failed"))]
    {
        assert!(server.fetch(&reference).to_string().contains("FROM salaries"), "{reference}");
        assert!(!client.fetch(&reference).to_string().contains("salaries"), "{reference}");
    }
    assert_eq!(whole.fetch(&job("make_t"))["sql"], json!({ "text": subquery, "problems": [] }));
}
