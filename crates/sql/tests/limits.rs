//! Large and hostile SQL, on the small stack that a worker thread has.

use catchment_model::{
    limits::{SQL_BYTES, SQL_CHAIN, SQL_DIAGNOSTICS, SQL_EXPRESSION_BYTES, SQL_NESTING},
    sql::{Analysis, DiagnosticKind, Dialect},
};
use catchment_sql::Analyser;

fn analyse_in(dialect: Dialect, sql: String) -> Analysis {
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    thread.spawn(move || Analyser::new(dialect).analyse(&sql)).unwrap().join().unwrap()
}

fn analyse(sql: String) -> Analysis {
    analyse_in(Dialect::Generic, sql)
}

fn joined(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

fn problems(analysis: &Analysis) -> Vec<DiagnosticKind> {
    analysis.diagnostics().map(|diagnostic| diagnostic.kind).collect()
}

#[test]
fn a_union_of_five_thousand_tables_is_traced() {
    let union = joined(5_000, " UNION ALL ", |i| format!("SELECT a FROM t{i}"));
    for sql in [union.clone(), format!("SELECT 1 + ({union}) AS x")] {
        let analysis = analyse(sql);
        assert_eq!((problems(&analysis), analysis.lineage[0].edges.len()), (vec![], 5_000));
    }
}

/// Work that doubled with each CTE would pass the limit on steps within the first thirty.
#[test]
fn ctes_that_read_the_previous_one_twice_take_linear_work() {
    let ctes = joined(2_000, ", ", |i| {
        format!("c{} AS (SELECT l.a + r.b AS a, r.b FROM c{i} l JOIN c{i} r USING (b))", i + 1)
    });
    let analysis = analyse(format!("WITH c0 AS (SELECT a, b FROM t), {ctes} SELECT a FROM c2000"));
    assert_eq!((problems(&analysis), analysis.lineage[0].edges.len()), (vec![], 3));
}

#[test]
fn the_longest_chains_fit_the_stack_and_longer_ones_are_refused() {
    let links = [" + a", "::int", "[1]", " IS NULL", " OR a IN (1)", " UNION SELECT a", " AT TIME ZONE 'UTC'"];
    for link in links {
        let within = analyse(format!("SELECT (SELECT a{}) + 1 FROM t", link.repeat(SQL_CHAIN / 4)));
        assert_eq!(problems(&within), [], "{link}");
        assert!(within.lineage[0].edges[0].expression.as_ref().unwrap().len() <= SQL_EXPRESSION_BYTES + '…'.len_utf8());
        let beyond = analyse(format!("SELECT a{} FROM t; SELECT b FROM u", link.repeat(SQL_CHAIN + 1)));
        assert_eq!((problems(&beyond), beyond.lineage.len()), (vec![DiagnosticKind::Limit], 1), "{link}");
    }
    let sum = format!("SELECT a{}", " + a".repeat(SQL_CHAIN - 10));
    assert_eq!(problems(&analyse(format!("{sum} FROM t"))), []);
    assert_eq!(problems(&analyse(format!("{sum} +"))), [DiagnosticKind::Syntax]);
}

#[test]
fn chains_in_from_fit_the_stack() {
    for link in [" JOIN t", " JOIN t ON 1", " UNPIVOT (v FOR k IN (a))", " PIVOT (sum(a) FOR k IN (1, 2))"] {
        let analysis = analyse_in(Dialect::Postgres, format!("SELECT 1 FROM t{}", link.repeat(SQL_CHAIN / 11)));
        assert_eq!(analysis.statements[0].reads.len(), 1, "{link}");
    }
}

#[test]
fn nesting_is_read_up_to_its_limit_and_refused_beyond() {
    let shapes = [
        ("SELECT ", "(", "a", ")", " FROM t"),
        ("SELECT ", "f(", "a", ")", " FROM t"),
        ("SELECT ", "NOT ", "a", "", " FROM t"),
        ("SELECT ", "CAST(", "a", " AS int)", " FROM t"),
        ("SELECT ", "CASE WHEN 1 THEN ", "a", " END", " FROM t"),
        ("SELECT ", "(SELECT ", "a", ")", " FROM t"),
        ("SELECT a FROM ", "(SELECT a FROM ", "t", ") s", ""),
        ("SELECT a FROM ", "(", "t", ")", ""),
        ("", "WITH c AS (", "SELECT a FROM t", ") SELECT a FROM c", ""),
    ];
    for (head, open, core, close, tail) in shapes {
        let nested = |depth| analyse(format!("{head}{}{core}{}{tail}", open.repeat(depth), close.repeat(depth)));
        let within = nested(SQL_NESTING / 2 - 2);
        assert_eq!((problems(&within), within.lineage[0].edges.len()), (vec![], 1), "{open}");
        for depth in [SQL_NESTING + 1, 10_000] {
            assert_eq!(problems(&nested(depth)), [DiagnosticKind::Limit], "{open}");
        }
        let unfinished = analyse(format!("{head}{}", open.repeat(SQL_NESTING / 2 - 2)));
        assert_eq!(unfinished.diagnostics().count(), 1, "{open}");
    }
}

#[test]
fn columns_that_double_run_into_the_limit_on_steps_and_keep_their_tables() {
    let ctes = joined(100, ", ", |i| format!("c{} AS (SELECT *, * FROM c{i})", i + 1));
    let analysis = analyse(format!("CREATE VIEW v AS WITH c0 AS (SELECT a FROM t), {ctes} SELECT * FROM c100, u"));
    assert_eq!((problems(&analysis), analysis.statements[0].reads.len()), (vec![DiagnosticKind::Limit], 2));
}

#[test]
fn size_and_diagnostics_have_limits() {
    assert_eq!(problems(&analyse(" ".repeat(SQL_BYTES + 1))), [DiagnosticKind::Limit]);
    let unresolved = problems(&analyse(format!("SELECT {}", joined(1_000, ", ", |i| format!("c{i}")))));
    assert_eq!((unresolved.len(), unresolved.last()), (SQL_DIAGNOSTICS + 1, Some(&DiagnosticKind::Limit)));
    assert_eq!(problems(&analyse("/*;".repeat(1_000))).last(), Some(&DiagnosticKind::Limit));
}
