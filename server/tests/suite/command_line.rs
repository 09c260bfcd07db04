use std::fs;

use serde_json::json;

use crate::support::*;

#[test]
fn import_reads_folders_and_files_as_people_save_them() {
    let server = Server::start();
    let folder = server.store.path().join("events");
    let event = |name: &str| made(name, &["hub"], 1).0;
    let utf16: Vec<u8> = format!("\u{feff}{}\r\n", event("e")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::create_dir_all(folder.join("nested")).unwrap();
    fs::write(folder.join("lines.jsonl"), format!("\u{feff}{}\r\n\r\n{}", event("a"), event("b"))).unwrap();
    fs::write(folder.join("nested/list.JSON"), format!("{:#}", json!([event("c"), event("d")]))).unwrap();
    fs::write(folder.join("powershell.jsonl"), utf16).unwrap();
    fs::write(folder.join("notes.md"), "not events").unwrap();

    let output = server.cli(&["import", "events"]);
    assert_eq!((text(&output.stdout).as_str(), output.status.success()), ("Imported 5 events from 3 files.\n", true));
    assert_eq!(server.edges(&table("hub"), &[]), ["hub>a", "hub>b", "hub>c", "hub>d", "hub>e"]);
}

#[test]
fn import_names_the_file_line_and_field_of_a_bad_event_and_keeps_the_rest() {
    let server = Server::start();
    let (good, bad) = (made("b", &["a"], 1).0, made("x", &[], 1).with("/job/name", json!(1)).0);
    fs::write(server.store.path().join("a.jsonl"), format!("{{oops\n{bad}\n{good}\n")).unwrap();
    fs::write(server.store.path().join("b.json"), format!("[\n{good},\n\n{bad}\n]")).unwrap();
    fs::write(server.store.path().join("c.json"), format!("  {good}\n  {{\"run\":\n  {}\n", made("c", &["b"], 1).0))
        .unwrap();
    fs::write(server.store.path().join("d.json"), format!("[\n{good},\n{good}")).unwrap();
    let output = server.cli(&["import", "a.jsonl", "b.json", "c.json", "d.json"]);
    let errors = text(&output.stderr);
    for expected in [
        "a.jsonl:1: not valid",
        "a.jsonl:2: job.name: invalid type",
        "b.json:4: job.name",
        "c.json:2: not valid UTF-8 JSON: it is cut short",
        "nothing in its list",
        "5 faults",
    ] {
        assert!(errors.contains(expected), "{errors}");
    }
    assert!(!output.status.success());
    assert_eq!(server.edges(&table("b"), &[]), ["a>b", "b>c"]);
    assert!(text(&server.cli(&["import", "missing.json"]).stderr).contains("missing.json: No such file"));
}

#[test]
fn lineage_prints_a_tree_that_ends_on_cycles() {
    let server = Server::start();
    server.emit_all([made("b", &["a", "c"], 1), made("c", &["b"], 2), made("d", &["c"], 3)]);
    let expected = "\
d  (db:5432 / dw.public)

Built from
└─ c  (db:5432 / dw.public)  [make_d]
   └─ b  (db:5432 / dw.public)  [make_c]
      ├─ a  (db:5432 / dw.public)  [make_b]
      └─ c  (db:5432 / dw.public)  [make_b]  (continued elsewhere)

Feeds
  nothing that you can see has been recorded
";
    assert_eq!(text(&server.cli(&["lineage", &table("d"), "--depth", "9"]).stdout), expected);
    let printed: serde_json::Value =
        serde_json::from_slice(&server.cli(&["lineage", &table("d"), "--json"]).stdout).unwrap();
    assert_eq!(printed, server.walk(&table("d"), &[]));
    assert!(text(&server.cli(&["lineage", &table("ghost")]).stderr).contains("was not found"));
}

#[test]
fn lineage_names_a_statement_by_its_user() {
    let warehouse = Warehouse::embedded();
    warehouse.run("CREATE TABLE a AS SELECT 1 AS n");
    warehouse.run("CREATE TABLE b AS SELECT n FROM a");
    let printed = text(&warehouse.cli(&["lineage", &warehouse.table("b")]).stdout);
    assert!(printed.contains("a  (wh / dw.public)  [admin's SQL]"), "{printed}");
}
