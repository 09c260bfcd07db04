//! How much of the graph one answer holds.

use super::*;

/// Makes so many tables feed `sink`, by way of jobs that are each within the limit of pairs.
fn feed(client: &Client, sink: &str, sources: std::ops::Range<usize>) {
    let names = Vec::from_iter(sources.map(|n| format!("{sink}_{n}")));
    let names = Vec::from_iter(names.iter().map(String::as_str));
    client.emit_all(names.chunks(JOB_PAIRS).map(|part| run(part[0], "1", "COMPLETE", 1).reads(part).writes(&[sink])));
}

#[test]
fn walks() {
    let (wh, sink) = (capped(&[]), table("sink"));
    let fetched = || listed(&wh.fetch(&sink), "upstream");
    let walked = || listed(&wh.walk(&sink, &[]), "nodes");
    let is_health_cut = || wh.get("/api/v1/health", &[("reference", &sink)]).ok()["truncated"] == true;
    let impact = |limit: &str| {
        let impact =
            wh.get("/api/v1/impact", &[("reference", &sink), ("direction", "upstream"), ("limit", limit)]).ok();
        (list(&impact["rows"]).len(), impact["total"].as_u64().unwrap() as usize)
    };
    let (side, nodes) = (FETCH_NODES as usize, DEFAULT_WALK_NODES as usize);
    feed(&wh, "sink", 0..side);
    assert_eq!(fetched(), (side, false));

    // The start is one of the nodes.
    feed(&wh, "sink", side..nodes - 1);
    assert_eq!((fetched(), walked(), is_health_cut()), ((side, true), (nodes, false), false));

    feed(&wh, "sink", nodes..2 * nodes);
    assert_eq!((walked(), is_health_cut()), ((nodes, true), true));
    let (rows, total) = impact(&IMPACT_ROWS.to_string());
    assert!(rows == IMPACT_ROWS as usize && total >= 2 * nodes, "{rows} of {total}");
    assert_eq!(impact(""), (DEFAULT_PAGE_ITEMS as usize, total));
}

#[test]
fn what_is_downstream_of_a_change_or_an_entity() {
    let wh = roomy();
    wh.put("/api/v1/connections/db:5432", json!({ "kind": "postgres", "addresses": ["postgres://db:5432"] })).ok();
    wh.harvest_files("1", &[("a.sql", "CREATE TABLE base (n int)")]).ok();
    wh.emit(made("hub", &["base"], 1));
    let id = wh.entity(&format!("//catchment/{}", table("base")))["id"].take();
    let add_readers =
        |thousands: std::ops::Range<usize>| {
            let outputs = |part| Value::from_iter((0..1_000).map(|n| dataset(&format!("r{part}_{n}"))));
            wh.emit_all(thousands.map(|part| {
                run(&format!("j{part}"), "1", "COMPLETE", 1).reads(&["hub"]).with("/outputs", outputs(part))
            }));
        };
    let answers = || {
        let check = wh.post("/api/v1/check", json!({ "source": "views", "from": sql_files(&[]) })).ok();
        let lineage = wh.get(&format!("/api/dataentities/{id}/lineage/downstream"), &[("lineage_depth", "9")]);
        // It is too long to be worth parsing.
        let (edges, is_cut) = (lineage.body.matches("source_id").count(), lineage.body.contains(r#""truncated":true"#));
        (check["breaking"][0]["downstream"]["truncated"] == true, is_cut, edges)
    };
    let thousands = DOWNSTREAM_NODES.min(ODD_LINEAGE_NODES) / 1_000;
    add_readers(0..thousands - 1);
    assert_eq!(answers(), (false, false, 1 + (thousands - 1) * 1_000));
    add_readers(thousands..thousands * 3 / 2);
    assert_eq!(answers(), (true, true, ODD_LINEAGE_NODES - 1));
}

#[test]
fn a_job_with_too_many_pairs_becomes_the_end_of_its_edges() {
    let wh = capped(&[]);
    for (name, pairs, sources) in [("edge", JOB_PAIRS, 50), ("far", JOB_PAIRS * FAR, 1)] {
        let tables = |side: &str, count| Value::from_iter((0..count).map(|n| dataset(&format!("{name}_{side}{n}"))));
        wh.emit(
            run(name, "1", "COMPLETE", 1).with("/inputs", tables("in", 50)).with("/outputs", tables("out", pairs / 50)),
        );
        let walk = wh.walk(&table(&format!("{name}_out0")), &[("direction", "upstream"), ("depth", "1")]);
        let found = each(&walk["edges"], "source");
        assert_eq!((found.len(), found.contains(&job(name))), (sources, sources == 1), "{name}");
    }
}

#[test]
fn paths_and_duplicates() {
    let wh = capped(&[]);
    wh.emit_all((1..=PATH_STEPS * 3).map(|n| made(&format!("t{n}"), &[&format!("t{}", n - 1)], 1)));
    cut_past_the_edge(
        3,
        &[
            ("steps of a path", PATH_STEPS, &|n| {
                let query = [("reference", &*table("t0")), ("kind", "table"), ("hop", &n.to_string())];
                let path = wh.get("/api/v1/impact", &query).ok()["rows"][0]["path"].take();
                assert_eq!(list(&path).last().unwrap(), &table(&format!("t{}", n - 1)));
                (list(&path).len(), path[0] != table("t0"))
            }),
            ("possible duplicates", DUPLICATE_PAIRS, &|n| {
                let bare = |n| json!({ "namespace": "dw", "name": format!("public.d{n}") });
                let pairs = (0..n).flat_map(|n| [dataset(&format!("d{n}")), bare(n)]);
                wh.emit(run("reader", &n.to_string(), "COMPLETE", 1).with("/inputs", pairs.collect()));
                listed(&wh.get("/api/v1/duplicates", &[]).ok(), "duplicates")
            }),
        ],
    );
}

#[test]
fn namesakes() {
    let wh = capped(&[]);
    refused_past_the_edge(&[("datasets of one name", NAMESAKES, 400, "more than 20", &|n| {
        wh.emit_all((0..n).map(|host| described(&format!("host{host}/twin"), 1, json!({}))));
        wh.get("/api/v1/search", &[("q", "upstream:twin")])
    })]);
}
