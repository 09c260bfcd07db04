//! Real dbt projects, which are not in the repository: `CATCHMENT_SHARED` names the folder that holds `data/dbt`.

use std::{fs, path::PathBuf};

use catchment_intake::dbt::{self, Target};

#[test]
#[ignore = "needs CATCHMENT_SHARED"]
fn nearly_every_sql_model_is_traced_without_a_diagnostic() {
    let shared = PathBuf::from(std::env::var_os("CATCHMENT_SHARED").expect("CATCHMENT_SHARED must name a folder"));
    let mut shares = Vec::new();
    for project in fs::read_dir(shared.join("data/dbt")).unwrap().map(|entry| entry.unwrap().path()) {
        let [manifest, catalog] = ["manifest.json", "catalog.json"].map(|file| fs::read(project.join(file)).unwrap());
        let read = |catalog| dbt::read(Target { manifest: &manifest, catalog, ..Target::default() }, None).unwrap().1;
        let (summary, without_catalog) = (read(Some(&catalog)), read(None));
        let [clean, clean_without] = [&summary, &without_catalog].map(|read| read.models - read.diagnostics.len());
        println!(
            "{}: {clean} of {} models and {} column edges; without catalog.json, {clean_without} and {}",
            summary.project, summary.models, summary.column_edges, without_catalog.column_edges
        );
        summary.diagnostics.iter().for_each(|(model, problems)| println!("  {model}: {}", problems.join("; ")));
        let in_python = summary.diagnostics.values().filter(|problems| problems[0].contains("not SQL")).count();
        shares.push(clean as f64 / (summary.models - in_python) as f64);
    }
    assert!(!shares.is_empty() && shares.iter().all(|&share| share >= 0.98), "{shares:?}");
}
