use serde_json::{Value, json};

use super::{Call, DERIVED, MARKER};
use crate::support::*;

/// Plants a flow in reach that loads a table from a hidden one, and an entity over that.
pub fn calls(server: &Server) -> Vec<Call> {
    let graph = |source: &str, table: &str, into: &str| {
        let target = json!({ "id": "tgt", "kind": "target", "input": source, "table": into });
        json!({ "nodes": [{ "id": source, "kind": "source", "connection": source, "table": table }, target] })
    };
    let edit = |name: &str, graph| json!({ "connection": "wh", "name": name, "graph": graph });
    let flow =
        server.put("/api/v1/flows", edit("load", graph("xyzzy-data", MARKER, "ds_loaded"))).ok()["reference"].clone();
    server.post("/api/v1/script/runs", json!({ "reference": flow })).ok();
    server.run("CREATE ENTITY Mixed KEY dept AS SELECT dept, x AS word FROM derived, secret.public.xyzzy");
    let (none, adoption) = (json!({}), json!({ "connection": "wh", "table": "ds_loaded" }));
    let landing = json!({ "connection": "wh", "source": "a", "table": "b", "items": [{ "id": 1 }] });
    vec![
        Call::new("GET /node", json!({ "ref": flow }), Value::Null),
        Call::new("GET /node", json!({ "ref": flow, "tab": "lineage", "row": 0 }), Value::Null),
        Call::new("GET /node", json!({ "ref": DERIVED, "tab": "rows", "row": 1 }), Value::Null),
        Call::new("GET /api/v1/lineage", json!({ "table": "ds_loaded" }), Value::Null),
        Call::new("POST /portal/flow-rows", none.clone(), json!({ "flow": flow, "table": "" })),
        Call::new(
            "POST /portal/diagram",
            none.clone(),
            json!({ "query": { "subject": { "flow": { "reference": flow } } } }),
        ),
        Call::new("PUT /api/v1/flows", none.clone(), edit("other", graph("wh", "derived", "ds_other"))),
        Call::new("POST /api/v1/landings", none.clone(), landing),
        Call::new("DELETE /api/v1/managed-tables", adoption.clone(), Value::Null),
        Call::new("PUT /api/v1/managed-tables", none, adoption),
    ]
}
