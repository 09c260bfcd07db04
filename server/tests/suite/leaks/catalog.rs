use serde_json::{Value, json};

use super::{Call, DERIVED, HINT, MARKER};
use crate::{ownership::owned, support::*};

pub fn plant(server: &Server) {
    let (hidden, rate) = ("xyzzy/xyzzy", "xyzzy/xyzzy.xyzzy_rate");
    let mixed = ["a.amount", rate].map(|source| field(source, "DIRECT", "TRANSFORMATION", "amount * xyzzy_rate"));
    let event = owned(made("t", &["a", hidden], 1), "me")
        .output("columnLineage", copies(&[("rate", rate)]))
        .output("columnLineage/fields/total", json!({ "inputFields": mixed }))
        .output("schema", schema(&["total", "rate", "dept"]))
        .output("plan", json!({ "scan": MARKER }))
        .output("symlinks", json!({ "identifiers": [{ "namespace": "s3://xyzzy-lake", "name": MARKER }] }))
        .with("/run/facets/plan", json!({ "scan": MARKER }))
        .with(
            "/run/facets/parent",
            json!({ "job": { "namespace": "xyzzy-jobs", "name": MARKER }, "run": { "runId": MARKER } }),
        )
        .with("/job/facets/sql", json!({ "query": "SELECT * FROM a, xyzzy" }));
    server.emit_all([
        event,
        run("make_t", "2", "FAIL", 2).with("/run/facets/errorMessage", json!({ "message": "xyzzy is locked" })),
        owned(run("xyzzy_load", "1", "COMPLETE", 3).reads(&["t"]).writes(&["xyzzy/xyzzy_out", "b"]), "me")
            .with("/job/namespace", json!("xyzzy-jobs")),
        described(hidden, 1, json!({ "schema": schema(&["xyzzy_rate", "dept"]) })),
        described("xyzzy/t", 1, json!({ "schema": schema(&["total", "xyzzy_column"]) })),
        made("moved", &[], 4).renaming("xyzzy/xyzzy_old"),
    ]);
    for subject in [table(hidden), column(hidden, "dept"), column(hidden, "xyzzy_rate")] {
        server.curate(&subject, "description", json!(MARKER));
        server.curate(&subject, "domain", json!(MARKER));
        server.curate(&subject, "deprecation", json!(MARKER));
        ["tags", "glossary_terms", "owners", "groups"]
            .into_iter()
            .for_each(|aspect| server.curate(&subject, aspect, json!([MARKER, "shared"])));
    }
    let correction =
        json!({ "source": table(hidden), "target": table("a"), "correction": { "action": "add", "reason": MARKER } });
    server.put("/api/v1/corrections", correction).ok();
    server
        .post(
            "/api/v1/rules",
            json!({ "kind": "replication", "from": { "connection": "xyzzy:5432" }, "to": { "connection": "db:5432" } }),
        )
        .ok();
    server.put("/api/v1/owners/me", json!({ "default_for": ["xyzzy:5432"] })).ok();
    for connection in ["xyzzy", "wh"] {
        server.put(&format!("/api/v1/connections/{connection}"), json!({ "kind": "embedded" })).ok();
    }
    server.run("CREATE TABLE xyzzy.xyzzy.xyzzy AS SELECT 'xyzzy' AS xyzzy_word, 1 AS dept");
    server.run("CREATE TABLE derived AS SELECT dept, length(xyzzy_word) AS total FROM xyzzy.xyzzy.xyzzy");
    server.run("CREATE VIEW over_hidden AS SELECT dept FROM xyzzy.xyzzy.xyzzy");
    server.curate("mcp:column:(embedded,xyzzy,xyzzy.xyzzy.xyzzy,dept)", "description", json!(MARKER));
    server.put("/api/v1/personas/xyzzy", json!({ "connections": [MARKER] })).ok();
    server.put("/api/v1/users/admin", json!({ "persona": "admin", "owners": ["me"] })).ok();
}

/// Questions that a route and a server function both take, as the route's path, the function's name, and the query.
fn questions() -> Vec<(&'static str, &'static str, Value)> {
    let mut questions = vec![("audit", "audit", json!({})), ("audit.csv", "audit", json!({}))];
    for reference in [
        table("t"),
        table("a"),
        table("b"),
        table("moved"),
        job("make_t"),
        column("t", "total"),
        column("a", "amount"),
        DERIVED.into(),
        DERIVED.replace("derived", "over_hidden"),
    ] {
        for (route, function) in [
            ("fetch", "fetch"),
            ("fetch", "summary"),
            ("walk", "contents"),
            ("history", "history"),
            ("runs", "runs"),
            ("health", "health"),
            ("impact", "impact"),
            ("impact.csv", "impact"),
        ] {
            questions.push((route, function, json!({ "reference": reference, "indirect": true })));
            questions.push((route, function, json!({ "reference": reference, "as_of": now() })));
        }
    }
    for (tag, direction) in [("shared", "downstream"), ("shared", "upstream")] {
        questions.push(("impact", "impact", json!({ "tag": tag, "direction": direction })));
    }
    for q in [HINT, "dept", "tag:shared", "owner:me", "upstream:t", "downstream:t", "kind:table", "kind:job"] {
        questions.push(("search", "search", json!({ "q": q })));
    }
    for kind in ["term", "tag", "domain", "group", "owner"] {
        questions.push(("labels", "labels", json!({ "kind": kind })));
        questions.push(("labels/carriers", "carriers", json!({ "kind": kind, "name": "shared" })));
    }
    questions.extend(["db:5432", "etl"].map(|connection| ("browse", "browse", json!({ "connection": connection }))));
    questions
}

/// Everything else that is offered twice, as the route, its body, the server function and its arguments.
fn commands() -> Vec<(&'static str, Value, &'static str, Value)> {
    let edit = json!({ "reference": column("t", "dept"), "aspect": "description", "value": "x", "expect": "stale" });
    let bulk = json!({ "references": [table("t")], "aspect": "tags", "add": ["x"] });
    let correction =
        json!({ "source": table("b"), "target": table("a"), "correction": { "action": "hide", "reason": "x" } });
    let (definition, verdict) = (
        json!({ "kind": "tag", "name": "x", "value": {} }),
        json!({ "keep": table("a"), "other": table("b"), "same": false }),
    );
    let rule = json!({ "kind": "prefix", "from": { "connection": "etl" }, "to": { "connection": "db:5432" } });
    let sql = json!({ "sql": "SELECT * FROM dw.public.t", "connection": "db:5432" });
    let (all, user, connection) = (
        json!({ "connections": ["*"], "can": ["read"] }),
        json!({ "persona": "admin" }),
        json!({ "kind": "postgres" }),
    );
    let run = |route, function, sql: &str| {
        let request = json!({ "connection": "wh", "sql": sql });
        (route, request.clone(), function, json!({ "request": request }))
    };
    let listed = |route, function| (route, Value::Null, function, json!({}));
    let mine = |route, list: &str| (route, Value::Null, "my-objects", json!({ "list": list, "page": 1, "size": 50 }));
    vec![
        listed("GET /api/v1/connections", "connections"),
        listed("GET /api/v1/connections", "connection-names"),
        listed("GET /api/v1/connections", "queryable"),
        ("GET /api/v1/calls", Value::Null, "calls", json!({ "query": {} })),
        ("GET /api/v1/calls/{reference}", Value::Null, "sample", json!({ "reference": DERIVED })),
        run("POST /api/v1/query", "query", "SELECT * FROM derived"),
        run("POST /api/v1/query", "query", "SELECT * FROM information_schema.columns"),
        run(
            "POST /api/v1/execute",
            "execute",
            "CREATE OR REPLACE TABLE listing AS SELECT * FROM information_schema.tables",
        ),
        run("POST /api/v1/execute", "execute", "SELECT * FROM listing"),
        listed("GET /api/v1/duplicates", "duplicates"),
        listed("GET /api/v1/rules", "rules"),
        listed("GET /api/v1/users", "users"),
        listed("GET /api/v1/personas", "personas"),
        listed("GET /api/v1/owners", "owners"),
        listed("GET /api/v1/single-sign-on", "single-sign-on"),
        listed("GET /api/v1/me", "my-changes"),
        mine("GET /api/dataentities/my", "owned"),
        mine("GET /api/dataentities/my/upstream", "upstream"),
        mine("GET /api/dataentities/my/downstream", "downstream"),
        ("POST /api/v1/sql", sql.clone(), "sql", json!({ "question": sql })),
        ("PUT /api/v1/curation", edit.clone(), "curate", json!({ "edit": edit })),
        ("POST /api/v1/curation/bulk", bulk.clone(), "curate-many", json!({ "edit": bulk })),
        ("PUT /api/v1/corrections", correction.clone(), "correct", json!({ "edit": correction })),
        ("PUT /api/v1/labels", definition.clone(), "define", json!({ "edit": definition })),
        ("POST /api/v1/duplicates", verdict.clone(), "judge", json!({ "verdict": verdict })),
        ("POST /api/v1/rules", rule.clone(), "add-rule", json!({ "rule": rule })),
        ("DELETE /api/v1/rules/{id}", Value::Null, "delete-rule", json!({ "id": 1 })),
        ("POST /api/v1/history/{number}/rollback", Value::Null, "roll-back", json!({ "number": 1 })),
        ("POST /api/v1/persona-preview", all.clone(), "preview-persona", json!({ "rights": all })),
        ("PUT /api/v1/personas/{name}", all.clone(), "put-persona", json!({ "name": "x", "rights": all })),
        ("DELETE /api/v1/personas/{name}", Value::Null, "delete-persona", json!({ "name": "x" })),
        ("PUT /api/v1/users/{name}", user.clone(), "put-user", json!({ "name": "x", "settings": user })),
        ("GET /api/v1/users/{name}/tokens", Value::Null, "tokens", json!({ "user": "x" })),
        (
            "POST /api/v1/users/{name}/tokens",
            json!({ "name": "x" }),
            "create-token",
            json!({ "user": "x", "name": "x" }),
        ),
        ("DELETE /api/v1/users/{name}/tokens/{id}", Value::Null, "revoke-token", json!({ "user": "x", "id": "1" })),
        ("DELETE /api/v1/users/{name}", Value::Null, "delete-user", json!({ "name": "x" })),
        ("PUT /api/v1/owners/{name}", json!({}), "put-owner", json!({ "name": "x", "settings": {} })),
        ("DELETE /api/v1/owners/{name}", Value::Null, "put-owner", json!({ "name": "x", "settings": null })),
        (
            "PUT /api/v1/connections/{name}",
            connection.clone(),
            "put-connection",
            json!({ "name": "x", "settings": connection }),
        ),
        ("PUT /api/v1/single-sign-on", Value::Null, "put-single-sign-on", json!({ "settings": null })),
    ]
}

pub fn calls() -> Vec<Call> {
    let call = |route: &str, query: &Value, body: Value| {
        let path = route
            .split_once(' ')
            .unwrap()
            .1
            .replace("{name}", "x")
            .replace("{id}", "1")
            .replace("{number}", "1")
            .replace("{reference}", "x")
            .replace("{*rest}", "x");
        Call { route: route.to_owned(), path: format!("{path}?{}", serde_urlencoded::to_string(query).unwrap()), body }
    };
    let (none, mut calls) = (json!({}), Vec::new());
    for (route, function, query) in questions() {
        calls.push(call(&format!("GET /api/v1/{route}"), &query, Value::Null));
        calls.push(call(&format!("POST /portal/{function}"), &none, json!({ "query": query })));
        let page = match route {
            "fetch" => ("/node", json!({ "ref": query["reference"], "column": "total" })),
            "impact" => {
                ("/node", json!({ "ref": table("t"), "tab": "impact", "direction": "upstream", "column": "total" }))
            }
            "search" => ("/search", query),
            "labels" => ("/glossary", query),
            "labels/carriers" => ("/label", query),
            "browse" => ("/catalog", query),
            _ => continue,
        };
        calls.push(call(&format!("GET {}", page.0), &page.1, Value::Null));
    }
    let (t, lately) = (table("t"), now());
    for view in [
        json!({ "cards": "full", "columns": t, "selected": t, "upstream": t, "downstream": t, "fold": "group" }),
        json!({ "trace": t, "column": "total", "selected": format!("{}amount>{t}total", table("a")) }),
        json!({ "compare": minute(0), "as_of": lately, "only_owner": "shared", "open": "folder:\"db:5432\"" }),
        json!({ "selected": format!("{}>{t}", table("a")) }),
    ] {
        for (page, mut query) in [
            ("/node", json!({ "ref": t, "tab": "lineage" })),
            ("/map", json!({})),
            ("/label", json!({ "kind": "owner", "name": "me", "tab": "lineage" })),
        ] {
            query.as_object_mut().unwrap().extend(view.as_object().unwrap().clone());
            calls.push(call(&format!("GET {page}"), &query, Value::Null));
        }
    }
    for subject in [json!({ "node": t }), json!({ "node": job("make_t") }), json!("estate")] {
        calls.push(call("POST /portal/diagram", &none, json!({ "query": { "subject": subject, "is_full": true } })));
    }
    for side in ["upstream", "downstream"] {
        calls.push(call("POST /portal/neighbours", &none, json!({ "query": { "reference": t, "side": side } })));
    }
    calls.push(call("POST /portal/tables", &none, json!({ "connection": "wh" })));
    calls.push(call(
        "POST /portal/table-columns",
        &none,
        json!({ "connection": "wh", "table": ["wh", "public", "derived"] }),
    ));
    calls.push(call("GET /node", &json!({ "ref": DERIVED, "tab": "rows" }), Value::Null));
    for page in [
        "/",
        "/query",
        "/sql",
        "/duplicates",
        "/account",
        "/sign-in",
        "/setup",
        "/{*rest}",
        "/healthz",
        "/metrics",
        "/sign-in/oidc",
        "/sign-in/oidc/callback",
    ] {
        calls.push(call(&format!("GET {page}"), &none, Value::Null));
    }
    calls.extend(["", "upstream", "downstream"].map(|list| call("GET /my", &json!({ "list": list }), Value::Null)));
    calls.extend(
        ["", "personas", "owners", "connections", "audit"]
            .map(|tab| call("GET /admin", &json!({ "tab": tab }), Value::Null)),
    );
    for (route, body, function, arguments) in commands() {
        calls.extend([call(route, &none, body), call(&format!("POST /portal/{function}"), &none, arguments)]);
    }
    let event = made("t", &["a"], 9).0;
    let manifest = json!({ "metadata": { "adapter_type": "postgres", "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json" }, "nodes": {} });
    calls.push(call("POST /api/v1/lineage/batch", &none, json!([event])));
    calls.push(call("POST /api/v1/lineage", &none, event));
    calls.push(call("POST /api/v1/dbt", &none, json!({ "manifest": manifest })));
    calls.extend(
        ["/sign-in", "/setup", "/sign-out", "/account/password"]
            .map(|form| call(&format!("POST {form}"), &none, Value::Null)),
    );
    calls
}
