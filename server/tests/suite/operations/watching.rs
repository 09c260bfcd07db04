//! Metrics and logs.

use std::process::Stdio;

use serde_json::Value;

use crate::support::*;

#[test]
fn metrics_take_a_token_that_reads_everything_and_hold_no_names() {
    let server = Server::start();
    server.emit(made("b", &["a"], 1));
    server.user("xyzzy", &["db:5432"], &["read"]).get("/metrics", &[]).problem(403);
    server.anonymous().get("/metrics", &[]).problem(401);
    let metrics = server.user("prometheus", &["*"], &["read"]).get("/metrics", &[]).body;
    assert!(
        metrics.contains("\ncatchment_nodes 3\n")
            && metrics.contains("\ncatchment_edges 1\n")
            && !metrics.contains("xyzzy"),
        "{metrics}"
    );
    assert!(
        metrics.contains(
            r#"catchment_request_duration_seconds_count{route="/api/v1/users/{name}",writes="true",status="200"} 2"#
        ),
        "{metrics}"
    );
}

#[test]
fn logs_are_json_and_hold_no_secret() {
    let (store, log) = (Store::new(), tempfile::NamedTempFile::new().unwrap());
    let mut command = store.command(&["serve", "--listen", "127.0.0.1:0"]);
    command.stderr(Stdio::from(log.reopen().unwrap()));
    let server = Server::of_command(command, store);
    server.anonymous().form("/sign-in", &[("name", "admin"), ("password", "hunter2-hunter2")], &[]);
    server.store.execute("DROP TABLE runs");
    let event = made("b", &["a"], 1).with("/inputs/0/namespace", "postgres://ann:hunter2@db".into());
    let detail = server.post("/api/v1/lineage", event.0).problem(500);

    let log = std::fs::read_to_string(log.path()).unwrap();
    let lines = Vec::from_iter(log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert!(
        lines.iter().any(|line| line["level"] == "ERROR" && detail.ends_with(line["id"].as_str().unwrap())),
        "{log}"
    );
    assert!(!log.contains("hunter2") && !log.contains(server.token.as_ref().unwrap()), "{log}");

    let mistyped =
        Store::sqlite().command(&["serve", "--database", "postgres://ann:hunter2@127.0.0.1:port/x"]).output().unwrap();
    assert!(
        text(&mistyped.stderr).contains("--database") && !text(&mistyped.stderr).contains("hunter2"),
        "{mistyped:?}"
    );
}
