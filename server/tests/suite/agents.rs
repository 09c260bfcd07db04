//! The tools that agents have over MCP.

use serde_json::{Value, json};

use crate::support::*;

/// One list of every page.
fn all(client: &Client, tool: &str, mut arguments: Value, name: &str) -> Vec<Value> {
    let mut items = Vec::new();
    loop {
        let page = client.tool(tool, arguments.clone()).unwrap();
        items.extend_from_slice(list(&page[name]));
        arguments["cursor"] = page["next_cursor"].clone();
        if arguments["cursor"].is_null() {
            assert_eq!(page["totals"][name], items.len());
            return items;
        }
    }
}

#[test]
fn a_persona_is_offered_only_what_it_may_use() {
    let server = Server::start();
    let offered = |client: &Client| client.mcp("tools/list", json!({}), &[]).ok()["result"]["tools"].take();
    let tools = offered(&server);
    let hinted = |hint: &str| {
        each(&list(&tools).iter().filter(|tool| tool["annotations"][hint] == true).cloned().collect(), "name")
    };
    assert_eq!(hinted("readOnlyHint"), ["search", "fetch", "impact", "list_connections", "query"]);
    assert_eq!(hinted("destructiveHint"), ["execute", "run_script"]);
    assert!(!tools.to_string().contains("$ref") && tools[1]["inputSchema"]["required"] == json!(["reference"]));

    let steward = server.user("steward", &["*"], &["read", "curate"]);
    assert_eq!(each(&offered(&steward), "name"), ["search", "fetch", "impact", "list_connections", "curate"]);
    assert!(
        steward
            .tool("execute", json!({ "connection": "wh", "sql": "DROP TABLE t" }))
            .unwrap_err()
            .contains("needs the write right")
    );
    server.anonymous().mcp("tools/list", json!({}), &[]).problem(401);
    server.mcp("tools/list", json!({}), &[("origin", "https://elsewhere.example")]).problem(403);
}

#[test]
fn an_agent_builds_a_chain_and_is_audited_as_its_user() {
    let wh = Warehouse::embedded();
    let agent = wh.user("ann", &["wh"], &["read", "query", "write", "curate"]);
    let tool = |name: &str, arguments| agent.tool(name, arguments).unwrap();
    let sql = |sql: &str| json!({ "connection": "wh", "sql": sql });
    tool("execute", sql("CREATE TABLE t AS SELECT 1 AS n"));
    tool("curate", json!({ "reference": wh.column("t", "n"), "aspect": "description", "value": "A count." }));
    let source = r#"export("out", query("wh", "SELECT n FROM t"), "csv");"#;
    let script = tool("save_script", json!({ "connection": "wh", "name": "s", "source": source }))["reference"].take();
    let export = tool("run_script", json!({ "reference": script }))["report"]["exports"][0]["reference"].take();
    tool("register_table", json!({ "reference": export, "table": "copy" }));
    assert_eq!(tool("query", sql("SELECT n FROM copy"))["column_context"]["n"]["description"], "A count.");
    assert_eq!(
        each(&tool("fetch", json!({ "reference": wh.table("copy") }))["upstream"], "written_by"),
        ["ann", "ann"]
    );
    assert_eq!(tool("fetch", json!({ "reference": script }))["script"]["shown"]["source"], source);
    assert!(!list(&wh.get("/api/v1/audit", &[("user", "ann")]).ok()["entries"]).is_empty());

    let made = tool("execute", sql("CREATE ENTITY Count KEY n AS SELECT n FROM t"))["call"].take();
    assert_eq!(tool("fetch", json!({ "reference": made }))["outcome"], "succeeded");
    assert_eq!(each(&tool("query", sql("SHOW LINEAGE OF Count '1'"))["rows"], "layer"), ["record", "source"]);
    assert!(agent.tool("query", sql("DROP TABLE t")).is_err());
    let exact = agent.mcp(
        "tools/call",
        json!({ "name": "query", "arguments": sql("SELECT CAST('12345678901234567890.123' AS decimal(30, 3)) AS d") }),
        &[],
    );
    assert!(exact.body.contains("12345678901234567890.123"), "{exact:?}");
}

#[test]
fn long_answers_come_in_pages_and_nothing_is_cut_silently() {
    let wh = Warehouse::embedded();
    wh.emit_all((0..300).map(|n| made(&format!("reader{n}"), &["hub"], 1)));
    wh.curate(&table("hub"), "description", json!("\"é\"\n".repeat(20_000)));
    let hub = json!({ "reference": table("hub") });
    assert_eq!(all(&wh, "fetch", hub.clone(), "downstream"), list(&wh.fetch(&table("hub"))["downstream"]));
    assert!(wh.tool("fetch", hub.clone()).unwrap()["description"].as_str().unwrap().ends_with("more characters cut]"));
    assert_eq!(all(&wh, "impact", hub, "rows").len(), 600);
    assert_eq!(all(&wh, "search", json!({ "q": "reader", "kind": "table", "limit": 200 }), "hits").len(), 300);

    let rows = json!({ "connection": "wh", "sql": "SELECT value, repeat('x', CASE WHEN value = 7 THEN 90000 ELSE 90 END) AS wide FROM generate_series(1, 400) ORDER BY 1" });
    assert!(all(&wh, "query", rows.clone(), "rows").iter().map(|row| &row["value"]).eq(&Vec::from_iter(1..=400)));
    let once = wh.tool("execute", rows).unwrap();
    assert_eq!((&once["truncated"], &once["next_cursor"]), (&json!(true), &Value::Null));
}

#[test]
fn reads_take_a_moment_and_unknown_arguments_are_refused() {
    let server = Server::with_database();
    server.harvest_files("v1", &[("a.sql", "CREATE TABLE a (n int); CREATE VIEW early AS SELECT n FROM a")]).ok();
    server.emit(made("late", &["a"], 1));
    let a = server.tool("search", json!({ "q": "early" })).unwrap()["hits"][0]["reference"]
        .as_str()
        .unwrap()
        .replace("early", "a");
    server.harvest_files("v2", &[("a.sql", "CREATE TABLE a (n int)")]).ok();
    let then = json!({ "reference": a, "as_of": "views@v1" });
    assert_eq!(each(&server.tool("impact", then.clone()).unwrap()["rows"], "name"), ["early"]);
    assert_eq!(server.tool("fetch", then).unwrap()["totals"]["downstream"], 1);
    assert_eq!(server.tool("search", json!({ "q": "late", "as_of": "v1" })).unwrap()["total"], 0);
    assert!(
        server
            .tool("query", json!({ "connection": "wh", "sql": "SELECT 1", "as_of": "v1" }))
            .unwrap_err()
            .starts_with("query has no argument \"as_of\"")
    );
    for tool in ["fetch", "run_script"] {
        assert_eq!(server.tool(tool, json!({})).unwrap_err(), "missing field `reference`");
    }
}
