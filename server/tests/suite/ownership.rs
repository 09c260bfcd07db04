//! Owners, and the my-objects triplet.

use serde_json::{Value, json};

use crate::support::*;

pub fn owned(event: Event, owner: &str) -> Event {
    event.output("ownership", json!({ "owners": [{ "name": owner }] }))
}

fn bound(server: &Server, name: &str, reach: &[&str], settings: Value) -> Client {
    let client = server.user(name, reach, &["read"]);
    server.put(&format!("/api/v1/users/{name}"), Event(settings).with("/persona", json!(name)).0).ok();
    client
}

/// My objects, upstream dependents and downstream dependents: each as its names, or as why it is empty.
pub fn triplet(client: &Client) -> [String; 3] {
    ["", "/upstream", "/downstream"].map(|list| {
        let reply = client.get(&format!("/api/dataentities/my{list}"), &[("page", "1"), ("size", "50")]);
        let mut names = each(&reply.ok(), "external_name");
        names.sort();
        names.join(" ") + reply.header("x-empty-reason")
    })
}

#[test]
fn dependents_are_one_hop_away_not_owned_and_within_reach() {
    let server = Server::start();
    server.emit_all([
        made("source", &["far"], 1),
        owned(made("mine", &["source", "vault/secret"], 2), "team:a"),
        owned(made("ours", &["mine"], 3), "team:b"),
        made("report", &["ours"], 4),
        made("beyond", &["report"], 5),
    ]);
    assert_eq!(
        triplet(&bound(&server, "one", &["*"], json!({ "owners": ["team:a"] }))),
        ["mine", "secret source", "ours"]
    );
    let both = bound(&server, "both", &["db:*"], json!({ "owners": ["team:a", "TEAM:B"] }));
    assert_eq!(triplet(&both), ["mine ours", "source", "report"]);

    server.curate(&table("report"), "owners", json!(["team:b"]));
    server.emit(made("mine", &["far"], 6));
    assert_eq!(triplet(&both), ["mine ours report", "far", "beyond"]);
    server.curate(&job("make_source"), "owners", json!(["team:c"]));
    assert_eq!(
        triplet(&bound(&server, "jobs", &["*"], json!({ "owners": ["team:c"] }))),
        ["make_source", "far", "source"]
    );
}

#[test]
fn each_empty_list_says_why() {
    let server = Server::start();
    server.emit(owned(made("t", &["t"], 1), "loner"));
    server.anonymous().get("/api/dataentities/my/upstream", &[]).problem(401);
    assert_eq!(triplet(&server), ["no_owner"; 3]);
    assert_eq!(triplet(&bound(&server, "new", &["*"], json!({ "owners": ["nobody"] }))), ["owns_nothing"; 3]);
    assert_eq!(triplet(&bound(&server, "blind", &["etl"], json!({ "owners": ["loner"] }))), ["owns_nothing"; 3]);
    assert_eq!(
        triplet(&bound(&server, "loner", &["*"], json!({ "owners": ["loner"] }))),
        ["t", "no_neighbours", "no_neighbours"]
    );
}

#[test]
fn pages_follow_a_stable_order_in_odds_shape() {
    let server = Server::start();
    server.emit_all((0..12).map(|n| owned(made(&format!("t{n}"), &["hub", &format!("s{}", n / 4)], 1), "me")));
    let me = bound(&server, "me", &["*"], json!({ "owners": ["me"] }));
    let page = |list: &str, page: &str, size: &str| {
        me.get(&format!("/api/dataentities/{list}"), &[("page", page), ("size", size)])
    };
    let names = |number: &str| each(&page("my/upstream", number, "3").ok(), "external_name");
    assert_eq!([names("1"), names("2"), names("3")], [&["s2", "s1", "s0"][..], &["hub"], &[]]);
    let newest = &page("my", "1", "1").ok()[0];
    assert_eq!(
        (&newest["external_name"], &newest["entity_classes"][0]["name"], &newest["status"]["status"]),
        (&json!("t11"), &json!("DATA_SET"), &json!("UNASSIGNED"))
    );
    page("my", "0", "5").problem(400);
}

#[test]
fn owners_bind_by_email_merge_and_own_paths_by_default() {
    let server = Server::start();
    server.emit_all([
        owned(made("a", &[], 1), "user:Ann@example.com"),
        owned(made("b", &[], 1), "ann.smith"),
        made("fin_c", &[], 1),
    ]);
    let ann = bound(&server, "ann", &["db:*"], json!({ "email": "ann@example.com" }));
    assert_eq!(triplet(&ann)[0], "a");
    assert_eq!(triplet(&bound(&server, "ann@example.com", &["db:*"], json!({})))[0], "a");

    let settings =
        json!({ "email": "ann@example.com", "also_known_as": ["ann.smith"], "default_for": ["db:5432/*.fin_*"] });
    server.put("/api/v1/owners/Ann", settings).ok();
    server.emit_all([made("fin_d", &[], 2), owned(made("fin_e", &[], 2), "bob")]);
    assert_eq!(triplet(&ann)[0], "a b fin_c fin_d");
    assert_eq!(server.fetch(&table("b"))["owners"], json!(["Ann"]));
    server.curate(&table("fin_d"), "owners", json!([]));
    assert_eq!(triplet(&ann)[0], "a b fin_c");
    server.put("/api/v1/owners/Other", json!({ "also_known_as": ["ANN.SMITH"] })).problem(409);
    server.delete("/api/v1/owners/Ann").ok();
    assert_eq!(triplet(&ann)[0], "a");
}
