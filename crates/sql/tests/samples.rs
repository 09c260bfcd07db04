//! Published cases, which are not in the repository: `CATCHMENT_SHARED` names the folder that holds `data/sql`.

mod support;

use std::{
    fs,
    path::{Path, PathBuf},
};

use catchment_model::sql::{Analysis, Request};
use serde_json::{Value, json};

fn analysed(file: &str) -> Vec<(String, Analysis)> {
    let shared = PathBuf::from(std::env::var_os("CATCHMENT_SHARED").expect("CATCHMENT_SHARED must name a folder"));
    let text = fs::read_to_string(shared.join("data/sql").join(file)).unwrap();
    let analyse = |line| {
        let mut case: Value = serde_json::from_str(line).unwrap();
        case["schemas"] = case.get("schema").cloned().unwrap_or(json!({}));
        let request: Request = serde_json::from_value(case.clone()).unwrap();
        (case["id"].as_str().unwrap().to_owned(), catchment_sql::analyse(&request))
    };
    text.lines().map(analyse).collect()
}

#[test]
#[ignore = "needs CATCHMENT_SHARED"]
fn every_tpc_query_resolves_every_column() {
    let queries = analysed("tpc.jsonl");
    assert_eq!(queries.len(), 121);
    for (id, analysis) in queries {
        assert_eq!(analysis.diagnostics().next(), None, "{id}");
        assert!(analysis.lineage.iter().any(|output| !output.edges.is_empty()), "{id}");
    }
}

/// The answers are model-labelled.
#[test]
#[ignore = "needs CATCHMENT_SHARED"]
fn trino_and_exasol_statements_give_their_answers() {
    let answer = |(id, analysis): &(String, Analysis)| format!("# {id}\n{}\n", support::describe(analysis).join("\n"));
    let answers: Vec<_> = analysed("dialect.jsonl").iter().map(answer).collect();
    support::expect_file(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/dialect_answers.txt"), &answers.join("\n"));
}
