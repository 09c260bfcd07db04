use serde_json::{Value, json};

use super::{Call, HINT, MARKER};
use crate::support::*;

/// Plants hidden ODD entities and a hidden service around a table in reach.
pub fn calls(server: &Server) -> Vec<Call> {
    let (hidden, group) =
        ("//postgresql/host/xyzzy/databases/dw/schemas/public/tables/xyzzy", format!("{ODD_SOURCE}/schemas/public"));
    let members = json!({ "data_entity_group": { "entities_list": [oddrn("t"), hidden] } });
    server
        .post("/ingestion/datasources", json!({ "items": [{ "oddrn": "//postgresql/host/xyzzy", "name": MARKER }] }))
        .ok();
    let job = json!({ "data_transformer": { "inputs": [hidden, oddrn("a")], "outputs": [oddrn("t")], "sql": "INSERT INTO t (total) SELECT amount FROM a" } });
    let items = [
        entity(&group, "DAG", members.clone()),
        entity("//airflow/host/xyzzy-jobs/dags/xyzzy", "DAG", members),
        entity("//airflow/host/xyzzy-jobs/dags/xyzzy/tasks/xyzzy", "JOB", job),
    ];
    server.post("/ingestion/entities", json!({ "data_source_oddrn": "//postgresql/host/xyzzy", "items": items })).ok();
    server.trace(MARKER, [statement("INSERT INTO t SELECT * FROM a")]).ok();
    server.service(MARKER);

    let (none, group) = (json!({}), server.entity(&group));
    let by_id = |route: &str, entity: &Value| Call {
        route: format!("GET {route}"),
        path: format!(
            "{}?lineage_depth=9&expanded_entity_ids=1,2,3,4,5,6,7,8,9",
            route.replace("{id}", &entity["id"].to_string())
        ),
        body: Value::Null,
    };
    let source = json!({ "oddrn": ODD_SOURCE, "name": "x" });
    let mut calls = vec![
        by_id("/api/dataentities/{id}/lineage/upstream", &server.entity(&oddrn("t"))),
        by_id("/api/dataentities/{id}/lineage/downstream", &server.entity(&oddrn("a"))),
        by_id("/api/dataentitygroups/{id}/lineage", &group),
        Call::new("GET /node", json!({ "ref": group["reference"] }), Value::Null),
        Call::new("GET /node", json!({ "ref": group["reference"], "tab": "lineage" }), Value::Null),
        Call::new("POST /api/collectors", none.clone(), source.clone()),
        Call::new("POST /ingestion/datasources", none.clone(), json!({ "items": [source] })),
        Call::new("POST /api/datasources", none.clone(), source),
        Call::new(
            "POST /ingestion/entities",
            none.clone(),
            json!({ "data_source_oddrn": ODD_SOURCE, "items": [odd_table("c", &[])] }),
        ),
        Call::new("POST /v1/traces", none.clone(), export("x", [])),
    ];
    let reads = [
        "/api/dataentities",
        "/ingestion/entities/degs/children",
        "/api/datasources",
        "/api/identity/whoami",
        "/actuator/health",
    ];
    calls
        .extend(reads.map(|route| Call::new(&format!("GET {route}"), json!({ "oddrn": group["oddrn"] }), Value::Null)));
    calls.extend(
        ["entities/datasets/stats", "metrics"]
            .map(|route| Call::new(&format!("POST /ingestion/{route}"), none.clone(), none.clone())),
    );
    let t = json!({ "reference": table("t") });
    for (name, arguments) in
        [("fetch", t.clone()), ("impact", t), ("search", json!({ "q": HINT })), ("list_connections", none.clone())]
    {
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "arguments": arguments } });
        calls.push(Call::new("POST /mcp", none.clone(), message));
    }
    calls
}
