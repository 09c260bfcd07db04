//! What is told apart in spans.

use super::*;

fn served(route: &str) -> Value {
    span(SERVER, 1, 0, json!({ "http.method": "GET", "http.route": route }))
}

fn routes(count: usize) -> impl Iterator<Item = Value> {
    (0..count).map(|n| served(&format!("/r{n}")))
}

#[test]
fn endpoints_of_one_service() {
    let server = capped_on(Store::new(), &[]);
    cut_past_the_edge(
        FAR,
        &[("endpoints", HOLDER_ENDPOINTS, &|n| {
            let name = format!("web{n}");
            server.trace(&name, routes(n)).ok();
            let calls = server.calls(&server.service(&name));
            let rest = format!("{name} > {name} (other paths) × {}", n - HOLDER_ENDPOINTS);
            (calls.iter().filter(|call| call.contains("GET")).count(), calls.contains(&rest))
        })],
    );
}

#[test]
fn services() {
    let server = capped_on(Store::new(), &[]);
    let send = |services: std::ops::Range<usize>| {
        let resources = services.map(|n| export(&format!("s{n}"), [served("/")])["resourceSpans"][0].take());
        server.post("/v1/traces", json!({ "resourceSpans": Value::from_iter(resources) })).ok()
    };
    assert_eq!(send(0..TRACED_HOLDERS), json!({}));
    let partial = &send(0..3 * TRACED_HOLDERS)["partialSuccess"];
    assert_eq!(partial["rejectedSpans"], 2 * TRACED_HOLDERS);
    assert!(partial["errorMessage"].as_str().unwrap().contains("limit of 5000"), "{partial}");
}

#[test]
fn a_long_name_or_statement_is_ignored() {
    let server = capped_on(Store::new(), &[]);
    let rejected = |bytes| server.trace(&letters(bytes), [served("/")]).ok()["partialSuccess"]["rejectedSpans"].take();
    assert_eq!([rejected(SPAN_NAME_BYTES), rejected(SPAN_NAME_BYTES * FAR)], [Value::Null, json!(1)]);

    let reads = [("edge", SPAN_SQL_BYTES), ("far", SPAN_SQL_BYTES * FAR)];
    server.trace("app", reads.map(|(name, bytes)| statement(&commented(&format!("SELECT 1 FROM {name}"), bytes)))).ok();
    server.await_calls("app", &["edge > app × 1"]);
}

#[test]
fn edges_that_wait_to_be_written() {
    let server = capped_on(Store::new(), &[]);
    let exports = UNWRITTEN_CALLS / HOLDER_ENDPOINTS;
    server.store.while_locked(|| {
        let mut replies = (0..).map(|n| server.trace(&format!("s{n}"), routes(HOLDER_ENDPOINTS)));
        replies.by_ref().take(exports).for_each(|reply| drop(reply.ok()));
        // Those that were taken to be written before the writer met the lock no longer count.
        let refused = replies.take(2 * exports).find(|reply| reply.status != 200).expect("one is refused");
        assert!(refused.status == 503 && refused.body.contains("50000 edges"), "{refused:?}");
    });
}

#[test]
fn spans_that_wait_for_their_other_half() {
    const AT_ONCE: usize = 20_000;
    let server = capped_on(Store::new(), &[]);
    // A call to an IP address counts only if it is still remembered when its answer comes.
    let call = |id| span(CLIENT, id, 0, json!({ "http.method": "GET", "http.url": "http://10.0.0.7/" }));
    let answer = |id, route: &str| span(SERVER, 1, id, json!({ "http.method": "GET", "http.route": route }));
    let others = export("web", (0..AT_ONCE as u64).map(|n| call((0xffff << 48) + n))).to_string();
    let crowd = |exports: std::ops::Range<usize>| {
        for n in exports {
            let body = others.replace(r#""spanId":"ffff"#, &format!(r#""spanId":"f{n:03x}"#));
            server.send("POST", "/v1/traces", &[("content-type", "application/json")], body.as_bytes()).ok();
        }
    };
    let exports = UNPAIRED_SPANS / AT_ONCE;
    server.trace("web", [call(2), call(3)]).ok();
    crowd(0..exports - 1);
    server.trace("api", [answer(2, "/edge")]).ok();
    crowd(exports..2 * exports + 2);
    server.trace("api", [answer(3, "/far")]).ok();
    server.await_calls("api", &["api > api GET /edge × 1", "api > api GET /far × 1", "api GET /edge > web × 1"]);
}
