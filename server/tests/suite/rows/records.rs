use serde_json::{Value, json};

use crate::support::*;

fn land(client: &Client, into: &str, items: Value) -> Reply {
    let (source, table) = into.split_once('.').unwrap();
    client.post("/api/v1/landings", json!({ "connection": "wh", "source": source, "table": table, "items": items }))
}

/// Each row as `layer table row_id`, and ` <via` if it has one.
#[track_caller]
fn lineage(client: &Client, subject: &str) -> Vec<String> {
    let line = |row: &Value| {
        let [layer, table, id, _, via, _] = std::array::from_fn(|place| row[place].as_str().unwrap_or_default());
        format!("{layer} {table} {id}{}{via}", if via.is_empty() { "" } else { " <" })
    };
    list(&client.rows(&format!("SHOW LINEAGE OF {subject}"))).iter().map(line).collect()
}

fn company() -> Warehouse {
    let warehouse = Warehouse::embedded();
    let account = |id, name, also| json!({ "id": id, "name": name, "also": also });
    let accounts = [
        account("01", "Blue Harbors", "BH"),
        account("02", "blue-harbor", "bh; x"),
        account("03", "BH", ""),
        account("04", "Fern", "BH?x"),
    ];
    land(&warehouse, "crm.account", json!(accounts)).ok();
    land(&warehouse, "drive.file", json!([{ "id": "f_88", "name": "po-1042.pdf", "supplier": "bh" }, { "id": "f_61", "name": "po-1017.pdf", "supplier": "fern" }])).ok();
    warehouse.run("ALTER TABLE tables.crm.account NORMALISE name BY CASE, PUNCTUATION, PLURAL, ALSO also");
    warehouse.run("CREATE ENTITY Order ARTEFACT KEY number TITLE number AS SELECT upper(left(name, 7)) AS number, supplier FROM tables.drive.file");
    warehouse.run("CREATE ENTITY sales.Supplier KEY id AS SELECT s._id AS id, count(*) AS orders FROM clean.crm.account s JOIN Order o ON o.supplier = s.key GROUP BY 1");
    warehouse
}

#[test]
fn a_record_is_traced_through_every_layer() {
    let warehouse = company();
    let expected = json!([
        ["record", "Order", "PO-1042", null, null, "PO-1042"],
        ["source", "tables.drive.file", "f_88", "drive:file:f_88", null, "po-1042.pdf"],
        ["original", "tables.drive.file", "f_88", "drive:file:f_88", null, null],
    ]);
    assert_eq!(warehouse.rows("SHOW LINEAGE OF Order 'PO-1042'"), expected);
    assert_eq!(warehouse.rows("SHOW LINEAGE OF 'PO-1042'"), expected);
    assert_eq!(
        lineage(&warehouse, "Order IN ('PO-1042', 'PO-1017') DOWN")[4],
        "source tables.drive.file f_61 <PO-1017"
    );
    let groups = json!([["bh", "BH | Blue Harbors | blue-harbor", 3], ["fern", "Fern", 1]]);
    assert_eq!(warehouse.rows("SELECT _id, names, members FROM clean.crm.account ORDER BY 1"), groups);
    let mut down = lineage(&warehouse, "sales.Supplier 'fern'");
    down.sort();
    let layers = [
        "cleaned clean.crm.account fern",
        "original tables.crm.account 04",
        "original tables.drive.file f_61",
        "record Order PO-1017",
        "record sales.Supplier fern",
        "source tables.crm.account 04 <fern",
        "source tables.drive.file f_61 <PO-1017",
    ];
    assert_eq!(down, layers);
    let up = ["source tables.crm.account 02", "cleaned clean.crm.account bh <02", "record sales.Supplier bh <bh"];
    assert_eq!(lineage(&warehouse, "tables.crm.account 'crm:account:02' UP"), up);
    assert_eq!(
        lineage(&warehouse, "'f_88'")[1..],
        ["original tables.drive.file f_88", "record Order PO-1042 <f_88", "record sales.Supplier bh <PO-1042"]
    );
    assert!(
        warehouse
            .query("SHOW LINEAGE OF Order IN ('a') UP")
            .problem(400)
            .contains("SHOW LINEAGE OF <table> '<row id>' UP")
    );
    assert_eq!(warehouse.rows("SHOW MODEL")[0], json!(["Order", "ARTEFACT", "number", null, "view", null]));

    let order = warehouse.fetch(&warehouse.table("order"));
    assert_eq!(
        (&order["type"], each(&order["upstream"], "writer_kind")),
        (&json!("entity"), vec!["entity".to_owned()])
    );
    assert_eq!(
        warehouse.walk(&warehouse.column("order", "number"), &[("direction", "upstream")])["edges"][0]["source"],
        "mcp:column:(embedded,wh,tables.drive.file,name)"
    );
    warehouse.query("DROP ENTITY Order").problem(400);
    warehouse.run("DROP ENTITY Order");
    assert!(warehouse.sources("order").is_empty());
}

#[test]
fn landing_again_replaces_rows_widens_columns_and_keeps_originals() {
    let warehouse = Warehouse::embedded();
    land(&warehouse, "a.b", json!([{ "id": 1, "n": 5, "code": 7 }, { "id": 2, "n": 6 }])).ok();
    let item = r#"{"n": 1.50, "id": 2, "code": "x", "more": {"deep": [1]}}"#;
    let body = format!(r#"{{"connection": "wh", "source": "a", "table": "b", "items": [{item}]}}"#);
    warehouse.send("POST", "/api/v1/landings", &[], body.as_bytes()).ok();
    assert_eq!(
        warehouse.rows("SELECT _source_key, n * 1.0, code FROM tables.a.b ORDER BY 1"),
        json!([["a:b:1", 5.0, "7"], ["a:b:2", 1.5, "x"]])
    );
    assert!(
        land(&warehouse, "a.b", json!([{ "id": 3, "n": 1 }, { "id": 3 }]))
            .problem(400)
            .contains("items 1 and 2 differ")
    );
    assert!(warehouse.execute("UPDATE tables.a.b SET n = 0").problem(400).contains("landed"));
    warehouse.run("DELETE FROM tables.a.b WHERE id = 1");
    warehouse.query("SHOW RAW 'a:b:1'").problem(404);
    assert_eq!(list(&warehouse.rows("SHOW RAW 'a:b:2'"))[3..], [json!(["version", "2"]), json!(["raw", item])]);

    let file =
        warehouse.send("POST", "/api/v1/files?connection=wh&name=p.csv", &[], b"Part No;Price\r\n007;1,50\r\n").ok();
    let request =
        json!({ "connection": "wh", "source": "a", "table": "p", "file": file["reference"], "id": "Part No" });
    let table = warehouse.post("/api/v1/landings", request).ok()["table"]["reference"].clone();
    assert_eq!(warehouse.rows("SHOW RAW 'a:p:007'")[4][1], r#"{"Part No":"007","Price":"1,50"}"#);
    assert_eq!(warehouse.fetch(table.as_str().unwrap())["upstream"][0]["source"], file["reference"]);
}

#[test]
fn rows_out_of_reach_never_appear() {
    let warehouse = company();
    let reader = warehouse.user("reader", &["wh", "!wh/tables.crm.*"], &["read", "query"]);
    assert!(lineage(&reader, "sales.Supplier 'bh'").iter().all(|line| !line.contains("tables.crm")));
    assert!(lineage(&reader, "'crm:account:02'").is_empty());
    reader.query("SHOW RAW 'crm:account:02'").problem(404);
    let other = warehouse.user("other", &["wh", "!wh/tables.drive.*"], &["read", "query"]);
    for sql in ["SELECT * FROM Order", "SHOW LINEAGE OF Order 'PO-1042'", "SHOW LINEAGE OF sales.Supplier 'bh'"] {
        assert!(!other.query(sql).problem(400).contains("drive"));
    }
    assert_eq!(lineage(&other, "tables.crm.account '02' UP")[2], "untraced sales.Supplier  <bh");
}

#[test]
fn a_walk_says_where_it_stops() {
    let warehouse = Warehouse::embedded();
    warehouse.run("CREATE TABLE t AS SELECT n FROM generate_series(1, 10001) s (n)");
    warehouse.run("CREATE ENTITY Total KEY k AS SELECT 'all' AS k, sum(n) AS n FROM t");
    let all = warehouse
        .post("/api/v1/query", json!({ "connection": "wh", "sql": "SHOW LINEAGE OF Total 'all'", "limit": 20_000 }))
        .ok();
    assert_eq!((list(&all["rows"]).len(), &all["rows"][10_001]["layer"]), (10_002, &json!("untraced")));
    assert!(all["warnings"][0].as_str().unwrap().contains("10,000"));

    warehouse.run("CREATE VIEW e0 AS SELECT n FROM t WHERE n = 7");
    for level in 1..=5 {
        warehouse.run(&format!("CREATE ENTITY e{level} KEY n AS SELECT n FROM e{}", level - 1));
    }
    assert_eq!(lineage(&warehouse, "e4 '7'")[4], "source data.t 7 <7");
    assert_eq!(lineage(&warehouse, "e5 '7'")[4..], ["record e1 7 <7", "untraced e1  <7"]);
    assert!(lineage(&warehouse, "t '7' UP").contains(&"untraced e5  <7".to_owned()));

    let recursive =
        "WITH RECURSIVE r (n) AS (SELECT n FROM e0 UNION ALL SELECT n + 1 FROM r WHERE n < 9) SELECT n FROM r";
    for (body, why) in [(recursive, "recursive"), ("SELECT n FROM t WHERE random() < 2", "random()")] {
        warehouse.run(&format!("CREATE OR REPLACE ENTITY Odd KEY n AS {body}"));
        let rows = warehouse.rows("SHOW LINEAGE OF Odd '7'");
        assert!(
            list(&rows).len() == 1 && rows[0][0] == "untraced" && rows[0][5].as_str().unwrap().contains(why),
            "{rows}"
        );
    }
}

#[test]
fn frames_lists_and_other_shapes_are_followed() {
    let warehouse = Warehouse::embedded();
    warehouse.run("CREATE TABLE t AS SELECT n, n % 2 AS odd FROM generate_series(1, 6) s (n)");
    for (body, sources) in [
        ("SELECT n AS k, lag(n) OVER (ORDER BY n) AS p FROM t", "34"),
        (
            "SELECT n AS k, sum(n) OVER (PARTITION BY odd) AS s, max(n) OVER (ORDER BY n ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING) AS m FROM t",
            "2456",
        ),
        ("SELECT unnest([n, n + 1]) AS k FROM t", "34"),
        ("SELECT DISTINCT ON (odd) n AS k FROM t WHERE n < 6 ORDER BY odd, n DESC", "4"),
        ("SELECT coalesce(odd, 4) AS k, count(*) AS c FROM t WHERE n < 3 GROUP BY ROLLUP (odd)", "12"),
        ("WITH c AS (SELECT n FROM t) SELECT a.n AS k FROM c a JOIN c b ON b.n = a.n + 2", "46"),
        ("SELECT n + odd AS k FROM t WHERE n > (SELECT min(n) + 2 FROM t WHERE n = 1)", "14"),
        ("SELECT n + odd AS k FROM t WHERE 0.5 * (SELECT n FROM t WHERE n = 6) >= n AND n > 1", "36"),
        ("SELECT 4 AS k FROM t GROUP BY odd HAVING sum(n) < (SELECT sum(n) FROM t WHERE n > 3 AND odd = 0)", "13456"),
    ] {
        warehouse.run(&format!("CREATE OR REPLACE ENTITY E KEY k AS {body}"));
        let traced = warehouse.query("SHOW LINEAGE OF E '4'").ok();
        assert_eq!(each(&traced["rows"], "row_id")[1..].concat(), sources, "{body}: {traced}");
    }
}

#[test]
fn a_record_that_fails_a_comparison_with_a_subquery_is_not_there() {
    let warehouse = Warehouse::embedded();
    warehouse.run("CREATE TABLE t AS SELECT n FROM generate_series(1, 3) s (n)");
    for constant in ["SELECT max(n) FROM t", "SELECT n FROM t WHERE n > 9"] {
        warehouse.run(&format!("CREATE OR REPLACE ENTITY E KEY n AS SELECT n FROM t WHERE n = ({constant})"));
        assert_eq!(lineage(&warehouse, "E '2'"), [""; 0], "{constant}");
    }
}

#[test]
fn an_entity_beneath_another_is_followed_by_its_own_records() {
    let warehouse = Warehouse::embedded();
    warehouse.run("CREATE TABLE t AS SELECT n, n % 2 AS odd FROM generate_series(1, 3) s (n)");
    warehouse.run("CREATE ENTITY latest KEY k AS SELECT max(n) AS k, odd FROM t WHERE odd = 1 GROUP BY odd");
    warehouse.run("CREATE ENTITY most KEY k AS SELECT n AS k FROM t WHERE n > (SELECT n FROM t WHERE n = 1) + 1");
    for (body, beneath) in [
        ("SELECT odd AS k FROM latest", "latest"),
        ("SELECT 1 AS k WHERE 0 < (SELECT count(*) FROM latest)", "latest"),
        ("SELECT k - 2 AS k FROM most", "most"),
    ] {
        warehouse.run(&format!("CREATE OR REPLACE ENTITY E KEY k AS {body}"));
        let expected = ["record E 1", &format!("record {beneath} 3"), "source data.t 1 <3", "source data.t 3 <3"];
        assert_eq!(lineage(&warehouse, "E '1'"), expected, "{body}");
    }
}

#[test]
fn a_field_keeps_its_column_from_landing_to_landing() {
    let warehouse = Warehouse::embedded();
    land(&warehouse, "shop.item", json!([{ "id": 1, "price $": 10, "price €": 9, "Full Name": "a" }])).ok();
    land(&warehouse, "shop.item", json!([{ "id": 2, "price €": 90, "full_name*": "b" }])).ok();
    land(&warehouse, "shop.item", json!([{ "id": 3, "price £": 8 }])).ok();
    land(&warehouse, "lab.reading", json!([{ "v": 1.5 }])).ok();
    land(&warehouse, "lab.reading", json!([{ "v": 1e-20 }])).ok();
    assert_eq!(warehouse.rows("SELECT v FROM tables.lab.reading ORDER BY v"), json!([[1e-20], [1.5]]));
    assert_eq!(
        warehouse.rows("SELECT price, price_2, price_3, full_name FROM tables.shop.item ORDER BY id"),
        json!([[10, 9, null, "a"], [null, 90, null, "b"], [null, null, 8, null]])
    );
}

#[test]
fn a_window_that_skips_nulls_is_traced_to_the_value_and_accents_are_one_however_encoded() {
    let warehouse = Warehouse::embedded();
    warehouse.run("CREATE TABLE t AS SELECT * FROM (VALUES (1, 7), (2, NULL), (3, NULL)) AS v (id, k)");
    warehouse.run("CREATE ENTITY Last KEY id AS SELECT id, lag(k) IGNORE NULLS OVER (ORDER BY id) AS before FROM t");
    assert!(
        lineage(&warehouse, "Last '3'").iter().any(|line| line.contains(".t 1")),
        "{:?}",
        lineage(&warehouse, "Last '3'")
    );
    land(&warehouse, "crm.shop", json!([{ "id": 1, "name": "Caf\u{e9}" }, { "id": 2, "name": "Cafe\u{301}" }])).ok();
    warehouse.run("ALTER TABLE tables.crm.shop NORMALISE name BY PUNCTUATION");
    assert_eq!(warehouse.rows("SELECT count(*) FROM clean.crm.shop"), json!([[1]]));
}
