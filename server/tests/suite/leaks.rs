//! Plants a marker all over a hidden connection, then calls every route, server function and page as a restricted user.
//!
//! The routes come from the OpenAPI document, which holds them all (clippy.toml sees to that), and the server functions
//! and pages from Leptos. One that has no call here fails the test.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{ownership::owned, support::*};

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

fn plant(server: &Server) {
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

fn calls() -> Vec<Call> {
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

/// Plants a hidden table over a file in reach, and a table in reach over a hidden file. The calls need their references.
fn file_calls(server: &Server) -> Vec<Call> {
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

/// Plants a script in reach that names and prints what is hidden, a run of it that fails, and a hidden script.
fn script_calls(server: &Server) -> Vec<Call> {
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

/// Plants a flow in reach that loads a table from a hidden one, and an entity over that.
fn flow_calls(server: &Server) -> Vec<Call> {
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

/// Plants a hidden source and target, and a source in reach with a view over a hidden table.
fn harvest_calls(server: &Server) -> Vec<Call> {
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
    plant(&server);
    let harvests = harvest_calls(&server);
    let calls = Vec::from_iter(
        file_calls(&server)
            .into_iter()
            .chain(script_calls(&server))
            .chain(harvests)
            .chain(flow_calls(&server))
            .chain(calls()),
    );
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
        client.send(method, &call.path, &[("content-type", "application/json")], body.as_bytes())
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
