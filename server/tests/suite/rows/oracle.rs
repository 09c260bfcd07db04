//! Random queries over random tables, traced by the server and worked out by hand.

use std::collections::{BTreeMap, BTreeSet};

use proptest::{prelude::*, test_runner::RngSeed};

use crate::support::*;

type Value = Option<i64>;
/// Each a table and a row id.
type Origins = BTreeSet<(usize, usize)>;
/// Every relation has the columns x and y.
type Row = (Value, Value, Origins);

#[derive(Clone, Debug)]
enum Query {
    Table(usize),
    One(&'static str, Box<Query>),
    Two(&'static str, Box<Query>, Box<Query>),
}

const UNARY: &[&str] = &["filter", "swap", "distinct", "group", "total", "limit", "running", "rank", "twice"];
const BINARY: &[&str] = &[
    "INNER",
    "LEFT",
    "RIGHT",
    "FULL",
    "UNION ALL",
    "UNION",
    "INTERSECT",
    "EXCEPT",
    "EXISTS",
    "NOT EXISTS",
    "in",
    "scalar",
    "most",
];

impl Query {
    fn sql(&self) -> String {
        match self {
            Self::Table(table) => format!("SELECT x, y FROM data.t{table}"),
            Self::One(step, input) => match *step {
                "filter" => "SELECT x, y FROM (@) q WHERE y > 0",
                "swap" => "SELECT y AS x, x + 1 AS y FROM (@) q",
                "distinct" => "SELECT DISTINCT x, y FROM (@) q",
                "group" => "SELECT x, sum(y) AS y FROM (@) q GROUP BY x",
                "total" => "SELECT count(*) AS x, sum(y) AS y FROM (@) q",
                "limit" => "SELECT DISTINCT x, y FROM (@) q ORDER BY x, y LIMIT 3",
                "running" => "SELECT x, sum(y) OVER (PARTITION BY x ORDER BY y) AS y FROM (@) q",
                "rank" => "SELECT CAST(rank() OVER (ORDER BY y) AS bigint) AS x, y FROM (@) q",
                _ => "WITH c AS (@) SELECT l.x, r.y FROM c l JOIN c r ON l.y = r.x",
            }
            .replace('@', &input.sql()),
            Self::Two(step, left, right) => {
                let (l, r) = (format!("({}) l", left.sql()), format!("({}) r", right.sql()));
                match *step {
                    "INNER" | "LEFT" | "RIGHT" | "FULL" => {
                        format!("SELECT l.x, r.y FROM {l} {step} JOIN {r} ON l.y = r.x")
                    }
                    "EXISTS" | "NOT EXISTS" => {
                        format!("SELECT x, y FROM {l} WHERE {step} (SELECT 1 FROM {r} WHERE r.x = l.y AND r.y <> l.x)")
                    }
                    "in" => format!("SELECT x, y FROM {l} WHERE y IN (SELECT x FROM {r})"),
                    "scalar" => format!("SELECT x, (SELECT sum(r.y) FROM {r} WHERE r.x = l.y) AS y FROM {l}"),
                    "most" => format!("SELECT x, y FROM {l} WHERE y <= (SELECT max(x) FROM {r})"),
                    _ => format!("SELECT x, y FROM {l} {step} SELECT x, y FROM {r}"),
                }
            }
        }
    }

    fn rows(&self, tables: &[Vec<(Value, Value)>]) -> Vec<Row> {
        match self {
            Self::Table(table) => {
                tables[*table].iter().zip(1..).map(|(&(x, y), id)| (x, y, [(*table, id)].into())).collect()
            }
            Self::One(step, input) => unary(step, input.rows(tables)),
            Self::Two(step, left, right) => binary(step, left.rows(tables), right.rows(tables)),
        }
    }
}

fn unary(step: &str, mut rows: Vec<Row>) -> Vec<Row> {
    let nulls_last = |value: Value| (value.is_none(), value);
    match step {
        "filter" => those(&rows, |row| row.1 > Some(0)),
        "swap" => rows.into_iter().map(|(x, y, origins)| (y, x.map(|x| x + 1), origins)).collect(),
        "distinct" => {
            BTreeSet::from_iter(rows.iter().map(|row| (row.0, row.1, all(&those(&rows, |other| is_same(row, other))))))
                .into_iter()
                .collect()
        }
        "group" => {
            let group = |x: Value| those(&rows, |row| row.0 == x);
            BTreeSet::from_iter(rows.iter().map(|row| row.0))
                .into_iter()
                .map(|x| (x, sum(&group(x)), all(&group(x))))
                .collect()
        }
        "total" => vec![(Some(rows.len() as i64), sum(&rows), all(&rows))],
        "limit" => {
            rows = unary("distinct", rows);
            rows.sort_by_key(|row| (nulls_last(row.0), nulls_last(row.1)));
            rows.into_iter().take(3).collect()
        }
        "running" | "rank" => {
            let windowed = |row: &Row| {
                let frame = those(&rows, |other| {
                    (step == "rank" || other.0 == row.0) && nulls_last(other.1) <= nulls_last(row.1)
                });
                let rank = Some(1 + frame.iter().filter(|other| other.1 != row.1).count() as i64);
                if step == "rank" { (rank, row.1, all(&frame)) } else { (row.0, sum(&frame), all(&frame)) }
            };
            rows.iter().map(windowed).collect()
        }
        _ => binary("INNER", rows.clone(), rows),
    }
}

fn binary(step: &str, left: Vec<Row>, right: Vec<Row>) -> Vec<Row> {
    let meets = |l: &Row, r: &Row| l.1.is_some() && l.1 == r.0;
    let with = |row: &Row, others: &[Row]| &row.2 | &all(others);
    let tested = |rows: &[Row], matches: &dyn Fn(&Row, &Row) -> bool, wants_one: bool| {
        let found = rows.iter().map(|l| (l, those(&right, |r| matches(l, r))));
        found
            .filter(|(_, found)| found.is_empty() != wants_one)
            .map(|(l, found)| (l.0, l.1, with(l, &found)))
            .collect::<Vec<Row>>()
    };
    match step {
        "INNER" => left
            .iter()
            .flat_map(|l| those(&right, |r| meets(l, r)).into_iter().map(|r| (l.0, r.1, &l.2 | &r.2)))
            .collect(),
        "LEFT" | "RIGHT" | "FULL" => {
            let lone_left =
                tested(&left, &meets, false).into_iter().map(|l| (l.0, None, l.2)).filter(|_| step != "RIGHT");
            let lone_right = those(&right, |r| step != "LEFT" && !left.iter().any(|l| meets(l, r)));
            lone_left
                .chain(lone_right.into_iter().map(|r| (None, r.1, r.2)))
                .chain(binary("INNER", left.clone(), right.clone()))
                .collect()
        }
        "UNION ALL" => [left, right].concat(),
        "UNION" => unary("distinct", [left, right].concat()),
        "INTERSECT" | "EXCEPT" => tested(&unary("distinct", left), &is_same, step == "INTERSECT"),
        "EXISTS" | "NOT EXISTS" => {
            tested(&left, &|l, r| meets(l, r) && l.0.zip(r.1).is_some_and(|(x, y)| x != y), step == "EXISTS")
        }
        "in" => tested(&left, &meets, true),
        "scalar" => left
            .iter()
            .map(|l| (l, those(&right, |r| meets(l, r))))
            .map(|(l, found)| (l.0, sum(&found), with(l, &found)))
            .collect(),
        _ => {
            let most = right.iter().filter_map(|r| r.0).max();
            left.iter().filter(|l| l.1.is_some() && l.1 <= most).map(|l| (l.0, l.1, with(l, &right))).collect()
        }
    }
}

fn those(rows: &[Row], holds: impl Fn(&Row) -> bool) -> Vec<Row> {
    rows.iter().filter(|row| holds(row)).cloned().collect()
}

fn is_same(one: &Row, other: &Row) -> bool {
    (one.0, one.1) == (other.0, other.1)
}

fn all(rows: &[Row]) -> Origins {
    rows.iter().flat_map(|row| row.2.clone()).collect()
}

fn sum(rows: &[Row]) -> Value {
    rows.iter().filter_map(|row| row.1).reduce(|one, other| one + other)
}

fn queries() -> impl Strategy<Value = Query> {
    (0..2_usize).prop_map(Query::Table).prop_recursive(3, 12, 2, |inner| {
        prop_oneof![
            (prop::sample::select(UNARY), inner.clone()).prop_map(|(step, input)| Query::One(step, input.into())),
            (prop::sample::select(BINARY), inner.clone(), inner).prop_map(|(step, left, right)| Query::Two(
                step,
                left.into(),
                right.into()
            )),
        ]
    })
}

#[test]
fn traces_agree_with_an_oracle_both_ways() {
    let warehouse = Warehouse::embedded();
    let value = || prop::option::weighted(0.85, 0..4_i64);
    let tables = prop::collection::vec(prop::collection::vec((value(), value()), 3..8), 2);
    let config = ProptestConfig {
        cases: 120,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    };
    proptest!(config, |(tables in tables, query in queries(), start in (0..2_usize, 1..4_usize))| {
        let spelt = |value: Value| format!("CAST({} AS bigint)", value.map_or("NULL".into(), |value| value.to_string()));
        for (table, rows) in tables.iter().enumerate() {
            let values = |rows: &[(Value, Value)]| Vec::from_iter(rows.iter().map(|&(x, y)| format!("({}, {})", spelt(x), spelt(y)))).join(", ");
            // In two files, so that row ids run on from one to the next.
            warehouse.run(&format!("CREATE OR REPLACE TABLE t{table} AS SELECT * FROM (VALUES {}) v (x, y)", values(&rows[..2])));
            warehouse.run(&format!("INSERT INTO t{table} VALUES {}", values(&rows[2..])));
        }
        let sql = query.sql();
        warehouse.run(&format!("CREATE OR REPLACE ENTITY E KEY x AS {sql}"));
        let mut expected: BTreeMap<String, Origins> = BTreeMap::new();
        for (x, _, origins) in query.rows(&tables) {
            x.into_iter().for_each(|x| expected.entry(x.to_string()).or_default().extend(&origins));
        }
        let keys = Vec::from_iter(expected.keys().map(|key| format!("'{key}', ")));
        let mut traced: BTreeMap<String, Origins> = BTreeMap::new();
        for row in list(&warehouse.rows(&format!("SHOW LINEAGE OF E IN ({}'-1')", keys.concat()))) {
            let text = |place: usize| row[place].as_str().unwrap().to_owned();
            match &*text(0) {
                "record" => drop(traced.entry(text(2)).or_default()),
                "source" => drop(traced.get_mut(&text(4)).unwrap().insert((text(1)[6..].parse().unwrap(), text(2).parse().unwrap()))),
                _ => panic!("{sql}: {row}"),
            }
        }
        prop_assert_eq!(&traced, &expected, "{}", sql);
        let up = warehouse.query(&format!("SHOW LINEAGE OF data.t{} '{}' UP", start.0, start.1)).ok();
        let built = Vec::from_iter(expected.into_iter().filter(|(_, origins)| origins.contains(&start)).map(|(key, _)| key));
        prop_assert_eq!(&each(&up["rows"], "row_id")[1..], &built[..], "{}", sql);
    });
}
