//! Harvests and checks.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering::SeqCst},
};

use axum::{
    Router,
    http::{StatusCode, Uri},
};

use super::*;

fn with_database() -> Server {
    let server = capped_on(Store::new(), &[]);
    server.put("/api/v1/connections/db:5432", json!({ "kind": "postgres", "addresses": ["postgres://db:5432"] })).ok();
    server
}

/// Gives the report.
#[track_caller]
fn harvest(client: &Client, source: &str, texts: impl IntoIterator<Item = String>) -> Value {
    let files = Vec::from_iter(texts.into_iter().enumerate().map(|(n, text)| (format!("{n}.sql"), text)));
    let from = sql_files(&Vec::from_iter(files.iter().map(|(path, text)| (&**path, &**text))));
    client.post("/api/v1/harvests", json!({ "sources": [source], "from": from })).ok()[0]["report"].take()
}

#[test]
fn sources_in_one_harvest() {
    let server = capped_on(Store::new(), &[]);
    for n in 0..HARVEST_SOURCES {
        server.put(&format!("/api/v1/connections/c{n}"), json!({ "kind": "embedded" })).ok();
    }
    refused_past_the_edge(&[("sources", HARVEST_SOURCES, 400, "1 and 50", &|n| {
        server.post("/api/v1/harvests", json!({ "sources": Vec::from_iter((0..n).map(|n| format!("c{n}"))) }))
    })]);
}

#[test]
fn a_file_that_is_too_long_is_reported_as_not_read() {
    let files = [("edge", SQL_BYTES), ("far", SQL_BYTES * FAR)];
    let report = harvest(
        &with_database(),
        "views",
        files.map(|(name, bytes)| commented(&format!("CREATE TABLE {name} (n int)"), bytes)),
    );
    let unread = report["unread"]["first"][0].as_str().unwrap_or_default();
    assert!(report["items"] == 1 && report["unread"]["total"] == 1, "{report}");
    assert!(unread.starts_with("1.sql") && unread.contains(&format!("limit of {SQL_BYTES} bytes")), "{report}");
}

#[test]
fn long_lists_are_counted() {
    let server = with_database();
    let notes = |kind: &str, count: usize, file: &dyn Fn(usize) -> String| {
        let report = harvest(&server, kind, (0..count).map(file));
        assert_eq!(report[kind]["total"], count, "{kind}: {report}");
        let shown = list(&report[kind]["first"]).len();
        (shown, shown < count)
    };
    cut_past_the_edge(
        3,
        &[
            ("unread parts", HARVEST_NOTES, &|n| notes("unread", n, &|_| "CREATE VIEW v AS SELECT (".into())),
            ("problems", HARVEST_NOTES, &|n| {
                notes("problems", n, &|n| format!("CREATE VIEW p{n} AS SELECT * FROM unknown"))
            }),
            ("cycles", HARVEST_NOTES, &|n| {
                notes("cycles", n, &|n| {
                    format!("CREATE VIEW a{n} AS SELECT n FROM b{n}; CREATE VIEW b{n} AS SELECT n FROM a{n}")
                })
            }),
            ("nodes downstream of a change", LISTED_DOWNSTREAM, &|n| {
                harvest(&server, "base", ["CREATE TABLE base (n int)".to_owned()]);
                server.emit_all((0..n).map(|n| made(&format!("reader{n}"), &["base"], 1)));
                let report = server.post("/api/v1/check", json!({ "source": "base", "from": sql_files(&[]) })).ok();
                let downstream = &report["breaking"][0]["downstream"];
                assert_eq!(downstream["total"], n, "{report}");
                (list(&downstream["nodes"]).len(), list(&downstream["nodes"]).len() < n)
            }),
        ],
    );
}

/// Harvests a MicroStrategy without projects. It fails so many sign-ins first, and then answers with so many bytes.
fn harvest_remote(server: &Server, outages: u32, bytes: usize) -> (Reply, u32) {
    let tries = Arc::new(AtomicU32::new(0));
    let counted = tries.clone();
    let mock = Mock::serve(Router::new().fallback(async move |uri: Uri| {
        let is_sign_in = uri.path().ends_with("/auth/login");
        let is_down = is_sign_in && counted.fetch_add(1, SeqCst) < outages;
        let status = if is_down { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::OK };
        (status, [("X-MSTR-AuthToken", "1")], if is_sign_in { vec![b' '; bytes] } else { b"[]".into() })
    }));
    let source = json!({
        "kind": "microstrategy", "connection": "bi", "warehouse": "db:5432",
        "url": format!("http://{}", mock.address), "user": "reader", "password": server.secret("secret"),
    });
    server.put("/api/v1/sources/bi", source).ok();
    (server.post("/api/v1/harvests", json!({ "sources": ["bi"] })), tries.load(SeqCst))
}

#[test]
fn a_sources_replies() {
    let server = with_database();
    refused_past_the_edge(&[("a reply", REMOTE_REPLY_BYTES, 413, "64 MiB", &|n| harvest_remote(&server, 0, n).0)]);
    for (outages, status) in [(SOURCE_TRIES - 1, 200), (u32::MAX, 503)] {
        let (reply, tries) = harvest_remote(&server, outages, 0);
        assert_eq!((reply.status, tries), (status, SOURCE_TRIES), "{reply:?}");
    }
}
