//! Bodies, names and pages.

use super::*;

#[test]
fn bodies() {
    let wh = capped(&[]);
    let nested = |levels: usize| format!("{}{}", "[".repeat(levels), "]".repeat(levels));
    let metrics =
        |items: String| wh.send("POST", "/ingestion/metrics", &[], format!(r#"{{"items": [{items}]}}"#).as_bytes());
    refused_past_the_edge(&[
        ("a body of events", BODY_BYTES, 413, "64 MiB", &|n| {
            padded(&wh, "POST", "/api/v1/lineage/batch", json!([]), n)
        }),
        ("an ODD body", BODY_BYTES, 413, "64 MiB", &|n| padded(&wh, "POST", "/ingestion/metrics", json!({}), n)),
        ("an export of spans", SPAN_EXPORT_BYTES, 413, "16 MiB", &|n| padded(&wh, "POST", "/v1/traces", json!({}), n)),
        ("any other body", SMALL_BODY_BYTES, 413, "2 MiB", &|n| padded(&wh, "PUT", "/api/v1/personas/p", json!({}), n)),
        ("events in a batch", BATCH_EVENTS, 413, "100000", &|n| {
            wh.send("POST", "/api/v1/lineage/batch", &[], format!("[{}0]", "0,".repeat(n - 1)).as_bytes())
        }),
        ("ODD items", ODD_ENTITIES, 413, "50000", &|n| metrics(vec![r#"{"oddrn":"//a/b","fields":0}"#; n].join(","))),
        // The request's own levels count too.
        ("nesting", 120, 400, "recursion limit", &|n| {
            metrics(format!(r#"{{"oddrn": "//a/b", "fields": {}}}"#, nested(n)))
        }),
        ("SQL text", SQL_BYTES, 413, "4 MiB", &|n| wh.post("/api/v1/sql", json!({ "sql": commented("SELECT 1", n) }))),
        ("SQL text in the portal", SMALL_BODY_BYTES - 100, 413, "2 MiB", &|n| {
            wh.post("/portal/sql", json!({ "question": { "sql": commented("SELECT 1", n) } }))
        }),
    ]);
}

#[test]
fn projects() {
    let (wh, from) = (roomy(), json!({ "kind": "sql_files", "connection": "wh", "files": [] }));
    let metadata = json!({ "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "adapter_type": "postgres", "project_name": "shop" });
    refused_past_the_edge(&[
        ("a dbt project", DBT_FILE_BYTES, 413, "512 MiB", &|n| {
            padded(
                &wh,
                "POST",
                "/api/v1/dbt",
                json!({ "connection": "db", "manifest": { "metadata": metadata, "nodes": {} } }),
                n,
            )
        }),
        ("a harvest", HARVEST_BYTES, 413, "512 MiB", &|n| {
            padded(&wh, "POST", "/api/v1/harvests", json!({ "sources": ["views"], "from": from }), n)
        }),
    ]);
}

/// These only state their length, and wait to be asked for the rest.
#[test]
fn a_stated_length_is_refused_before_the_body_is_sent() {
    let wh = capped(&[]);
    for (path, limit, named) in [
        ("/api/v1/dbt", DBT_FILE_BYTES, "512 MiB"),
        ("/api/v1/harvests", HARVEST_BYTES, "512 MiB"),
        ("/api/v1/check", HARVEST_BYTES, "512 MiB"),
        ("/api/v1/files?connection=wh&name=a.csv", FILE_BYTES as usize, "4 GiB"),
    ] {
        let state = |length| begun(&wh, &wh, path, "expect: 100-continue\r\n", length);
        assert_eq!(status(&mut state(limit)), 100, "{path}");
        let (status, told) = answer(state(limit * FAR));
        assert!(status == 413 && told.contains(named), "{path}: {status} {told}");
    }
    // Together they state more than the server's memory.
    let mut waiting = [(); 16].map(|()| begun(&wh, &wh, "/api/v1/dbt", "expect: 100-continue\r\n", DBT_FILE_BYTES));
    assert_eq!(waiting.each_mut().map(status), [100; 16]);
}

#[test]
fn names() {
    let wh = capped(&[]);
    let event = |event: Event| wh.post("/api/v1/lineage", event.0);
    let output = |pointer: &str, value: Value| event(made("t", &[], 1).with(&format!("/outputs/0/{pointer}"), value));
    let (bytes, characters) = ("2048 bytes", "128 characters");
    let label = |aspect: &str, value: Value| {
        wh.put("/api/v1/curation", json!({ "reference": table("t"), "aspect": aspect, "value": value }))
    };
    wh.emit(made("t", &[], 1));
    refused_past_the_edge(&[
        ("a namespace", NAME_BYTES, 400, bytes, &|n| output("namespace", json!(letters(n)))),
        ("a dataset", NAME_BYTES, 400, bytes, &|n| output("name", json!(letters(n)))),
        ("a job", NAME_BYTES, 400, bytes, &|n| event(run(&letters(n), "1", "START", 1))),
        ("a column", NAME_BYTES, 400, bytes, &|n| output("facets/schema", schema(&[&letters(n)]))),
        ("a facet", NAME_BYTES, 400, bytes, &|n| output(&format!("facets/{}", letters(n)), json!({ "a": 1 }))),
        ("an ODDRN", NAME_BYTES, 400, bytes, &|n| {
            wh.collect([entity(&format!("//a/{}", letters(n - 4)), "TABLE", json!({ "dataset": {} }))])
        }),
        ("a run's id", RUN_ID_BYTES, 400, "256 bytes", &|n| event(run("j", &letters(n), "START", 1))),
        ("a user", LABEL_CHARS, 400, characters, &|n| {
            wh.put(&format!("/api/v1/users/{}", letters(n)), json!({ "persona": "admin" }))
        }),
        ("a persona", LABEL_CHARS, 400, characters, &|n| {
            wh.put(&format!("/api/v1/personas/{}", letters(n)), json!({}))
        }),
        ("a token", LABEL_CHARS, 400, characters, &|n| {
            wh.post("/api/v1/users/admin/tokens", json!({ "name": "é".repeat(n) }))
        }),
        ("a file", LABEL_CHARS, 400, characters, &|n| {
            wh.send("POST", &format!("/api/v1/files?connection=wh&name={}.csv", letters(n - 4)), &[], b"a\n1\n")
        }),
        ("a script", LABEL_CHARS, 400, characters, &|n| {
            wh.put("/api/v1/scripts", json!({ "connection": "wh", "name": letters(n), "source": "" }))
        }),
        ("a connection", LABEL_CHARS, 400, characters, &|n| {
            wh.put(&format!("/api/v1/connections/{}", letters(n)), json!({ "kind": "postgres" }))
        }),
        ("a tag", LABEL_CHARS, 400, characters, &|n| label("tags", json!([letters(n)]))),
        ("a term", LABEL_CHARS, 400, characters, &|n| label("glossary_terms", json!([letters(n)]))),
        ("a domain", LABEL_CHARS, 400, characters, &|n| label("domain", json!(letters(n)))),
        ("a group", LABEL_CHARS, 400, characters, &|n| label("groups", json!([letters(n)]))),
        ("an owner", LABEL_CHARS, 400, characters, &|n| label("owners", json!([letters(n)]))),
    ]);
}

#[test]
fn a_longer_owner_from_a_source_is_shown_but_not_listed() {
    let wh = capped(&[]);
    for (name, length, is_listed) in [("edge", LABEL_CHARS, true), ("far", LABEL_CHARS * FAR, false)] {
        let owner = letters(length);
        wh.emit(crate::ownership::owned(made(name, &[], 1), &owner));
        assert!(wh.fetch(&table(name))["owners"].to_string().contains(&owner));
        assert_eq!(wh.get("/api/v1/labels", &[("kind", "owner")]).ok().to_string().contains(&owner), is_listed);
    }
}

#[test]
fn edits_and_pages() {
    let wh = capped(&[]);
    wh.emit(made("t", &["a"], 1));
    let t = table("t");
    let get = |path: &str, name: &str, value: String| wh.get(path, &[("reference", &t), (name, &value)]);
    let hide = |reason: String| json!({ "source": table("a"), "target": t, "correction": { "action": "hide", "reason": reason } });
    let password = |n| wh.put("/api/v1/users/u", json!({ "persona": "admin", "password": letters(n) }));
    refused_past_the_edge(&[
        ("a password", *PASSWORD_CHARS.end(), 400, "10 and 1024", &password),
        ("an aspect", CURATION_BYTES, 400, "256 KiB", &|n| {
            wh.put("/api/v1/curation", json!({ "reference": t, "aspect": "description", "value": letters(n - 2) }))
        }),
        ("a definition", CURATION_BYTES, 400, "256 KiB", &|n| {
            wh.put("/api/v1/labels", json!({ "kind": "term", "name": "a", "value": { "description": letters(n) } }))
        }),
        ("a reason", REASON_CHARS, 400, "500", &|n| wh.put("/api/v1/corrections", hide(letters(n)))),
        ("a bulk edit", BULK_REFERENCES, 400, "1000", &|n| {
            wh.post("/api/v1/curation/bulk", json!({ "references": vec![&t; n], "aspect": "tags", "add": ["x"] }))
        }),
        ("nodes in a walk", WALK_NODES as usize, 400, "1000000", &|n| get("/api/v1/walk", "limit", n.to_string())),
        ("rows of an impact", IMPACT_ROWS as usize, 400, "10000", &|n| get("/api/v1/impact", "limit", n.to_string())),
        ("a page", PAGE_ITEMS as usize, 400, "500", &|n| get("/api/v1/history", "limit", n.to_string())),
        ("a search", SEARCH_CHARS, 400, "500", &|n| get("/api/v1/search", "q", letters(n))),
        ("paging a search", SEARCH_HITS as usize, 400, "10000", &|n| get("/api/v1/search", "offset", n.to_string())),
        ("paging my objects", MY_OBJECTS, 400, "1000000", &|n| {
            wh.get("/api/dataentities/my", &[("size", "1"), ("page", &n.to_string())])
        }),
    ]);
    password(*PASSWORD_CHARS.start()).ok();
    assert!(password(1).problem(400).contains("10 and 1024"));
}
