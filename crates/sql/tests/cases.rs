//! Runs the files in `cases/`, whose answers are model-labelled.
//!
//! A blank line ends a case. `-- dialect: d`, `-- default: catalog.schema` and `-- known: t(a, b) u(c)` set up the case
//! that holds them, or every later case if they stand alone. Lines that start with `-->` are the answer.

mod support;

use std::{fs, path::Path};

use catchment_model::sql::Request;

#[test]
fn every_case_gives_its_answer() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap();
    for path in files.map(|file| file.unwrap().path()) {
        let (text, mut setting) = (fs::read_to_string(&path).unwrap(), Request::default());
        let cases: Vec<_> = text.trim_end().split("\n\n").map(|case| answered(case, &mut setting)).collect();
        support::expect_file(&path, &(cases.join("\n\n") + "\n"));
    }
}

fn answered(case: &str, setting: &mut Request) -> String {
    let (mut request, mut sql) = (setting.clone(), Vec::new());
    let mut lines: Vec<_> = case.lines().filter(|line| !line.starts_with("-->")).map(str::to_owned).collect();
    for line in &lines {
        match line.strip_prefix("-- ") {
            Some(comment) => set_up(&mut request, comment),
            None => sql.push(line.as_str()),
        }
    }
    if sql.is_empty() {
        *setting = request;
    } else {
        let analysis = catchment_sql::analyse(&Request { sql: sql.join("\n"), ..request });
        lines.extend(support::describe(&analysis).iter().map(|line| format!("--> {line}")));
    }
    lines.join("\n")
}

fn set_up(request: &mut Request, comment: &str) {
    match comment.split_once(": ") {
        Some(("dialect", name)) => request.dialect = name.parse().unwrap(),
        Some(("default", path)) => {
            let (catalog, schema) = path.split_once('.').unwrap();
            (request.default_catalog, request.default_schema) = (Some(catalog.into()), Some(schema.into()));
        }
        Some(("known", tables)) => {
            for (table, columns) in tables.split(')').filter_map(|table| table.trim().split_once('(')) {
                request.schemas.insert(table.into(), columns.split(", ").map(str::to_owned).collect());
            }
        }
        _ => {}
    }
}
