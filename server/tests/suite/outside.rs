//! Checks against other people's events and projects. They need things that the repository does not hold, so they run
//! only with `--ignored`, and then fail if those are missing.

use std::{collections::BTreeSet, path::PathBuf};

use serde_json::Value;

use crate::support::*;

pub fn shared(folder: &str) -> String {
    let root =
        PathBuf::from(std::env::var("CATCHMENT_SHARED").expect("CATCHMENT_SHARED names the folder of public samples"));
    root.join("data").join(folder).canonicalize().unwrap().to_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs the public samples in CATCHMENT_SHARED"]
fn every_public_event_imports() {
    let server = Server::start();
    let output = server.cli(&["import", "--json", &shared("openlineage")]);
    assert!(output.status.success(), "{}", text(&output.stderr));
    assert!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["imported"].as_u64().unwrap() > 100);
    // Spark reads this table by its path and Hive by its name, and the two meet.
    let table = "mcp:dataset:(hive,test-hadoop:9083,mydatabase.source_table)";
    assert_eq!(server.edges(table, &[]), ["source_table>mytable", "source_table>target_table"]);
}

#[test]
#[ignore = "needs the public samples in CATCHMENT_SHARED"]
fn the_public_split_between_airflow_and_marquez_is_proposed() {
    let server = Server::start();
    assert!(server.cli(&["import", &shared("openlineage")]).status.success());
    let best = &server.get("/api/v1/duplicates", &[]).ok()["duplicates"][0];
    let rule = serde_json::json!({
        "kind": "prefix",
        "from": { "connection": "food_delivery", "path": "" },
        "to": { "connection": "postgres:5432", "path": "food_delivery" },
    });
    assert_eq!(best["rule"], rule);
}

#[test]
#[ignore = "needs the public samples in CATCHMENT_SHARED"]
fn every_public_dbt_project_imports_and_a_second_import_changes_nothing() {
    let server = Server::start();
    for project in
        std::fs::read_dir(shared("dbt")).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir())
    {
        let import = || {
            let output = server.cli(&["import", "--json", project.to_str().unwrap()]);
            assert!(output.status.success(), "{}", text(&output.stderr));
            assert!(
                serde_json::from_slice::<Value>(&output.stdout).unwrap()["dbt"][0]["column_edges"].as_u64().unwrap()
                    > 0
            );
            // The next change's number tells how many came before it.
            server.put("/api/v1/personas/probe", serde_json::json!({})).ok();
            server.get("/api/v1/audit", &[]).ok()["entries"][0]["number"].as_u64().unwrap()
        };
        assert_eq!(import() + 1, import(), "{project:?}");
    }
}

#[test]
#[ignore = "needs the public samples in CATCHMENT_SHARED"]
fn every_public_odd_payload_imports_with_the_edges_that_odd_expects() {
    let server = Server::start();
    let output =
        server.cli(&["import", "--json", &shared("odd/demo"), &shared("odd/e2e"), &shared("odd/dag/dag.json")]);
    assert!(output.status.success(), "{}", text(&output.stderr));
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["odd"]["items"], 468 + 4_500 + 12 + 10);

    let read = |name: &str| serde_json::from_slice::<Value>(&std::fs::read(shared(name)).unwrap()).unwrap();
    let (payload, expected) = (read("odd/dag/dag.json"), read("odd/dag/lineage.json"));
    let mut expected =
        BTreeSet::from_iter(each(&expected, "parent_oddrn").into_iter().zip(each(&expected, "child_oddrn")));
    let mut found = BTreeSet::new();
    for child in each(&payload["items"], "oddrn") {
        let answer =
            server.get(&format!("/api/dataentities/{}/lineage/upstream", server.entity(&child)["id"]), &[]).ok();
        found.extend(
            each(&answer["upstream"]["nodes"], "oddrn")
                .into_iter()
                .filter(|parent| *parent != child)
                .map(|parent| (parent, child.clone())),
        );
    }
    // ODD throws the view's SQL away, and with it the tables that the view reads.
    let table = |name: &str| format!("//mysql/host/example.com/databases/oddadapter/tables/{name}");
    expected.extend(
        ["employees", "departments", "locations", "countries", "regions"]
            .map(|name| (table(name), table("emp_details_view"))),
    );
    assert_eq!(found, expected);
    let view = server.fetch_entity(&table("emp_details_view"));
    assert!(list(&view["columns"]).iter().all(|column| column["sources"][0]["column"] == column["name"]));
}
