use serde_json::json;

use crate::support::*;

#[test]
fn old_runs_and_calls_go_and_what_lineage_rests_on_stays() {
    let wh = Warehouse::embedded();
    let night = |day: u32, event: Event| event.with("/eventTime", json!(format!("2020-01-{day:02}T00:00:00Z")));
    let nightly = |day: u32| {
        night(
            day,
            run("load", &format!("r{day}"), "COMPLETE", 0).reads(&["a"]).writes(&[if day == 1 { "once" } else { "b" }]),
        )
    };
    wh.emit_all((1..=30).map(nightly));
    wh.emit_all((1..=15).map(|day| night(day, run("declared", &format!("d{day}"), "COMPLETE", 0))));
    wh.emit(night(20, declared("declared", 0)));
    let cited = wh.run("CREATE TABLE t AS SELECT 1 AS n")["call"].take();
    let cited = [
        wh.run("CREATE TABLE gone AS SELECT n FROM t")["call"].take(),
        wh.run("DROP TABLE gone")["call"].take(),
        cited,
    ];
    let script =
        wh.put("/api/v1/scripts", json!({ "connection": "wh", "name": "s", "source": "" })).ok()["reference"].take();
    for dry_run in [false; 2].into_iter().chain([true; 13]) {
        wh.post("/api/v1/script/runs", json!({ "reference": script, "dry_run": dry_run })).ok();
    }
    let nodes = json!({ "nodes": [
        { "id": "src", "kind": "source", "table": "t" },
        { "id": "tgt", "kind": "target", "input": "src", "table": "ds_t" },
    ] });
    let flow = json!({ "connection": "wh", "name": "f", "is_flow": true, "source": nodes.to_string() });
    let flow = wh.put("/api/v1/scripts", flow).ok()["reference"].take();
    for _ in 0..12 {
        assert_eq!(wh.post("/api/v1/script/runs", json!({ "reference": flow })).ok()["state"], "succeeded");
    }
    let history = wh.get("/api/v1/history", &[("reference", &table("b"))]).ok();

    let (store, year) = (wh.store.clone(), 365 * 86_400_000_000_i64);
    drop(wh);
    store.execute(&format!("UPDATE calls SET started_at = started_at - {year}; UPDATE changes SET at = at - {year} WHERE kind IN ('call', 'administration')"));
    store.execute(&format!("UPDATE script_runs SET started_at = started_at - {year}, ended_at = ended_at - {year}"));
    let server = Server::on(store, &[]);
    let recent = server.query("SELECT 1").ok()["call"].take();
    eventually(|| {
        server.get("/api/v1/script/runs", &[("reference", script.as_str().unwrap())]).ok()["total"] == 2 + 10
    });
    assert_eq!(server.get("/api/v1/script/runs", &[("reference", flow.as_str().unwrap())]).ok()["total"], 12);

    let kept = Vec::from_iter((21..=30).rev().chain([1]).map(|day| format!("r{day}")));
    assert_eq!(each(&server.get("/api/v1/runs", &[("reference", &job("load"))]).ok()["runs"], "id"), kept);
    assert_eq!(list(&server.get("/api/v1/runs", &[("reference", &job("declared"))]).ok()["runs"]).len(), 10);
    assert_eq!(
        each(&server.get("/api/v1/calls", &[]).ok()["calls"], "reference"),
        [recent.as_str().unwrap(), cited[0].as_str().unwrap()]
    );
    assert_eq!(server.get("/api/v1/history", &[("reference", &table("b"))]).ok(), history);
    assert!(server.get("/api/v1/audit", &[]).body.contains("set connection"));
    server.emit(nightly(31));
    assert_eq!(server.edges(&table("a"), &[]), ["a>b", "a>once"]);
}
