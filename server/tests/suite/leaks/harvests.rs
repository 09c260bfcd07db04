use serde_json::{Value, json};

use super::{Call, DERIVED, MARKER};
use crate::support::*;

/// Plants a hidden source and target, and a source in reach with a view over a hidden table.
pub fn calls(server: &Server) -> Vec<Call> {
    server.harvest(&["wh", MARKER], "v1").ok();
    server.harvest(&[MARKER], MARKER).ok();
    server.run("CREATE OR REPLACE VIEW over_hidden AS SELECT dept + length(xyzzy_word) AS dept FROM xyzzy.xyzzy.xyzzy");
    server.harvest(&["wh"], "v2").ok();
    server.put("/api/v1/targets/xyzzy", json!({ "kind": "mart", "persona": "admin", "connection": MARKER })).ok();
    let (none, view) = (json!({}), DERIVED.replace("derived", "over_hidden"));
    let function = |name: &str, arguments| Call::new(&format!("POST /portal/{name}"), json!({}), arguments);
    let named = |route: &str, name: &str, body| Call {
        route: route.to_owned(),
        path: route.split_once(' ').unwrap().1.replace("{name}", name),
        body,
    };
    let (source, target) =
        (json!({ "kind": "database", "connection": "wh" }), json!({ "kind": "mart", "persona": "admin" }));
    let files = json!({ "kind": "sql_files", "files": [{ "path": "a.sql", "text": "DROP VIEW over_hidden; DROP TABLE derived" }] });
    let mut calls = vec![
        Call::new("GET /sources", none.clone(), Value::Null),
        Call::new("GET /sources", json!({ "name": "wh" }), Value::Null),
        Call::new("GET /sources", json!({ "name": "wh", "to": "v1" }), Value::Null),
        Call::new("GET /node", json!({ "ref": view }), Value::Null),
        Call::new("GET /admin", json!({ "tab": "targets" }), Value::Null),
        Call::new("GET /api/v1/fetch", json!({ "reference": view, "as_of": "v1" }), Value::Null),
        Call::new("POST /api/v1/check", none.clone(), json!({ "source": "wh", "from": files })),
        Call::new("POST /api/v1/harvests", none.clone(), json!({ "sources": ["wh"] })),
        function("harvest", json!({ "request": { "sources": ["wh"] } })),
        Call::new("POST /api/v1/source-test", none.clone(), source.clone()),
        function("test-source", json!({ "settings": source })),
        named("GET /api/v1/sources/{name}", "wh", Value::Null),
        function("source", json!({ "name": "wh" })),
    ];
    for (kind, settings) in [("source", source), ("target", target)] {
        calls.extend([
            Call::new(&format!("GET /api/v1/{kind}s"), none.clone(), Value::Null),
            function(&format!("{kind}s"), none.clone()),
            named(&format!("PUT /api/v1/{kind}s/{{name}}"), "wh", settings.clone()),
            function(&format!("put-{kind}"), json!({ "name": "wh", "settings": settings })),
            named(&format!("DELETE /api/v1/{kind}s/{{name}}"), "wh", Value::Null),
            function(&format!("delete-{kind}"), json!({ "name": "wh" })),
        ]);
    }
    let questions = [
        ("versions", none),
        ("diff", json!({ "source": "wh", "to": "v1" })),
        ("diff", json!({ "source": "wh", "to": "v2" })),
        ("life", json!({ "reference": view })),
    ];
    for (name, query) in questions {
        calls.extend([
            Call::new(&format!("GET /api/v1/{name}"), query.clone(), Value::Null),
            function(name, json!({ "query": query })),
        ]);
    }
    let tables = ["versions", "items", "bases", "expressions", "item_spans", "base_spans"];
    calls.extend(tables.map(|table| Call::new("GET /api/v1/mart", json!({ "table": table }), Value::Null)));
    calls
}
