use std::{collections::BTreeSet, io::Read, process::Command, thread, time::Duration};

use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};
use serde_json::{Value, json};

use crate::support::*;

const KILLS: usize = 100;
const WRITERS: [&str; 4] = ["event", "entity", "tags", "row"];

/// One write, which has several parts.
fn write(writer: &str, name: &str) -> (&'static str, Value) {
    match writer {
        "event" => (
            "/api/v1/lineage",
            made(name, &["hub"], 1)
                .output("schema", schema(&["n"]))
                .output("columnLineage", copies(&[("n", "hub.n")]))
                .0,
        ),
        "entity" => {
            let items = [odd_table(name, &["n"]), transformer(&format!("load_{name}"), &["odd_hub"], &[name])];
            ("/ingestion/entities", json!({ "data_source_oddrn": ODD_SOURCE, "items": items }))
        }
        "tags" => (
            "/api/v1/curation/bulk",
            json!({ "references": [table("hub"), table("odd_hub")], "aspect": "tags", "add": [name] }),
        ),
        _ => (
            "/api/v1/execute",
            json!({ "connection": "wh", "sql": format!("INSERT INTO log VALUES ('{name}'), ('{name}')") }),
        ),
    }
}

#[test]
#[ignore = "takes a minute or two"]
fn a_hundred_kills_lose_nothing_that_was_acknowledged_and_leave_nothing_half_there() {
    let mut server = Server::start();
    server.put("/api/v1/connections/wh", json!({ "kind": "embedded" })).ok();
    server.run("CREATE TABLE log (name varchar)");
    server.collect([odd_table("hub", &["n"]), odd_table("odd_hub", &["n"])]).ok();
    let (mut random, mut acknowledged) = (TestRng::deterministic_rng(RngAlgorithm::ChaCha), BTreeSet::new());
    for round in 0..KILLS {
        let (waiting, all_have_written) = std::sync::mpsc::channel::<()>();
        let start = move |writer: &'static str, client: Client| {
            let mut waiting = Some(waiting.clone());
            let names = (0..).map(move |n| format!("{writer}{round}x{n}"));
            let written = names.take_while(move |name| client.is_acknowledged(write(writer, name)));
            thread::spawn(move || Vec::from_iter(written.inspect(|_| drop(waiting.take()))))
        };
        let searcher = Client::clone(&server);
        let writers = WRITERS.map(|writer| start(writer, Client::clone(&server)));
        drop(start);
        thread::spawn(move || {
            while searcher.is_acknowledged(("/portal/search", json!({ "query": { "q": "event tag:x" } }))) {}
        });
        // However slow the machine, some rounds have something to lose.
        if round % 4 == 0 {
            all_have_written.recv().unwrap_err();
        }
        thread::sleep(Duration::from_millis(u64::from(random.next_u32() % 400)));
        server = server.crash_and_restart();
        acknowledged.extend(writers.into_iter().flat_map(|writer| writer.join().unwrap()));
    }

    let far = |root: &str, options: &[(&str, &str)]| {
        let walk = server.walk(root, &[&[("limit", "1000000")], options].concat());
        BTreeSet::from_iter(
            each(&walk["nodes"], "name").into_iter().skip(1).map(|name| name.trim_end_matches(".n").to_owned()),
        )
    };
    let hits = |query: &str| server.get("/api/v1/search", &[("q", query)]).ok()["total"].as_u64().unwrap() as usize;
    let (events, collected) = (far(&table("hub"), &[]), far(&table("odd_hub"), &[]));
    let entities = BTreeSet::from_iter(collected.iter().filter(|name| name.starts_with("entity")).cloned());
    let tags = |name: &str| {
        BTreeSet::from_iter(
            list(&server.fetch(&table(name))["tags"]).iter().map(|tag| tag.as_str().unwrap().to_owned()),
        )
    };
    let rows = server
        .post(
            "/api/v1/query",
            json!({ "connection": "wh", "sql": "SELECT name, count(*) AS n FROM log GROUP BY name", "limit": 100_000 }),
        )
        .ok()["rows"]
        .take();

    let there = BTreeSet::from_iter(
        [events.clone(), entities.clone(), tags("hub")].into_iter().flatten().chain(each(&rows, "name")),
    );
    assert_eq!(Vec::from_iter(acknowledged.difference(&there)), Vec::<&String>::new());
    assert!(
        WRITERS.iter().all(|writer| acknowledged.iter().filter(|name| name.starts_with(writer)).count() > KILLS / 5)
    );

    assert_eq!(list(&server.walk(&column("hub", "n"), &[("limit", "1000000")])["edges"]).len(), events.len());
    assert_eq!((collected.len(), tags("hub")), (2 * entities.len(), tags("odd_hub")));
    assert!(list(&rows).iter().all(|row| row["n"] == 2));

    // The past is read from the store, and the present from memory. `n` is a column, which only the search index knows.
    assert_eq!(
        [far(&table("hub"), &[("as_of", &now())]), far(&table("odd_hub"), &[("as_of", &now())])],
        [events.clone(), collected]
    );
    assert_eq!(
        [hits("event n kind:table"), hits("entity n kind:table"), hits("make event kind:job")],
        [events.len(), entities.len(), events.len()]
    );
}

/// Runs itself again in a mount namespace, where the data directory can be a small file system.
#[test]
#[ignore = "needs Linux's user namespaces"]
fn a_full_disk_is_named_and_recovered_from() {
    if std::env::var_os("CATCHMENT_TEST_MAY_MOUNT").is_none() {
        let mut inner = Command::new("unshare");
        inner
            .args(["--map-root-user", "--mount"])
            .arg(std::env::current_exe().unwrap())
            .args(["--ignored", "a_full_disk_is_named"]);
        let output = inner.env("CATCHMENT_TEST_MAY_MOUNT", "1").output().unwrap();
        return assert!(text(&output.stdout).contains("1 passed"), "{}{}", text(&output.stdout), text(&output.stderr));
    }
    let store = Store::sqlite();
    assert!(
        Command::new("mount")
            .args(["-t", "tmpfs", "-o", "size=16m", "none"])
            .arg(store.path())
            .status()
            .unwrap()
            .success()
    );
    let wh = Warehouse::embedded_on(Server::on(store, &[]));
    wh.emit(made("before", &["hub"], 1));
    let ballast = wh.store.path().join("ballast");
    assert!(std::fs::write(&ballast, vec![0; 16 << 20]).is_err());

    let upload = || wh.send("POST", "/api/v1/files?connection=wh&name=a.csv&table=a", &[], b"n\n1\n");
    for refused in [
        wh.post("/api/v1/lineage", made("during", &["hub"], 1).0),
        upload(),
        wh.execute("CREATE TABLE t AS SELECT 1 AS n"),
    ] {
        assert!(refused.problem(503).contains("disk is full"), "{refused:?}");
    }
    assert_eq!(wh.edges(&table("hub"), &[]), ["hub>before"]);

    std::fs::remove_file(ballast).unwrap();
    wh.emit(made("after", &["hub"], 1));
    upload().ok();
    assert_eq!(
        (wh.edges(&table("hub"), &[]), wh.rows("SELECT n FROM a")),
        (vec!["hub>after".to_owned(), "hub>before".to_owned()], json!([[1]]))
    );
    assert_eq!([wh.search("before kind:table"), wh.search("after kind:table")], [["before"], ["after"]]);
}

#[test]
fn a_stop_lets_a_request_under_way_finish() {
    use std::io::Write;
    let server = Server::start();
    let (body, address) = (made("t", &["a"], 1).0.to_string(), server.url.trim_start_matches("http://").to_owned());
    let (mut stream, mut reply) = (std::net::TcpStream::connect(&address).unwrap(), [0; 25]);
    let token = server.token.as_ref().unwrap();
    write!(stream, "POST /api/v1/lineage HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {token}\r\nexpect: 100-continue\r\ncontent-length: {}\r\n\r\n", body.len()).unwrap();
    stream.read_exact(&mut reply).unwrap();
    server.terminate();
    eventually(|| std::net::TcpStream::connect(&address).is_err());
    stream.write_all(body.as_bytes()).and_then(|()| stream.read_exact(&mut reply)).unwrap();
    assert!(reply.starts_with(b"HTTP/1.1 200"));
    assert_eq!(Server::on(server.wait(), &[]).edges(&table("t"), &[]), ["a>t"]);
}
