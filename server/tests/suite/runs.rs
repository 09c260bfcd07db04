//! How runs make, replace and end edges.

use serde_json::{Value, json};

use crate::support::*;

const NOTHING: [&str; 0] = [];

fn runs(client: &Client, name: &str) -> Value {
    client.get("/api/v1/runs", &[("reference", &job(name))]).ok()["runs"].take()
}

#[test]
fn a_runs_events_add_up_and_its_first_ending_is_final() {
    let server = Server::start();
    server.emit(run("j", "1", "COMPLETE", 3));
    server.emit(run("j", "1", "RUNNING", 4).reads(&["b"]));
    server.emit(run("j", "1", "START", 1).reads(&["a"]).writes(&["out"]));
    server.emit(run("j", "1", "FAIL", 5));
    assert_eq!(server.edges(&table("out"), &[]), ["a>out", "b>out"]);
    let run = &runs(&server, "j")[0];
    assert_eq!(
        (&run["state"], &run["started_at"], &run["ended_at"]),
        (&json!("succeeded"), &json!(minute(1)), &json!(minute(3)))
    );
}

#[test]
fn the_newest_success_replaces_and_a_failure_ends_nothing() {
    let server = Server::start();
    let into_out = || server.edges(&table("out"), &[]);
    server.emit(made("out", &["b"], 10));
    server.emit(made("out", &["a"], 5));
    assert_eq!(into_out(), ["b>out"]);

    server.emit(run("make_out", "next", "START", 20).reads(&["c"]).writes(&["out"]));
    assert_eq!(into_out(), ["b>out", "c>out"]);
    server
        .emit(run("make_out", "next", "FAIL", 21).with("/run/facets/errorMessage", json!({ "message": "disk full" })));
    assert_eq!(into_out(), ["b>out"]);
    assert_eq!(server.fetch(&table("out"))["last_written"]["at"], minute(10));
    let failed = &runs(&server, "make_out")[0];
    assert_eq!((&failed["error"], each(&failed["inputs"], "name")), (&json!("disk full"), vec!["c".to_owned()]));

    server.emit(made("out", &[], 30));
    assert_eq!(into_out(), ["b>out"], "a run that names no inputs says nothing about them");
    server.emit(run("make_out", "run-10", "FAIL", 9));
    assert_eq!(into_out(), ["a>out"], "the run that replaced it turned out to have failed");
}

#[test]
fn each_output_and_each_writer_is_replaced_by_itself() {
    let server = Server::start();
    server.emit(run("j", "1", "COMPLETE", 1).reads(&["a"]).writes(&["x", "y"]));
    server.emit(run("other", "1", "COMPLETE", 1).reads(&["a"]).writes(&["y"]));
    server.emit(run("j", "2", "COMPLETE", 2).reads(&["b"]).writes(&["y"]));
    assert_eq!(server.edges(&table("x"), &[]), ["a>x"]);
    assert_eq!(server.edges(&table("y"), &[]), ["a>y", "b>y"]);
    assert_eq!(server.edges(&job("j"), &[("depth", "1")]), ["a>j", "b>j", "j>x", "j>y"]);
}

#[test]
fn a_clock_that_runs_ahead_does_not_win_forever() {
    let server = Server::start();
    server.emit(made("out", &["a"], 1).with("/eventTime", json!("2999-01-01T00:00:00Z")));
    server.emit(made("out", &["b"], 2).with("/eventTime", json!(now())));
    assert_eq!(server.edges(&table("out"), &[]), ["b>out"]);
}

#[test]
fn an_unchanged_night_adds_nothing_to_history() {
    let server = Server::start();
    let night = |at: u32| {
        let id = at.to_string();
        server.emit(run("j", &id, "START", at).reads(&["a"]));
        let done = run("j", &id, "COMPLETE", at + 1).writes(&["out"]);
        server.emit(done.output("schema", schema(&["id int"])).output("columnLineage", copies(&[("id", "a.id")])));
        [table("a"), table("out"), job("j")].map(|node| server.changes(&node))
    };
    assert_eq!(night(10), night(20));
    assert_eq!(server.fetch(&table("out"))["upstream"][0]["written_at"], minute(21));
}

#[test]
fn a_job_is_an_end_without_inputs_without_outputs_or_with_too_many_pairs() {
    let server = Server::start();
    server.emit(run("load", "1", "COMPLETE", 1).writes(&["t"]));
    server.emit(run("mail", "1", "COMPLETE", 1).reads(&["t"]));
    assert_eq!(server.edges(&table("t"), &[]), ["load>t", "t>mail"]);

    let many = |prefix: &str, count: u32| -> Value { (0..count).map(|n| dataset(&format!("{prefix}{n}"))).collect() };
    server.emit(run("wide", "1", "COMPLETE", 1).with("/inputs", many("i", 40)).with("/outputs", many("o", 25)));
    assert_eq!(server.edges(&table("o0"), &[("depth", "1")]).len(), 40);
    server.emit(run("wide", "2", "COMPLETE", 2).with("/inputs", many("i", 41)).with("/outputs", many("o", 25)));
    assert_eq!(server.edges(&table("o0"), &[("depth", "1")]), ["wide>o0"]);
    assert_eq!(server.edges(&table("o0"), &[("depth", "2")]).len(), 42);
}

#[test]
fn a_job_event_replaces_the_whole_declaration() {
    let server = Server::start();
    server.emit(declared("j", 1).reads(&["a"]).writes(&["x"]));
    server.emit(declared("j", 3).reads(&["b"]).writes(&["y"]));
    server.emit(declared("j", 2).reads(&["c"]).writes(&["z"]));
    server.emit(declared("j", 4).with("/job/facets/documentation", json!({ "description": "Only words." })));
    assert_eq!(server.edges(&job("j"), &[]), ["b>j", "j>y"]);
    assert_eq!((server.fetch(&table("y"))["last_written"].take(), runs(&server, "j")), (Value::Null, json!([])));
    server.emit(declared("j", 5).reads(&[]).writes(&[]));
    assert_eq!(server.edges(&job("j"), &[]), NOTHING);
}

#[test]
fn a_stream_publishes_while_it_runs_and_keeps_its_edges_when_it_dies() {
    let server = Server::start();
    let job_type =
        json!({ "processingType": "STREAMING", "emissionPattern": { "eventContentMode": "COMPLETE_SNAPSHOT" } });
    let event = |kind, at| run("s", "1", kind, at).with("/job/facets/jobType", job_type.clone());
    server.emit(event("START", 1).reads(&["a"]).writes(&["out"]));
    assert_eq!(server.edges(&table("out"), &[]), ["a>out"]);
    server.emit(event("RUNNING", 2).reads(&["b"]).writes(&["out"]));
    server.emit(event("FAIL", 3));
    server.emit(event("RUNNING", 4));
    assert_eq!(server.edges(&table("out"), &[]), ["b>out"]);
    assert_eq!(runs(&server, "s")[0]["state"], "failed");
}

#[test]
fn a_child_runs_under_its_parent_and_stays_one_job() {
    let server = Server::start();
    let mention = |name: &str| json!({ "job": { "namespace": "etl", "name": name }, "run": { "runId": "p" } });
    server.emit(
        run("task", "1", "START", 1)
            .with("/run/facets/parent", mention("dag"))
            .with("/run/facets/parent/root", mention("top")),
    );
    server.emit(run("task", "1", "COMPLETE", 2));
    let dag = server.fetch(&job("dag"));
    assert_eq!(
        (each(&dag["children"], "name"), each(&dag["parents"], "name")),
        (vec!["task".into()], vec!["top".into()])
    );
    assert_eq!((list(&runs(&server, "task")).len(), &dag["upstream"]), (1, &json!([])));
    assert_eq!(each(&server.get("/api/v1/browse", &[("connection", "etl")]).ok()["nodes"], "name"), ["top"]);
}

#[test]
fn a_successful_drop_ends_the_edges_into_a_table_until_it_is_made_again() {
    let server = Server::start();
    server.emit_all([made("t", &["a"], 1), made("report", &["t"], 2)]);
    server.emit(run("clean", "1", "FAIL", 3).writes(&["t"]).dropping());
    assert_eq!(server.edges(&table("t"), &[]), ["a>t", "t>report"]);

    server.emit(run("clean", "2", "START", 4).writes(&["t"]).dropping());
    server.emit(run("clean", "2", "COMPLETE", 5));
    let while_dropped = now();
    assert_eq!(server.edges(&table("t"), &[]), ["t>report"]);
    assert_eq!(server.fetch(&table("t"))["retired"]["at"], minute(5));

    server.emit(made("t", &["b"], 6));
    assert_eq!(server.edges(&table("t"), &[]), ["b>t", "t>report"]);
    assert_eq!(server.fetch(&table("t"))["retired"], Value::Null);
    assert!(
        server.get("/api/v1/fetch", &[("reference", &table("t")), ("as_of", &while_dropped)]).ok()["retired"]
            .is_object()
    );
    assert_eq!(server.changes(&table("t"))[..4], ["edge_began", "recreated", "edge_ended", "dropped"]);
}

#[test]
fn a_rename_carries_edges_columns_and_history_and_frees_the_old_name() {
    let server = Server::start();
    server.emit(
        made("old", &["a"], 1).output("schema", schema(&["id"])).output("columnLineage", copies(&[("id", "a.id")])),
    );
    server.emit(made("report", &["old"], 2));
    server.emit(run("move", "1", "COMPLETE", 3).writes(&["new"]).renaming("old"));
    assert_eq!(server.edges(&table("new"), &[]), ["a>new", "new>report"]);
    assert_eq!(server.edges(&column("new", "id"), &[]), ["a.id>new.id"]);
    assert_eq!(server.fetch(&table("old"))["retired"]["renamed_to"]["name"], "new");
    assert_eq!(server.changes(&table("new")).iter().filter(|change| *change == "discovered").count(), 2);

    server.emit(made("old", &["b"], 4));
    assert_eq!(server.edges(&table("old"), &[]), ["b>old"]);
    assert_eq!(server.edges(&table("new"), &[]), ["a>new", "new>report"]);
}
