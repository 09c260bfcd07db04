//! Any text gets an answer, and every edge in it starts at a table that its statement names.
//! The first byte chooses the dialect.

#![no_main]

use catchment_model::sql::{Dialect, Request};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, sql)) = data.split_first() else { return };
    let analysis = catchment_sql::analyse(&Request {
        sql: String::from_utf8_lossy(sql).into_owned(),
        dialect: Dialect::ALL[usize::from(choice) % Dialect::ALL.len()],
        schemas: [("t".to_owned(), ["k", "a", "b"].map(str::to_owned).to_vec())].into(),
        ..Request::default()
    });
    for statement in &analysis.statements {
        for edge in statement.outputs.iter().flat_map(|output| &output.edges) {
            assert!(statement.reads.iter().chain(statement.writes()).any(|table| *table == edge.source));
        }
    }
    catchment_sql::end_to_end(&analysis.statements);
});
