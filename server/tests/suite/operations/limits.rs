//! Limits on what is sent, each tried at its edge and far past it. Those on files, statements and drawings are with their features.

use std::io::Write;

use catchment_model::limits::*;
use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

use crate::support::*;

/// What the server may hold once it has refused them all.
const MOST_MEMORY: u64 = 1 << 30;

fn letters(count: usize) -> String {
    "a".repeat(count)
}

/// JSON padded to this many bytes, and gzipped.
fn padded(client: &Client, method: &str, path: &str, json: Value, bytes: usize) -> Reply {
    let pack = |bytes: &[u8]| {
        let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
        packed.write_all(bytes).and_then(|()| packed.finish()).unwrap()
    };
    let (json, mebibyte) = (json.to_string(), vec![b' '; 1 << 20]);
    let rest = bytes - json.len();
    let body =
        [pack(json.as_bytes()), pack(&mebibyte).repeat(rest >> 20), pack(&mebibyte[..rest % (1 << 20)])].concat();
    client.send(method, path, &[("content-type", "application/json"), ("content-encoding", "gzip")], &body)
}

#[test]
fn each_is_taken_at_its_edge_and_refused_past_it() {
    let wh = Warehouse::embedded();
    wh.emit(made("t", &["a"], 1));
    let t = table("t");
    let event = |event: Event| wh.post("/api/v1/lineage", event.0);
    let get = |path: &str, name: &str, value: String| wh.get(path, &[("reference", &t), (name, &value)]);
    let hide = |reason: String| json!({ "source": table("a"), "target": t, "correction": { "action": "hide", "reason": reason } });
    let nested = |levels: usize| format!("{}{}", "[".repeat(levels), "]".repeat(levels));
    type Try<'a> = &'a dyn Fn(usize) -> Reply;
    let limits: [(&str, usize, u16, Try); 22] = [
        ("a body of events", BODY_BYTES, 413, &|n| padded(&wh, "POST", "/api/v1/lineage/batch", json!([]), n)),
        ("an ODD body", BODY_BYTES, 413, &|n| padded(&wh, "POST", "/ingestion/metrics", json!({}), n)),
        ("an export of spans", SPAN_EXPORT_BYTES, 413, &|n| padded(&wh, "POST", "/v1/traces", json!({}), n)),
        ("any other body", SMALL_BODY_BYTES, 413, &|n| padded(&wh, "PUT", "/api/v1/personas/p", json!({}), n)),
        ("events in a batch", BATCH_EVENTS, 413, &|n| {
            wh.send("POST", "/api/v1/lineage/batch", &[], format!("[{}0]", "0,".repeat(n - 1)).as_bytes())
        }),
        ("nesting", 120, 400, &|n| {
            wh.send(
                "POST",
                "/ingestion/metrics",
                &[],
                format!(r#"{{"items": [{{"oddrn": "//a/b", "fields": {}}}]}}"#, nested(n)).as_bytes(),
            )
        }),
        ("a job's name", NAME_BYTES, 400, &|n| event(run(&letters(n), "1", "START", 1))),
        ("an ODDRN", NAME_BYTES, 400, &|n| {
            wh.collect([entity(&format!("//a/{}", letters(n - 4)), "TABLE", json!({ "dataset": {} }))])
        }),
        ("a run's id", RUN_ID_BYTES, 400, &|n| event(run("j", &letters(n), "START", 1))),
        ("a user's name", LABEL_CHARS, 400, &|n| {
            wh.put(&format!("/api/v1/users/{}", letters(n)), json!({ "persona": "admin" }))
        }),
        ("a password", *PASSWORD_CHARS.end(), 400, &|n| {
            wh.put("/api/v1/users/u", json!({ "persona": "admin", "password": letters(n) }))
        }),
        ("an aspect", CURATION_BYTES, 400, &|n| {
            wh.put("/api/v1/curation", json!({ "reference": t, "aspect": "description", "value": letters(n - 2) }))
        }),
        ("a reason", REASON_CHARS, 400, &|n| wh.put("/api/v1/corrections", hide(letters(n)))),
        ("a bulk edit", BULK_REFERENCES, 400, &|n| {
            wh.post("/api/v1/curation/bulk", json!({ "references": vec![&t; n], "aspect": "tags", "add": ["x"] }))
        }),
        ("nodes in a walk", WALK_NODES as usize, 400, &|n| get("/api/v1/walk", "limit", n.to_string())),
        ("rows of an impact", IMPACT_ROWS as usize, 400, &|n| get("/api/v1/impact", "limit", n.to_string())),
        ("a page", PAGE_ITEMS as usize, 400, &|n| get("/api/v1/history", "limit", n.to_string())),
        ("a search", SEARCH_CHARS, 400, &|n| get("/api/v1/search", "q", letters(n))),
        ("paging a search", SEARCH_HITS as usize, 400, &|n| get("/api/v1/search", "offset", n.to_string())),
        ("paging my objects", MY_OBJECTS, 400, &|n| {
            wh.get("/api/dataentities/my", &[("size", "1"), ("page", &n.to_string())])
        }),
        ("rows of a result", RESULT_ROWS as usize, 400, &|n| {
            wh.post("/api/v1/query", json!({ "connection": "wh", "sql": "SELECT 1", "limit": n }))
        }),
        ("a script", SCRIPT_BYTES, 413, &|n| {
            wh.put("/api/v1/scripts", json!({ "connection": "wh", "name": "s", "source": " ".repeat(n) }))
        }),
    ];
    for (what, limit, status, attempt) in limits {
        assert!(attempt(limit).status < 300, "{what}: {:?}", attempt(limit));
        assert_eq!(attempt(limit * 7).status, status, "{what}");
    }
    let metrics = wh.get("/metrics", &[]).body;
    let memory = metrics.lines().find_map(|line| line.strip_prefix("catchment_resident_memory_bytes ")).unwrap();
    assert!(memory.parse::<u64>().unwrap() < MOST_MEMORY, "{memory}");
}
