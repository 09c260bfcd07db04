//! Failed runs, failed checks, overdue datasets and deprecations, on a node and upstream of it.

use std::time::Duration;

use catchment_model::Timestamp;
use serde_json::{Value, json};

use crate::support::*;

fn troubles(client: &Client, name: &str) -> Vec<String> {
    each(&client.get("/api/v1/health", &[("reference", &table(name))]).ok()["troubles"], "trouble")
}

/// A successful write of a table, so many hours ago.
fn written(name: &str, hours_ago: u64) -> Event {
    let at = Timestamp::now().minus(Duration::from_secs(hours_ago * 3_600));
    made(name, &["source"], hours_ago as u32).with("/eventTime", json!(at))
}

#[test]
fn a_dataset_fails_until_a_later_run_succeeds_whatever_the_order() {
    let mut server = Server::start();
    server.emit_all([run("make_t", "bad", "FAIL", 5), made("t", &["a"], 1)]);
    assert_eq!(troubles(&server, "t"), ["failed_run"]);
    server.emit_all([run("make_t", "next", "START", 6), run("make_t", "stopped", "ABORT", 7)]);
    server = server.crash_and_restart();
    assert_eq!((troubles(&server, "t"), troubles(&server, "a")), (vec!["failed_run".to_owned()], vec![]));
    assert!(troubles(&server.user("outsider", &["db:*"], &["read"]), "t").is_empty(), "its job is out of reach");
    server.emit_all([run("make_t", "next", "COMPLETE", 9), run("make_t", "late", "FAIL", 3)]);
    assert!(troubles(&server, "t").is_empty());
    // A run's earliest ending is final.
    server.emit(run("make_t", "next", "FAIL", 8));
    assert_eq!(troubles(&server, "t"), ["failed_run"]);
}

#[test]
fn a_dataset_is_overdue_by_its_own_rhythm() {
    let server = Server::start();
    let cases: [(&str, Vec<u64>, bool); 7] = [
        ("hourly_late", (4..12).collect(), true),
        ("daily", (0..8).map(|day| 30 + day * 24).collect(), false),
        ("daily_late", (0..8).map(|day| 40 + day * 24).collect(), true),
        ("weekdays_on_sunday", (0..19).filter(|day| day % 7 < 5).map(|day| 60 + day * 24).collect(), false),
        ("late_after_one_outage", [0, 1, 2, 12, 13, 14].map(|day| 40 + day * 24).into(), true),
        ("weekly", (0..6).map(|week| 200 + week * 168).collect(), false),
        ("too_new_to_tell", vec![500, 524, 548], false),
    ];
    server.emit_all(cases.iter().flat_map(|(name, hours, _)| hours.iter().map(|&ago| written(name, ago))));
    let server = server.crash_and_restart();
    for (name, _, is_overdue) in cases {
        assert_eq!(troubles(&server, name) == ["overdue"], is_overdue, "{name}");
    }
}

#[test]
fn trouble_upstream_is_told_at_any_distance_and_only_within_reach() {
    let server = Server::start();
    server.emit_all((1..=8).map(|n| made(&format!("t{n}"), &[&format!("t{}", n - 1), "hidden/h"], n)));
    let checks = json!({ "assertions": [{ "assertion": "unique", "success": false }, { "assertion": "fresh", "success": true }] });
    server.emit_all([described("t6", 9, json!({ "dataQualityAssertions": checks })), run("make_t4", "bad", "FAIL", 9)]);
    ["t0", "hidden/h"].into_iter().for_each(|name| server.curate(&table(name), "deprecation", json!("Going")));
    let upstream = |client: &Client| -> Vec<Value> {
        let health = client.get("/api/v1/health", &[("reference", &table("t8"))]).ok();
        list(&health["upstream"])
            .iter()
            .map(|node| json!([node["name"], node["hops"], node["troubles"][0]["trouble"]]))
            .collect()
    };
    let all = [
        json!(["h", 1, "deprecated"]),
        json!(["t6", 2, "failed_checks"]),
        json!(["t4", 4, "failed_run"]),
        json!(["t0", 8, "deprecated"]),
    ];
    assert_eq!(upstream(&server), all);
    assert_eq!(upstream(&server.user("analyst", &["db:*", "etl"], &["read"])), all[1..]);
}
