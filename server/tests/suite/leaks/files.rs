use serde_json::{Value, json};

use super::{Call, MARKER};
use crate::support::*;

/// Plants a hidden table over a file in reach, and a table in reach over a hidden file. The calls need their references.
pub fn calls(server: &Server) -> Vec<Call> {
    let upload = |connection: &str, name: &str, content: &str| {
        let settings = json!({ "kind": "embedded", "catalogs": [name] });
        server.put(&format!("/api/v1/connections/{connection}"), settings).ok();
        let path = format!("/api/v1/files?connection={connection}&name={name}.csv");
        server.send("POST", &path, &[], content.as_bytes()).ok()["reference"].clone()
    };
    let register = |file: &Value, connection: &str| {
        let request = json!({ "reference": file, "connection": connection, "table": "loaded" });
        server.post("/api/v1/registrations", request).ok()["table"]["reference"].clone()
    };
    let (file, hidden) = (upload("db:files", "open", "n\n1\n"), upload("xyzzy-files", MARKER, "n\n1\n"));
    let (table, _) = (register(&hidden, "db:files"), register(&file, "xyzzy-files"));
    upload("xyzzy-files", MARKER, "n\n\"xyzzy\n");

    let call = Call::new;
    let function = |name: &str, arguments| call(&format!("POST /portal/{name}"), json!({}), arguments);
    let mut calls = vec![
        call("GET /upload", json!({}), Value::Null),
        function("table-connections", json!({})),
        call("POST /api/v1/files", json!({ "connection": "db:files", "name": "open.csv" }), json!("n")),
        call("POST /api/v1/files/preview", json!({ "name": "x.csv" }), json!("n")),
        call("GET /node", json!({ "ref": table }), Value::Null),
        call("GET /api/v1/registrations", json!({ "reference": table }), Value::Null),
        call("DELETE /api/v1/registrations", json!({ "reference": table }), Value::Null),
        function("registration", json!({ "reference": table })),
        function("unregister", json!({ "reference": table })),
    ];
    for reference in [hidden, file] {
        let (query, request) = (json!({ "reference": reference }), json!({ "reference": reference, "table": "again" }));
        let reads = ["", "/content", "/preview"].map(|route| format!("GET /api/v1/files{route}"));
        calls.extend(reads.map(|route| call(&route, query.clone(), Value::Null)));
        calls.extend([
            call("GET /node", json!({ "ref": reference }), Value::Null),
            function("file", json!({ "query": query })),
            function("preview-file", json!({ "query": query, "options": {} })),
            function("register", json!({ "request": request })),
            call("POST /api/v1/registrations", json!({}), request),
            call("DELETE /api/v1/files", query.clone(), Value::Null),
            function("delete-file", query),
        ]);
    }
    calls
}
