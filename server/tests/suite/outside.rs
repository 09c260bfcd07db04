//! Checks against other people's events and clients. They need things that the repository does not hold, so they run
//! only with `--ignored`, and then fail if those are missing.

use std::{path::PathBuf, process::Command};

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
#[ignore = "needs a Python with openlineage-python in CATCHMENT_TEST_PYTHON"]
fn the_python_client_emits() {
    let server = Server::start();
    let python =
        std::env::var("CATCHMENT_TEST_PYTHON").expect("CATCHMENT_TEST_PYTHON names a Python with openlineage-python");
    let output = Command::new(python)
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/emit.py"))
        .env("OPENLINEAGE__TRANSPORT__TYPE", "http")
        .env("OPENLINEAGE__TRANSPORT__URL", &server.url)
        .env("OPENLINEAGE__TRANSPORT__COMPRESSION", "gzip")
        .env("OPENLINEAGE__TRANSPORT__AUTH__TYPE", "api_key")
        .env("OPENLINEAGE__TRANSPORT__AUTH__APIKEY", server.token.as_ref().unwrap())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    assert_eq!(server.edges(&table("totals"), &[]), ["orders>totals", "totals>report"]);
    assert_eq!(server.edges(&column("totals", "total"), &[]), ["orders.amount>totals.total"]);
    assert_eq!(server.fetch(&table("orders"))["description"], "One row for each order.");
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
