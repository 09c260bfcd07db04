//! Scripts and flows.

use super::*;

fn save(client: &Client, source: &str, is_flow: bool) -> Reply {
    let name = if is_flow { "flow" } else { "script" };
    client.put("/api/v1/scripts", json!({ "connection": "wh", "name": name, "source": source, "is_flow": is_flow }))
}

#[track_caller]
pub fn ran(client: &Client, source: &str, is_flow: bool) -> Value {
    client.post("/api/v1/script/runs", json!({ "reference": save(client, source, is_flow).ok()["reference"] })).ok()
}

/// From a table to `ds_copy`, in so many nodes.
pub fn flow(table: &str, nodes: usize) -> String {
    let step = |n: usize| match n {
        1 => json!({ "id": "n1", "kind": "source", "table": table }),
        _ if n == nodes => {
            json!({ "id": "end", "kind": "target", "input": format!("n{}", n - 1), "table": "ds_copy", "loadMode": "truncate" })
        }
        _ => json!({ "id": format!("n{n}"), "kind": "transform", "input": format!("n{}", n - 1), "ops": [] }),
    };
    json!({ "nodes": Value::from_iter((1..=nodes).map(step)) }).to_string()
}

#[test]
fn what_is_saved() {
    let wh = capped(&[]);
    wh.run("CREATE TABLE t AS SELECT 1 AS n");
    let filtered = |bytes: usize| {
        let filter = json!([{ "op": "filter", "condition": format!("'{}' <> ''", letters(bytes)) }]);
        flow("t", 3).replace("[]", &filter.to_string())
    };
    refused_past_the_edge(&[
        ("a script", SCRIPT_BYTES, 413, "256 KiB", &|n| save(&wh, &" ".repeat(n), false)),
        ("a flow", SCRIPT_BYTES - 500, 413, "256 KiB", &|n| save(&wh, &filtered(n), true)),
        ("nodes of a flow", FLOW_NODES, 413, "100 nodes", &|n| save(&wh, &flow("t", n), true)),
    ]);
}

#[test]
fn a_run_fails_past_its_steps_or_exports() {
    let wh = capped(&[]);
    for (limit, body, named) in [
        // The loop itself takes a few steps.
        (SCRIPT_STEPS as usize - 100, "", "20000000 steps"),
        (SCRIPT_EXPORTS, "export(`x${n}`, [#{ a: n }]);", "at most 16"),
    ] {
        let [edge, far] =
            [limit, limit * FAR].map(|times| ran(&wh, &format!("for n in 0..{times} {{ {body} }}"), false));
        assert_eq!(edge["state"], "succeeded", "{edge}");
        assert!(far["state"] == "failed" && far["report"]["error"].as_str().unwrap().contains(named), "{far}");
    }
}

#[test]
fn a_log_is_cut() {
    let wh = capped(&[]);
    let log = |bytes: usize| {
        ran(&wh, &format!("let a = \"a\"; a.pad({bytes}, 'a'); print(a);"), false)["report"]["log"].take()
    };
    assert!(log(SCRIPT_LOG_BYTES - 2) == letters(SCRIPT_LOG_BYTES - 2) + "\n");
    assert!(log(SCRIPT_LOG_BYTES * FAR) == letters(SCRIPT_LOG_BYTES) + "\n… the log is cut at 64 KiB\n");
}

#[test]
fn stamped_rows_are_held_to_their_limit() {
    let wh = capped(&[]);
    let far = STAMPED_ROWS * FAR as i64;
    wh.run(&format!("CREATE TABLE t AS SELECT n FROM generate_series(1, {far}) s (n)"));
    assert_eq!(ran(&wh, &flow("t", 2), true)["state"], "succeeded");
    for (asked, given) in [(None, DEFAULT_STAMPED_ROWS), (Some(STAMPED_ROWS), STAMPED_ROWS), (Some(far), STAMPED_ROWS)]
    {
        let limit = asked.map_or_default(|limit| format!("&limit={limit}"));
        let answer = wh.send("GET", &format!("/api/v1/lineage?schema=public&table=ds_copy{limit}"), &[], b"").ok();
        assert_eq!(list(&answer["rows"]).len() as i64, given, "{asked:?}");
    }
}
