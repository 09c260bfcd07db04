//! What the canvas is given to draw.

use catchment_model::{
    diagram::{Card, Diagram, Difference, Handle, Shape, Wire},
    lineage::Effect,
};
use serde_json::{Value, json};

use crate::{ownership::owned, support::*};

#[track_caller]
fn draw(client: &Client, query: Value) -> Diagram {
    serde_json::from_value(client.post("/portal/diagram", json!({ "query": query })).ok()).unwrap()
}

#[track_caller]
fn around(client: &Client, name: &str, mut query: Value) -> Diagram {
    query["subject"] = json!({ "node": table(name) });
    draw(client, query)
}

fn names(diagram: &Diagram) -> Vec<&str> {
    let mut names: Vec<&str> = diagram.cards.iter().map(|card| &*card.name).collect();
    names.sort();
    names
}

fn wires(diagram: &Diagram, wanted: impl Fn(&Wire) -> bool) -> Vec<String> {
    let spelt = |wire: &Wire| format!("{}>{}", diagram.name_of(wire.source), diagram.name_of(wire.target));
    let mut wires: Vec<String> = diagram.wires.iter().filter(|wire| wanted(wire)).map(spelt).collect();
    wires.sort();
    wires
}

fn card<'a>(diagram: &'a Diagram, name: &str) -> &'a Card {
    diagram.cards.iter().find(|card| *card.name == *name).unwrap()
}

#[test]
fn cards_count_their_undrawn_neighbours_and_expand_and_fold() {
    let server = Server::start();
    server.emit_all([
        made("b", &["a1", "a2", "hidden/h"], 1),
        made("c", &["b"], 2),
        made("d", &["c", "b"], 3),
        made("sibling", &["b"], 4),
    ]);
    let user = server.user("analyst", &["db:*"], &["read"]);
    let near = around(&user, "c", json!({ "depth": 1 }));
    assert_eq!(wires(&near, |_| true), ["b>c", "b>d", "c>d"]);
    assert_eq!((card(&near, "b").upstream, card(&near, "b").downstream), (Some(Handle::Add(2)), Some(Handle::Add(1))));

    let expanded = json!([["upstream", table("sibling")], ["downstream", table("b")], ["upstream", table("hidden/h")]]);
    let wider = around(&user, "c", json!({ "depth": 1, "expanded": expanded }));
    assert_eq!((names(&wider), card(&wider, "b").downstream), (vec!["b", "c", "d", "sibling"], Some(Handle::Fold)));
    assert_eq!(names(&around(&user, "c", json!({ "depth": u64::MAX }))), ["a1", "a2", "b", "c", "d"]);
    assert_eq!(names(&around(&user, "c", json!({ "folded": [["upstream", table("b")]] }))), ["b", "c", "d"]);
    assert_eq!(
        wires(&draw(&server, json!({ "subject": { "node": job("make_c") }, "depth": 1 })), |_| true),
        ["b>make_c", "make_c>c"]
    );
}

#[test]
fn a_hub_opens_with_twenty_and_the_rest_can_be_searched_and_picked() {
    let server = Server::start();
    server.emit_all((100..400).map(|n| made(&format!("r{n}"), &["hub"], n)));
    let opened = around(&server, "hub", json!({}));
    assert_eq!((opened.cards.len(), &*opened.cards[20].name, &*opened.cards[21].name), (22, "r119", "280 more"));
    assert!(
        opened.cards[1..].is_sorted_by_key(|card| card.frame.y)
            && opened.cards[0].downstream == Some(Handle::Search(280))
    );
    let query = json!({ "reference": table("hub"), "side": "downstream", "text": "R39" });
    assert_eq!(server.post("/portal/neighbours", json!({ "query": query })).ok()["total"], 10);
    let picked = around(&server, "hub", json!({ "picked": [table("r395")] }));
    assert_eq!(picked.cards[21..].iter().map(|card| &*card.name).collect::<Vec<_>>(), ["r395", "279 more"]);

    // A filter and a comparison both look past the first twenty.
    let before = now();
    server.emit(owned(made("report", &["r399"], 1), "ann"));
    server.emit(made("r398", &["other"], 999));
    let filtered = around(&server, "hub", json!({ "filter": { "owner": "ann" } }));
    assert_eq!((names(&filtered), card(&filtered, "r399").is_muted), (vec!["hub", "r399", "report"], true));
    assert_eq!(
        card(&around(&server, "hub", json!({ "compare": before })), "r398").difference,
        Some(Difference::Removed)
    );
}

#[test]
fn a_canvas_stops_at_its_limit_and_says_so() {
    let server = Server::start();
    server.emit_all((1..1_200).map(|n| made(&format!("t{n}"), &[&format!("t{}", (n - 1) / 10)], n)));
    let cut = around(&server, "t0", json!({ "depth": 99 }));
    assert_eq!((cut.cards.len(), cut.left_out), (1_000, 200));
    let undrawn = cut.cards.iter().map(|card| if let Some(Handle::Add(count)) = card.downstream { count } else { 0 });
    assert_eq!(undrawn.sum::<u32>(), 200);
}

#[test]
fn any_two_moments_can_be_compared_in_either_order() {
    let server = Server::start();
    let unborn = now();
    server.emit(made("t", &["old", "kept"], 1).output("columnLineage", copies(&[("x", "old.x")])));
    let first = now();
    server.emit(made("t", &["new", "kept"], 2).output("columnLineage", copies(&[("x", "new.x")])));
    let second = now();
    server.emit(made("t", &["newest"], 3).output("columnLineage", copies(&[("x", "newest.x")])));

    assert_eq!(names(&around(&server, "t", json!({ "as_of": first }))), ["kept", "old", "t"]);
    assert!(around(&server, "t", json!({ "as_of": unborn })).cards.is_empty());
    let changes = |diagram: Diagram| {
        [Difference::Added, Difference::Removed]
            .map(|own| wires(&diagram, |wire| wire.difference == Some(own)).join(" "))
    };
    for (as_of, compare) in [(&first, &second), (&second, &first)] {
        assert_eq!(changes(around(&server, "t", json!({ "as_of": as_of, "compare": compare }))), ["new>t", "old>t"]);
    }
    assert_eq!(changes(around(&server, "t", json!({ "compare": unborn }))), ["newest>t", ""]);
    assert_eq!(
        changes(around(&server, "t", json!({ "compare": first, "traced": [table("t"), "x"] }))),
        ["newest.x>t.x", "old.x>t.x"]
    );
    let map = json!({ "compare": second, "opened": ["folder:\"db:5432\"", "folder:\"db:5432\"/\"dw.public\""] });
    assert_eq!(changes(draw(&server, map)), ["newest>t", "kept>t new>t"]);
}

#[test]
fn a_trace_draws_only_its_columns_to_the_end_and_shows_gaps() {
    let server = Server::start();
    let wide: Vec<String> = (0..2_000).map(|n| format!("c{n}")).collect();
    server.emit(described("t0", 1, json!({ "schema": schema(&Vec::from_iter(wide.iter().map(String::as_str))) })));
    server.emit_all((1..=5).map(|n| {
        let from = format!("t{}", n - 1);
        made(&format!("t{n}"), &[&from], n)
            .output("columnLineage", copies(&[("c7", &format!("{from}.c7")), ("c8", &format!("{from}.c8"))]))
    }));
    let filter = json!([field("t1.c7", "INDIRECT", "FILTER", "c7 > 0")]);
    server.emit_all([
        made("kept", &["t1"], 6).output("columnLineage", json!({ "dataset": filter })),
        made("opaque", &["t5"], 7),
    ]);

    let trace = around(&server, "t0", json!({ "traced": [table("t0"), "C7"], "depth": 1 }));
    assert!(trace.cards.iter().flat_map(|card| &card.rows).all(|row| &*row.name == "c7"));
    assert_eq!(wires(&trace, |wire| wire.effect == Effect::Direct).len(), 5);
    assert_eq!(
        wires(&trace, |wire| wire.effect == Effect::Indirect && wire.caption() == Some("c7 > 0")),
        ["t1.c7>kept"]
    );
    assert_eq!(
        (wires(&trace, |wire| wire.effect == Effect::Possible), card(&trace, "opaque").effect),
        (vec!["t5.c7>opaque".into()], Effect::Possible)
    );
    assert!(
        !names(&around(&server, "t0", json!({ "traced": [table("t0"), "c7"], "values_only": true }))).contains(&"kept")
    );
    let full = around(&server, "t0", json!({ "is_full": true, "with_columns": [table("t0")] }));
    assert_eq!((full.cards[0].rows.len(), full.cards[0].columns_beyond()), (12, 1_988));
}

#[test]
fn a_group_draws_its_members_and_those_of_its_parts_even_in_a_cycle() {
    let server = Server::start();
    server.emit_all([
        made("b", &["a"], 1),
        made("c", &["b"], 2),
        made("outside", &["c"], 3),
        made("lone", &["outside"], 4),
    ]);
    for (name, group, parent) in
        [("a", "top", "bottom"), ("b", "middle", "top"), ("c", "bottom", "middle"), ("lone", "top", "bottom")]
    {
        server.curate(&table(name), "groups", json!([group]));
        server.put("/api/v1/labels", json!({ "kind": "group", "name": group, "value": { "parent": parent } })).ok();
    }
    let group = draw(&server, json!({ "subject": { "label": { "kind": "group", "name": "Top" } } }));
    assert_eq!(
        (names(&group), wires(&group, |_| true)),
        (vec!["a", "b", "c", "lone"], vec!["a>b".into(), "b>c".into()])
    );
}

#[test]
fn four_members_of_a_group_in_a_layer_fold_into_one_card() {
    let server = Server::start();
    server.emit(made("t", &["a", "b", "c", "d", "e"], 1));
    let folded = |opened: &[&str]| around(&server, "t", json!({ "bundling": "group", "opened": opened }));
    ["a", "b", "c", "t"].into_iter().for_each(|name| server.curate(&table(name), "groups", json!(["raw"])));
    assert_eq!(folded(&[]).cards.len(), 6);
    server.curate(&table("d"), "groups", json!(["raw"]));
    let bundled = folded(&[]);
    assert_eq!(
        (names(&bundled), wires(&bundled, |wire| wire.edges == 4)),
        (vec!["e", "raw", "t"], vec!["raw>t".into()])
    );
    assert_eq!(folded(&[&card(&bundled, "raw").key]).cards.len(), 6);
}

#[test]
fn the_map_opens_from_connections_to_schemas_to_datasets_within_reach() {
    let server = Server::start();
    server.emit_all([
        made("a", &["src/x", "src/y", "hidden/h"], 1),
        made("b", &["a"], 2),
        run("again", "1", "COMPLETE", 3).reads(&["src/x"]).writes(&["a"]),
    ]);
    let user = server.user("analyst", &["db:*", "src:*", "etl"], &["read"]);
    let closed = draw(&user, json!({}));
    assert_eq!(
        (names(&closed), wires(&closed, |wire| wire.edges == 2)),
        (vec!["db:5432", "src:5432"], vec!["src:5432>db:5432".into()])
    );
    assert!(matches!(closed.cards[0].shape, Shape::Folder { nodes: 2, .. }));
    let schemas = draw(&user, json!({ "opened": [closed.cards[0].key] }));
    assert_eq!(wires(&schemas, |_| true), ["src:5432>dw.public"]);
    let tables = draw(&user, json!({ "opened": [closed.cards[0].key, schemas.cards[0].key] }));
    assert_eq!(
        (wires(&tables, |_| true), wires(&tables, |wire| !wire.claims.is_empty())),
        (vec!["a>b".into(), "src:5432>a".into()], vec!["a>b".into()])
    );
}

#[test]
fn wires_show_failed_runs_and_staleness() {
    let server = Server::start();
    let fresh = |event: Event| event.with("/eventTime", json!(now()));
    server.emit_all([
        made("old", &["t"], 1),
        fresh(made("new", &["t"], 2)),
        fresh(made("broken", &["t"], 3)),
        made("both", &["t"], 4),
    ]);
    server.emit_all([
        fresh(run("make_broken", "bad", "FAIL", 0)),
        fresh(run("other", "1", "COMPLETE", 0).reads(&["t"]).writes(&["both"])),
    ]);
    let diagram = around(&server, "t", json!({}));
    assert_eq!(
        (wires(&diagram, |wire| wire.is_stale), wires(&diagram, |wire| wire.is_failing)),
        (vec!["t>old".into()], vec!["t>broken".into()])
    );
    assert_eq!(card(&diagram, "broken").troubles[0].label(), "Run failed");
}

#[test]
fn compact_cards_that_share_a_name_say_where_they_are() {
    let server = Server::start();
    server.emit_all([made("t", &["src/t", "u"], 1), made("v", &["t"], 2).with("/outputs/0/name", json!("dw.marts.u"))]);
    assert_eq!(names(&around(&server, "t", json!({}))), ["db:5432: t", "marts.u", "public.u", "src:5432: t"]);
    assert_eq!(names(&around(&server, "t", json!({ "is_full": true }))), ["t", "t", "u", "u"]);
}
