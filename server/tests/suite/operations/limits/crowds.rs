//! How much is under way at one time, and how much may wait.

use super::*;

/// Once all have been sent but for their last byte, they arrive together.
fn together(server: &Server, count: usize, path: &str, body: &str) -> Vec<(u16, String)> {
    let (most, last) = body.as_bytes().split_at(body.len() - 1);
    let mut sockets = Vec::from_iter((0..count).map(|_| begun(server, server, path, "", body.len())));
    for part in [most, last] {
        sockets.iter_mut().for_each(|socket| socket.write_all(part).unwrap());
    }
    sockets.into_iter().map(answer).collect()
}

#[test]
fn analyses() {
    let server = capped_on(Store::new(), &[]);
    let slow = json!({ "sql": "SELECT a FROM t;".repeat(500) }).to_string();
    let refusals = |count| {
        Vec::from_iter(together(&server, count, "/api/v1/sql", &slow).into_iter().filter(|(status, _)| *status != 200))
    };
    assert_eq!(refusals(WAITING_ANALYSES), []);
    let refused = refusals(WAITING_ANALYSES * FAR);
    assert!((1..=WAITING_ANALYSES * (FAR - 1)).contains(&refused.len()), "{}", refused.len());
    assert!(refused.iter().all(|(status, told)| *status == 503 && told.contains("16 analyses")), "{refused:?}");
}

#[test]
fn statements() {
    let wh = capped(&[]);
    let [ann, bob] = ["ann", "bob"].map(|name| wh.user(name, &["wh"], &["read", "query"]));
    let running = |user: &Client| {
        let calls = user.get("/api/v1/calls", &[("limit", "500")]).ok();
        each(&calls["calls"], "outcome").iter().filter(|outcome| *outcome == "running").count()
    };
    let hold = |user: &Client, count: usize| {
        let body = json!({ "connection": "wh", "sql": ENDLESS });
        let sockets = Vec::from_iter((0..count).map(|_| sent(&wh, user, "/api/v1/query", &body)));
        eventually(|| running(user) == count);
        sockets
    };
    let anns = hold(&ann, OPEN_CALLS / 2);
    eventually(|| wh.workers() >= SQL_WORKERS_A_USER);
    assert_eq!(wh.workers(), SQL_WORKERS_A_USER);
    let bobs = hold(&bob, OPEN_CALLS / 2);
    eventually(|| wh.workers() >= SQL_WORKERS);
    for _ in 0..OPEN_CALLS {
        assert!(wh.query("SELECT 1").problem(503).contains("64 statements"));
    }
    assert_eq!(wh.workers(), SQL_WORKERS);

    drop((anns, bobs));
    eventually(|| running(&ann) + running(&bob) == 0);
    assert_eq!(ann.rows("SELECT 1"), json!([[1]]));
}

#[test]
fn files() {
    let wh = capped(&[]);
    let (before, file) = (wh.workers(), format!("a\n{}", "1\n".repeat(5_000)));
    let answers = together(&wh, FILE_WORKERS * FAR, "/api/v1/files/preview?name=a.csv", &file);
    assert!(answers.iter().all(|(status, _)| *status == 200), "{answers:?}");
    // Workers stay once they have been started.
    assert_eq!(wh.workers() - before, FILE_WORKERS);
}

#[test]
fn scripts() {
    let wh = capped(&[]);
    let script = wh.put("/api/v1/scripts", json!({ "connection": "wh", "name": "s", "source": "sleep(600)" })).ok();
    // Only dry runs of one script may overlap.
    let start =
        || wh.post("/api/v1/script/runs", json!({ "reference": script["reference"], "dry_run": true, "detach": true }));
    let before = wh.workers();
    (0..OPEN_RUNS).for_each(|_| drop(start().ok()));
    (0..OPEN_RUNS).for_each(|_| assert!(start().problem(503).contains("256 runs")));
    assert_eq!(wh.workers() - before, SCRIPT_WORKERS);
}

#[test]
fn writes() {
    let server = capped_on(Store::new(), &[]);
    let queued = || -> usize {
        let metrics = server.get("/metrics", &[]).body;
        metrics.lines().find_map(|line| line.strip_prefix("catchment_queued_writes ")).unwrap().parse().unwrap()
    };
    let mut events = (0..).map(|n| made(&format!("t{n}"), &["hub"], 1).0);
    server.store.while_locked(|| {
        // A request keeps its place once its sender has hung up, so few sockets need be open.
        let mut sockets = Vec::new();
        eventually(|| {
            let room = QUEUED_WRITES.saturating_sub(queued());
            sockets = Vec::from_iter(
                events.by_ref().take(room.min(100)).map(|event| sent(&server, &server, "/api/v1/lineage", &event)),
            );
            room == 0
        });
        for _ in 0..QUEUED_WRITES {
            let refused = server.post("/api/v1/lineage", made("refused", &["hub"], 1).0);
            assert!(refused.problem(503).contains("1024 writes"));
        }
    });
    eventually(|| queued() == 0);
    server.emit(made("last", &["hub"], 1));
    let edges = server.edges(&table("hub"), &[]);
    assert!(edges.len() > QUEUED_WRITES && !edges.contains(&"hub>refused".to_owned()), "{}", edges.len());
}

#[test]
fn exports_of_spans() {
    let server = capped_on(Store::new(), &[]);
    // An export is asked for its body once it has a place.
    let stall = |_| begun(&server, &server, "/v1/traces", "expect: 100-continue\r\n", 2);
    let mut stalled = Vec::from_iter((0..OPEN_SPAN_EXPORTS).map(stall));
    stalled.iter_mut().for_each(|socket| assert_eq!(status(socket), 100));
    for (status, told) in (0..OPEN_SPAN_EXPORTS * FAR).map(stall).map(answer) {
        assert!(status == 503 && told.contains("16 exports"), "{status} {told}");
    }
}
