//! Services, from OpenTelemetry spans.

use serde_json::{Value, json};

use crate::support::*;

fn call(id: u64, url: &str) -> Value {
    span(CLIENT, id, 0, json!({ "http.request.method": "GET", "url.full": url }))
}

fn answer(parent: u64, route: &str) -> Value {
    span(SERVER, 1_000 + parent, parent, json!({ "http.request.method": "GET", "http.route": route }))
}

#[test]
fn calls_pair_with_answers_that_come_before_soon_after_or_long_after() {
    let server = Server::start();
    server
        .trace("web", [call(1, "http://users.svc/users/ann?token=x"), call(9, "http://10.0.0.7:8080/users/bob")])
        .ok();
    server.await_calls("web", &["users.svc GET /users/ann > web × 1"]);
    server.trace("users", [1, 2, 9].map(|parent| answer(parent, "/users/{name}"))).ok();
    server
        .trace(
            "web",
            [
                call(2, "http://users.svc/users/cy"),
                call(3, "http://users.svc/users/di"),
                call(4, "http://users.svc/users/unsampled"),
            ],
        )
        .ok();
    server.trace("users", [answer(3, "/users/{name}")]).ok();
    server.await_calls("web", &["users > users GET /users/{name} × 4", "users GET /users/{name} > web × 5"]);
    assert_eq!(server.get("/api/v1/search", &[("q", "kind:endpoint")]).ok()["total"], 1);
}

#[test]
fn old_and_current_attributes_give_the_same_edges() {
    let old = [
        (
            CLIENT,
            json!({ "http.method": "post", "http.url": "https://key:secret@pay.example:443/v1/charges/ch_3Nq8x2" }),
        ),
        (
            SERVER,
            json!({ "http.method": "GET", "http.target": "/carts/550e8400-e29b-41d4-a716-446655440000/items/7?full=1" }),
        ),
        (SERVER, json!({ "http.method": "GET", "http.target": "/wp-admin", "http.status_code": 404 })),
        (
            CLIENT,
            json!({ "rpc.system": "grpc", "rpc.service": "shop.Stock", "rpc.method": "Get", "net.peer.name": "stock" }),
        ),
        (
            CLIENT,
            json!({ "db.system": "postgresql", "net.peer.name": "db", "db.name": "dw", "db.statement": "UPDATE b SET n = ? FROM a WHERE a.id IN %s" }),
        ),
        (
            CLIENT,
            json!({ "db.system": "mongodb", "net.peer.name": "m", "db.name": "app", "db.mongodb.collection": "carts", "db.operation": "find" }),
        ),
        (
            4,
            json!({ "messaging.system": "kafka", "messaging.destination": "out", "messaging.url": "[\"k1:9092\", \"k2:9092\"]" }),
        ),
        (5, json!({ "messaging.system": "kafka", "messaging.destination": "in", "messaging.url": "k1:9092" })),
    ];
    let current = [
        (
            CLIENT,
            json!({ "http.request.method": "POST", "url.full": "https://pay.example/v1/charges/ch_9Zz1y5", "server.address": "pay.example", "server.port": 443 }),
        ),
        (SERVER, json!({ "http.request.method": "GET", "url.path": "/carts/ann@example.com/items/12345" })),
        (CLIENT, json!({ "rpc.system.name": "grpc", "rpc.method": "shop.Stock/Get", "server.address": "stock" })),
        (
            CLIENT,
            json!({ "db.system.name": "postgresql", "server.address": "db", "server.port": 5432, "db.namespace": "dw|public", "db.query.text": "INSERT INTO b SELECT $1 FROM a, pg_class" }),
        ),
        (
            CLIENT,
            json!({ "db.system.name": "mongodb", "server.address": "m", "db.namespace": "app", "db.collection.name": "carts", "db.operation.name": "findOne" }),
        ),
        (
            CLIENT,
            json!({ "messaging.system": "kafka", "messaging.destination.name": "out", "messaging.operation.type": "send", "server.address": "k1" }),
        ),
        (
            5,
            json!({ "messaging.system": "kafka", "messaging.destination.name": "in", "server.address": "k1", "server.port": 9092 }),
        ),
        (
            4,
            json!({ "messaging.system": "rabbitmq", "messaging.destination.name": "reply-81", "messaging.destination.temporary": true }),
        ),
    ];
    let server = Server::start();
    server
        .trace(
            "cart",
            old.into_iter().chain(current).zip(1..).map(|((kind, attributes), id)| span(kind, id, 0, attributes)),
        )
        .ok();
    server.await_calls(
        "cart",
        &[
            "a > cart × 2",
            "cart > b × 2",
            "cart > cart GET /carts/{id}/items/{id} × 2",
            "cart > out × 2",
            "carts > cart × 2",
            "in > cart × 2",
            "pay.example POST /v1/charges/{id} > cart × 2",
            "stock shop.Stock/Get > cart × 2",
        ],
    );
    assert_eq!(server.fetch(&table("b"))["upstream"][0]["writer_kind"], "trace");
}

#[test]
fn literals_are_never_kept_and_never_confuse_two_statements() {
    let server = Server::start();
    let reads = [
        "t1 WHERE x = 'hunter2'",
        "t2 WHERE x = 'it''s' AND n = 7",
        "t2 WHERE x = 'no' AND n = 81",
        "\"a 1\"",
        "\"a 2\"",
        "t3 WHERE 'hunter2 unclosed",
    ];
    server.trace("app", reads.map(|rest| statement(&format!("SELECT * FROM {rest}")))).ok();
    server.await_calls("app", &["a 1 > app × 1", "a 2 > app × 1", "t1 > app × 1", "t2 > app × 2"]);
    for file in
        std::fs::read_dir(server.store.path()).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file())
    {
        assert!(!text(&std::fs::read(&file).unwrap()).contains("hunter2"), "{file:?}");
    }
}

#[test]
fn paths_that_do_not_look_like_ids_stop_at_the_limit() {
    let server = Server::start();
    let word = |number: u32| String::from_iter(number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'g')));
    server
        .trace(
            "web",
            (0..600).map(|number| {
                span(SERVER, 1, 0, json!({ "http.method": "GET", "url.path": format!("/{}", word(number)) }))
            }),
        )
        .ok();
    let edges = server.calls(&server.service("web"));
    assert_eq!((edges.len(), &*edges[0]), (501, "web > web (other paths) × 100"));
}

#[test]
fn topology_is_on_a_connection_that_a_persona_must_be_given() {
    let server = Server::start();
    let (spans, rights) = (|| [statement("INSERT INTO t VALUES (1)")], ["read", "ingest"]);
    let without = server.user("without", &["db:5432"], &rights);
    assert!(without.trace("app", spans()).json()["message"].as_str().unwrap().contains("\"services\""));
    server.user("narrow", &["services"], &rights).trace("rogue", spans()).ok();
    server.user("with", &["db:5432", "services"], &rights).trace("app", spans()).ok();
    server.await_calls("app", &["app > t × 1"]);
    assert_eq!(
        (server.calls(&table("t")).len(), without.calls(&table("t")).len(), without.search("app").len()),
        (1, 0, 0)
    );
}

#[test]
fn counts_outlast_a_stop_and_an_edge_long_unseen_ends() {
    let server = Server::start();
    server.trace("app", [statement("SELECT 1 FROM a"), statement("SELECT 1 FROM b")]).ok();
    let store = server.stop();
    store.execute("UPDATE edges SET written_at = written_at - 2700000000000 WHERE source = (SELECT id FROM nodes WHERE path = 'dw.public.a')");
    let server = Server::on(store, &[]);
    server.trace("app", [statement("SELECT 1 FROM b")]).ok();
    server.await_calls("app", &["b > app × 2"]);
}

#[test]
fn faults_are_answered_as_the_protocol_has_it() {
    let server = Server::start();
    let send = |kind: &str, body: &[u8]| server.send("POST", "/v1/traces", &[("content-type", kind)], body);
    assert_eq!(
        (send("application/json; charset=utf-8", b"{}").ok(), send("application/x-protobuf", b"").status),
        (json!({}), 200)
    );
    let garbled = send("application/x-protobuf", b"\x0a\xff");
    assert_eq!(
        (garbled.status, garbled.header("content-type"), garbled.body.contains("not an OTLP export")),
        (400, "application/x-protobuf", true)
    );
    assert_eq!(
        server.trace("app", [json!({ "traceId": "zz" })]).json()["message"],
        "spans[].traceId: an id is written in hexadecimal"
    );
    send("text/plain", b"").problem(415);
    assert_eq!(server.trace("", [statement("SELECT 1")]).ok()["partialSuccess"]["rejectedSpans"], 1);
}

#[test]
fn overload_is_answered_with_503() {
    use std::io::Write;
    let server = Server::start();
    let head = format!(
        "POST /v1/traces HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {}\r\ncontent-type: application/json\r\ncontent-length: 9\r\n\r\n",
        server.token.as_ref().unwrap()
    );
    let stall = |_| {
        let mut stream = std::net::TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        stream.write_all(head.as_bytes()).map(|()| stream).unwrap()
    };
    let stalled = Vec::from_iter((0..20).map(stall));
    eventually(|| server.trace("app", []).status == 503);
    assert_eq!(server.trace("app", []).header("retry-after"), "1");
    drop(stalled);
    eventually(|| server.trace("app", []).status == 200);
}

#[test]
fn a_placeholder_may_stand_where_only_a_number_can() {
    let server = Server::start();
    let reads = ["SELECT * FROM a WHERE n IN (?) FETCH FIRST ? ROWS ONLY", "SELECT n::numeric(?,?) FROM b"];
    server.trace("app", reads.map(statement)).ok();
    server.await_calls("app", &["a > app × 1", "b > app × 1"]);
}
