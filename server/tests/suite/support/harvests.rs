//! Harvests, briefly. Files go to the source `views`, on the connection that events call `db:5432`.

use serde_json::{Value, json};

use super::{Client, Reply, Server, list, short, text};

pub fn sql_files(files: &[(&str, &str)]) -> Value {
    let files = Value::from_iter(files.iter().map(|(path, text)| json!({ "path": path, "text": text })));
    json!({ "kind": "sql_files", "connection": "db:5432", "default_catalog": "dw", "files": files })
}

impl Server {
    pub fn with_database() -> Self {
        let server = Self::start();
        server
            .put("/api/v1/connections/db:5432", json!({ "kind": "postgres", "addresses": ["postgres://db:5432"] }))
            .ok();
        server
    }

    /// Writes a file into the folder in which the command line runs.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.store.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    /// Where a secret is, for the server to read.
    pub fn secret(&self, value: &str) -> String {
        self.write(value, value);
        format!("file:{}", self.store.path().join(value).display())
    }

    /// The exit status, and all that it printed.
    pub fn command(&self, line: &str) -> (i32, String) {
        let output = self.cli(&Vec::from_iter(line.split(' ')));
        (output.status.code().unwrap(), text(&[output.stdout, output.stderr].concat()))
    }
}

impl Client {
    pub fn harvest_files(&self, version: &str, files: &[(&str, &str)]) -> Reply {
        self.post("/api/v1/harvests", json!({ "sources": ["views"], "version_id": version, "from": sql_files(files) }))
    }

    pub fn harvest(&self, sources: &[&str], version: &str) -> Reply {
        self.post("/api/v1/harvests", json!({ "sources": sources, "version_id": version }))
    }

    #[track_caller]
    pub fn diff(&self, source: &str, from: &str, to: &str) -> Value {
        self.get("/api/v1/diff", &[("source", source), ("from", from), ("to", to)]).ok()
    }

    /// Each change as `fate node`, followed by those of its columns and edges.
    #[track_caller]
    pub fn differences(&self, source: &str, from: &str, to: &str) -> Vec<String> {
        let mut lines = Vec::new();
        for change in list(&self.diff(source, from, to)["changes"]) {
            let (fate, node) = (change["fate"].as_str().unwrap(), short(&change["reference"]));
            lines.push(format!("{fate} {node}"));
            for column in list(&change["columns"]).iter().filter(|_| fate == "changed") {
                lines.push(format!(
                    "{} {node}.{}",
                    column["fate"].as_str().unwrap(),
                    column["name"].as_str().unwrap_or("*")
                ));
            }
            for fate in ["removed", "added"] {
                lines.extend(
                    list(&change[format!("edges_{fate}")])
                        .iter()
                        .map(|source| format!("{fate} {}>{node}", short(&source["reference"]))),
                );
            }
        }
        lines
    }

    pub fn target(&self, name: &str) -> Value {
        list(&self.get("/api/v1/targets", &[]).ok()).iter().find(|target| target["name"] == name).unwrap().clone()
    }

    #[track_caller]
    pub fn await_delivery(&self, name: &str) {
        super::eventually(|| {
            let target = self.target(name);
            assert!(target["failures"].as_u64().unwrap() < 4, "{target}");
            target["is_up_to_date"] == true
        });
    }
}
