//! The Model Context Protocol, as plain JSON-RPC.

use serde_json::{Value, json};

use super::{Client, Reply};

impl Client {
    pub fn mcp(&self, method: &str, params: Value, headers: &[(&str, &str)]) -> Reply {
        let headers =
            [headers, &[("content-type", "application/json"), ("accept", "application/json, text/event-stream")]]
                .concat();
        self.send(
            "POST",
            "/mcp",
            &headers,
            json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string().as_bytes(),
        )
    }

    /// What a tool answered, or why it failed. No reply may be longer than the limit.
    #[track_caller]
    pub fn tool(&self, name: &str, arguments: Value) -> Result<Value, String> {
        let reply = self.mcp("tools/call", json!({ "name": name, "arguments": arguments }), &[]);
        assert!(reply.body.chars().count() < 25_000, "{}", reply.body.len());
        let result = reply.ok()["result"].take();
        let text = result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply:?}"));
        if result["isError"] == true { Err(text.to_owned()) } else { Ok(serde_json::from_str(text).unwrap()) }
    }
}
