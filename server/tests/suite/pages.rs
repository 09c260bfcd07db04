//! Pages as the server renders them, before any script runs.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::*;

/// The answers that the browser starts from, each with its place.
fn answers_in(page: &str) -> Vec<(&str, &str)> {
    page.split("__RESOLVED_RESOURCES[").skip(1).map(|rest| rest.split_once("] = ").unwrap()).collect()
}

#[test]
fn a_page_carries_each_answer_once_however_its_questions_are_nested() {
    let server = Server::start();
    server.put("/api/v1/connections/scratch", json!({ "kind": "embedded", "catalogs": ["scratch"] })).ok();
    let file = server.send("POST", "/api/v1/files?connection=scratch&name=prices.csv", &[], b"sku\n1\n").ok();
    let mut seen = BTreeSet::new();
    for _ in 0..20 {
        let page = server.get("/node", &[("ref", file["reference"].as_str().unwrap())]);
        assert_eq!(page.status, 200);
        let answers = answers_in(&page.body);
        let count = |words: &str| answers.iter().filter(|(_, answer)| answer.contains(words)).count();
        assert_eq!([count(r#"{\"Err\""#), count(r#"\"versions\":["#), count(r#"\"changes\":["#)], [0, 1, 1]);
        seen.insert(BTreeSet::from_iter(answers.iter().map(|&(place, _)| place.to_owned())));
    }
    assert_eq!(seen.len(), 1, "the answers moved about: {seen:?}");
}
