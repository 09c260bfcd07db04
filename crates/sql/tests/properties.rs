//! Seeded properties: queries built together with their answers, and fixture SQL damaged at random.

use std::{collections::BTreeSet, fs, path::Path};

use catchment_model::sql::{Dialect, Request, StatementKind};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

const COLUMNS: [&str; 3] = ["a", "b", "c"];

/// A query with the columns a, b and c, and the `table.column`s that each comes from.
#[derive(Clone, Debug)]
struct Traced {
    sql: String,
    origins: [BTreeSet<String>; 3],
}

fn traced() -> impl Strategy<Value = Traced> {
    let table = select(&["t", "u", "v"][..]).prop_map(|table| Traced {
        sql: format!("SELECT * FROM {table}"),
        origins: COLUMNS.map(|column| [format!("{table}.{column}")].into()),
    });
    table.prop_recursive(4, 16, 2, |inner| {
        (inner.clone(), inner, 0..5_u8, [0..3_usize, 0..3, 0..3])
            .prop_map(|(left, right, shape, picks)| combine(&left, &right, shape, picks))
    })
}

fn combine(left: &Traced, right: &Traced, shape: u8, picks: [usize; 3]) -> Traced {
    let ([x, y, z], l, r) = (picks.map(|pick| COLUMNS[pick]), &left.sql, &right.sql);
    let from = |side: &Traced, pick: usize| side.origins[picks[pick]].clone();
    let both = |place: usize| &left.origins[place] | &right.origins[place];
    let (sql, origins) = match shape {
        0 => (format!("SELECT * FROM ({l}) l UNION ALL SELECT * FROM ({r}) r"), [0, 1, 2].map(both)),
        1 => (
            format!("SELECT l.{x} + r.{y} AS a, r.{z} AS b, 1 AS c FROM ({l}) l JOIN ({r}) r ON l.a = r.a"),
            [&from(left, 0) | &from(right, 1), from(right, 2), BTreeSet::new()],
        ),
        2 => (
            format!(
                "WITH w (p, q, s) AS ({l}) SELECT s AS a, p AS b, q AS c FROM w WHERE p IN (SELECT {x} FROM ({r}) r)"
            ),
            [2, 0, 1].map(|place| left.origins[place].clone()),
        ),
        3 => (
            format!(
                "SELECT (SELECT max({x}) FROM ({r}) r) AS a, sum(l.{y}) OVER (ORDER BY l.{z}) AS b, c FROM ({l}) l"
            ),
            [from(right, 0), &from(left, 1) | &from(left, 2), left.origins[2].clone()],
        ),
        _ => (
            format!("SELECT a, l.b, r.c FROM ({l}) l FULL JOIN ({r}) r USING (a)"),
            [both(0), left.origins[1].clone(), right.origins[2].clone()],
        ),
    };
    Traced { sql, origins }
}

fn fixture_words() -> Vec<String> {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap();
    let mut texts: Vec<_> = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    texts.sort();
    let lines = texts.iter().flat_map(|text| text.lines()).filter(|line| !line.starts_with("--"));
    lines.flat_map(|line| line.split_inclusive([' ', '(', ')', ',']).chain([";\n"])).map(str::to_owned).collect()
}

/// Stretches of the fixtures, spliced.
fn damaged() -> impl Strategy<Value = String> {
    let words = fixture_words();
    prop::collection::vec((0..words.len(), 1..40_usize), 1..5).prop_map(move |stretches| {
        stretches
            .into_iter()
            .flat_map(|(start, length)| words[start..].iter().take(length).map(String::as_str))
            .collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_query_has_the_lineage_it_was_built_with(query in traced(), dialect in select(Dialect::ALL), through_a_table: bool) {
        let sql = match through_a_table {
            true => format!("CREATE TEMPORARY TABLE step AS {}; SELECT * FROM step", query.sql),
            false => query.sql,
        };
        let schemas = ["t", "u", "v"].map(|table| (table.to_owned(), COLUMNS.map(str::to_owned).to_vec())).into();
        let analysis = catchment_sql::analyse(&Request { sql, dialect, schemas, ..Request::default() });
        prop_assert_eq!(analysis.diagnostics().next(), None);
        let result = &analysis.lineage[0];
        let found: Vec<BTreeSet<_>> = result.columns.iter().map(|column| {
            let edges = result.edges.iter().filter(|edge| edge.target_column.as_ref() == Some(column));
            edges.map(|edge| format!("{}.{}", edge.source, edge.source_column).to_lowercase()).collect()
        }).collect();
        prop_assert_eq!(found, query.origins);
    }

    #[test]
    fn damaged_sql_gets_a_consistent_answer_and_spares_the_statement_before(sql in damaged(), dialect in select(Dialect::ALL)) {
        let sql = format!("SELECT x FROM intact;\n{sql}");
        let analysis = catchment_sql::analyse(&Request { sql: sql.clone(), dialect, ..Request::default() });
        prop_assert_eq!(analysis.statements[0].outputs[0].edges.len(), 1);
        for statement in &analysis.statements {
            prop_assert!(statement.kind != StatementKind::Unparsed || !statement.diagnostics.is_empty());
            for edge in statement.outputs.iter().flat_map(|output| &output.edges) {
                prop_assert_eq!(edge.how.is_direct(), edge.target_column.is_some());
                prop_assert!(statement.reads.iter().chain(statement.writes()).any(|table| *table == edge.source));
            }
        }
        let lines = 2..=sql.split('\n').count() as u64;
        prop_assert!(analysis.diagnostics().all(|diagnostic| lines.contains(&diagnostic.position.line)));
    }
}
