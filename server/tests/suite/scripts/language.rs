use super::*;

#[test]
fn every_format_gives_back_the_rows_that_were_exported() {
    let warehouse = warehouse();
    warehouse.run(
        "CREATE TABLE rich AS SELECT * FROM (VALUES (2, '00123', 1.25, true, '=SUM(A1)', '12345678901234567890.5'), \
         (-1, '00456', -0.5, false, chr(39) || '+1, \"x\"', '1.5'), (3, NULL, NULL, NULL, '- é', NULL)) AS v (z, code, price, ok, note, huge)",
    );
    let run = ran(
        &warehouse,
        r#"let rows = query("wh", "SELECT z, code, price, ok, note FROM rich WHERE z > $1 ORDER BY z", [-5]);
           for format in ["csv", "tsv", "jsonl", "parquet"] { export(`out.${format}`, rows); }
           print(query("wh", "SELECT CAST(huge AS decimal(30, 1)) AS huge FROM rich WHERE code = :code", #{ code: "00123" })[0].huge);"#,
    );
    assert_eq!(run["report"]["log"], "12345678901234567890.5\n", "{run}");
    assert!(
        content(&warehouse, export(&run, 0)).body.starts_with(
            "z,code,price,ok,note\n-1,00456,-0.5,false,\"''+1, \"\"x\"\"\"\n2,00123,1.25,true,'=SUM(A1)\n"
        )
    );
    for place in 0..4 {
        register(&warehouse, export(&run, place), &format!("back{place}"));
        assert_eq!(
            warehouse.rows(&format!("SELECT z, code, CAST(price AS double), ok, note FROM back{place} ORDER BY z")),
            json!([
                [-1, "00456", -0.5, false, "'+1, \"x\""],
                [2, "00123", 1.25, true, "=SUM(A1)"],
                [3, null, null, null, "- é"]
            ]),
            "{place}"
        );
    }
}

#[test]
fn an_export_keeps_its_columns_in_order_even_without_rows() {
    let warehouse = warehouse();
    let run = ran(
        &warehouse,
        r#"let rows = query("wh", "SELECT n AS z, n AS y FROM t");
           rows[0].a = 2;
           export("added", rows);
           export("chosen", rows, "csv", ["a", "z"]);
           export("empty", query("wh", "SELECT n AS q, n AS p FROM t WHERE n > 1"));"#,
    );
    assert_eq!(
        [0, 1, 2].map(|place| content(&warehouse, export(&run, place)).body),
        ["z,y,a\n1,1,2\n", "a,z\n2,1\n", "q,p\n"]
    );
}

#[test]
fn a_faulty_script_is_told_why() {
    let warehouse = warehouse();
    for (source, cause) in [("let x = ;", "line 1"), ("import \"os\" as os;", "import"), ("eval(\"1\")", "eval")] {
        let refusal = warehouse
            .put("/api/v1/scripts", json!({ "connection": "wh", "name": "job", "source": source }))
            .problem(400);
        assert!(refusal.contains(cause), "{refusal}");
    }
    for (source, cause) in [
        ("\nquery(\"wh\", \"SELECT * FROM missing\")", "line 2: "),
        ("query(\"wh\", \"DROP TABLE t\")", "only a query"),
        ("print(query(\"wh\", \"SELECT n FROM t\")[0].m)", "Property not found: m"),
        ("export(\"x\", [1])", "each row is a map"),
        ("export(\"x\", [])", "list the columns"),
        ("export(\"x\", [#{ a: 1 }], \"xml\")", "csv, tsv, jsonl or parquet"),
        ("for n in 0..2 { export(\"x\", [#{ a: n }]); }", "exported twice"),
        ("for n in 0..17 { export(`x${n}`, [#{ a: n }]); }", "at most 16"),
        ("fn deeper(n) { deeper(n + 1) } deeper(0)", "Stack overflow"),
    ] {
        let error = failure(&warehouse, source);
        assert!(error.contains(cause), "{source}: {error}");
    }
}

#[test]
fn steps_memory_time_and_results_are_limited() {
    let warehouse = Warehouse::embedded_on(Server::on(Store::new(), &["--worker-memory", "400"]));
    assert!(failure(&warehouse, "loop {}").contains("20000000 steps"));
    assert!(failure(&warehouse, "let text = \"x\"; loop { text += text; }").contains("400 MiB"));
    let cut = r#"try { query("wh", "SELECT * FROM generate_series(0, 100000)"); } catch { export("x", [#{ a: 1 }]); }"#;
    assert!(failure(&warehouse, cut).contains("cut off"));
    let log = ran(&warehouse, "for n in 0..30000 { print(n); }")["report"]["log"].as_str().unwrap().to_owned();
    assert!(log.len() < 66_000 && log.ends_with("the log is cut at 64 KiB\n"));
    let hasty = Warehouse::embedded_on(Server::on(Store::new(), &["--statement-timeout", "1"]));
    assert!(failure(&hasty, "sleep(600)").contains("limit of 1 s"));
}
