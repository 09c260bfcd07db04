//! What a table over an export holds.

use serde_json::json;

use super::{content, export, ran, register, warehouse};
use crate::support::*;

fn exporting(sql: &str, format: &str) -> String {
    format!(r#"export("out", query("wh", "{sql}"), "{format}");"#)
}

#[test]
fn a_table_over_csv_has_every_row_and_text_as_it_was() {
    let wh = warehouse();
    let sql = "SELECT * FROM (VALUES ('7', 'a;b', 1), (NULL, NULL, NULL), ('1.10', 'c;d', 2), ('NA', 'Total', 3)) AS v (code, note, n)";
    let run = ran(&wh, &exporting(sql, "csv"));
    assert_eq!(content(&wh, export(&run, 0)).body, "code,note,n\n\"7\",a;b,1\n,,\n\"1.10\",c;d,2\nNA,Total,3\n");
    register(&wh, export(&run, 0), "copy");
    assert_eq!(wh.rows("SELECT * FROM copy"), wh.rows(sql));
    for (sql, format) in [
        ("SELECT * FROM (VALUES (10), (NULL))", "csv"),
        ("SELECT CAST(-12345678901234567.89 AS decimal(20,2))", "csv"),
        ("SELECT * FROM (VALUES ('a;b'), (NULL))", "tsv"),
    ] {
        ran(&wh, &exporting(sql, format));
        assert_eq!(wh.rows("SELECT * FROM copy"), wh.rows(sql));
    }
}

#[test]
fn parquet_keeps_the_types_of_the_query_while_they_hold_the_values() {
    let wh = warehouse();
    let types = || each(&wh.fetch(&wh.table("copy"))["columns"], "type");
    let sql = "SELECT n, DATE '2026-03-14' AS day, TIMESTAMP '2026-03-14 09:30:00.5' AS at, 2.5::decimal(10,2) AS price, \
        '123456789012345678.91'::decimal(20,2) AS big FROM t";
    let expected = ["bigint", "date", "timestamp", "decimal(10,2)", "decimal(20,2)"];
    register(&wh, export(&ran(&wh, &exporting(sql, "parquet")), 0), "copy");
    assert_eq!((types(), wh.rows("SELECT * FROM copy")), (expected.map(String::from).into(), wh.rows(sql)));
    ran(&wh, &exporting(&format!("{sql} WHERE false"), "parquet"));
    assert_eq!(types(), expected);
    ran(
        &wh,
        &format!(
            r#"let rows = query("wh", "{sql}"); rows[0].price /= 8.0; rows[0].n = 0.5; export("out", rows, "parquet");"#
        ),
    );
    assert_eq!(wh.rows("SELECT n, price FROM copy"), json!([[0.5, 0.3125]]));
}

#[test]
fn an_empty_export_empties_its_table_and_a_table_left_behind_is_logged() {
    let wh = warehouse();
    register(&wh, export(&ran(&wh, &exporting("SELECT n FROM t", "jsonl")), 0), "copy");
    ran(&wh, &exporting("SELECT n FROM t WHERE false", "jsonl"));
    assert_eq!(wh.rows("SELECT count(n), sum(n) FROM copy"), json!([[0, null]]));
    let run = ran(&wh, &exporting("SELECT '03/04/2026' AS n", "jsonl"));
    assert!(run["report"]["log"].as_str().unwrap().contains("cannot take this version"), "{run}");
}
