use serde_json::{Value, json};
use ureq::{Agent, http};

use super::{short, text};

#[derive(Clone)]
pub struct Client {
    agent: Agent,
    pub(super) url: String,
    pub token: Option<String>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: http::HeaderMap,
    pub body: String,
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or(Value::Null)
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!((200..300).contains(&self.status), "{self:?}");
        self.json()
    }

    /// The detail of a problem with this status.
    #[track_caller]
    pub fn problem(&self, status: u16) -> String {
        assert_eq!((self.status, self.header("content-type")), (status, "application/problem+json"), "{self:?}");
        self.json()["detail"].as_str().unwrap().to_owned()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

impl Client {
    pub fn new(url: &str, token: Option<&str>) -> Self {
        let config = Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        Self { agent: config.build().into(), url: url.to_owned(), token: token.map(str::to_owned) }
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Reply {
        let mut request = http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let (parts, body) = self.agent.run(request.body(body).unwrap()).unwrap().into_parts();
        Reply {
            status: parts.status.as_u16(),
            headers: parts.headers,
            body: text(&body.into_with_config().read_to_vec().unwrap()),
        }
    }

    /// Posts to a server that may be gone, or go meanwhile.
    pub fn is_acknowledged(&self, (path, body): (&str, Value)) -> bool {
        let request = self
            .agent
            .post(format!("{}{path}", self.url))
            .header("authorization", format!("Bearer {}", self.token.as_ref().unwrap()));
        request.send_json(body).inspect(|reply| assert!(reply.status().is_success(), "{path}: {reply:?}")).is_ok()
    }

    pub fn get(&self, path: &str, query: &[(&str, &str)]) -> Reply {
        self.send("GET", &format!("{path}?{}", serde_urlencoded::to_string(query).unwrap()), &[], b"")
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, &[("content-type", "application/json")], body.to_string().as_bytes())
    }

    pub fn put(&self, path: &str, body: Value) -> Reply {
        self.send("PUT", path, &[("content-type", "application/json")], body.to_string().as_bytes())
    }

    pub fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, &[], b"")
    }

    pub fn form(&self, path: &str, fields: &[(&str, &str)], headers: &[(&str, &str)]) -> Reply {
        let headers = [headers, &[("content-type", "application/x-www-form-urlencoded")]].concat();
        self.send("POST", path, &headers, serde_urlencoded::to_string(fields).unwrap().as_bytes())
    }

    #[track_caller]
    pub fn emit(&self, event: impl Into<Value>) {
        self.post("/api/v1/lineage", event.into()).ok();
    }

    #[track_caller]
    pub fn emit_all(&self, events: impl IntoIterator<Item = impl Into<Value>>) {
        let reply = self.post("/api/v1/lineage/batch", events.into_iter().map(Into::into).collect()).ok();
        assert_eq!(reply["status"], "success", "{reply}");
    }

    #[track_caller]
    pub fn fetch(&self, reference: &str) -> Value {
        self.get("/api/v1/fetch", &[("reference", reference)]).ok()
    }

    #[track_caller]
    pub fn walk(&self, reference: &str, options: &[(&str, &str)]) -> Value {
        self.get("/api/v1/walk", &[&[("reference", reference)], options].concat()).ok()
    }

    #[track_caller]
    pub fn curate(&self, reference: &str, aspect: &str, value: Value) {
        self.put("/api/v1/curation", json!({ "reference": reference, "aspect": aspect, "value": value })).ok();
    }

    /// Rolls back the change that is `age` changes back in a node's history.
    pub fn roll_back(&self, reference: &str, age: usize) -> Reply {
        let number = &self.get("/api/v1/history", &[("reference", reference)]).ok()["changes"][age]["number"];
        self.post(&format!("/api/v1/history/{number}/rollback"), Value::Null)
    }

    /// The edges around a node as `source>target`, sorted.
    #[track_caller]
    pub fn edges(&self, reference: &str, options: &[(&str, &str)]) -> Vec<String> {
        let walk = self.walk(reference, options);
        let mut edges: Vec<String> =
            list(&walk["edges"]).iter().map(|e| format!("{}>{}", short(&e["source"]), short(&e["target"]))).collect();
        edges.sort();
        edges
    }

    /// The kinds of change in a node's history, newest first.
    #[track_caller]
    pub fn changes(&self, reference: &str) -> Vec<String> {
        each(&self.get("/api/v1/history", &[("reference", reference)]).ok()["changes"], "change")
    }

    /// The names of the hits, best first.
    #[track_caller]
    pub fn search(&self, words: &str) -> Vec<String> {
        each(&self.get("/api/v1/search", &[("q", words)]).ok()["hits"], "name")
    }
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

/// One text field of each item in a list.
#[track_caller]
pub fn each(items: &Value, field: &str) -> Vec<String> {
    list(items).iter().map(|item| item[field].as_str().unwrap_or("null").to_owned()).collect()
}
