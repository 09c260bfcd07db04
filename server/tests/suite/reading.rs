//! Walks, history, search and browsing.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_cut_walk_says_how_many_it_left() {
    let server = Server::start();
    server.emit_all((0..2_500).map(|n| made(&format!("t{n}"), &["hub"], 1)));
    let size = |walk: &Value| (list(&walk["nodes"]).len(), walk["truncated"].clone(), walk["left_out"].clone());
    assert_eq!(size(&server.walk(&table("hub"), &[("limit", "11")])), (11, json!(true), json!(2_490)));
    assert_eq!(
        size(&server.walk(&table("hub"), &[("depth", "99999999999"), ("as_of", "")])),
        (2_501, json!(false), json!(0))
    );
    let record = server.fetch(&table("hub"));
    assert_eq!((&record["truncated"], &record["left_out"]["downstream"]), (&json!(true), &json!(1_500)));
}

#[test]
fn a_bad_question_is_refused_with_its_cause() {
    let server = Server::start();
    server.emit(made("b", &["a"], 1));
    for (name, value, expected) in [
        ("depth", "0", "depth must be a positive number"),
        ("depth", "-1", "depth: invalid digit"),
        ("limit", "1000001", "limit must be between 1 and 1000000"),
        ("direction", "up", "direction: unknown variant `up`"),
        ("as_of", "noon", "as_of: \"noon\" is not a time"),
    ] {
        let detail = server.get("/api/v1/walk", &[("reference", &table("a")), (name, value)]).problem(400);
        assert!(detail.contains(expected), "{detail}");
    }
    assert!(server.get("/api/v1/walk", &[]).problem(400).contains("missing field `reference`"));
    assert!(server.get("/api/v1/fetch", &[("reference", "orders")]).problem(400).contains("is not a reference"));
    server.get("/api/v1/fetch", &[("reference", &table("ghost"))]).problem(404);
    server.get("/api/v1/nothing", &[]).problem(404);
    server.delete("/api/v1/walk").problem(405);
}

#[test]
fn as_of_gives_what_the_catalog_knew_then() {
    let server = Server::start();
    let empty = now();
    server.emit(made("out", &["a"], 1));
    let first = now();
    server.emit_all([made("out", &["b"], 2), made("next", &["out"], 3)]);
    assert_eq!(server.edges(&table("out"), &[("as_of", &first)]), ["a>out"]);
    assert_eq!(server.edges(&job("make_out"), &[("as_of", &first)]), ["a>make_out", "make_out>out"]);
    assert_eq!(server.edges(&table("out"), &[("as_of", &now())]), ["b>out", "out>next"]);
    server.get("/api/v1/walk", &[("reference", &table("out")), ("as_of", &empty)]).problem(404);
}

#[test]
fn history_pages_from_newest_to_oldest() {
    let server = Server::start();
    (1..=5)
        .for_each(|n| server.emit(described("t", n, json!({ "documentation": { "description": format!("v{n}") } }))));
    let page = |before: &str| {
        server.get("/api/v1/history", &[("reference", &table("t")), ("limit", "4"), ("before", before)]).ok()
    };
    let first = page("");
    assert_eq!(each(&first["changes"], "new"), ["v5", "v4", "v3", "v2"]);
    assert_eq!((&first["changes"][0]["old"], &first["changes"][0]["by"]), (&json!("v4"), &json!("admin")));
    let second = page(&first["next"].to_string());
    assert_eq!(
        (each(&second["changes"], "change"), &second["next"]),
        (vec!["curation".into(), "discovered".into()], &Value::Null)
    );
}

#[test]
fn search_finds_names_columns_and_descriptions_by_word_prefix_or_typo() {
    let server = Server::start();
    server.emit_all([
        described("order_items", 1, json!({})),
        described("order_items_archive", 1, json!({})),
        described("顧客注文2024", 1, json!({})),
        described("CustomerAddresses", 1, json!({ "schema": schema(&["postal_code"]) })),
        described(
            "refunds",
            1,
            json!({ "documentation": { "description": "Money returned for faulty order items." } }),
        ),
    ]);
    assert_eq!(server.search("order items"), ["order_items", "order_items_archive", "refunds"]);
    for (words, best) in [
        ("ORDER_ITEMS", "order_items"),
        ("orderitems", "order_items"),
        ("dw.public.order_items", "order_items"),
        ("ord ite arch", "order_items_archive"),
        ("oder itmes", "order_items"),
        ("customer adresses", "CustomerAddresses"),
        ("postal code", "CustomerAddresses"),
        ("faulty", "refunds"),
        ("2024", "顧客注文2024"),
        ("注文", "顧客注文2024"),
        (&table("order_items"), "order_items"),
    ] {
        assert_eq!(server.search(words).first().map(String::as_str), Some(best), "{words}");
    }
    server.emit(described("refunds", 2, json!({ "documentation": { "description": "Chargebacks." } })));
    assert_eq!((server.search("chargebacks"), server.search("faulty")), (vec!["refunds".into()], vec![]));
    for words in ["", "\"(*", "zebra"] {
        assert!(server.get("/api/v1/search", &[("q", words)]).ok()["empty_reason"].is_string(), "{words}");
    }
}

#[test]
fn a_search_during_a_bulk_load_finds_all_that_was_acknowledged() {
    let server = Server::start();
    let is_found = |name: &str| server.search(name).len() == 2;
    std::thread::scope(|threads| {
        let bulk = threads.spawn(|| {
            for round in 0..6 {
                server.emit_all((0..150).map(|n| made(&format!("bulk{round}x{n}z"), &["source"], 1)));
                assert!(is_found(&format!("bulk{round}x149z")), "round {round}");
            }
        });
        for n in (0..).take_while(|_| !bulk.is_finished()) {
            server.emit(made(&format!("single{n}z"), &["source"], 1));
            assert!(is_found(&format!("single{n}z")), "event {n}");
        }
    });
}

#[test]
fn a_connection_lists_its_folders_and_a_folder_its_datasets() {
    let server = Server::start();
    let files: Value = ["raw/a.csv", "raw/b.csv", "top.csv"]
        .iter()
        .map(|name| json!({ "namespace": "s3://lake", "name": name }))
        .collect();
    server.emit(made("t", &[], 1).with("/inputs", files));
    let browse = |query: &[(&str, &str)]| server.get("/api/v1/browse", query).ok();
    let lake = browse(&[("connection", "lake")]);
    assert_eq!(
        (&lake["folders"], each(&lake["nodes"], "name")),
        (&json!([{ "name": "raw", "nodes": 2 }]), vec!["top.csv".into()])
    );
    assert_eq!(
        each(&browse(&[("connection", "lake"), ("folder", "raw"), ("offset", "1")])["nodes"], "name"),
        ["b.csv"]
    );
    assert_eq!(each(&browse(&[("connection", "db:5432"), ("folder", "dw.public")])["nodes"], "name"), ["t"]);
}

#[test]
fn every_schema_that_the_openapi_document_refers_to_is_in_it() {
    let server = Server::start();
    let reply = server.get("/api/openapi.json", &[]);
    let document = reply.ok();
    assert!(document["paths"]["/api/v1/walk"]["get"].is_object());
    for reference in reply.body.split("\"$ref\":\"#").skip(1).filter_map(|rest| rest.split('"').next()) {
        assert!(document.pointer(reference).is_some(), "{reference}");
    }
}
