//! Plants a marker all over a hidden connection, then calls every route, server function and page as a restricted user.
//!
//! The routes come from the OpenAPI document, which holds them all (clippy.toml sees to that), and the server functions
//! and pages from Leptos. One that has no call here fails the test.

mod catalog;
mod collectors;
mod files;
mod flows;
mod harvests;
mod scripts;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::*;

const MARKER: &str = "xyzzy";
/// Finds the marker by prefix, without being it.
const HINT: &str = "xyzz";

const DERIVED: &str = "mcp:dataset:(embedded,wh,wh.public.derived)";

struct Call {
    /// As the inventory has it, such as `GET /api/v1/fetch`.
    route: String,
    path: String,
    body: Value,
}

impl Call {
    fn new(route: &str, query: Value, body: Value) -> Self {
        let path = format!("{}?{}", route.split_once(' ').unwrap().1, serde_urlencoded::to_string(query).unwrap());
        Self { route: route.to_owned(), path, body }
    }
}

fn inventory(server: &Server) -> BTreeSet<String> {
    let document = server.get("/api/openapi.json", &[]).ok();
    let paths = document["paths"].as_object().unwrap().iter();
    let routes = paths.flat_map(|(path, methods)| {
        methods.as_object().unwrap().keys().map(move |method| format!("{} {path}", method.to_uppercase()))
    });
    let functions = leptos::server_fn::axum::server_fn_paths().map(|(path, method)| format!("{method} {path}"));
    let pages = tokio::runtime::Runtime::new()
        .unwrap()
        .block_on(async { leptos_axum::generate_route_list(catchment_app::App) });
    routes.chain(functions).chain(pages.iter().map(|page| format!("GET {}", page.path()))).collect()
}

#[test]
fn nothing_of_a_hidden_connection_shows_anywhere() {
    let server = Server::start();
    catalog::plant(&server);
    let harvests = harvests::calls(&server);
    let all = [
        files::calls(&server),
        scripts::calls(&server),
        harvests,
        flows::calls(&server),
        collectors::calls(&server),
        catalog::calls(),
    ];
    let calls = Vec::from_iter(all.into_iter().flatten());
    assert_eq!(
        inventory(&server),
        calls.iter().map(|call| call.route.clone()).collect(),
        "every route needs a call in this test"
    );

    let restricted = server.user("restricted", &["db:*", "etl", "wh"], &["read", "query", "curate", "write", "ingest"]);
    server.put("/api/v1/users/restricted", json!({ "persona": "restricted", "owners": ["me", "shared"] })).ok();
    let send = |client: &Client, call: &Call| {
        let method = call.route.split(' ').next().unwrap();
        let body = if method == "GET" || method == "DELETE" { String::new() } else { call.body.to_string() };
        client.send(
            method,
            &call.path,
            &[("content-type", "application/json"), ("accept", "application/json, text/event-stream")],
            body.as_bytes(),
        )
    };
    let reads = || calls.iter().filter(|call| call.route.starts_with("GET"));
    let revealing: BTreeSet<&str> =
        reads().filter(|call| send(&server, call).body.contains(MARKER)).map(|call| call.route.as_str()).collect();
    assert!(revealing.len() >= 28, "the marker is there for an admin to see: {revealing:?}");
    for call in &calls {
        let reply = send(&restricted, call);
        assert!(reply.status < 500 && reply.status != 400, "{} {}: {reply:?}", call.route, call.path);
        let shown = format!("{:?}{}", reply.headers, reply.body);
        let leak =
            shown.find(MARKER).map(|at| &shown[shown.floor_char_boundary(at.saturating_sub(200))..at + MARKER.len()]);
        assert_eq!(leak, None, "{} {}", call.route, call.path);
    }
    assert!(!restricted.query("SELECT * FROM over_hidden").problem(400).contains(MARKER));
    let call = server.fetch(DERIVED)["upstream"][0]["writer_ref"].as_str().unwrap().to_owned();
    restricted.get(&format!("/api/v1/calls/{call}"), &[]).problem(404);
    // What is hidden is in the log under numbers that anyone can try.
    for number in 1..200 {
        assert!(!restricted.post(&format!("/api/v1/history/{number}/rollback"), Value::Null).body.contains(MARKER));
    }
    assert_eq!(server.fetch(&table("xyzzy/xyzzy"))["description"], MARKER);
}
