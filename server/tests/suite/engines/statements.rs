use serde_json::json;

use crate::support::{Warehouse, each, eventually, list};

fn stock(wh: &Warehouse) {
    wh.run("CREATE TABLE products (id integer, name varchar, price decimal(10, 2))");
    wh.run("CREATE TABLE sales (product_id integer, units integer)");
    wh.run("INSERT INTO products VALUES (1, 'tea', 2.50), (2, 'rye', 4.00), (3, 'fig', NULL)");
    wh.run("INSERT INTO sales VALUES (1, 4), (1, 6), (2, 1);");
}

pub fn a_write_records_its_edges_and_its_table(wh: &Warehouse) {
    stock(wh);
    let writer = wh.user("writer", &["wh"], &["read", "query", "write"]);
    let created = writer.run(
        "CREATE TABLE revenue AS SELECT p.name, sum(s.units * p.price) AS total \
         FROM sales s JOIN products p ON p.id = s.product_id GROUP BY p.name",
    );
    assert_eq!((&created["rows_affected"], &created["warnings"]), (&json!(2), &json!([])));
    assert_eq!(each(&created["written"], "reference"), [wh.table("revenue")]);
    assert_eq!(wh.rows("SELECT * FROM revenue ORDER BY name"), json!([["rye", 4.0], ["tea", 25.0]]));

    let record = wh.fetch(&wh.table("revenue"));
    assert_eq!(wh.sources("revenue"), ["products", "sales"]);
    for edge in list(&record["upstream"]) {
        assert_eq!(
            [&edge["writer_kind"], &edge["written_by"], &edge["writer_ref"]],
            [&json!("sql"), &json!("writer"), &created["call"]]
        );
    }
    assert_eq!(each(&record["columns"], "name"), ["name", "total"]);
    let mut origins = each(&record["columns"][1]["sources"], "column");
    origins.sort();
    assert_eq!(origins, ["price", "units"]);
    assert!(record["last_written"]["at"].is_string() && record["columns"][1]["type"].is_string());
    assert_eq!(record["query_availability"]["query_table"], format!("{}.revenue", wh.place));
    let call = wh.get(&format!("/api/v1/calls/{}", created["call"].as_str().unwrap()), &[]).ok();
    assert_eq!((&call["outcome"], &call["mode"]), (&json!("succeeded"), &json!("execute")));

    wh.run("CREATE VIEW everything AS SELECT * FROM revenue");
    let view = wh.fetch(&wh.table("everything"));
    assert_eq!((&view["type"], &view["columns"][1]["sources"][0]["column"]), (&json!("view"), &json!("total")));
    wh.run("CREATE OR REPLACE VIEW everything AS SELECT name, CAST(NULL AS decimal) AS total FROM products");
    assert_eq!(wh.sources("everything"), ["products"]);

    // The same statement with other values is the same edge, seen again.
    wh.run("CREATE TABLE names (name varchar)");
    wh.run("INSERT INTO names SELECT name FROM products WHERE id IN (1, 2)");
    let again = wh.run("insert into names\n  select name from products where id in (3)");
    assert_eq!(each(&wh.fetch(&wh.table("names"))["upstream"], "writer_ref"), [again["call"].as_str().unwrap()]);
    wh.run("INSERT INTO names SELECT name FROM revenue");
    assert_eq!(wh.sources("names"), ["products", "revenue"]);
}

pub fn merge_update_and_delete_change_rows(wh: &Warehouse) {
    stock(wh);
    wh.run("CREATE TABLE quotes (id integer, name varchar, price decimal(10, 2))");
    wh.run("INSERT INTO quotes VALUES (1, 'tea', 3.00), (2, 'rye', NULL), (4, 'it''''s', 9.00), (5, 'oat', 0)");
    let merged = wh.run(
        "MERGE INTO products AS p USING quotes AS q ON p.id = q.id \
         WHEN MATCHED AND q.price IS NULL THEN DELETE \
         WHEN MATCHED THEN UPDATE SET price = q.price \
         WHEN NOT MATCHED AND q.price > 0 THEN INSERT (id, name) VALUES (q.id, q.name)",
    );
    let products = || wh.rows("SELECT * FROM products ORDER BY id");
    assert_eq!(products(), json!([[1, "tea", 3.0], [3, "fig", null], [4, "it''s", null]]));
    assert_eq!((&merged["rows_affected"], wh.sources("products")), (&json!(3), vec!["quotes".to_owned()]));
    assert_eq!(wh.fetch(&wh.table("products"))["columns"][2]["sources"][0]["column"], "price");

    let twice =
        "MERGE INTO products p USING sales s ON p.id = s.product_id WHEN MATCHED THEN UPDATE SET price = s.units";
    wh.execute(twice).problem(400);
    assert_eq!(wh.run("UPDATE products SET price = id * 2, name = 'a''''b' WHERE price IS NULL")["rows_affected"], 2);
    assert_eq!(products(), json!([[1, "tea", 3.0], [3, "a''b", 6.0], [4, "a''b", 8.0]]));
    // A condition that is null keeps the row.
    wh.run("DELETE FROM products WHERE price NOT IN (SELECT price FROM quotes)");
    assert_eq!(
        wh.run("DELETE FROM products WHERE id NOT IN (SELECT product_id FROM sales) AND price < 7")["rows_affected"],
        1
    );
    assert_eq!(products(), json!([[1, "tea", 3.0], [4, "a''b", 8.0]]));
}

pub fn edges_follow_renames_and_end_with_drops(wh: &Warehouse) {
    stock(wh);
    wh.run("CREATE TABLE draft AS SELECT name FROM products");
    wh.run("CREATE TABLE copied AS SELECT name FROM draft");
    wh.run("ALTER TABLE draft RENAME TO final_names");
    assert_eq!(
        (wh.sources("final_names"), wh.sources("copied")),
        (vec!["products".to_owned()], vec!["final_names".to_owned()])
    );
    assert_eq!(list(&wh.walk(&wh.column("copied", "name"), &[("direction", "upstream")])["edges"]).len(), 2);
    assert_eq!(wh.fetch(&wh.table("draft"))["retired"]["renamed_to"]["name"], "final_names");
    assert_eq!(wh.rows("SELECT count(*) FROM final_names"), json!([[3]]));

    wh.run("DROP TABLE copied");
    wh.run("DROP TABLE final_names");
    let dropped = wh.fetch(&wh.table("final_names"));
    assert_eq!((&dropped["upstream"], &dropped["query_availability"]["available"]), (&json!([]), &json!(false)));
    wh.run("CREATE TABLE final_names AS SELECT units FROM sales");
    assert_eq!(wh.sources("final_names"), ["sales"]);
    assert_eq!(each(&wh.fetch(&wh.table("final_names"))["columns"], "name"), ["units"]);
}

pub fn what_fails_or_does_nothing_records_nothing(wh: &Warehouse) {
    stock(wh);
    wh.execute("CREATE TABLE broken AS SELECT CAST(name AS integer) AS n FROM products").problem(400);
    let call = wh.last_call();
    assert!(call["outcome"] == "failed" && call["problem"].is_string(), "{call}");
    wh.execute("INSERT INTO sales SELECT id, 1 / (id - 3) FROM products").problem(400);
    wh.run("CREATE TABLE IF NOT EXISTS sales AS SELECT id AS product_id, id AS units FROM products");
    wh.run("INSERT INTO products SELECT id, NULL, NULL FROM products WHERE false");
    wh.run("DROP TABLE IF EXISTS broken");
    wh.run("INSERT INTO sales SELECT * FROM sales");
    wh.get("/api/v1/fetch", &[("reference", &wh.table("broken"))]).problem(404);
    assert_eq!((wh.sources("sales").len(), wh.rows("SELECT count(*) FROM sales")), (0, json!([[6]])));
}

pub fn a_query_cannot_write(wh: &Warehouse) {
    stock(wh);
    for sql in [
        "DELETE FROM sales",
        "/* SELECT */ DROP TABLE sales",
        "SELECT 1; DELETE FROM sales",
        "WITH gone AS (DELETE FROM sales RETURNING *) SELECT * FROM gone",
        "WITH one AS (SELECT 1, 1) INSERT INTO sales SELECT * FROM one",
        "EXPLAIN ANALYZE INSERT INTO sales VALUES (1, 1)",
        "SELECT * INTO copied FROM sales",
        "SET search_path = other",
        " ; ",
    ] {
        wh.query(sql).problem(400);
    }
    let reader = wh.user("reader", &["wh"], &["read", "query"]);
    assert!(reader.execute("DELETE FROM sales").problem(403).contains("write"));
    assert_eq!(reader.rows("SELECT count(*) FROM sales"), json!([[3]]));
    assert!(!list(&reader.query("EXPLAIN SELECT * FROM sales").ok()["rows"]).is_empty());
    assert!(wh.user("browser", &["wh"], &["read"]).query("SELECT 1").problem(403).contains("query"));

    let mut settings = wh.settings.clone();
    settings["read_only"] = true.into();
    wh.put("/api/v1/connections/wh", settings).ok();
    assert!(wh.execute("DELETE FROM sales").problem(403).contains("read-only"));
}

pub fn values_keep_their_types_and_parameters_stay_values(wh: &Warehouse) {
    let sql = "SELECT 9007199254740993 AS big, CAST('12345678901234567890.10' AS decimal(22, 2)) AS exact, true AS yes, \
               DATE '2026-03-04' AS born, '00123' AS code, CAST(NULL AS integer) AS nothing, CAST('NaN' AS real) AS odd";
    let row = r#"{"big":9007199254740993,"exact":12345678901234567890.10,"yes":true,"born":"2026-03-04","code":"00123","nothing":null,"odd":"NaN"}"#;
    let reply = wh.query(sql);
    assert!(reply.body.contains(row), "{reply:?}");
    let twins = wh.query("SELECT a.id, b.id FROM (SELECT 1 AS id) a, (SELECT 2 AS id) b").ok();
    assert_eq!(twins["rows"], json!([{ "id": 1, "id_2": 2 }]));

    let ask = |sql: &str, params| wh.post("/api/v1/query", json!({ "connection": "wh", "sql": sql, "params": params }));
    let text = "é\\' OR ''='' --";
    let expected = json!([{ "a": text, "b": 6, "c": "$1 ? :a", "d": true }]);
    for (sql, params) in [
        ("SELECT $1 AS a, 1-$2 AS b, '$1 ? :a' AS c, 2 IN $3 AS d", json!([text, -5, [1, 2]])),
        ("SELECT ? AS a, 1-? AS b, '$1 ? :a' AS c, 2 IN ? AS d", json!([text, -5, [1, 2]])),
        (
            "SELECT /* é */\n:a AS a, 1-:b AS b, '$1 ? :a' AS c, 2 IN :d AS d",
            json!({ "a": text, "b": -5, "d": [1, 2] }),
        ),
    ] {
        assert_eq!(ask(sql, params).ok()["rows"], expected, "{sql}");
    }
    assert!(ask("SELECT $2", json!([1])).problem(400).contains("parameter 2"));
}

pub fn results_are_limited_and_carry_curation(wh: &Warehouse) {
    stock(wh);
    let first = |limit| {
        wh.post(
            "/api/v1/query",
            json!({ "connection": "wh", "sql": "SELECT id FROM products ORDER BY id DESC", "limit": limit }),
        )
    };
    let (cut, whole) = (first(2).ok(), first(3).ok());
    assert_eq!((&cut["rows"], &cut["truncated"]), (&json!([{ "id": 3 }, { "id": 2 }]), &json!(true)));
    assert_eq!(whole["truncated"], false);
    assert!(first(100_001).problem(400).contains("100000"));
    assert_eq!(wh.query("SELECT id FROM products WHERE false").ok()["columns"], json!(["id"]));

    wh.run("CREATE TABLE middle AS SELECT name, price FROM products");
    wh.run("CREATE VIEW menu AS SELECT * FROM middle");
    wh.curate(&wh.column("products", "name"), "description", "What we call it.".into());
    wh.curate(&wh.column("menu", "price"), "description", "With tax.".into());
    let result = wh.query("SELECT name AS dish, price, upper(name) AS name FROM menu").ok();
    let context = result["column_context"].as_object().unwrap();
    assert_eq!(Vec::from_iter(context.keys()), ["dish", "price"]);
    assert_eq!(
        (&context["dish"]["description"], &context["dish"]["inherited_from"]["hops"]),
        (&json!("What we call it."), &json!(2))
    );
    assert_eq!(
        (&context["price"]["description"], &context["price"]["inherited_from"]),
        (&json!("With tax."), &json!(null))
    );
    assert_eq!(result["inheritance_sources"], json!([wh.table("products")]));

    let tables = wh.post("/portal/tables", json!({ "connection": "wh" })).ok();
    let menu: Vec<&str> = wh.place.split('.').chain(["menu"]).collect();
    assert!(list(&tables["tables"]).contains(&json!(menu)), "{tables}");
    assert_eq!(
        each(&wh.post("/portal/table-columns", json!({ "connection": "wh", "table": menu })).ok(), "name"),
        ["name", "price"]
    );
}

pub fn hanging_up_cancels(wh: &Warehouse) {
    let digits: Vec<String> = (0..100).map(|digit| format!("({digit})")).collect();
    wh.run(&format!("CREATE TABLE n AS SELECT * FROM (VALUES {}) AS v (n)", digits.join(", ")));
    let endless = "SELECT max(a.n + b.n + c.n + d.n + e.n + f.n + g.n) AS most FROM n a, n b, n c, n d, n e, n f, n g";
    drop(wh.start("query", endless));
    eventually(|| wh.last_call()["outcome"] == "cancelled");
    drop(wh.start("execute", &format!("CREATE TABLE never AS {endless}")));
    eventually(|| wh.last_call()["outcome"] != "running");
    wh.get("/api/v1/fetch", &[("reference", &wh.table("never"))]).problem(404);
    wh.run("CREATE TABLE never AS SELECT 1 AS one");
}

pub fn a_table_made_from_itself_keeps_where_its_columns_came_from(wh: &Warehouse) {
    let origins = |column: &str| {
        let walk = wh.walk(&wh.column("t", column), &[("direction", "upstream")]);
        let mut names = each(&walk["edges"], "source");
        names.sort();
        Vec::from_iter(names.iter().map(|name| name.rsplit(',').next().unwrap().replace(')', "")))
    };
    stock(wh);
    let first = "CREATE TABLE t AS SELECT product_id AS a, units AS b FROM sales";
    wh.run(first);
    wh.run("UPDATE t SET b = b + 1 WHERE a = 1");
    assert_eq!(origins("b"), ["units"]);
    wh.run("UPDATE t SET b = a * 2 WHERE a = 2");
    assert_eq!((origins("a"), origins("b")), (vec!["product_id".into()], vec!["product_id".into(), "units".into()]));
    let history = wh.changes(&wh.table("t"));
    wh.run("UPDATE t SET b = a * 2 WHERE a = 1");
    assert_eq!(wh.changes(&wh.table("t")), history);
    // PostgreSQL cannot replace a table.
    if wh.kind == "postgres" {
        return;
    }
    let again = first.replace("CREATE", "CREATE OR REPLACE");
    wh.run(&again);
    wh.run("CREATE OR REPLACE TABLE t AS SELECT b AS a, a AS b, a + 1 AS c FROM t");
    assert_eq!([origins("a"), origins("b"), origins("c")], [["units"], ["product_id"], ["product_id"]]);
    wh.run("CREATE OR REPLACE TABLE t AS SELECT a AS d FROM t");
    assert_eq!(origins("d"), ["units"]);
    assert_eq!(each(&wh.fetch(&wh.table("t"))["columns"], "name"), ["d"]);
    wh.run(&again);
    assert_eq!([origins("a"), origins("b")], [["product_id"], ["units"]]);
    wh.run("INSERT INTO t (a) SELECT id FROM products");
    let rebuild = "CREATE OR REPLACE TABLE t AS SELECT a, b, a + 1 AS c FROM t";
    wh.run(rebuild);
    wh.run("INSERT INTO t (a) SELECT id FROM products");
    wh.run(rebuild);
    assert_eq!(origins("c"), ["id", "product_id"]);
    wh.run(&again);
    wh.run("UPDATE t SET b = a");
    wh.run(&again);
    assert_eq!(origins("b"), ["units"]);
}
