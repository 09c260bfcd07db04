//! One case in and one answer out on each line, in the form that lineage benchmarks score.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, BufRead, BufWriter, Write},
    panic, thread,
};

use catchment_model::sql::{Analysis, Dialect, Request, Statement, StatementKind, TableName};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Case {
    #[serde(default)]
    id: Value,
    sql: String,
    dialect: Option<String>,
    /// `schema` or `catalog.schema`.
    default_schema: Option<String>,
    schema: Option<BTreeMap<String, Vec<String>>>,
}

/// The analyser makes itself a stack whenever its caller's is small, which adds up over many short cases.
const STACK_BYTES: usize = 128 << 20;

pub fn answer_standard_input(dialect: Dialect) -> io::Result<()> {
    let work = move || answer(io::stdin().lock(), &mut BufWriter::new(io::stdout().lock()), dialect);
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(work)?;
    thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
}

fn answer(cases: impl BufRead, out: &mut impl Write, dialect: Dialect) -> io::Result<()> {
    for line in cases.split(b'\n') {
        let line = line?;
        let reply = match serde_json::from_slice(&line) {
            Ok(case) => reply(case, dialect),
            Err(_) if line.trim_ascii().is_empty() => continue,
            Err(error) => {
                let case: Value = serde_json::from_slice(&line).unwrap_or_default();
                json!({"id": case.get("id"), "error": error.to_string()})
            }
        };
        serde_json::to_writer(&mut *out, &reply)?;
        writeln!(out)?;
    }
    out.flush()
}

fn reply(case: Case, dialect: Dialect) -> Value {
    let defaults = case.default_schema.unwrap_or_default();
    let (catalog, schema) = defaults.rsplit_once('.').unwrap_or(("", &defaults));
    let analysis = catchment_sql::analyse(&Request {
        sql: case.sql,
        dialect: case.dialect.as_deref().map_or(dialect, Dialect::of_kind),
        default_catalog: Some(catalog.to_owned()),
        default_schema: Some(schema.to_owned()),
        schemas: case.schema.unwrap_or_default(),
    });
    let diagnostics: Vec<_> = analysis.diagnostics().map(ToString::to_string).collect();
    let statements = &analysis.statements;
    if !statements.is_empty() && statements.iter().all(|statement| statement.kind == StatementKind::Unparsed) {
        return json!({"id": case.id, "error": diagnostics.join("; ")});
    }
    let reads: BTreeSet<_> = statements.iter().flat_map(|statement| &statement.reads).map(plain).collect();
    let writes: BTreeSet<_> = statements.iter().flat_map(Statement::writes).map(plain).collect();
    json!({"id": case.id, "reads": reads, "writes": writes, "columns": columns(&analysis), "diagnostics": diagnostics})
}

/// The direct edges from the script's first sources to its last targets.
fn columns(analysis: &Analysis) -> BTreeSet<[String; 4]> {
    let mut columns = BTreeSet::new();
    for output in catchment_sql::end_to_end(&analysis.statements) {
        let target = output.table.as_ref().map_or_default(plain);
        for edge in &output.edges {
            let Some(column) = &edge.target_column else { continue };
            columns.insert([
                plain(&edge.source),
                edge.source_column.to_lowercase(),
                target.clone(),
                column.to_lowercase(),
            ]);
        }
    }
    columns
}

fn plain(table: &TableName) -> String {
    table.segments().join(".").to_lowercase()
}
