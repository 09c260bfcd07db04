//! An analysis as a few lines of text, which is how expected answers are written.

use std::{fs, path::Path};

use catchment_model::{
    lineage::Derivation,
    sql::{Analysis, ColumnEdge, Output},
};

pub fn describe(analysis: &Analysis) -> Vec<String> {
    let outputs = analysis.lineage.iter().flat_map(describe_output);
    let problems = analysis.diagnostics().map(|problem| format!("! {} at {problem}", <&str>::from(problem.kind)));
    let made_from: Vec<_> = analysis.statements.iter().flat_map(|s| &s.outputs).flat_map(|o| &o.sources).collect();
    let reads = analysis.statements.iter().flat_map(|statement| &statement.reads);
    let other_reads = reads.filter(|table| !made_from.contains(table)).map(|table| format!("also reads {table}"));
    let lines: Vec<_> = outputs.chain(other_reads).chain(problems).collect();
    if lines.is_empty() { vec!["nothing".to_owned()] } else { lines }
}

fn describe_output(output: &Output) -> Vec<String> {
    let table = output.table.as_ref().map_or_default(|table| format!(" {table}"));
    let temporary = if output.temporary { " (temporary)" } else { "" };
    let head = format!("{}{table}{temporary}", <&str>::from(output.kind));
    let edges_into = |column: Option<&str>| {
        output.edges.iter().filter(|edge| edge.target_column.as_deref() == column).map(describe_edge).collect()
    };
    let mut lines = vec![from(&head, output.sources.iter().map(ToString::to_string).collect())];
    lines.extend(output.columns.iter().map(|column| from(&format!("  {column}"), edges_into(Some(column)))));
    lines.extend(output.open.then(|| from("  *", output.copies.iter().map(ToString::to_string).collect())));
    lines
        .extend(Some(edges_into(None)).filter(|edges: &Vec<_>| !edges.is_empty()).map(|edges| from("  (rows)", edges)));
    lines
}

fn describe_edge(edge: &ColumnEdge) -> String {
    let how = if edge.how == Derivation::Identity { String::new() } else { format!(" {}", <&str>::from(edge.how)) };
    format!("{}.{}{how}", edge.source, edge.source_column)
}

fn from(target: &str, mut sources: Vec<String>) -> String {
    sources.sort();
    if sources.is_empty() { target.to_owned() } else { format!("{target} <- {}", sources.join(", ")) }
}

/// Compares a file of answers with what they are now. `CATCHMENT_REWRITE=1` rewrites it, for review in a diff.
#[track_caller]
pub fn expect_file(path: &Path, actual: &str) {
    if std::env::var_os("CATCHMENT_REWRITE").is_some() {
        return fs::write(path, actual).unwrap();
    }
    let expected = fs::read_to_string(path).unwrap();
    for (expected, actual) in expected.split("\n\n").zip(actual.split("\n\n")) {
        assert!(expected == actual, "in {}, expected\n{expected}\n\nbut got\n{actual}", path.display());
    }
    assert_eq!(expected.len(), actual.len(), "{} has another number of cases", path.display());
}
