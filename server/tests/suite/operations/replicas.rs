//! Two servers on one PostgreSQL and one bucket.

use std::{process::Command, thread};

use serde_json::json;

use crate::support::*;

fn pair(postgres: &str) -> (Warehouse, Server) {
    let store = Store::on_postgres(postgres);
    let second = Server::on_bucket(store.with_own_directory());
    (Warehouse::embedded_on(Server::on_bucket(store)), second)
}

#[test]
#[ignore = "needs the servers that .ci/engines starts"]
fn replicas_skip_no_change_and_either_can_be_lost() {
    let (first, second) = pair(&postgres_url());
    thread::scope(|scope| {
        for (writer, server) in [&**first, &*second, &**first, &*second].into_iter().enumerate() {
            // Each run replaces the edge of the one before.
            scope.spawn(move || {
                (0..60)
                    .for_each(|n| server.emit(made(&format!("t{writer}_{}", n % 20), &["hub", &format!("in{n}")], n)))
            });
        }
    });
    let answers = |client: &Client| {
        (
            client.edges(&table("in45"), &[]),
            client.edges(&table("in5"), &[]),
            client.edges(&table("hub"), &[]).len(),
            client.search("t3"),
        )
    };
    eventually(|| answers(&first) == answers(&second));
    assert_eq!((answers(&second).0.len(), answers(&second).1.len(), answers(&second).2), (4, 0, 80));

    let user = first.user("ann", &["*"], &["read"]);
    let there = Client::new(&second.url, user.token.as_deref());
    there.fetch(&table("hub"));
    first.delete("/api/v1/users/ann").ok();
    eventually(|| there.get("/api/v1/me", &[]).status == 401);

    first.run("CREATE TABLE t AS SELECT 1 AS n");
    let store = first.store.clone();
    drop(first);
    second.run("INSERT INTO t VALUES (2)");
    let again = Server::on_bucket(store);
    drop(second);
    assert_eq!(again.rows("SELECT sum(n) FROM t"), json!([[3]]));
}

#[test]
#[ignore = "needs the servers that .ci/engines starts"]
fn each_schedule_runs_once() {
    let (first, _second) = pair(&postgres_url());
    let edit = json!({ "connection": "wh", "name": "s", "source": "print(1);", "schedule": { "cron": "0 0 29 2 *" } });
    let script = first.put("/api/v1/scripts", edit).ok()["reference"].take();
    let states =
        || each(&first.get("/api/v1/script/runs", &[("reference", script.as_str().unwrap())]).ok()["runs"], "state");
    for due in 1..=5 {
        first.store.execute(&format!("UPDATE scripts SET next_run_at = {due}"));
        eventually(|| states().len() >= due && !states().contains(&"running".to_owned()));
    }
    assert_eq!(states(), ["succeeded"; 5]);
}

#[test]
#[ignore = "needs the servers that .ci/engines starts"]
fn replicas_recover_from_a_restart_of_postgresql() {
    let variable =
        |name| std::env::var(name).expect("a PostgreSQL that may be restarted, and the command that does it");
    let (first, second) = pair(&variable("CATCHMENT_TEST_RESTARTED_POSTGRES"));
    first.emit(made("b", &["a"], 1));
    thread::scope(|scope| {
        let restart = scope.spawn(|| {
            assert!(Command::new("bash").arg("-c").arg(variable("CATCHMENT_TEST_RESTART")).status().unwrap().success())
        });
        while !restart.is_finished() {
            let reply = second.post("/api/v1/lineage", made("c", &["b"], 1).0);
            assert!([200, 503].contains(&reply.status), "{reply:?}");
        }
    });
    second.emit(made("c", &["b"], 1));
    first.emit(made("d", &["c"], 1));
    eventually(|| [&**first, &*second].iter().all(|server| server.edges(&table("a"), &[]) == ["a>b", "b>c", "c>d"]));
}
