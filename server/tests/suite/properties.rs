//! Seeded property tests. Each case has systems of its own on one server.

use std::{
    cell::Cell,
    collections::{BTreeMap, BTreeSet},
};

use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{RngSeed, TestRunner},
};
use serde_json::{Value, json};

use crate::support::*;

const TABLES: usize = 5;

pub fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(u32, S::Value) -> Result<(), TestCaseError>) {
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Default::default()
    };
    let case = Cell::new(0);
    TestRunner::new(config)
        .run(&strategy, |value| test(case.replace(case.get() + 1), value))
        .unwrap_or_else(|failure| panic!("{failure}"));
}

#[derive(Clone, Debug)]
enum Happening {
    Run {
        job: u8,
        run: u8,
        kind: &'static str,
        inputs: Vec<usize>,
        outputs: Vec<usize>,
        copies: Option<usize>,
        is_explicit: bool,
    },
    Declaration {
        inputs: Vec<usize>,
        outputs: Vec<usize>,
    },
    Drop(usize),
    Rename(usize, usize),
    Symlink(usize),
}

fn happening() -> impl Strategy<Value = Happening> {
    let tables = || vec(0..TABLES, 0..3);
    let kind =
        prop::sample::select(&["START", "RUNNING", "COMPLETE", "COMPLETE", "COMPLETE", "FAIL", "ABORT", "OTHER"][..]);
    let run =
        (0..2u8, 0..3u8, kind, tables(), tables(), prop::option::weighted(0.4, 0..TABLES), prop::bool::weighted(0.1));
    prop_oneof![
        12 => run.prop_map(|(job, run, kind, inputs, outputs, copies, is_explicit)| Happening::Run { job, run, kind, inputs, outputs, copies, is_explicit }),
        1 => (tables(), tables()).prop_map(|(inputs, outputs)| Happening::Declaration { inputs, outputs }),
        1 => (0..TABLES).prop_map(Happening::Drop),
        2 => (0..TABLES, 0..TABLES).prop_map(|(old, new)| Happening::Rename(old, new)),
        1 => (0..TABLES).prop_map(Happening::Symlink),
    ]
}

/// The event for a happening, with every system named after `host`.
fn event(host: &str, place: usize, at: u32, happening: &Happening) -> Event {
    let name = |table: usize| format!("{host}/t{table}");
    let datasets = |tables: &[usize]| -> Value { tables.iter().map(|&table| dataset(&name(table))).collect() };
    // A table is not both dropped and renamed in the same instant.
    let alone = |table| run("ddl", &place.to_string(), "COMPLETE", at * 100 + place as u32).writes(&[&name(table)]);
    let event = match happening {
        Happening::Run { job, run: id, kind, inputs, outputs, copies: copied, is_explicit } => {
            let mut event = run(&format!("j{job}"), &id.to_string(), kind, at * 100)
                .with("/inputs", datasets(inputs))
                .with("/outputs", datasets(outputs));
            if *job == 1 {
                event = event.with("/job/facets/jobType", json!({ "processingType": "STREAMING" }));
            }
            if let (Some(source), false) = (copied, outputs.is_empty()) {
                event = event.output("columnLineage", copies(&[("x", &format!("{}.x", name(*source)))]));
            }
            let entry = |&output: &usize| {
                Event(dataset(&name(output))).with("/inputs", datasets(&inputs[..inputs.len().min(1)])).0
            };
            event.with(
                "/job/facets/lineage",
                json!(is_explicit.then(|| json!({ "entries": Vec::from_iter(outputs.iter().map(entry)) }))),
            )
        }
        Happening::Declaration { inputs, outputs } => {
            declared("j0", at * 100).with("/inputs", datasets(inputs)).with("/outputs", datasets(outputs))
        }
        Happening::Drop(table) => alone(*table).dropping(),
        Happening::Rename(old, new) => alone(*new).renaming(&name(*old)),
        Happening::Symlink(table) => {
            let file = json!({ "namespace": format!("s3://{host}"), "name": format!("f{table}") });
            run("spark", &place.to_string(), "COMPLETE", at * 100)
                .with("/outputs", json!([file]))
                .output("symlinks", json!({ "identifiers": datasets(&[*table]) }))
        }
    };
    event.with("/job/namespace", json!(format!("jobs-{host}")))
}

/// Every edge and column edge into and out of each table.
fn graph(client: &Client, host: &str) -> BTreeSet<String> {
    let mut facts = BTreeSet::new();
    for name in (0..TABLES).map(|table| format!("{host}/t{table}")) {
        let record = client.get("/api/v1/fetch", &[("reference", &table(&name)), ("depth", "1")]).json();
        let columns = record["columns"].as_array().into_iter().flatten().flat_map(|column| list(&column["sources"]));
        let edges =
            ["upstream", "downstream"].into_iter().flat_map(|side| record[side].as_array().into_iter().flatten());
        let own = columns.chain(edges);
        facts.extend(own.map(|fact| format!("{name}: {fact}").replace(host, "host")));
    }
    facts
}

#[test]
fn shuffling_and_repeating_events_gives_the_same_graph() {
    let server = Server::start();
    let stories = vec((0..6u32, happening()), 1..14).prop_flat_map(|story| {
        let repeats = vec(0..story.len(), 0..5);
        let order = repeats
            .prop_map({
                let all = story.len();
                move |repeats| Vec::from_iter((0..all).chain(repeats))
            })
            .prop_shuffle();
        (Just(story), order, 1..3usize)
    });
    check(150, stories, |case, (story, order, batch_size)| {
        let (plain, shuffled) = (format!("plain{case}"), format!("shuffled{case}"));
        let event = |host: &str, place: usize| event(host, place, story[place].0, &story[place].1);
        server.emit_all((0..story.len()).map(|place| event(&plain, place)));
        order
            .chunks(batch_size)
            .for_each(|places| server.emit_all(places.iter().map(|&place| event(&shuffled, place))));
        let (plain, shuffled) = (graph(&server, &plain), graph(&server, &shuffled));
        prop_assert!(
            plain == shuffled,
            "only in order: {:?}; only shuffled: {:?}",
            &plain - &shuffled,
            &shuffled - &plain
        );
        Ok(())
    });
}

/// The edges within `depth` hops of node 0, with their depths, by the plainest search there is.
fn naive(edges: &BTreeSet<(usize, usize)>, is_upstream: bool, depth: u32) -> BTreeMap<(usize, usize), u32> {
    let (mut found, mut reached) = (BTreeMap::new(), BTreeSet::from([0]));
    for hop in 1..=depth {
        let next: Vec<_> = edges
            .iter()
            .filter(|(source, target)| reached.contains(if is_upstream { target } else { source }))
            .collect();
        for &(source, target) in next {
            found.entry((source, target)).or_insert(hop);
            reached.insert(if is_upstream { source } else { target });
        }
    }
    found
}

#[test]
fn walks_equal_a_naive_search_within_reach() {
    let server = Server::start();
    let analyst = server.user("analyst", &["*", "!hidden*"], &["read"]);
    let graphs = (
        prop::collection::btree_set((0..9usize, 0..9usize), 1..22),
        prop::collection::btree_set(1..9usize, 0..4),
        1..6u32,
    );
    check(40, graphs, |case, (edges, hidden, depth)| {
        let name = |node: usize| format!("{}{case}/n{node}", if hidden.contains(&node) { "hidden" } else { "open" });
        server.emit(described(&name(0), 1, json!({ "schema": schema(&["x"]) })));
        server.emit_all(edges.iter().map(|&(source, target)| {
            let event = run(&format!("j{case}_{source}_{target}"), "1", "COMPLETE", 1)
                .reads(&[&name(source)])
                .writes(&[&name(target)]);
            event.output("columnLineage", copies(&[("x", &format!("{}.x", name(source)))]))
        }));
        let in_reach = edges
            .iter()
            .copied()
            .filter(|(source, target)| !hidden.contains(source) && !hidden.contains(target))
            .collect();
        // From memory, from the store's edges, and from its column edges.
        let ways = [(table(&name(0)), String::new()), (table(&name(0)), now()), (column(&name(0), "x"), String::new())];
        for ((client, edges), (root, as_of)) in [(&*server, &edges), (&analyst, &in_reach)]
            .into_iter()
            .flat_map(|who| ways.iter().map(move |way| (who, way)))
        {
            let walk = client.walk(root, &[("depth", &depth.to_string()), ("as_of", as_of)]);
            let node = |reference: &Value| short(reference)[1..2].parse::<usize>().unwrap();
            for (direction, is_upstream) in [("upstream", true), ("downstream", false)] {
                let side = list(&walk["edges"]).iter().filter(|edge| edge["direction"] == direction);
                let mut found: Vec<_> = side
                    .map(|edge| {
                        ((node(&edge["source"]), node(&edge["target"])), edge["depth"].as_u64().unwrap() as u32)
                    })
                    .collect();
                found.sort();
                prop_assert_eq!(found, Vec::from_iter(naive(edges, is_upstream, depth)));
            }
        }
        Ok(())
    });
}

#[derive(Clone, Debug)]
enum Step {
    Feed(usize, Vec<usize>),
    Own(usize, Vec<&'static str>),
    Hide(usize, usize),
    Merge(usize, usize, bool),
    Drop(usize),
}

/// The triplet is kept up to date step by step, and has to equal what fetching every table says.
#[test]
fn the_triplet_equals_a_naive_reading_after_any_steps() {
    let server = Server::start();
    let (node, owners) = (|| 0..TABLES, prop::sample::subsequence(&["a", "b", "c"][..], 0..3));
    let step = prop_oneof![
        4 => (node(), vec(node(), 1..3)).prop_map(|(target, sources)| Step::Feed(target, sources)),
        4 => (node(), owners).prop_map(|(node, owners)| Step::Own(node, owners)),
        1 => (node(), node()).prop_map(|(source, target)| Step::Hide(source, target)),
        2 => (node(), node(), prop::bool::weighted(0.7)).prop_map(|(keep, other, same)| Step::Merge(keep, other, same)),
        1 => node().prop_map(Step::Drop),
    ];
    check(25, vec(step, 1..14), |case, steps| {
        let name = |node: usize| format!("h{case}/t{node}");
        let me = server.user(&format!("u{case}"), &[&format!("h{case}:*"), "!*/*.t4"], &["read"]);
        server
            .put(&format!("/api/v1/users/u{case}"), json!({ "persona": format!("u{case}"), "owners": ["a", "b"] }))
            .ok();
        server.emit_all((0..TABLES).map(|node| described(&name(node), 0, json!({}))));
        for (at, step) in (1..).zip(steps) {
            let run = |target: usize| {
                run(&format!("j{case}_{target}"), &at.to_string(), "COMPLETE", at).writes(&[&name(target)])
            };
            match step {
                Step::Feed(target, sources) => {
                    server.emit(run(target).with("/inputs", sources.iter().map(|&node| dataset(&name(node))).collect()))
                }
                Step::Drop(target) => server.emit(run(target).dropping()),
                Step::Own(node, owners) => server.curate(&table(&name(node)), "owners", json!(owners)),
                Step::Hide(source, target) => {
                    let correction = json!({ "action": "hide", "reason": "wrong" });
                    server.put("/api/v1/corrections", json!({ "source": table(&name(source)), "target": table(&name(target)), "correction": correction })).ok();
                }
                Step::Merge(keep, other, same) => drop(server.post(
                    "/api/v1/duplicates",
                    json!({ "keep": table(&name(keep)), "other": table(&name(other)), "same": same }),
                )),
            }
            let records = (0..TABLES)
                .map(|node| me.get("/api/v1/fetch", &[("reference", &table(&name(node))), ("depth", "1")]).json());
            let present: Vec<Value> =
                records.filter(|record| record["name"].is_string() && record["retired"].is_null()).collect();
            let (mine, others): (Vec<&Value>, Vec<&Value>) =
                present.iter().partition(|record| list(&record["owners"]).iter().any(|owner| owner != "c"));
            let beside = |side: &str, end: &str| -> Vec<&Value> {
                let ends: Vec<String> = mine.iter().flat_map(|record| each(&record[side], end)).collect();
                others.iter().copied().filter(|record| ends.iter().any(|end| record["reference"] == *end)).collect()
            };
            let names = |records: Vec<&Value>| {
                Vec::from_iter(records.iter().map(|record| short(&record["reference"])).collect::<BTreeSet<_>>())
                    .join(" ")
            };
            let expected =
                [names(mine.clone()), names(beside("upstream", "source")), names(beside("downstream", "target"))];
            prop_assert_eq!(
                crate::ownership::triplet(&me).map(|list| if list.contains('_') { String::new() } else { list }),
                expected
            );
        }
        Ok(())
    });
}
