//! Each query as an entity: tracing one of its records, beside running its body.

use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{median, print, queries, server::Server, timed};

/// What tells each query's rows apart. One that gives a single row has a constant.
const KEYS: [&str; 22] = [
    "l_returnflag || l_linestatus",
    "p_partkey",
    "l_orderkey",
    "o_orderpriority",
    "n_name",
    "'all'",
    "concat_ws('/', supp_nation, cust_nation, l_year)",
    "o_year",
    "concat_ws('/', nation, o_year)",
    "c_custkey",
    "ps_partkey",
    "l_shipmode",
    "c_count",
    "'all'",
    "s_suppkey",
    "concat_ws('/', p_brand, p_type, p_size)",
    "'all'",
    "o_orderkey",
    "'all'",
    "s_name",
    "s_name",
    "cntrycode",
];

pub fn run(server: &Server, rounds: u8) -> Result<()> {
    println!("{:<6}{:>16}{:>16}{:>8}", "query", "body, ms", "trace, ms", "ratio");
    let mut ratios = Vec::new();
    for ((number, body), key) in (1..).zip(queries::all()).zip(KEYS) {
        server.execute(&format!("CREATE ENTITY q{number} KEY record AS SELECT {key} AS record, * FROM ({body}) q"))?;
        let rows = |answer: Vec<u8>| serde_json::from_slice::<Value>(&answer).map(|mut answer| answer["rows"].take());
        let records = rows(server.query(&format!("SELECT CAST(record AS varchar) AS record FROM q{number}"))?)?;
        let records = records.as_array().context("the records")?;
        let (mut times, mut untraced): ([Vec<Duration>; 2], _) = (Default::default(), None);
        // A different record each time.
        for record in records.iter().cycle().take(1 + usize::from(rounds)) {
            timed(&mut times[0], || server.query(&body))?;
            let statement = format!("SHOW LINEAGE OF q{number} '{}'", record["record"].as_str().unwrap_or_default());
            let trace = rows(timed(&mut times[1], || server.query(&statement))?)?;
            untraced = untraced.or((trace[1]["layer"] != "source").then(|| trace[0].to_string()));
        }
        if let Some(why) = untraced {
            println!("Q{number} was not traced: {why}");
            continue;
        }
        let medians = times.map(|mut times| median(&mut times[1..]));
        ratios.push(medians[1].div_duration_f64(medians[0]));
        print(&format!("Q{number}"), medians);
    }
    ratios.sort_by(f64::total_cmp);
    let (count, worst) = (ratios.len(), ratios.last().context("no query was traced")?);
    println!(
        "{count} traced; median ratio {:.2}, worst {worst:.2}",
        ratios[(count - 1) / 2].midpoint(ratios[count / 2])
    );
    Ok(())
}
