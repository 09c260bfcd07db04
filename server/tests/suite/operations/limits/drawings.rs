//! How much a canvas draws.

use catchment_model::diagram::Diagram;

use super::*;

#[track_caller]
fn draw(client: &Client, query: Value) -> Diagram {
    serde_json::from_value(client.post("/portal/diagram", json!({ "query": query })).ok()).unwrap()
}

/// The cards whose names start so, and whether there is one called `rest`.
fn cards(diagram: &Diagram, start: &str, rest: &str) -> (usize, bool) {
    let names = || diagram.cards.iter().map(|card| &*card.name);
    (names().filter(|name| name.starts_with(start)).count(), names().any(|name| name == rest))
}

#[test]
fn one_card_stands_for_the_rest() {
    let wh = capped(&[]);
    let reading = |job: &str, n: usize, name: &dyn Fn(usize) -> Value| {
        run(job, &n.to_string(), "COMPLETE", n as u32).with("/inputs", (0..n).map(name).collect())
    };
    let more = |n: usize| format!("{} more", n - HUB_NEIGHBOURS);
    wh.run("CREATE TABLE numbers AS SELECT n FROM generate_series(1, 1000) s (n)");
    cut_past_the_edge(
        FAR,
        &[
            ("neighbours", HUB_NEIGHBOURS, &|n| {
                wh.emit(reading("hub", n, &|n| dataset(&format!("near{n}"))).writes(&["hub"]));
                cards(&draw(&wh, json!({ "subject": { "node": table("hub") } })), "near", &more(n))
            }),
            ("datasets of a schema", FOLDER_CARDS, &|n| {
                wh.emit(reading("tables", n, &|n| dataset(&format!("one/table{n}"))));
                let opened = [r#"folder:"one:5432""#, r#"folder:"one:5432"/"dw.public""#];
                cards(&draw(&wh, json!({ "opened": opened })), "table", "other datasets")
            }),
            ("schemas of a connection", FOLDER_CARDS, &|n| {
                let name = |n| json!({ "namespace": "postgres://many:5432", "name": format!("dw.s{n}.t") });
                wh.emit(reading("schemas", n, &name));
                cards(&draw(&wh, json!({ "opened": [r#"folder:"many:5432""#] })), "dw.s", "other schemas")
            }),
            ("columns on a card", CARD_COLUMNS, &|n| {
                let fields = Value::from_iter((0..n).map(|n| json!({ "name": format!("c{n}") })));
                wh.emit(described("wide", n as u32, json!({ "schema": { "fields": fields } })));
                let wide = table("wide");
                let diagram =
                    draw(&wh, json!({ "subject": { "node": wide }, "is_full": true, "with_columns": [wide] }));
                (diagram.cards[0].rows.len(), diagram.cards[0].columns_beyond() > 0)
            }),
            ("rows beside a card of a trace", HUB_NEIGHBOURS, &|n| {
                let total = format!("SELECT 'all' AS k, sum(n) AS n FROM numbers WHERE n <= {n}");
                wh.run(&format!("CREATE OR REPLACE ENTITY total KEY k AS {total}"));
                let diagram = draw(&wh, json!({ "subject": { "row": { "table": wh.table("total"), "id": "all" } } }));
                let has_rest = cards(&diagram, "", &more(n)).1;
                (diagram.cards.len() - 1 - usize::from(has_rest), has_rest)
            }),
        ],
    );
}

#[test]
fn a_canvas_says_how_many_cards_are_left_out() {
    let wh = capped(&[]);
    // A tree of so many tables, in which each feeds ten.
    let tree = |name: &str, count: usize, is_expanded: bool| {
        let node = |n: usize| format!("{name}{n}");
        let parents = 0..(count - 1).div_ceil(10);
        wh.emit_all(parents.clone().map(|n| {
            let children = (10 * n + 1..count).take(10).map(|child| dataset(&node(child)));
            run(&node(n), &count.to_string(), "COMPLETE", count as u32)
                .reads(&[&node(n)])
                .with("/outputs", children.collect())
        }));
        let expanded = Vec::from_iter(parents.filter(|_| is_expanded).map(|n| ("downstream", table(&node(n)))));
        let diagram = draw(&wh, json!({ "subject": { "node": table(&node(0)) }, "depth": 99, "expanded": expanded }));
        (diagram.cards.len(), diagram.left_out > 0)
    };
    cut_past_the_edge(
        3,
        &[("cards", CANVAS_NODES, &|n| tree("a", n, false)), ("added cards", CANVAS_CARDS, &|n| tree("b", n, true))],
    );
}

#[test]
fn too_many_edges_or_too_long_ones_leave_cards_out() {
    let wh = capped(&[]);
    let of_sql = |statements: Vec<String>| draw(&wh, json!({ "subject": { "sql": { "sql": statements.join(";") } } }));
    let sources = Vec::from_iter((0..20).map(|n| format!("s{n}"))).join(", ");
    let dense =
        |edges: usize| Vec::from_iter((0..edges / 20).map(|n| format!("INSERT INTO t{n} SELECT 1 FROM {sources}")));
    // Each table of a chain also reads the first, across all the layers in between.
    let long = |layers: usize| {
        Vec::from_iter((1..(2 * layers).isqrt()).map(|n| format!("INSERT INTO t{n} SELECT 1 FROM t0, t{}", n - 1)))
    };
    for (edge, far) in
        [(dense(CANVAS_WIRES), dense(CANVAS_WIRES * 3)), (long(CANVAS_WAYPOINTS), long(CANVAS_WAYPOINTS * FAR))]
    {
        let (edge, far) = (of_sql(edge), of_sql(far));
        assert_eq!(edge.left_out, 0);
        assert!(far.left_out > 0 && (1..=CANVAS_WIRES).contains(&far.wires.len()), "{}", far.wires.len());
    }
}
