use serde_json::{Value, json};

use super::{Client, Reply, Server, list, server::execute};

/// A server with an empty schema to run SQL in, on the connection `wh`.
pub struct Warehouse {
    pub server: Server,
    pub kind: &'static str,
    /// The default catalog and schema.
    pub place: String,
    /// What the connection was given.
    pub settings: Value,
}

impl Warehouse {
    pub fn embedded() -> Self {
        Self::embedded_on(Server::start())
    }

    pub fn embedded_on(server: Server) -> Self {
        Self::new(server, "embedded", "dw.public".into(), json!({ "catalogs": ["dw"] }))
    }

    pub fn postgres() -> Self {
        let (server, superuser) = (Server::start(), postgres_url());
        let name = server.unique_name();
        execute(&format!("{superuser}/postgres"), &format!("CREATE ROLE {name} LOGIN"));
        execute(&format!("{superuser}/postgres"), &format!("CREATE DATABASE {name} OWNER {name}"));
        let settings = json!({ "url": format!("{superuser}/{name}"), "user": name });
        Self::new(server, "postgres", format!("{name}.public"), settings)
    }

    pub fn trino() -> Self {
        let (server, url) = (Server::start(), std::env::var("CATCHMENT_TEST_ENGINE_TRINO").expect("a Trino's URL"));
        let name = server.unique_name();
        let settings = json!({ "url": url, "user": "test", "catalogs": ["lake"], "schema": name });
        let warehouse = Self::new(server, "trino", format!("lake.{name}"), settings);
        warehouse.run(&format!("CREATE SCHEMA lake.{name}"));
        warehouse
    }

    fn new(server: Server, kind: &'static str, place: String, mut settings: Value) -> Self {
        settings["kind"] = kind.into();
        server.put("/api/v1/connections/wh", settings.clone()).ok();
        Self { server, kind, place, settings }
    }

    /// Makes or replaces a connection to the same server, with one other catalog.
    pub fn connect(&self, name: &str, catalog: &str) {
        let mut settings = self.settings.clone();
        settings["catalogs"] = json!([catalog]);
        self.put(&format!("/api/v1/connections/{name}"), settings).ok();
    }

    pub fn table(&self, name: &str) -> String {
        format!("mcp:dataset:({},wh,{}.{name})", self.kind, self.place)
    }

    pub fn column(&self, table: &str, name: &str) -> String {
        format!("mcp:column:({},wh,{}.{table},{name})", self.kind, self.place)
    }

    /// The names of the tables that feed one, sorted.
    #[track_caller]
    pub fn sources(&self, table: &str) -> Vec<String> {
        let walk = self.walk(&self.table(table), &[("direction", "upstream"), ("depth", "1")]);
        let name = |edge: &Value| edge["source"].as_str().unwrap().rsplit('.').next().unwrap().replace(')', "");
        let mut names: Vec<String> = list(&walk["edges"]).iter().map(name).collect();
        names.sort();
        names
    }
}

impl std::ops::Deref for Warehouse {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

/// A superuser's, without a database.
pub fn postgres_url() -> String {
    std::env::var("CATCHMENT_TEST_ENGINE_POSTGRES").expect("a PostgreSQL's URL")
}

impl Server {
    fn unique_name(&self) -> String {
        format!("test{}", self.store.path().file_name().unwrap().to_str().unwrap().replace('.', "_").to_lowercase())
    }
}

/// SQL on the connection `wh`.
impl Client {
    pub fn query(&self, sql: &str) -> Reply {
        self.post("/api/v1/query", json!({ "connection": "wh", "sql": sql }))
    }

    pub fn execute(&self, sql: &str) -> Reply {
        self.post("/api/v1/execute", json!({ "connection": "wh", "sql": sql }))
    }

    #[track_caller]
    pub fn run(&self, sql: &str) -> Value {
        self.execute(sql).ok()
    }

    /// A list of rows, each a list of values.
    #[track_caller]
    pub fn rows(&self, sql: &str) -> Value {
        let result = self.query(sql).ok();
        let values = |row: &Value| -> Value {
            list(&result["columns"]).iter().map(|name| row[name.as_str().unwrap()].clone()).collect()
        };
        list(&result["rows"]).iter().map(values).collect()
    }

    /// The caller's latest call.
    pub fn last_call(&self) -> Value {
        self.get("/api/v1/calls", &[]).ok()["calls"][0].clone()
    }

    /// Sends a statement, and hangs up when the result is dropped.
    pub fn start(&self, route: &str, sql: &str) -> std::net::TcpStream {
        let body = json!({ "connection": "wh", "sql": sql }).to_string();
        let (token, length) = (self.token.as_ref().unwrap(), body.len());
        let request = format!(
            "POST /api/v1/{route} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {token}\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        let mut stream = std::net::TcpStream::connect(self.url.trim_start_matches("http://")).unwrap();
        std::io::Write::write_all(&mut stream, request.as_bytes()).unwrap();
        eventually(|| self.last_call()["outcome"] == "running");
        stream
    }
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    for _ in 0..2_400 {
        if holds() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    panic!("it never came to pass");
}
