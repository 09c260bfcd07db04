use serde_json::{Value, json};

use super::{Call, MARKER};
use crate::support::*;

/// Plants a script in reach that names and prints what is hidden, a run of it that fails, and a hidden script.
pub fn calls(server: &Server) -> Vec<Call> {
    server.put("/api/v1/connections/xyzzy-data", json!({ "kind": "embedded", "catalogs": ["secret"] })).ok();
    server
        .post(
            "/api/v1/execute",
            json!({ "connection": "xyzzy-data", "sql": "CREATE TABLE xyzzy AS SELECT 'xyzzy' AS x" }),
        )
        .ok();
    let source = r#"let rows = query("xyzzy-data", "SELECT * FROM xyzzy"); print(rows); export("made", rows, "csv");"#;
    let mut calls = vec![
        Call::new("GET /automations", json!({}), Value::Null),
        Call::new("GET /api/v1/scripts", json!({}), Value::Null),
        Call::new("POST /portal/scripts", json!({}), json!({ "page": {} })),
    ];
    for (connection, name) in [("db:files", "open"), ("xyzzy-data", MARKER)] {
        let edit = |source: &str| json!({ "connection": connection, "name": name, "source": source });
        let reference = server.put("/api/v1/scripts", edit(source)).ok()["reference"].clone();
        let (query, publication) =
            (json!({ "reference": reference }), json!({ "reference": reference, "is_published": true }));
        let dry_run = json!({ "reference": reference, "dry_run": true });
        server
            .post("/api/v1/script/runs", json!({ "reference": reference, "dry_run": true, "source": "throw `xyzzy`" }))
            .ok();
        let run = server.post("/api/v1/script/runs", query.clone()).ok();
        let export = &run["report"]["exports"][0]["reference"];
        let function = |name: &str, arguments| Call::new(&format!("POST /portal/{name}"), json!({}), arguments);
        let cancel = format!("/api/v1/script/runs/{}", run["id"].as_str().unwrap());
        let edit = json!({ "connection": "db:files", "name": "open", "source": "" });
        calls.extend([
            Call::new("GET /node", json!({ "ref": reference }), Value::Null),
            Call::new("GET /node", json!({ "ref": export }), Value::Null),
            Call::new("GET /api/v1/files/content", json!({ "reference": export }), Value::Null),
            Call::new("GET /api/v1/script", query.clone(), Value::Null),
            Call::new("GET /api/v1/script/runs", query.clone(), Value::Null),
            Call::new("PUT /api/v1/scripts", json!({}), edit.clone()),
            Call::new("PUT /api/v1/script/publication", json!({}), publication.clone()),
            Call::new("POST /api/v1/script/runs", json!({}), query.clone()),
            Call { route: "DELETE /api/v1/script/runs/{id}".into(), path: cancel, body: Value::Null },
            function("script", json!({ "query": query })),
            function("script-runs", json!({ "reference": reference, "page": {} })),
            function("save-script", json!({ "edit": edit })),
            function("publish-script", json!({ "publication": publication })),
            function("run-script", json!({ "request": dry_run })),
            function("cancel-script-run", json!({ "id": run["id"] })),
            Call::new("DELETE /api/v1/script", query.clone(), Value::Null),
            function("delete-script", query),
        ]);
    }
    calls
}
